package session

import (
	"log/slog"
	"time"

	"github.com/parallax/parallax/mcpconn"
	"github.com/parallax/parallax/mcpconn/gate"
	"github.com/parallax/parallax/mcpconn/ledger"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/model"
	"github.com/parallax/parallax/session/store"
	"github.com/parallax/parallax/session/workspace"
)

// Last stands for the id of the session that was used last.
const Last = store.Last

// Options says what to open. Home, Workspace and Models are required.
type Options struct {
	// Home is the data folder.
	Home      string
	Workspace *workspace.Workspace
	// Model replaces the model of the workspace, and of each of its agents.
	Model string
	// Models opens the model of a spec. It is passed in so that this package links no provider's SDK.
	Models func(spec string) (model.Model, error)
	// Upstreams lists the providers whose calls are watched where a workspace has an app. It is passed in for the same reason.
	Upstreams func(getenv func(string) string) ([]model.Upstream, error)
	// Ledger opens the ledger, if that is not the data folder's. It is passed in so that this package links no database driver.
	Ledger func() (*ledger.Ledger, error)
	// Secrets are masked beside the workspace's own.
	Secrets []string
	// Setup is the first lane's.
	Setup event.Setup
	// Resume is a session's id, or [Last].
	Resume string
	// Feature tags the spend. The default is the workspace's name.
	Feature string

	Mode
	Hooks
}

// Mode says how a session will be used: what it may do without asking, and which work it can leave out.
type Mode struct {
	// Attended is set where a person can [Operator.Reply] to an [event.Asked].
	Attended bool
	// Bulk is set for a trial, as in eval, matrix and review. Its copy of the state and its ledger are thrown away at the end,
	// and every write to a live server is held.
	Bulk bool
	// NoForks is set where no lane will be forked, so that the state before each turn need not be kept.
	NoForks bool
	// OneTurn is set where each lane runs one turn, so that the last look for a late write can come before that turn is done.
	OneTurn bool
	// Known is another Bulk session's [Lane.KnownServers] on the same seed. Those servers start only for a call, and are not listed again.
	Known mcpconn.KnownServers
	// Live names the servers that may be written to without asking.
	Live []string
	// RefusalWatch is how long a probe keeps a server running after it has refused a write, in case it writes all the same.
	RefusalWatch time.Duration
	// Patience, if above zero, is how long a server may take to start before work goes on with those that are ready.
	Patience time.Duration
}

// Hooks let the program around a session follow it. Each may be nil.
type Hooks struct {
	// Observe is given every event, in order, once it is stored, as views may show it. It must not block, or call the session.
	Observe func(event.Event)
	// OnHalt hears each halt and each lifting of one, by any process.
	OnHalt func(halted bool)
	// Log is told of connections, tools and their filtering.
	Log *slog.Logger
	// TraceParent gives the W3C trace context of an [event.ToolCall], which is sent with the call.
	TraceParent func(event.Event) string
	// Reach changes each endpoint before it is dialled. It is told the gate that is to apply there.
	Reach func(mcpconn.Endpoint, gate.Config) (mcpconn.Endpoint, error)
}
