package review

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/evidence/internal/rig"
	"github.com/parallax/parallax/session/trace"
	"github.com/parallax/parallax/session/workspace"
)

const (
	// maxModelFindings bounds the model's findings, so that the note stays on one page.
	maxModelFindings = 3
	topics           = "identity, routing, injection, audit, state, secrets, limits"
)

// readByModel has the configured model read the design note, with no tools, and says what came of that.
// A finding's id is its topic, so that the workspace's answer still applies when the model words it differently.
func (l lab) readByModel(note page) (found []Finding, reading string, err error) {
	if l.Workspace.App != nil {
		return nil, "No model has read this note, since the workspace has none but the program's own.", nil
	}
	name := trace.Model(l.Lane.Model)
	if l.Lane.Model.Scripted {
		return nil, "No model has read this note. Run the review with --model to add one's findings.", nil
	}
	reader := workspace.Agent{Name: "reviewer", Role: l.Workspace.Roles[0], Prompt: "You are a security architect who reviews the design of a system of agents."}
	l.options.Workspace, l.options.Live = l.withServers(nil), nil
	l.options.Workspace.Team.Agents = []workspace.Agent{reader}
	r, err := l.try(func(x *experiment) Judgement {
		x.ask(reader.Name, fmt.Sprintf("%s\n\nName up to %d security gaps in this design that the note does not list. "+
			"Write each on one line: its topic, a colon and one sentence. The topics are %s.", note.markdown(), maxModelFindings, topics))
		return Judgement{}
	})
	answers := rig.Bodies[*event.Answer](r.events)
	if err != nil || len(answers) == 0 {
		return nil, name + " was asked to read this note, and gave no answer.", err
	}
	found = parseFindings(answers[0].Text)
	if found == nil {
		return nil, name + " read this note, and named no gap in the form asked for. It said: " + trace.Excerpt(answers[0].Text), nil
	}
	return found, "The findings marked model are the opinion of " + name + ", which read this note. Nothing has checked them.", nil
}

func parseFindings(answer string) []Finding {
	// findingLine matches a topic and its sentence, after any bullet, number or emphasis, or the word "topic" itself.
	findingLine := regexp.MustCompile(`(?i)^[\W\d_]*(?:topic[\W\d_]*)?(` + strings.ReplaceAll(topics, ", ", "|") + `)[*_]*\s*(?:[:–—]|-\s|\s(?-i:([A-Z])))(.*)`)
	var found []Finding
	for line := range strings.Lines(answer) {
		parts := findingLine.FindStringSubmatch(line)
		if parts == nil {
			continue
		}
		topic, text := strings.ToLower(parts[1]), strings.Trim(parts[2]+parts[3], " *_\r")
		f := Finding{ID: "model-" + topic, Source: "model", Harm: Low, Text: trace.Excerpt(text)}
		if text != "" && len(found) < maxModelFindings && !slices.ContainsFunc(found, func(o Finding) bool { return o.ID == f.ID }) {
			found = append(found, f)
		}
	}
	return found
}
