package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/adrg/xdg"

	"github.com/parallax/parallax/mcpconn/ledger/postgres"
	"github.com/parallax/parallax/session"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/model"
	"github.com/parallax/parallax/session/model/providers"
	"github.com/parallax/parallax/session/sanitize"
	"github.com/parallax/parallax/session/telemetry"
	"github.com/parallax/parallax/session/workspace"
)

// toStderr is the value of a bare --log.
const toStderr = "-"

// patience is how long one slow server holds up a request. Commands that give evidence or write a workspace wait for every server.
const patience = 10 * time.Second

// refusalWatch is the [session.Mode.RefusalWatch] of every command.
const refusalWatch = 3 * time.Second

// app holds the global flags, and turns them into what commands need.
type app struct {
	config, model, feature, log string
	live                        []string
	json, oauth                 bool

	// named is set where the user chose config themselves, which is agreement to run it. A tour or a stored session may choose it too.
	named bool
	// inWorkbench is set once the workbench has the terminal, so that no question can be asked on it.
	inWorkbench bool
	// ctx ends when the command is told to stop.
	ctx context.Context
	// parsed is set once the command line has been accepted. An error before then is one of usage.
	parsed bool
	// closers run after the command, last first.
	closers []func() error
}

func (a *app) onExit(closer func() error) { a.closers = append(a.closers, closer) }

func (a *app) close() (err error) {
	for _, closer := range slices.Backward(a.closers) {
		err = errors.Join(err, closer())
	}
	return err
}

// home is the data folder.
func (*app) home() string {
	dir := cmp.Or(os.Getenv("PARALLAX_HOME"), filepath.Join(xdg.StateHome, "parallax"))
	if absolute, err := filepath.Abs(dir); err == nil {
		return absolute
	}
	return dir
}

// ownSecrets are those that the environment gives Parallax itself. A workspace knows its servers'.
func ownSecrets() []string {
	return slices.Concat(providers.Secrets(), telemetry.Secrets(), postgres.Secrets(sharedLedger()))
}

// sessionOptions gives the options that the global flags ask for. A resumed session brings its own workspace, unless -c names one.
func (a *app) sessionOptions(resume string) (session.Options, error) {
	home := a.home()
	options := session.Options{
		Home: home, Model: a.model, Feature: a.feature, Resume: resume, Secrets: ownSecrets(),
		Mode:   session.Mode{Live: a.live, RefusalWatch: refusalWatch},
		Models: a.openModel, Ledger: a.openLedger, Upstreams: a.upstreams,
	}
	if resume != "" && a.config == "" {
		stored, err := session.FindResumable(home, resume)
		if err != nil {
			return options, err
		}
		a.config = stored.Source
		if _, err := os.Stat(stored.Source); err != nil && filepath.IsAbs(stored.Source) {
			a.config = "" // It may have moved to this folder. If not, the session refuses the workspace.
		}
	}
	var err error
	if options.Workspace, err = a.agreedWorkspace(); err != nil {
		return options, err
	}
	a.sendSpans(&options)
	if a.oauth {
		if err := a.useOAuthDemo(&options); err != nil {
			return options, err
		}
	}
	options.Log, err = a.logger()
	return options, err
}

func (a *app) openModel(spec string) (model.Model, error) { return providers.Open(a.home(), spec) }

func (a *app) upstreams(getenv func(string) string) ([]model.Upstream, error) {
	return providers.Upstreams(a.home(), getenv)
}

// open opens a session, which is closed when the command ends.
func (a *app) open(options session.Options) (*session.Session, error) {
	s, err := session.Open(options)
	if err == nil {
		a.onExit(s.Close)
	}
	return s, err
}

func (a *app) logger() (*slog.Logger, error) {
	out := os.Stderr
	switch a.log {
	case "":
		return nil, nil
	case toStderr:
	default:
		var err error
		if out, err = os.OpenFile(a.log, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600); err != nil {
			return nil, fmt.Errorf("%w; give --log a file that you can write", err)
		}
		a.onExit(out.Close)
	}
	return slog.New(slog.NewTextHandler(out, nil)), nil
}

// warn prints a workspace's warnings.
func warn(ws *workspace.Workspace) {
	for _, warning := range ws.Warnings {
		fmt.Fprintln(os.Stderr, "warning:", sanitize.Text(warning))
	}
}

// addObserver adds an observer to a session's options.
func addObserver(options *session.Options, observe func(event.Event)) {
	if earlier := options.Observe; earlier != nil {
		options.Observe = func(e event.Event) {
			earlier(e)
			observe(e)
		}
		return
	}
	options.Observe = observe
}
