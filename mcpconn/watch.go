package mcpconn

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/mcpconn/internal/witness"
	"github.com/parallax/parallax/mcpconn/redact"
	"github.com/parallax/parallax/mcpconn/sys/atomicfile"
	"github.com/parallax/parallax/mcpconn/sys/proc"
)

// witnessTimeout bounds one read by one witness.
const witnessTimeout = 30 * time.Second

// watch is one witness's view of one call.
type watch struct {
	Witness
	pool  *Pool
	route *route
	// source identifies what is read. Unlike the witness's ID, it differs between copies of the state.
	source string

	before, after witness.Snapshot
	// err is the first failure to read.
	err error
}

func (p *Pool) watches(c *route) []*watch {
	watches := make([]*watch, len(c.endpoint.Witnesses))
	for i, w := range c.endpoint.Witnesses {
		source := []any{w.Path, w.Command, w.Dir}
		if w.Tool != "" {
			// What a tool reads depends on how its server is started. If that fails, so does the read, which says why.
			e, _ := p.options.Endpoint(c.witnessKey(w))
			source = []any{w.Tool, string(w.Arguments), e.Key, e.Command, e.Args, e.Env, e.Dir, e.URL, e.Headers}
		}
		watches[i] = &watch{Witness: w, pool: p, route: c, source: hashOf(source...)}
	}
	return watches
}

// witnessKey is the connection on which a witness calls its tool.
func (c *route) witnessKey(w Witness) Key {
	return Key{Server: c.endpoint.Server, Role: cmp.Or(w.Role, c.endpoint.Role), User: cmp.Or(w.User, c.endpoint.User)}
}

func hashOf(values ...any) string {
	text, _ := json.Marshal(values) // strings, and lists and maps of them, always encode
	sum := sha256.Sum256(text)
	return fmt.Sprintf("%x", sum[:16])
}

func (w *watch) readAfter(ctx context.Context) {
	if w.err == nil {
		w.after, w.err = w.read(ctx)
	}
}

func (w *watch) changed() bool { return w.err == nil && w.before.Digest() != w.after.Digest() }

// read reads the state now, and remembers it as the last read.
func (w *watch) read(ctx context.Context) (now witness.Snapshot, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, witnessTimeout, fmt.Errorf("it took over %s to read", witnessTimeout))
	defer cancel()
	options := w.pool.options
	switch {
	case w.Tool != "":
		now, err = w.callTool(ctx)
	case len(w.Command) > 0:
		now, err = w.runCommand(ctx)
	default:
		last, _ := options.Readings.last(w.source)
		now, err = witness.Path(ctx, w.Path, options.Home, last)
	}
	if err == nil {
		options.Readings.remember(w, now)
	}
	return now, err
}

func (w *watch) runCommand(ctx context.Context) (witness.Snapshot, error) {
	return witness.Output(func(stdout io.Writer) error {
		err := proc.Run(ctx, proc.Command{Path: w.Command[0], Args: w.Command[1:], Dir: w.Dir}, stdout)
		return redact.CommandError(err, proc.Environment(), w.Command)
	})
}

func (w *watch) callTool(ctx context.Context) (witness.Snapshot, error) {
	key := w.route.witnessKey(w.Witness)
	c, err := w.pool.conn(ctx, key)
	if err != nil {
		return witness.Snapshot{}, err
	}
	read := Request{ID: NewID(), Operation: call.Operation{
		Principal: key.Principal(), Capability: call.Capability{Kind: call.Tool, Server: key.Server, Name: w.Tool}, Arguments: w.Arguments,
	}}
	expected := c.expect(read)
	if expected.Tier != call.Read {
		return witness.Snapshot{}, fmt.Errorf("%s is not a read tool of %s; name one that is as the witness", w.Tool, key.Server)
	}
	if len(read.Arguments) == 0 {
		read.Arguments = json.RawMessage("{}")
	}
	result := c.call(ctx, read, expected)
	if result.Outcome != call.Allowed {
		return witness.Snapshot{}, errors.New(result.Reason)
	}
	return witness.Text(result.Text), nil
}

// lock keeps other lanes and processes from making a witnessed call on the same state until unlock is called.
func (p *Pool) lock(ctx context.Context, watches []*watch) (unlock func(), err error) {
	var names []string
	for _, w := range watches {
		names = append(names, w.lockName())
	}
	slices.Sort(names) // so that no two callers each hold a lock that the other waits for
	var held []*flock.Flock
	unlock = func() {
		for _, lock := range held {
			lock.Close()
		}
	}
	for _, name := range slices.Compact(names) {
		lock := flock.New(filepath.Join(p.options.Home, "locks", name))
		err := os.MkdirAll(filepath.Dir(lock.Path()), 0o700)
		if err == nil {
			_, err = lock.TryLockContext(ctx, 2*time.Millisecond)
		}
		if err != nil {
			unlock()
			return nil, cmp.Or(context.Cause(ctx), atomicfile.Advise(err))
		}
		held = append(held, lock)
	}
	return unlock, nil
}

// lockName is the same for all who watch one path, in any workspace. What a command or a tool reads is not known,
// so those lock their server, or their copy of it. The name is short because a lock file is never removed,
// and each trial has a copy of its own: a collision only makes one call wait for another.
func (w *watch) lockName() string {
	const length = 3
	if w.Path != "" {
		return hashOf(w.Path)[:length]
	}
	return hashOf(w.pool.options.Workspace, w.route.endpoint.Server, w.route.stateCopy())[:length]
}
