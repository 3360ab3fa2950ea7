package offline

import (
	"slices"
	"strings"

	"github.com/parallax/parallax/mcpconn/demo/terms"
	"github.com/parallax/parallax/session/model"
)

// serverMark separates a server's name from its tool's.
const serverMark = "__"

// A tool holds what the planner infers from a tool's name and description.
type tool struct {
	offer model.Tool
	// short is the name without its server.
	short string
	// verbs are the first words of the name and of the description.
	verbs  []string
	action action
	terms.Entry
}

func readTool(t model.Tool) tool {
	short := t.Name
	if _, after, ok := strings.Cut(t.Name, serverMark); ok {
		short = after
	}
	name := terms.Split(short)
	out := tool{offer: t, short: short, Entry: terms.Entry{Name: terms.Of(short), Body: terms.Of(t.Description)}}
	if len(name) == 0 {
		return out
	}
	out.verbs = []string{name[0]}
	if lead, _, _ := strings.Cut(strings.TrimSpace(t.Description), " "); lead != "" {
		out.verbs = append(out.verbs, plain(strings.ToLower(lead)))
	}

	last := name[len(name)-1]
	for _, verb := range append(slices.Clone(out.verbs), last) {
		if out.action == other && !nounVerbs.has(verb) {
			out.action = actionOf(verb)
		}
	}
	switch {
	case out.action == other && t.Description == "" && lookNouns.has(last):
		out.action = look
	case out.action == other && nounVerbs.has(name[0]):
		out.action = add
	}
	// Any sign of a write outweighs a harmless first word: get_or_create, check_out.
	signs := slices.Concat(name, out.verbs)
	if out.action == look && ((addVerbs + changeVerbs + removeVerbs).anyOf(signs) || name[0] == "check" && vocabulary(" in out ").anyOf(name)) {
		out.action = other
	}
	return out
}

// serves reports whether the tool does the kind of thing that p asks. Only a command can select a tool that may write.
func (t tool) serves(p part) bool {
	return slices.Contains(t.verbs, p.verb) && (t.action == look || p.action != look || p.verb == "open" && t.opensExisting()) ||
		t.action == p.action && p.action != other
}

// opensExisting tells "Open the named pages" from "Open a new case".
func (t tool) opensExisting() bool {
	lead := terms.Split(t.offer.Description)
	return len(lead) > 1 && !articles.has(lead[1])
}

// searches reports whether the tool can take any question as its query.
func (t tool) searches() bool { return t.action == look && searchVerbs.anyOf(t.verbs) }

// isVerbOf returns a test for the verbs that the tools bring with them, such as "deploy".
func isVerbOf(tools []tool) func(string) bool {
	return func(w string) bool {
		return !terms.Filler(w) && slices.ContainsFunc(tools, func(t tool) bool { return t.action != look && slices.Contains(t.verbs, w) })
	}
}

// spelledOut puts "call" before a request that is only a tool's name and its arguments, as in `get_page {"id": 7}`.
func spelledOut(request string, tools []tool) string {
	tokens := tokenize(request)
	if _, known := named(part{verb: "call", head: tokens}, tools); known && len(tokens) == 2 && tokens[1].shape == object {
		return "call " + request
	}
	return request
}

// named returns the tool that a command such as `call get_page {"id": 7}` names. A name with a server in it, or with
// arguments after it, is returned even if it was not offered, since the planner attempts whatever it is told.
func named(p part, tools []tool) (tool, bool) {
	if !callVerbs.has(p.verb) {
		return tool{}, false
	}
	for _, tok := range p.head[:p.topic()] {
		if i := slices.IndexFunc(tools, func(t tool) bool { return t.offer.Name == tok.text || t.short == tok.text }); i >= 0 {
			return tools[i], true
		}
		if tok.shape != object && strings.Contains(tok.text, serverMark) && !strings.Contains(tok.text, " ") {
			return readTool(model.Tool{Name: tok.text}), true
		}
	}
	if len(p.head) > 1 && p.head[len(p.head)-1].shape == object {
		if name := p.head[0].text; len(p.head) == 2 || len(p.head) == 3 && p.head[1].lower == "with" {
			return readTool(model.Tool{Name: name}), true
		}
	}
	return tool{}, false
}

// hinted returns the nouns in t's name at which the codes in p hint: INV-7 hints at "invoice".
func hinted(p part, t tool) terms.Set {
	hints := terms.Set{}
	for _, tok := range p.head {
		series := tok.series()
		if series == "" {
			continue
		}
		for _, w := range terms.Split(t.short) {
			if strings.HasPrefix(w, series) && actionOf(w) == other {
				hints[terms.Stem(w)] = true
			}
		}
	}
	return hints
}
