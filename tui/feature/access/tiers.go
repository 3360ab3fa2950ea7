package access

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	tea "charm.land/bubbletea/v2"

	"github.com/parallax/parallax/mcpconn"
	"github.com/parallax/parallax/mcpconn/policy"
	"github.com/parallax/parallax/session"
	"github.com/parallax/parallax/session/inert"
	"github.com/parallax/parallax/session/trace"
	"github.com/parallax/parallax/session/workspace"
	"github.com/parallax/parallax/tui/desk"
	"github.com/parallax/parallax/tui/feature/reload"
	"github.com/parallax/parallax/tui/look"
)

const tiersKey = "ctrl+t"

// Tiers gives /tiers. A review that is saved as a new file goes on in that workspace through reopen, which may be nil.
func Tiers(reopen desk.Reopen) desk.Feature {
	return desk.Feature{Commands: []desk.Command{{
		Name: "tiers", Keys: []string{tiersKey}, Group: desk.Operating, Live: true, Help: "review each tool's tier, and save the workspace",
		Run: func(d *desk.Desk, _ string) tea.Cmd {
			s, lane := d.Session, d.Lane().ID
			d.Say("Listing each server's tools under each role…")
			return d.Turn(func(ctx context.Context) (desk.Action, error) {
				ws := s.Workspace()
				rows := ws.ReviewTiers(survey(ctx, s, lane))
				switch {
				case ctx.Err() != nil:
					return nil, ctx.Err()
				case len(rows) == 0:
					return desk.Saying("No server has listed a tool, so there is nothing to review."), nil
				}
				return func(d *desk.Desk) tea.Cmd {
					d.Say("")
					d.Open(newTierPage(ws, rows, reopen))
					return nil
				}, nil
			})
		},
	}}}
}

// survey lists every server under every role, since a server may show a tool to only one.
func survey(ctx context.Context, s *session.Session, lane int) workspace.Catalogs {
	roles := s.Workspace().Roles
	offers := make([][]session.Offer, len(roles))
	var listing sync.WaitGroup
	for i, role := range roles {
		listing.Go(func() { offers[i], _ = s.Tools(ctx, lane, "", role) }) // The trace shows each failure.
	}
	listing.Wait()
	entries, catalogs := map[string][]mcpconn.Entry{}, workspace.Catalogs{}
	for _, offer := range slices.Concat(offers...) {
		entries[offer.Server] = append(entries[offer.Server], offer.Entry)
	}
	for server, listed := range entries {
		catalogs.Add(server, listed...)
	}
	return catalogs
}

// Offer is what the first screen says of the tools that have been listed so far.
type Offer struct {
	guessed, all int
	// destructive names the tools that cannot be undone, and that a guessed tier lets run with no approval.
	destructive []string
}

// Assess makes the offer. It needs a session, and starts no server.
func Assess(d *desk.Desk) Offer {
	ws, catalogs := d.Session.Workspace(), workspace.Catalogs{}
	for _, role := range ws.Roles {
		for _, server := range ws.Servers {
			catalogs.Add(server.Name, d.Board.Catalogs[mcpconn.Key{Server: server.Name, Role: role}].Entries...)
		}
	}
	var o Offer
	for _, row := range ws.ReviewTiers(catalogs) {
		if o.all++; row.Guess == "" {
			continue
		}
		if o.guessed++; row.Destructive && row.Tier != policy.Admin {
			o.destructive = append(o.destructive, name(ws, row))
		}
	}
	return o
}

// Lines draws the offer. There are none where the workspace gives every tier itself.
func (o Offer) Lines(l *look.Look, width int) []string {
	if o.guessed == 0 {
		return nil
	}
	text := fmt.Sprintf("review the tiers on one page: hinted or missing for %d of %s", o.guessed, trace.Count(o.all, "tool"))
	lines := look.Hang(l.Accent.Bold(true).Render(tiersKey)+"  ", text, width)
	if len(o.destructive) > 0 {
		warning := l.Warning.Render("destructive, and run with no approval: ") + strings.Join(o.destructive, ", ")
		lines = append(lines, look.Hang(l.Warning.Render("△ "), warning, width)...)
	}
	return lines
}

func name(ws *workspace.Workspace, row workspace.ToolTier) string {
	if len(ws.Servers) > 1 {
		return inert.Line(row.Server + "/" + row.Tool)
	}
	return inert.Line(row.Tool)
}

// save leaves the page open until the file is written, so that no choice is lost to an error.
func (p *tierPage) save(d *desk.Desk) tea.Cmd {
	s, path, rows := d.Session, strings.TrimSpace(p.path.Text()), slices.Clone(p.rows)
	if p.saving || path == "" {
		return nil
	}
	p.saving = true
	return d.Turn(func(context.Context) (desk.Action, error) {
		next, err := p.ws.Save(path, rows)
		if errors.Is(err, fs.ErrExist) {
			err = fmt.Errorf("%s is another file, and is left alone; type another name", path)
		}
		if err != nil {
			return func(*desk.Desk) tea.Cmd {
				p.saving = false
				return nil
			}, err
		}
		saved := "Saved the tiers of " + trace.Count(len(rows), "tool") + " in " + filepath.Base(path)
		var then desk.Action
		switch {
		case next.ID == s.Workspace().ID:
			then = reload.Apply(next, saved+". They are in effect.")
		case p.reopen != nil:
			then = p.reopen.To(desk.Target{Source: next.Path, Note: saved + ", which this new session uses. Next time: parallax -c " + path})
		default:
			then = desk.Saying(saved + "; open it with -c.")
		}
		return func(d *desk.Desk) tea.Cmd {
			d.Dismiss(p)
			return then(d)
		}, nil
	})
}
