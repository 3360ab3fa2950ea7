package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/sanitize"
	"github.com/parallax/parallax/session/trace"
)

// exchange is one request, and its turn in each lane that was given it.
type exchange struct {
	Title   string
	Request string
	Turns   []*trace.Turn
	// Comparisons set each further lane beside the one that it came from.
	Comparisons []comparison
}

type comparison struct {
	A, B       *trace.Turn
	Pairs      []trace.Pair
	Difference trace.Difference
}

func exchanges(t *trace.Trace) []exchange {
	var turns []*trace.Turn
	for _, lane := range t.Lanes() {
		turns = append(turns, lane.Own()...)
	}
	turns = slices.DeleteFunc(turns, func(turn *trace.Turn) bool { return !turn.Begun && !hasSteps(turn) })
	slices.SortStableFunc(turns, func(a, b *trace.Turn) int { return cmp.Compare(began(a), began(b)) })

	var all []exchange
	latest := map[int]int{} // by turn number
	for _, turn := range turns {
		if i, ok := latest[turn.Number]; ok && turn.Request != "" && turn.SameRequest(all[i].Turns[0]) {
			all[i].join(turn)
			continue
		}
		latest[turn.Number] = len(all)
		all = append(all, exchange{Title: title(turn), Request: turn.Request, Turns: []*trace.Turn{turn}})
	}
	return all
}

func (x *exchange) join(turn *trace.Turn) {
	base := x.Turns[max(0, slices.IndexFunc(x.Turns, func(t *trace.Turn) bool { return t.Lane.ID == turn.Lane.Parent }))]
	x.Turns = append(x.Turns, turn)
	a, b := base, turn
	if a.Lane.ID > b.Lane.ID {
		a, b = b, a
	}
	slices.SortFunc(x.Turns, func(a, b *trace.Turn) int { return a.Lane.ID - b.Lane.ID })
	x.Comparisons = append(x.Comparisons, comparison{a, b, trace.Align(steps(a), steps(b)), trace.Compare(a, b)})
}

func title(turn *trace.Turn) string {
	switch {
	case !turn.Begun:
		return "Between turns"
	case turn.FromHost:
		return fmt.Sprintf("Turn %d: a call from another host", turn.Number)
	case turn.ByHand:
		return fmt.Sprintf("Turn %d: a call by hand, with no model", turn.Number)
	default:
		return fmt.Sprintf("Turn %d", turn.Number)
	}
}

// began is the Seq of a turn's request. What came before that may be much older.
func began(turn *trace.Turn) int {
	seq := 0
	for _, e := range turn.Events {
		seq = e.Seq
		switch e.Body.(type) {
		case *event.Message, *event.ToolCall:
			return seq
		}
	}
	return seq
}

// hasSteps reports whether a turn holds more than connections and changes of setup.
func hasSteps(turn *trace.Turn) bool {
	return slices.ContainsFunc(turn.Rows, func(r *trace.Row) bool { return r.Kind != trace.Connection && r.Kind != trace.Setup })
}

// shown reports whether a transcript shows a row. Of the quiet ones it shows where a reply came from,
// unless that is a scripted model, which the heading has named.
func shown(row *trace.Row) bool {
	m, isModel := row.Events[0].Body.(*event.ModelCall)
	return !row.Quiet || isModel && (m.Reused || !m.Model.Scripted)
}

// isCall reports whether a row is a call, made or only predicted. A transcript gives the facts of those.
func isCall(row *trace.Row) bool { return row.Kind == trace.Call || row.Kind == trace.Untried }

func steps(turn *trace.Turn) []*trace.Row {
	return slices.DeleteFunc(slices.Clone(turn.Rows), func(r *trace.Row) bool { return !shown(r) })
}

// MaxBlock is how many bytes of one result, diff or prompt a Markdown or HTML transcript shows.
const MaxBlock = 16 << 10

// facts gives a row's facts, each cut to [MaxBlock].
func facts(row *trace.Row) []trace.Fact {
	facts := row.Facts()
	for i, f := range facts {
		if more := len(f.Text) - MaxBlock; more > 0 {
			facts[i].Text = strings.ToValidUTF8(f.Text[:MaxBlock], "") +
				fmt.Sprintf(" … [%s more; the JSON Lines export has it whole]", trace.Count(more, "byte"))
		}
	}
	return facts
}

// briefings gives what each agent was told, once for each agent.
func briefings(turn *trace.Turn) []*trace.Row {
	var rows []*trace.Row
	for _, row := range turn.Rows {
		if row.Kind == trace.Brief && !slices.ContainsFunc(rows, func(r *trace.Row) bool { return r.Agent == row.Agent }) {
			rows = append(rows, row)
		}
	}
	return rows
}

// said gives a turn's replies that are not blank.
func said(turn *trace.Turn) []*trace.Reply {
	return slices.DeleteFunc(slices.Clone(turn.Replies), func(r *trace.Reply) bool { return sanitize.Line(r.Text) == "" })
}

// speech names what a reply is, after its agent's name.
func speech(r *trace.Reply) string {
	switch {
	case r.Final:
		return "answered"
	case r.Draft:
		return "drafted"
	default:
		return "remarked"
	}
}

// ending says how a turn ended, in a line.
func ending(turn *trace.Turn) string {
	switch {
	case !turn.Begun:
		return ""
	case !turn.Done:
		return "This turn had not finished."
	default:
		return trace.Summary(turn.Tally).String() + " · " + trace.Duration(turn.Millis)
	}
}
