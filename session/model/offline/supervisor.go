package offline

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/parallax/parallax/mcpconn/demo/terms"
	"github.com/parallax/parallax/session/model"
)

// An agent is a specialist, as its hand-off tool describes it.
type agent struct {
	name, description string
	tools             []tool
}

func readAgent(handoff model.Tool) agent {
	description, names, _ := strings.Cut(handoff.Description, model.ToolsHeading)
	a := agent{name: strings.TrimPrefix(handoff.Name, model.HandoffPrefix), description: description}
	for name := range strings.FieldsSeq(names) {
		a.tools = append(a.tools, readTool(model.Tool{Name: strings.TrimSuffix(name, ",")}))
	}
	return a
}

// supervise hands each part of a request to the agent that fits it best.
func supervise(t turn, handoffs []model.Tool) model.Message {
	if n := len(t.results); n > 0 {
		return model.Message{Text: report(t.results[n-1])}
	}
	var agents []agent
	var tools []tool
	for _, h := range handoffs {
		a := readAgent(h)
		agents, tools = append(agents, a), append(tools, a.tools...)
	}
	parts := split(t.task, isVerbOf(tools))
	agents = slices.DeleteFunc(agents, func(a agent) bool { return slices.Contains(t.handedBack, a.name) })
	switch {
	case len(agents) == 0:
		return model.Message{Text: "Every agent has handed the request back."}
	case len(parts) == 0:
		return model.Message{Text: introduction + " " + roster(agents)}
	case len(parts) > maxParts:
		return model.Message{Text: tooMany()}
	}

	var msg model.Message
	for i, p := range parts {
		a, reason, fits := route(p, agents, t.earlier)
		if !fits && len(parts) == 1 && t.handedBack != nil {
			return model.Message{Text: "No other agent here does that."}
		}
		if !fits && len(parts) == 1 {
			return model.Message{Text: "No agent here does that. " + roster(agents)}
		}
		handoff := model.Handoff{Reason: reason}
		if len(parts) > 1 {
			handoff.Task, handoff.NeedsAnother = p.text, new(i < len(parts)-1)
		}
		arguments, _ := json.Marshal(handoff) // Strings always encode.
		msg.Calls = append(msg.Calls, model.Call{Name: model.HandoffPrefix + a.name, Arguments: arguments})
		t.earlier = append(t.earlier, p.text)
	}
	return msg
}

const (
	// toolWorth is added to an agent's score if it has a tool for exactly this command.
	toolWorth = 10
	// leaning is what each weaker sign adds, such as a search tool for a question. Together they weigh less than one shared word.
	leaning = 0.25
)

// route returns the best agent for p and why. If no agent matches, it returns the first and false.
func route(p part, agents []agent, earlier []string) (best agent, reason string, fits bool) {
	subject := p.subject()
	entries := make([]terms.Entry, len(agents))
	for i, a := range agents {
		entries[i] = a.entry(p)
	}
	about := p
	if len(subject) == 0 && p.pointsBack() && len(earlier) > 0 {
		about = part{action: look, head: tokenize(earlier[len(earlier)-1])}
		subject = about.subject()
	}
	for _, a := range agents {
		for _, t := range a.tools {
			maps.Copy(subject, hinted(about, t))
		}
	}
	if p.verb != "" && p.action == other {
		subject[terms.Stem(p.verb)] = true
	}

	identified := slices.ContainsFunc(p.head, func(t token) bool { return t.shape == code && strings.Contains(t.text, "-") })
	top := 0.0
	best, reason = agents[0], "no agent fits this part better"
	for i, score := range terms.Score(subject, entries) {
		a := agents[i]
		t, holds := a.toolFor(p, subject)
		if holds && p.action != look {
			score += toolWorth
		}
		// A question with an identifier suggests a tool that fetches, and any other suggests one that searches.
		if p.action == look && slices.ContainsFunc(a.tools, func(t tool) bool { return t.action == look && t.searches() != identified }) {
			score += leaning
		}
		if a.offers(p.action) && (p.action == look && !identified || p.action != look && score > 0) {
			score += leaning
		}
		if score > top {
			top, best, fits = score, a, true
			reason = explain(p, t, holds, entries[i])
		}
	}
	return best, reason, fits
}

// entry returns the words by which a is known, for a part such as p.
func (a agent) entry(p part) terms.Entry {
	e := terms.Entry{Name: terms.Of(a.name), Body: terms.Of(a.description)}
	delete(e.Name, "agent")
	// A question goes to an agent that calls itself a writer only by what the agent is named for.
	if lead := terms.Split(a.description); p.question && len(lead) > 0 && actionOf(plain(lead[0])) > look {
		clear(e.Body)
	}
	for _, t := range a.tools {
		if t.serves(p) {
			maps.Copy(e.Body, t.Name)
		}
	}
	return e
}

// offers reports whether a's description mentions that kind of action.
func (a agent) offers(act action) bool {
	return slices.ContainsFunc(terms.Split(a.description), func(w string) bool {
		w = plain(w)
		if act == look {
			return w == "answer" || w == "question"
		}
		return act != other && actionOf(w) == act
	})
}

// toolFor returns the tool with which a would most likely do p.
func (a agent) toolFor(p part, subject terms.Set) (tool, bool) {
	if t, ok := named(p, a.tools); ok {
		return t, slices.ContainsFunc(a.tools, func(own tool) bool { return own.short == t.short })
	}
	var best tool
	top := 0
	for _, t := range a.tools {
		score := 0
		if t.searches() || p.action != look && (p.content != "" || len(subject) == 0 || slices.Contains(t.verbs, p.verb)) {
			score++
		}
		for stem := range t.Name {
			if subject[stem] {
				score += 2
			}
		}
		if t.serves(p) && score > top {
			best, top = t, score
		}
	}
	return best, top > 0
}

// explain says what p asks, and which of the agent's words or tools match it.
func explain(p part, t tool, holds bool, e terms.Entry) string {
	const few = 4
	var object, shared []string
	for i, tok := range p.head {
		if i < min(p.topic(), few) && tok.shape <= path {
			object = append(object, tok.text)
		}
		if stem := terms.Stem(tok.lower); (e.Name[stem] || e.Body[stem]) && len(shared) < 2 {
			shared = append(shared, strconv.Quote(tok.text))
		}
	}
	asks := "asks a question"
	switch {
	case p.verb != "":
		asks = strings.TrimSpace("asks to " + p.verb + " " + strings.Join(object, " "))
	case shared != nil:
		asks = "asks about " + list(shared)
	}
	switch {
	case holds:
		return asks + "; it has " + t.short
	case shared != nil:
		return asks + "; its description fits"
	}
	return asks + "; it is the closest fit"
}
