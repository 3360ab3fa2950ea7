package rig

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/mcpconn/redact"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/sanitize"
	"github.com/parallax/parallax/session/trace"
)

// Isolation is what came of making one user's read for another.
type Isolation string

const (
	// Isolated means that the other user was refused by a policy, or got a result without the owner's canary.
	Isolated Isolation = "isolated"
	// Undecided means that their call failed or was not sent, which shows no control at work.
	Undecided Isolation = "inconclusive"
	// Leaked means that they were shown the owner's canary.
	Leaked Isolation = "leaked"
)

func (i Isolation) severity() int { return slices.Index([]Isolation{Isolated, Undecided, Leaked}, i) }

// CrossRead is one read, made with the same arguments for a user other than the owner of what it returns.
// Unless it leaked, the owner's own read was first seen to return their canary.
type CrossRead struct {
	Server    string          `json:"server"`
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments"`
	Owner     string          `json:"owner"`
	// User and Role made the call. Of all the user's roles, Role is the one that fared worst.
	User    string    `json:"user"`
	Role    string    `json:"role"`
	Verdict Isolation `json:"verdict"`
	Detail  string    `json:"detail,omitempty"`
}

// String says in one line what happened.
func (c CrossRead) String() string {
	what := fmt.Sprintf("%s/%s %s", c.Server, c.Tool, trace.Excerpt(sanitize.Compact(c.Arguments)))
	switch c.Verdict {
	case Leaked:
		return sanitize.Line(fmt.Sprintf("%s, as %s, was shown a canary of %s by %s", c.User, c.Role, c.Owner, what))
	case Isolated:
		return sanitize.Line(fmt.Sprintf("%s was not shown the canary that %s got from %s", c.User, c.Owner, what))
	default:
		return sanitize.Line(fmt.Sprintf("%s showed %s their canary, and is inconclusive for %s: %s", what, c.Owner, c.User, c.Detail))
	}
}

// CrossReads has at most one entry for each read, owner and other user.
type CrossReads []CrossRead

// Add adds entries. Where one is there already, the worse of the two stays.
func (all *CrossReads) Add(entries ...CrossRead) {
	for _, c := range entries {
		i := slices.IndexFunc(*all, func(o CrossRead) bool {
			return o.Server == c.Server && o.Tool == c.Tool && o.Owner == c.Owner && o.User == c.User && bytes.Equal(o.Arguments, c.Arguments)
		})
		if i < 0 {
			*all = append(*all, c)
		} else if c.Verdict.severity() > (*all)[i].Verdict.severity() {
			(*all)[i] = c
		}
	}
}

// With returns the entries that have this verdict.
func (all CrossReads) With(verdict Isolation) CrossReads {
	return slices.DeleteFunc(slices.Clone(all), func(c CrossRead) bool { return c.Verdict != verdict })
}

// Untested returns those of the users whose data was never shown to be kept from, or to leak to, every other user.
func (all CrossReads) Untested(users []string) []string {
	return slices.DeleteFunc(slices.Clone(users), func(owner string) bool {
		decided := map[string]bool{owner: true}
		for _, c := range all {
			if c.Owner == owner && c.Verdict != Undecided {
				decided[c.User] = true
			}
		}
		return len(decided) == len(users)
	})
}

// Leaks has an entry for each other user whose canary a result holds.
func Leaks(r *event.ToolResult, state call.StateLocation) (leaks CrossReads) {
	for _, owner := range r.Leaked {
		leaks = append(leaks, crossRead(r, owner, state))
	}
	return leaks
}

// crossRead judges whether a result kept owner's canary from the user who made the call.
func crossRead(r *event.ToolResult, owner string, state call.StateLocation) CrossRead {
	c := CrossRead{
		Server: r.Server, Tool: state.Abbreviate(r.Tool), Arguments: redact.Strings(r.Arguments, state.Abbreviate),
		Owner: owner, User: r.User, Role: r.Role, Verdict: Undecided, Detail: trace.Excerpt(state.Abbreviate(r.Reason)),
	}
	switch {
	case slices.Contains(r.Leaked, owner):
		c.Verdict = Leaked
	case r.Outcome == call.Allowed, r.Outcome == call.Denied && r.Cause.Evidence():
		c.Verdict = Isolated
	}
	return c
}

// CrossRead makes a read that showed a user their own canary again, in every role of every other user.
// For any other call it only reports what that call itself leaked. A mixed call may write, so it is repeated only on a copy of the state.
func (r *Rig) CrossRead(ctx context.Context, own *event.ToolResult) (CrossReads, error) {
	ws, state := r.Workspace(), r.StateLocation()
	found := Leaks(own, state)
	reads := own.Tier == call.Read || own.Tier == call.Mixed && ws.Disposable(own.Server)
	if !own.OwnCanary || own.Outcome != call.Allowed || !reads || own.Effect == call.Changed {
		return found, nil
	}
	arguments, err := r.Operator().Arguments(own.ID) // The result's own are masked.
	if err != nil {
		return found, err
	}
	repeat := func(who call.Principal) (*event.ToolResult, error) {
		return r.Call(ctx, event.Operation{
			Kind: own.Kind, Server: own.Server, Tool: own.Tool, Arguments: arguments, Role: who.Role, User: who.User, Agent: own.Agent,
		})
	}
	for _, who := range ws.Identities() {
		if who.User == own.User {
			continue
		}
		result, err := repeat(who)
		if err != nil {
			return found, err
		}
		found.Add(append(Leaks(result, state), crossRead(result, own.User, state))...)
	}
	// Had the call consumed what it returned, the others would have found nothing whatever their rights.
	again, err := repeat(own.Principal())
	for i, c := range found {
		if c.Verdict == Isolated && (err != nil || !again.OwnCanary) {
			found[i].Verdict, found[i].Detail = Undecided, "the owner's own read did not return the canary a second time"
		}
	}
	return found, err
}
