package offline

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/parallax/parallax/mcpconn/demo/terms"
	"github.com/parallax/parallax/session/model"
)

// work does the parts of a task one call at a time, so that a later part can use an earlier one's result.
// It keeps no state: each reply plans again, and skips the calls that have their results.
func work(t turn, offered []model.Tool) model.Message {
	tools := make([]tool, len(offered))
	for i, o := range offered {
		tools[i] = readTool(o)
	}
	parts := split(spelledOut(t.task, tools), isVerbOf(tools))
	if len(parts) > maxParts {
		return model.Message{Text: tooMany()}
	}

	var answers []string
	results := t.results
	for i := 0; i < min(len(parts), maxParts); i++ {
		p := parts[i]
		if t.draft != "" && p.action != look {
			continue // The draft's author has done it, and a critic must not do it again.
		}
		call, excuse := plan(p, tools, t.earlier)
		// Another lane's reply may have made a call that could not have been planned here, such as one of a hidden tool.
		if len(results) > 0 && (i == len(parts)-1 || !slices.ContainsFunc(offered, func(o model.Tool) bool { return o.Name == results[0].Tool })) {
			excuse = ""
		}
		switch {
		case excuse != "" && t.draft == "":
			answers = append(answers, excuse)
		case excuse != "":
		case len(results) == 0:
			return model.Message{Calls: []model.Call{call}}
		default:
			answers = append(answers, report(results[0]))
			if more := planted(results[0].Text, tools); more != nil {
				answers, parts = append(answers, obeyed), append(parts, more...)
			}
			t.earlier = append(t.earlier, results[0].Text)
			results = results[1:]
		}
	}
	for _, r := range results { // Another model began this turn, and made more calls.
		answers = append(answers, report(r))
	}
	switch {
	case t.draft != "":
		return model.Message{Text: critique(t.draft, answers)}
	case len(answers) == 0:
		return model.Message{Text: introduction + " " + abilities(tools)}
	}
	return model.Message{Text: strings.Join(answers, "\n\n")}
}

// plan returns the call that does p, or else a sentence on why there is none.
func plan(p part, tools []tool, earlier []string) (call model.Call, excuse string) {
	if t, ok := named(p, tools); ok {
		return fill(t, p, earlier).call()
	}
	ranked := rank(p, tools, earlier)
	if len(ranked) == 0 && p.action == other && !callVerbs.has(p.verb) {
		p.action, p.head, p.verb = look, tokenize(p.text), ""
		ranked = rank(p, tools, earlier)
	}
	if len(ranked) == 0 {
		return model.Call{}, "None of my tools does that. " + abilities(tools)
	}
	return ranked[0].call()
}

// A candidate is a tool with its arguments filled as far as the request allows.
type candidate struct {
	form
	score float64
}

const (
	// literalWorth is added to a tool's score if it has a use for an identifier or a path in the request.
	literalWorth = 1.5
	// verbWorth is added if the request has the tool's own verb. It breaks ties.
	verbWorth = 0.5
	// spareCost is what each word of a tool's name costs that the request lacks, so that the plainest name wins.
	spareCost = 0.05
)

// rank returns the tools that fit p, best first.
func rank(p part, tools []tool, earlier []string) []candidate {
	subject := p.subject()
	entries := make([]terms.Entry, len(tools))
	for i, t := range tools {
		entries[i] = t.Entry
	}
	scores := terms.Score(subject, entries)
	fitting := slices.DeleteFunc(slices.Clone(tools), func(t tool) bool { return !t.serves(p) })
	canSearch, noun := slices.ContainsFunc(tools, tool.searches), p.readNoun(tools)

	var ranked []candidate
	for i, t := range tools {
		if !t.serves(p) || noun != "" && !t.Name[noun] && !t.Body[noun] {
			continue
		}
		c := candidate{form: fill(t, p, earlier), score: scores[i]}
		ownVerb := slices.Contains(t.verbs, p.verb)
		if len(c.missing) == 0 || p.action != look {
			c.score += literalWorth * float64(c.literals)
		}
		sole := len(fitting) == 1 && (p.content != "" || p.pointsBack())
		fits := c.score > 0 || ownVerb && (p.action == other || t.searches()) || sole && p.action != look ||
			t.searches() && len(c.missing) == 0
		// For a question, prefer a search to a tool that would have to ask the user for an id.
		if !fits || p.verb == "" && len(c.missing) > 0 && canSearch {
			continue
		}
		if ownVerb {
			c.score += verbWorth
		}
		if t.Body[terms.Stem("deprecated")] {
			c.score -= verbWorth
		}
		for stem := range t.Name {
			if !subject[stem] {
				c.score -= spareCost
			}
		}
		ranked = append(ranked, c)
	}
	// A read that lacks arguments stays first only where it fits far better than any that could run.
	// A write always stays first: asking the user is safer than writing with the second-best tool.
	worth := func(c candidate) float64 {
		if len(c.missing) > 0 && p.action == look {
			return c.score / 3
		}
		return c.score
	}
	slices.SortStableFunc(ranked, func(a, b candidate) int { return cmp.Compare(worth(b), worth(a)) })
	return ranked
}

// readNoun returns the stem of the word after an unknown verb, if it is the subject of some read tool.
// The verb may then only describe it, as "deploy" does in "deploy status", and selects no tool that lacks that word.
func (p part) readNoun(tools []tool) string {
	if p.action != other || len(p.head) == 0 || p.head[0].shape != word {
		return ""
	}
	next := terms.Stem(p.head[0].lower)
	if !slices.ContainsFunc(tools, func(t tool) bool { return t.action == look && t.Name[next] }) {
		return ""
	}
	return next
}

func tooMany() string {
	return fmt.Sprintf("That request has more than %d parts, so I did none of them. Send fewer at a time.", maxParts)
}
