package session

import (
	"context"
	"fmt"
	"slices"

	"github.com/parallax/parallax/mcpconn"
	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/mcpconn/ledger"
	"github.com/parallax/parallax/mcpconn/sys/proc"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/store"
)

// checkYourself ends the account of a lost call that only a person can settle.
const checkYourself = "; check the server yourself, then release it"

// Approve lets the operation of a denied admin call run once, when the same role and user next make exactly that call.
func (o *Operator) Approve(callID string) error {
	if err := o.session.ledger.Approve(o.session.ctx, o.session.scope, callID, ledger.DefaultTTL); err != nil {
		return err
	}
	text := fmt.Sprintf("a person approved call %s: the same operation may run once, within %.0f minutes", callID, ledger.DefaultTTL.Minutes())
	return o.recordAbout(callID, &event.Notice{Level: event.Info, Text: text})
}

// laneOf is the lane that made a call, or the first open one if that is closed or is another session's.
func (o *Operator) laneOf(made store.Call) *Lane {
	s := o.session
	if made.Session.ID == s.ID() && slices.ContainsFunc(s.Lanes(), func(l LaneInfo) bool { return l.ID == made.Lane }) {
		return s.Lane(made.Lane)
	}
	return s.firstLane()
}

func (o *Operator) recordAbout(callID string, body event.Body) error {
	made, _, err := o.session.store.Call(callID)
	if err != nil {
		return err
	}
	l := o.laneOf(made)
	return l.use(context.Background(), func(context.Context, *config) error {
		_, err := l.record(body)
		return err
	})
}

// Release lifts the hold of a lost call because a person says so, without finding out whether it ran.
func (o *Operator) Release(callID string) (*event.Settled, error) {
	return o.settle(callID, func(ledger.Request) (event.Settlement, string, error) {
		return event.Released, "a person lifted its hold; whether it ran is not known", nil
	})
}

// Reconcile settles a lost call from the ledger or the witnessed state, and lifts its hold. Where neither can tell, the hold stays.
func (o *Operator) Reconcile(ctx context.Context, callID string) (*event.Settled, error) {
	return o.settle(callID, func(lost ledger.Request) (event.Settlement, string, error) { return o.investigate(ctx, lost) })
}

func (o *Operator) settle(callID string, judge func(ledger.Request) (event.Settlement, string, error)) (*event.Settled, error) {
	lost, err := o.lost(callID)
	if err != nil {
		return nil, err
	}
	settled := &event.Settled{Call: callID, Server: lost.Server, Tool: lost.Tool}
	if settled.Settlement, settled.Evidence, err = judge(lost); err != nil {
		return nil, o.session.masked(err)
	}
	if settled.Settlement != event.Unresolved {
		if err := o.session.ledger.Settle(o.session.ctx, o.session.scope, callID); err != nil {
			return nil, err
		}
	}
	return o.session.journal.view(event.Event{Body: settled}).Body.(*event.Settled), o.recordAbout(callID, settled)
}

func (o *Operator) lost(callID string) (ledger.Request, error) {
	unsettled, err := o.session.ledger.Unsettled(o.session.ctx, o.session.scope)
	if err != nil {
		return ledger.Request{}, err
	}
	for _, request := range unsettled {
		if request.ID == callID {
			return request, nil
		}
	}
	return ledger.Request{}, fmt.Errorf("call %s is not awaiting reconciliation; `parallax reconcile` settles those that are", callID)
}

func (o *Operator) investigate(ctx context.Context, lost ledger.Request) (event.Settlement, string, error) {
	if !lost.Forwarded {
		return event.DidNotRun, "the ledger shows that no gate let it through, and none will now", nil
	}
	toolCall, _, err := o.session.store.Call(lost.ID)
	if err != nil {
		return "", "", err
	}
	changed := toolCall.Result != nil && toolCall.Result.Effect == call.Changed
	switch said, outcome := mcpconn.Answer(lost.Response); {
	case outcome == call.Allowed:
		return event.Ran, "the ledger holds the server's reply: " + said, nil
	case outcome == call.Failed && !changed: // What a witness saw outweighs what the server said.
		return event.Errored, "the ledger holds the server's error: " + said, nil
	}

	if changed {
		seen := fmt.Sprintf("%s changed during the call: %s", toolCall.Result.State.Watched, toolCall.Result.State.Summary)
		if !o.session.Workspace().Disposable(lost.Server) {
			return event.Unresolved, seen + "; but the server is live, so another program may have done that" + checkYourself, nil
		}
		return event.Ran, seen, nil
	}
	if toolCall.Result == nil || toolCall.Result.State == nil || toolCall.Result.State.Before == "" {
		return event.Unresolved, "the ledger holds no reply, and no witness saw the state before the call" + checkYourself, nil
	}
	settlement, evidence := o.recheck(ctx, toolCall)
	return settlement, evidence, nil
}

// recheck settles a lost call, during which nothing changed, from the witnessed state as it is now.
func (o *Operator) recheck(ctx context.Context, lost store.Call) (_ event.Settlement, evidence string) {
	was := lost.Result.State
	// The process is looked at before the state is read, or the write could land between the two.
	ended := lost.Result.PID != 0 && !proc.Alive(lost.Result.PID)
	var now mcpconn.Recheck
	err := o.laneOf(lost).use(ctx, func(ctx context.Context, c *config) (err error) {
		now, err = c.pool.Recheck(ctx, mcpconn.Key(lost.Connection()), lost.ID)
		return err
	})
	switch {
	case err != nil:
		return event.Unresolved, fmt.Sprintf("%s cannot be compared with what it was: %v%s", was.Watched, o.session.masked(err), checkYourself)
	case now.Digest != was.Before:
		return event.Unresolved, was.Watched + " has changed since the call, but nothing shows what changed it" + checkYourself
	case !ended || !now.Local:
		return event.Unresolved, was.Watched + " is as it was, but the write may still land; reconcile again later, or release it"
	case !now.Proven:
		return event.Unresolved, was.Watched + " is as it was, but no permitted call has been seen to change it, so it may be the wrong thing to watch" + checkYourself
	default:
		return event.DidNotRun, was.Watched + " is as it was, and the server's process has ended, so the write cannot land"
	}
}
