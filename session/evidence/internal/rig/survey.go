package rig

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/parallax/parallax/mcpconn"
	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/mcpconn/policy"
	"github.com/parallax/parallax/session"
	"github.com/parallax/parallax/session/access"
	"github.com/parallax/parallax/session/workspace"
)

// ErrUnlisted is wrapped by an error that comes with a survey of the other servers.
var ErrUnlisted = errors.New("not every server could be listed")

// Survey is what a workspace offers to try.
type Survey struct {
	*access.Table
	Workspace *workspace.Workspace
	// Rules is the workspace's policy, compiled.
	Rules *policy.Policy
	// Lane is the one that listed the servers, with its model and policy.
	Lane session.LaneInfo
	// SharedLedger is set where the workspace's own calls are recorded in a team's ledger.
	SharedLedger bool
	// Samples are sorted by their source. Every row has one, if only with made-up arguments.
	Samples []*Sample
	// Controls is empty until [Explore] has run them.
	Controls Controls
	// Known is set by [Explore], for the options of the rigs that follow.
	Known mcpconn.KnownServers
}

// NewSurvey lists every server under every role and user in the first lane of s, and gathers sample calls from the workspace
// and from written. It calls no tool.
func NewSurvey(ctx context.Context, s *session.Session, written []Written) (*Survey, error) {
	ws := s.Workspace()
	rules, err := policy.Compile(ws.Policy)
	if err != nil {
		return nil, err
	}
	sv := &Survey{Workspace: ws, Rules: rules, Lane: s.Lanes()[0], SharedLedger: s.SharedLedger()}
	catalogs := map[mcpconn.Key]mcpconn.Catalog{}
	var unlisted error
	for _, who := range ws.Identities() {
		offers, err := s.Lane(sv.Lane.ID).Tools(ctx, who)
		unlisted = cmp.Or(unlisted, err)
		entries := map[string][]mcpconn.Entry{}
		for _, o := range offers {
			entries[o.Server] = append(entries[o.Server], o.Entry)
		}
		for _, server := range ws.ServerNames() {
			catalogs[mcpconn.KeyOf(server, who)] = mcpconn.Catalog{Entries: entries[server]}
		}
	}
	sv.Table = access.New(rules, ws.Identities(), ws.Team, catalogs)
	sv.gather(ctx, s.StateLocation(), slices.Concat(writtenIn(ws), written))
	if unlisted != nil {
		return sv, fmt.Errorf("%w: %w", ErrUnlisted, unlisted)
	}
	return sv, nil
}

// Explore surveys a workspace and runs its controls, on a rig of their own.
func Explore(ctx context.Context, options session.Options, written []Written) (*Survey, error) {
	r, err := Open(options)
	if err != nil {
		return nil, err
	}
	sv, err := NewSurvey(ctx, r.Session, written)
	if sv == nil {
		return nil, errors.Join(err, r.Close())
	}
	sv.Known = r.Main().KnownServers()
	return sv, cmp.Or(sv.runControls(ctx, r), r.Close(), err)
}

// Withheld says why a sample must not be called with no model, or is empty. live names the servers that may be written to.
//
// A call that may write is not withheld from a live server outside that list: the session holds it, or the gate refuses it.
func (sv *Survey) Withheld(s *Sample, live []string) string {
	unconfirmed, named := s.Hinted || s.Guessed, slices.Contains(live, s.Server)
	switch {
	case sv.Workspace.Disposable(s.Server):
		return ""
	case named && (s.Tier != call.Read || unconfirmed) && s.Source != FromProbe:
		return "a live server is written to only with arguments from 'probes'; give real ones there"
	case s.Tier != call.Read:
		return ""
	case unconfirmed && !named:
		return "its tier is only hinted or guessed, and the server is live; confirm the tier in the workspace"
	case s.Source == MadeUp && string(s.Arguments) != "{}":
		return "made-up arguments are never sent to a live server; give real ones under 'probes'"
	default:
		return ""
	}
}
