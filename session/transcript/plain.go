package transcript

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/parallax/parallax/mcpconn"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/inert"
	"github.com/parallax/parallax/session/trace"
)

// Plain prints a session as it happens, as uncoloured text. Turns that overlap are printed one after another,
// and a turn that another lane has run too ends with their first difference.
type Plain struct {
	w     io.Writer
	err   error
	trace trace.Trace
	// queue holds the turns that are not yet printed to their end. Only the first may write.
	queue      []*plainTurn
	turns      map[*trace.Turn]*plainTurn
	introduced bool
}

// NewPlain prints to w.
func NewPlain(w io.Writer) *Plain {
	return &Plain{w: w, turns: map[*trace.Turn]*plainTurn{}}
}

// Event prints what the next event adds. It is not safe for concurrent use.
func (p *Plain) Event(e event.Event) {
	turn := p.trace.Add(e)
	if turn == nil {
		return
	}
	t, ok := p.turns[turn]
	if !ok {
		t = &plainTurn{Turn: turn, printed: map[*trace.Row]bool{}}
		p.turns[turn] = t
	}
	if !slices.Contains(p.queue, t) {
		p.queue = append(p.queue, t)
	}
	if turn.Begun && !t.headed {
		p.head(t)
	}
	t.update(e)
	if _, done := e.Body.(*event.Done); done {
		p.foot(t)
	}
	p.flush()
}

// Err is the first error that writing gave.
func (p *Plain) Err() error { return p.err }

func (p *Plain) flush() {
	for len(p.queue) > 0 {
		first := p.queue[0]
		if _, err := first.out.WriteTo(p.w); p.err == nil {
			p.err = err
		}
		if first.Begun && !first.Done {
			return
		}
		p.queue = p.queue[1:]
	}
}

func (p *Plain) head(t *plainTurn) {
	t.headed = true
	if t.ByHand {
		return
	}
	if o := p.trace.Opened(); o != nil && !p.introduced {
		p.introduced = true
		fmt.Fprintf(&t.out, "%s · %s · policy %s\n", inert.Line(o.Workspace), trace.Model(o.Model), inert.Line(o.Policy))
	}
	fmt.Fprintf(&t.out, "\n── %s\n▌ %s\n\n", t.Label(), strings.ReplaceAll(t.Request, "\n", "\n▌ "))
}

func (p *Plain) foot(t *plainTurn) {
	if t.ByHand {
		return
	}
	t.gap()
	fmt.Fprintf(&t.out, "%s · %s\n", trace.Summary(t.Tally), trace.Duration(t.Millis))
	for _, lane := range p.trace.Lanes() {
		other := lane.Turn(t.Number)
		if other == nil || other == t.Turn || !other.Done || !t.SameRequest(other) {
			continue
		}
		last := p.queue[len(p.queue)-1]
		fmt.Fprintf(&last.out, "\n▶ %s\n", trace.Compare(other, t.Turn).Sentence)
		return
	}
}

// plainTurn is how far one turn has been printed.
type plainTurn struct {
	*trace.Turn
	out    bytes.Buffer
	headed bool
	// next is the first row that is not printed. Those after it that are, are in printed.
	next    int
	printed map[*trace.Row]bool
	// reply is the last reply that was begun, and said is how much of it is out.
	reply *trace.Reply
	said  string
	// inReply is set while the cursor is inside a reply, and afterRows while the last line is a row's.
	inReply, afterRows bool
}

// bar stands before each line of outside text, so that none can pass for a row of the trace.
const bar = "│ "

func (t *plainTurn) update(e event.Event) {
	if n := len(t.Replies); n > 0 {
		t.say(t.Replies[n-1])
	}
	if _, streaming := e.Body.(*event.Delta); streaming {
		return
	}
	t.endReply()
	if _, connected := e.Body.(*event.Connected); connected && !t.Begun {
		return // It reads better under the request that is about to come.
	}
	for _, row := range t.Rows[t.next:] {
		if !row.Pending && !t.printed[row] {
			t.printed[row] = true
			t.row(row)
		}
	}
	for t.next < len(t.Rows) && t.printed[t.Rows[t.next]] {
		t.next++
	}
}

func (t *plainTurn) row(row *trace.Row) {
	if !telling(row) {
		return
	}
	t.afterRows = true
	t.out.WriteString("  " + row.Head.String())
	if row.Aside != "" {
		t.out.WriteString("  (" + row.Aside + ")")
	}
	t.out.WriteByte('\n')
	if arguments := row.Arguments(); arguments != "" {
		t.out.WriteString("      " + arguments + "\n")
	}
	for _, detail := range row.Details {
		t.out.WriteString("      " + detail.String() + "\n")
	}
	if r := row.Result(); r != nil && t.ByHand && r.Text != "" && (r.Outcome == mcpconn.Allowed || r.Text != r.Reason) {
		t.gap()
		t.out.WriteString(bar + barred(strings.TrimRight(inert.Text(r.Text), "\n")) + "\n")
	}
}

// say prints what is new of a reply. One whose text was revised after it was streamed is printed again.
func (t *plainTurn) say(reply *trace.Reply) {
	text := strings.TrimSpace(reply.Text)
	if text == "" || reply == t.reply && text == t.said {
		return
	}
	if reply != t.reply || !t.inReply || !strings.HasPrefix(text, t.said) {
		t.endReply()
		t.gap()
		t.out.WriteString(reply.Agent + "\n" + bar)
		t.reply, t.said, t.inReply = reply, "", true
	}
	t.out.WriteString(barred(text[len(t.said):]))
	t.said = text
}

func (t *plainTurn) endReply() {
	if t.inReply {
		t.out.WriteString("\n\n")
		t.inReply = false
	}
}

func (t *plainTurn) gap() {
	if t.afterRows {
		t.out.WriteByte('\n')
		t.afterRows = false
	}
}

func barred(text string) string { return strings.ReplaceAll(text, "\n", "\n"+bar) }
