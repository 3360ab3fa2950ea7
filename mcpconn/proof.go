package mcpconn

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/mcpconn/internal/witness"
	"github.com/parallax/parallax/mcpconn/sys/atomicfile"
)

// marker is an empty file in the data folder, whose existence records one fact about a witness.
type marker string

func (p *Pool) marker(kind string, about ...any) marker {
	return marker(filepath.Join(p.options.Home, "witnesses", kind+"-"+hashOf(about...)))
}

func (m marker) exists() bool {
	_, err := os.Stat(string(m))
	return err == nil
}

func (m marker) create() error {
	if m.exists() {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(string(m)), 0o700); err != nil {
		return atomicfile.Advise(err)
	}
	return atomicfile.Advise(os.WriteFile(string(m), nil, 0o600))
}

// proof records that the witness has seen a permitted call change the state, on any copy.
func (w *watch) proof() marker {
	if w.Command != nil {
		return w.pool.marker("proven", w.pool.options.Workspace, w.ID, environment())
	}
	return w.pool.marker("proven", w.pool.options.Workspace, w.ID)
}

// incidental are the beginnings of the names of variables that tell of a shell, a terminal or a model, and lead to no data.
var incidental = strings.Fields(`_= PWD= OLDPWD= SHLVL= SHELL= LINES= COLUMNS= TERM COLOR NO_COLOR= LS_COLORS= TMUX STY= WINDOW SSH_ DISPLAY=
	XDG_SESSION DBUS_ GNOME_ ITERM KITTY_ WEZTERM_ WT_ VSCODE_ PARALLAX_ ANTHROPIC_ OPENAI_ AZURE_OPENAI_ OLLAMA_`)

// environment is what a witness's command inherits, less what is incidental.
// Any other variable, such as PGHOST, may point the command at other data, so a proof holds only under the same ones.
func environment() []string {
	return slices.DeleteFunc(slices.Sorted(slices.Values(os.Environ())), func(variable string) bool {
		return slices.ContainsFunc(incidental, func(prefix string) bool { return strings.HasPrefix(variable, prefix) })
	})
}

func (w *watch) proven() bool { return w.proof().exists() }

// keepEvidence records what later calls, and a later look at this one, may rely on.
func (p *Pool) keepEvidence(watches []*watch, req Request, r Result) error {
	var failures []error
	for _, w := range watches {
		if w.changed() && r.Sent && !r.Breach {
			failures = append(failures, w.proof().create())
		}
	}
	if r.Outcome == call.Unknown {
		failures = append(failures, p.watchedBy(watches, req.ID).create())
	}
	return errors.Join(failures...)
}

// watchedBy records which witnesses watched a lost call, and on which copy of the state.
// The digest of any other read cannot be compared with the one from before that call.
func (p *Pool) watchedBy(watches []*watch, callID string) marker {
	about := []any{callID}
	for _, w := range watches {
		about = append(about, w.ID, w.source)
	}
	return p.marker("watched", about...)
}

// Recheck is a later read of the state around a lost call.
type Recheck struct {
	// Digest is to be compared with the call's [State.Before].
	Digest string
	// Proven is set where every witness has seen a permitted call change the state.
	Proven bool
	// Local is set where every witness is a path, which only a running process can change.
	Local bool
}

// Recheck reads the state that the witnesses of a lost call read. It fails if they would now read something else.
func (p *Pool) Recheck(ctx context.Context, key Key, callID string) (Recheck, error) {
	c, err := p.conn(ctx, key)
	if err != nil {
		return Recheck{}, err
	}
	watches := p.watches(&c.route)
	if !p.watchedBy(watches, callID).exists() {
		return Recheck{}, errors.New("the call was made on another copy of the state, or the witness or its server has been changed since")
	}
	unlock, err := p.lock(ctx, watches)
	if err != nil {
		return Recheck{}, err
	}
	defer unlock()
	p.readAhead(ctx, watches)
	for _, w := range watches {
		if w.err != nil {
			return Recheck{}, w.err
		}
	}
	return Recheck{
		Digest: digestOf(watches, func(w *watch) witness.Snapshot { return w.before }),
		Proven: !slices.ContainsFunc(watches, func(w *watch) bool { return !w.proven() }),
		Local:  !slices.ContainsFunc(watches, func(w *watch) bool { return w.Path == "" }),
	}, nil
}
