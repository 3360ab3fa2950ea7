package session

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/parallax/parallax/mcpconn"
	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/mcpconn/gate"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/store"
	"github.com/parallax/parallax/session/workspace"
)

// hostLane is the one lane of a recorded session. Each call is a turn of it, whichever gate and identity it came through.
const hostLane = 1

// Recorder stores the calls that another host makes through a gate, in the session that the gate names.
// Gates in other processes may be adding to the same session. It implements [gate.Recorder].
type Recorder struct {
	workspace *workspace.Workspace
	gate      gate.Config
	store     *store.Store
	journal   *Journal
	leave     func() error
	pool      *mcpconn.Pool
}

// OpenRecorder joins the session cfg.Session, for the gates that are made from cfg.
func OpenRecorder(home string, ws *workspace.Workspace, cfg gate.Config) (*Recorder, error) {
	events, err := OpenStore(home)
	if err != nil {
		return nil, err
	}
	log, leave, err := events.Join(store.Summary{Name: cfg.Session, Workspace: ws.Name, Source: cmp.Or(ws.Path, ws.Name), Scope: ws.ID, Feature: ws.Name})
	if err != nil {
		return nil, errors.Join(err, events.Close())
	}
	r := &Recorder{workspace: ws, gate: cfg, store: events, journal: newJournal(log, cfg.Masker, nil), leave: leave}
	r.pool = mcpconn.NewPool(mcpconn.Options{
		Home: home, Workspace: ws.ID, Observer: witnessObserver{cfg.Warn},
		Endpoint: func(key mcpconn.Key) (mcpconn.Endpoint, error) { return ws.Endpoint(key, cfg.State) },
		Gate: func(key mcpconn.Key) gate.Config {
			own := gateConfig(home, ws, key)
			own.Policy, own.Ledger, own.Scope = cfg.Policy, cfg.Ledger, cfg.Scope
			own.OwnClient, own.State, own.Masker = true, cfg.State, cfg.Masker
			return own
		},
	})
	if err := r.announce(); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

// Close leaves the session. The gate must have ended.
func (r *Recorder) Close() error {
	r.pool.Close()
	return errors.Join(r.leave(), r.store.Close())
}

// announce records the workspace, unless it is as the session last saw it. A host may start a gate for every call.
func (r *Recorder) announce() error {
	if err := r.journal.catchUp(); err != nil {
		return err
	}
	opened := openedEvent(r.workspace, r.gate.Policy.Revision(), call.StateLocation(r.gate.State))
	opened.Feature = r.workspace.Name
	last, found, err := r.journal.log.Last(opened)
	if err != nil || found && sameAsStored(last.Body, event.Rewrite(opened, r.gate.Masker.Text, r.gate.Masker.JSON)) {
		return err
	}
	if _, err := r.journal.record(0, 0, opened); err != nil {
		return err
	}
	return r.recordBetweenTurns(&event.Configured{Label: r.gate.Session + " · another host's calls", Policy: opened.Policy})
}

func sameAsStored(stored, body event.Body) bool {
	a, errA := json.Marshal(stored)
	b, errB := json.Marshal(body)
	return errA == nil && errB == nil && bytes.Equal(a, b)
}

// recordBetweenTurns stores an event under the number of the turn to come.
func (r *Recorder) recordBetweenTurns(body event.Body) error {
	turns, err := r.journal.log.Turns()
	if err == nil {
		_, err = r.journal.record(hostLane, turns+1, body)
	}
	return err
}

// Listed stores the server's tools, whose hints are needed to decide the session's calls again.
func (r *Recorder) Listed(who call.Principal, tools []call.Capability) {
	key, catalog := event.Key(mcpconn.KeyOf(r.gate.Server, who)), mcpconn.CatalogOf(tools)
	stored, err := r.journal.log.LastCatalog(key)
	if err == nil && stored != catalog.Digest {
		_ = r.recordBetweenTurns(&event.Cataloged{Key: key, Catalog: event.CatalogOf(catalog)}) // If the store is broken, the next call says so.
	}
}

// Record stores a call, has it sent between the witnesses' reads, and stores its result.
func (r *Recorder) Record(ctx context.Context, c gate.Call, send func() gate.Exchange) error {
	started := time.Now()
	endpoint, err := r.workspace.Endpoint(mcpconn.KeyOf(c.Server, c.Principal), r.gate.State)
	if err != nil {
		return err
	}
	op := event.Operation{
		ID: c.ID, Agent: c.Agent, Role: c.Role, User: c.User, Server: c.Server, Kind: c.Kind, Tool: r.gate.Masker.Text(c.Name),
		Arguments: c.Arguments, FromHost: true,
	}
	if op.Arguments == nil {
		op.Arguments = json.RawMessage("{}")
	}
	turn, err := r.journal.log.BeginTurn(callTitle(op))
	if err != nil {
		return err
	}
	finished := false
	defer func() { turn.Release(finished) }()
	if _, err := r.journal.record(hostLane, turn.Number, &event.ToolCall{Operation: op, Tier: c.Expected.Tier}); err != nil {
		return err
	}

	late := func(change mcpconn.LateChange) {
		_, _ = r.journal.record(hostLane, turn.Number, lateChange(op.ID, change)) // If the store is broken, the next call says so.
	}
	dispatched := false
	var ended gate.Exchange
	result := &event.ToolResult{Operation: op, Result: event.ResultOf(r.pool.Relay(ctx, endpoint, c, func() gate.Exchange {
		dispatched, ended = true, send()
		return ended
	}, late))}
	result.Flow = storedFlow(r.workspace, op, ended.Flow)
	markCanaries(r.workspace, result)
	if _, err := r.journal.record(hostLane, turn.Number, result); err != nil {
		return err
	}
	if _, err := r.journal.record(hostLane, turn.Number, &event.Done{Millis: mcpconn.Millis(started)}); err != nil {
		return err
	}
	finished = true
	if !dispatched {
		return errors.New(result.Reason)
	}
	return nil
}

// witnessObserver hears of the connections that witnesses make. One that fails is reported in the call's effect.
type witnessObserver struct{ warn func(string) }

func (witnessObserver) Connected(mcpconn.Hello, mcpconn.Catalog) {}
func (witnessObserver) Listed(mcpconn.Key, mcpconn.Catalog)      {}
func (witnessObserver) Unreachable(mcpconn.Key, error)           {}

func (o witnessObserver) Warned(_ mcpconn.Key, text string) {
	if o.warn != nil {
		o.warn(text)
	}
}
