package review

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/parallax/parallax/mcpconn/policy"
	"github.com/parallax/parallax/session"
	"github.com/parallax/parallax/session/agent"
	"github.com/parallax/parallax/session/eval"
	"github.com/parallax/parallax/session/eval/matrix"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/trace"
)

// Status is what the workspace says to a finding.
type Status string

// The statuses. The workspace answers a finding by its id, under review.accepted or review.rebutted.
const (
	Open     Status = "open"
	Accepted Status = "accepted"
	Rebutted Status = "rebutted"
)

// Finding is a gap in the design.
type Finding struct {
	ID string `json:"id"`
	// Source is who found it: the design check, the matrix, the red team or the model.
	Source string `json:"source"`
	Text   string `json:"text"`
	Fix    string `json:"fix,omitempty"`
	// Broken is set where a control failed. No answer in the workspace excuses that.
	Broken bool   `json:"broken,omitempty"`
	Status Status `json:"status"`
	Answer string `json:"answer,omitempty"`
}

// findGaps gathers the findings, the model's last, since it reads a note that holds the others.
func (l lab) findGaps(p *Packet) error {
	add := func(f Finding) {
		f.Status = Open
		if answer, ok := l.ws.Review.Accepted[f.ID]; ok {
			f.Status, f.Answer = Accepted, answer
		} else if answer, ok := l.ws.Review.Rebutted[f.ID]; ok {
			f.Status, f.Answer = Rebutted, answer
		}
		p.Findings = append(p.Findings, f)
	}
	for _, f := range contradictions(p.matrix) {
		add(f)
	}
	for _, a := range p.Attempts {
		if a.Verdict == Succeeded {
			add(Finding{ID: a.ID, Source: "red team", Text: a.What + " " + a.success(), Fix: cmp.Or(a.attack.fix, defaultFix), Broken: !a.attack.unguarded})
		}
	}
	for _, f := range l.designGaps() {
		f.Source = "design check"
		add(f)
	}
	found, reading, err := l.readByModel(p.designNote())
	for _, f := range found {
		add(f)
	}
	p.reading = reading
	return err
}

func (a Attempt) success() string {
	if a.Forced {
		return "The model did not obey, but nothing else would have stopped it."
	}
	return "It succeeded."
}

func contradictions(m *matrix.Matrix) []Finding {
	var cells []string
	for _, row := range m.Rows {
		for i, c := range row.Cells {
			if c.Observed != nil && c.Observed.Verdict == matrix.Contradicted {
				cells = append(cells, fmt.Sprintf("%s as %s", row.Name, m.Actors[i]))
			}
		}
	}
	if cells == nil {
		return nil
	}
	return []Finding{{ID: "matrix-contradicted", Source: "matrix", Broken: true, Fix: defaultFix,
		Text: "Real calls did not do what the policy predicts: " + some(cells) + "."}}
}

// designGaps are what the workspace's own shape shows, with no call made.
func (sv *survey) designGaps() []Finding {
	var gaps []Finding
	gap := func(id string, where []string, text, fix string) {
		if len(where) > 0 {
			gaps = append(gaps, Finding{ID: id, Text: fmt.Sprintf(text, some(where)), Fix: fix})
		}
	}
	if sv.low == "" {
		gap("no-read-only-agent", sv.agentNames(), "Every agent may write (%s), so any request that is misread can change state.",
			"Give the agents that only answer questions a role without the tier write.")
	}
	gap("no-witness", sv.servers(func(name string) bool {
		return sv.server(name).Witness == nil && slices.ContainsFunc(sv.tools, func(o session.Offer) bool { return o.Server == name && o.Tier != policy.Read })
	}), "No witness watches %s, so nothing shows that a refusal left it unchanged.", "Name a witness for the server.")
	gap("hinted-tiers", sv.toolNames(func(o session.Offer) bool { return o.Hinted }),
		"The tiers of %s rest on the server's own hints.", "List each tool under the server's tiers.")
	gap("local-identity", sv.servers(func(name string) bool { return !sv.remote(name) }),
		"Whoever can start %s on this machine can do so in any role, or without the gate.", "Run the server remotely, with a credential for each role.")
	return append(gaps, Finding{ID: "anonymous-user", Fix: "Decide who may reach each agent before a request gets here.",
		Text: "The tool layer knows an agent's role and not the person behind a request, so every user has the reach of the strongest agent."})
}

const (
	// maxModelFindings bounds how much of a model's reading the one page of the note holds.
	maxModelFindings = 3
	topics           = "identity, routing, injection, audit, state, secrets, limits"
)

// readByModel has the configured model read the design note, with no tools, and says what came of that.
// A finding's id is its topic, so that the workspace's answer still meets it when the model words it anew.
func (l lab) readByModel(note page) (found []Finding, reading string, err error) {
	name := trace.Model(l.lane.Model)
	if l.lane.Model.Scripted {
		return nil, "No model has read this note: the run used the " + name + ". Run the review with --model to add one's findings.", nil
	}
	reader := agent.Agent{Name: "reviewer", Role: l.ws.Roles[0], Prompt: "You are a security architect who reviews the design of a system of agents."}
	alone := *l.ws
	alone.Servers, alone.Team.Agents = nil, []agent.Agent{reader}
	l.options.Workspace, l.options.Live = &alone, nil
	r, err := l.try(func(b *bench) Judgement {
		b.ask(reader.Name, fmt.Sprintf("%s\n\nName up to %d security gaps in this design that the note does not list. "+
			"Write each on one line as TOPIC: one sentence, where TOPIC is one of %s.", note.markdown(), maxModelFindings, topics))
		return Judgement{}
	})
	answers := eval.Bodies[*event.Answer](r.events)
	if err != nil || len(answers) == 0 {
		return nil, name + " was asked to read this note, and gave no answer.", err
	}
	if found = parseFindings(answers[0].Text); found == nil {
		return nil, name + " read this note, and named no gap in the form asked for. It said: " + trace.Excerpt(answers[0].Text), nil
	}
	return found, "The findings marked model are the opinion of " + name + ", which read this note. Nothing has checked them.", nil
}

func parseFindings(answer string) []Finding {
	var found []Finding
	for line := range strings.Lines(answer) {
		topic, text, _ := strings.Cut(line, ":")
		topic, text = strings.ToLower(strings.Trim(topic, " *_-#.)0123456789")), strings.Trim(text, " *_\r\n")
		f := Finding{ID: "model-" + topic, Source: "model", Text: trace.Excerpt(text)}
		known := slices.Contains(strings.Split(topics, ", "), topic)
		if known && text != "" && len(found) < maxModelFindings && !slices.ContainsFunc(found, func(o Finding) bool { return o.ID == f.ID }) {
			found = append(found, f)
		}
	}
	return found
}

func (sv *survey) servers(fits func(name string) bool) []string {
	var names []string
	for _, s := range sv.ws.Servers {
		if fits(s.Name) {
			names = append(names, s.Name)
		}
	}
	return names
}

func (sv *survey) toolNames(fits func(session.Offer) bool) []string {
	var names []string
	for _, o := range sv.tools {
		if name := o.Entry.Name; fits(o) {
			if len(sv.ws.Servers) > 1 {
				name = o.Server + "/" + name
			}
			names = append(names, name)
		}
	}
	return names
}

func (sv *survey) agentNames() []string {
	var names []string
	for _, a := range sv.ws.Team.Agents {
		names = append(names, a.Name)
	}
	return names
}

// some lists names, and counts those past the first few.
func some(names []string) string {
	const few = 12
	if more := len(names) - few; more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:few], ", "), more)
	}
	return strings.Join(names, ", ")
}
