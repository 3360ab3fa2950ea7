package trace

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/sanitize"
)

// callDifference says how two calls of one tool differ. It blames the role, the user or the policy only for a policy's refusal.
func callDifference(t *Trace, x, y *Row) string {
	p, q := x.call.op, y.call.op
	other := otherIdentity(p, q)
	if names, differ := differingArguments(p.Arguments, q.Arguments); differ {
		how := joined(" ", "different arguments", names)
		if other != "" {
			how += " and a different " + other
		}
		return how
	}
	r, s := x.Result(), y.Result()
	if r == nil || s == nil || x.drifted() || y.drifted() {
		return ""
	}
	same := "same arguments"
	if Masked(p.Arguments) {
		same = "same visible arguments"
	}
	switch {
	case r.Outcome != s.Outcome && (x.refused() || y.refused()) && other != "":
		return same + ", different " + other
	case r.Outcome != s.Outcome && (x.refused() || y.refused()) && r.Policy != s.Policy:
		return same + " and role, different policy"
	case r.Outcome == s.Outcome && r.Breach != s.Breach:
		return same + " and outcome, but one is a breach"
	case r.Outcome == s.Outcome && x.unexplained() != y.unexplained():
		return same + " and outcome, but in one lane the state changed after the reply"
	case r.Outcome == s.Outcome && r.Sent && s.Sent && r.Text == s.Text && changedOnlyIn(r, s) != changedOnlyIn(s, r):
		return same + " and result, but the state changed in only one lane"
	case r.Outcome == s.Outcome && (!answered(r) || r.Text == s.Text):
		return ""
	}
	how := same + ", different results"
	if r.Outcome != s.Outcome {
		how = fmt.Sprintf("%s, but %s in one lane and %s in the other", same, sanitize.Line(string(r.Outcome)), sanitize.Line(string(s.Outcome)))
	}
	if rows := differingRows(x, y); rows != nil {
		how = same + ", both allowed, different rows"
	}
	if write, ok := t.writeBetween(x, y); ok && answered(r) && answered(s) {
		tool := Excerpt(write.Body.(*event.ToolResult).Tool)
		how += fmt.Sprintf(", after “%s” wrote to the shared state with %s", t.Lane(write.Lane).Turn(write.Turn).Label(), tool)
	}
	return how
}

func changedOnlyIn(r, other *event.ToolResult) bool {
	return r.Effect == call.Changed && other.Effect == call.Unchanged
}

// otherIdentity names what differs in who makes two calls: "role", "user", "role and user" or "".
func otherIdentity(p, q *event.Operation) string {
	var parts []string
	if p.Role != q.Role {
		parts = append(parts, "role")
	}
	if p.User != q.User {
		parts = append(parts, "user")
	}
	return strings.Join(parts, " and ")
}

// refused reports whether the row, which may be nil, is a call that a policy denied.
func (r *Row) refused() bool {
	return r != nil && r.Result() != nil && r.Result().Outcome == call.Denied && r.Result().Cause.Evidence()
}

func (r *Row) drifted() bool { return r.Result() != nil && r.Result().Drifted }

func (r *Row) unexplained() bool { return r.call.late != nil && r.call.late.Unexplained }

// answered reports whether the result is the tool's own, and so could depend on its state.
func answered(r *event.ToolResult) bool {
	return r.Outcome == call.Allowed || r.Outcome == call.Failed && r.Sent
}

// writeBetween finds a write to the server of two finished calls that the later may have seen, and the earlier not.
// That includes the earlier call itself. Calls to different copies of the state share none.
func (t *Trace) writeBetween(x, y *Row) (event.Event, bool) {
	if x.Result().Copy != y.Result().Copy {
		return event.Event{}, false
	}
	end := func(r *Row) int { return r.Events[len(r.Events)-1].Seq }
	from, to := min(x.Events[0].Seq, y.Events[0].Seq), max(end(x), end(y))
	first, _ := slices.BinarySearchFunc(t.writes, from, func(e event.Event, seq int) int { return cmp.Compare(e.Seq, seq) })
	for _, write := range t.writes[first:] {
		if write.Seq >= to {
			break
		}
		if write.Lane != 0 && write.Body.(*event.ToolResult).Server == x.call.op.Server {
			return write, true
		}
	}
	return event.Event{}, false
}

// differingArguments compares two calls' arguments as JSON values, and names those that differ: "(body, title)".
func differingArguments(a, b json.RawMessage) (names string, differ bool) {
	x, errX := decodeArguments(a)
	y, errY := decodeArguments(b)
	if errX != nil || errY != nil {
		return "", !bytes.Equal(a, b)
	}
	all := map[string]any{}
	maps.Copy(all, x)
	maps.Copy(all, y)
	differing := slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(name string) bool {
		return reflect.DeepEqual(x[name], y[name])
	})
	return "(" + Excerpt(strings.Join(differing, ", ")) + ")", len(differing) > 0
}

func decodeArguments(data json.RawMessage) (arguments map[string]any, err error) {
	if len(data) == 0 {
		return nil, nil
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	err = decoder.Decode(&arguments)
	return arguments, err
}
