// Package app runs one turn of a user's own agent program, and watches it from outside.
//
// For the length of the turn, a secret loopback address gives the program the lane's servers and a proxy for its
// model. Its tool calls go to the [Host], which decides them. Its model calls are only read: the agents and hand-offs
// that they show are inferred, and no decision rests on them. The program is not sandboxed, so what it does by
// any other way is reported as unseen.
package app

import (
	"context"
	"errors"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/parallax/parallax/mcpconn"
	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/mcpconn/sys/atomicfile"
	"github.com/parallax/parallax/mcpconn/sys/proc"
	"github.com/parallax/parallax/session/agent"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/model"
	"github.com/parallax/parallax/session/workspace"
)

// Host is what a program's turn needs of its lane. Call is never used concurrently; the other methods may be.
type Host interface {
	// Record stores an event, and returns it as stored, with secrets masked.
	Record(event.Body) (event.Body, error)
	// WarnOnce records a warning, unless the session has had the same one.
	WarnOnce(text string) error
	// Mask keeps secrets out of every later event.
	Mask(secrets ...string)
	// Upstreams lists the providers that a program with this environment would reach.
	Upstreams(getenv func(string) string) ([]model.Upstream, error)
	// Catalog is all that a server lists to a role, whether or not the role may call it.
	Catalog(context.Context, mcpconn.Key) (mcpconn.Catalog, error)
	// Call makes a call, records it, and returns its result as stored, but with frames that name the workspace's own state.
	Call(context.Context, event.Operation) (*event.ToolResult, error)
	// ReportDirectWrites records each change to the state that a witness sees now, and that no call explains.
	ReportDirectWrites(context.Context) error
}

// Turn is one request for a workspace's program.
type Turn struct {
	Workspace *workspace.Workspace
	Request   string
	// State is the workspace's own, which is the one that the program is told of in every lane.
	State call.StateLocation
	// Role is that of each connection that names none. With Forced, it is that of every connection.
	Role   string
	Forced bool
	// User is the lane's, whatever the program says.
	User string
	// Reuse holds the model's replies from another run of this turn. A request that was made there too is not sent again.
	Reuse Replies
}

// run is a turn under way.
type run struct {
	Turn
	host Host
	// ctx is the turn's. Calls run under it, so that a write is seen to its end even if the program stops waiting.
	ctx  context.Context
	stop context.CancelCauseFunc
	// endpoints are the commands that a stand-in takes over.
	endpoints []mcpconn.Endpoint
	// tools are those of every server. They are listed only if the program leaves a server out.
	tools    []mcpconn.Entry
	listOnce sync.Once
	// calling is held during a tool call.
	calling sync.Mutex
	// handlers counts the requests that are being served. None is added once exited is set.
	handlers sync.WaitGroup

	mu     sync.Mutex
	exited bool
	// connected holds the servers that the program has reached through the lane.
	connected map[string]bool
	story     story
	steps     int
	spent     event.Tally
	results   []*event.ToolResult
	replies   Replies
	streams   streams
	// replied is closed, and replaced, whenever a model call has been recorded.
	replied chan struct{}
}

// Run runs the program to its end, and returns its model's replies for another lane to reuse.
// If the turn stops or fails short of an answer, Run records why, and returns that as an error.
func Run(ctx context.Context, host Host, turn Turn) (Replies, error) {
	ctx, cancel := agent.WithTimeLimit(ctx, turn.Workspace.Team.Limits)
	defer cancel()
	r := &run{Turn: turn, host: host, connected: map[string]bool{}, replied: make(chan struct{})}
	r.Reuse = slices.Clone(turn.Reuse)
	r.ctx, r.stop = context.WithCancelCause(ctx)
	defer r.stop(nil)

	started := time.Now()
	var stdout output
	exit, err := r.execute(&stdout)
	if exit.Status != "" {
		r.record(&event.Exited{Status: exit.Status, Stderr: exit.Stderr, Millis: mcpconn.Millis(started)})
		r.reportUnseen()
	}
	return r.replies, r.conclude(exit, stdout.text(), err)
}

// execute returns once the program has ended, and nothing that served it is left.
func (r *run) execute(stdout *output) (_ proc.Exit, err error) {
	if err := r.ctx.Err(); err != nil {
		return proc.Exit{}, err
	}
	dir, err := atomicfile.Temporary()
	if err != nil {
		return proc.Exit{}, err
	}
	defer os.RemoveAll(dir)
	server, err := listen()
	if err != nil {
		return proc.Exit{}, err
	}
	defer r.shutDown(server)
	r.host.Mask(server.secret)
	command, err := r.prepare(server, dir)
	if err != nil {
		return proc.Exit{}, err
	}
	server.serve()
	command.Contain = true
	return proc.Capture(r.ctx, command, stdout)
}

func (r *run) shutDown(server *loopback) {
	r.mu.Lock()
	r.exited = true
	r.mu.Unlock()
	server.close()
	r.handlers.Wait()
}

var errExited = errors.New("the program's turn is over")

// admit counts a request of the program's, unless the turn is over. The caller must then call r.handlers.Done.
func (r *run) admit() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.exited {
		return false
	}
	r.handlers.Add(1)
	return true
}

// record stores events. If the store is broken, it ends the turn.
func (r *run) record(bodies ...event.Body) {
	for _, body := range bodies {
		if _, err := r.host.Record(body); err != nil {
			r.stop(err)
		}
	}
}
