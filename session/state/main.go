package state

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/mcpconn/sys/atomicfile"
	"github.com/parallax/parallax/session/workspace"
)

// Main is where a workspace's own copy of the state is.
func Main(home string, ws *workspace.Workspace) call.StateLocation {
	return call.StateLocation(filepath.Join(resolved(home), "state", ws.ID))
}

// resolved spells a folder as a server that follows links would, even before the folder exists.
func resolved(dir string) string {
	dir, _ = filepath.Abs(dir) // It fails only with no working folder, and then so does every use of the path.
	if target, err := filepath.EvalSymlinks(dir); err == nil {
		return target
	}
	if parent := filepath.Dir(dir); parent != dir {
		return filepath.Join(resolved(parent), filepath.Base(dir))
	}
	return dir
}

// mainCopy is the main copy, locked against other processes that would make or replace it.
type mainCopy struct {
	home string
	ws   *workspace.Workspace
	at   call.StateLocation
}

// The files that record how far the main copy is made. They stand beside its folder, out of its servers' reach.
const (
	// seededMarks is a folder, with an empty file for each name that has been seeded. A server may since have removed it.
	seededMarks = "seeded"
	// creatingMark is there while the create command runs, and createdMark afterwards. The second holds the id that was made.
	creatingMark = "creating"
	createdMark  = "created"
	// replacingMark holds the location of the copy that is taking the main copy's place, until it has.
	replacingMark = "replacing"
	// resettingMark is there while a reset empties the copy. If a kill leaves it, the next [Prepare] finishes the reset.
	resettingMark = "resetting"
)

func (m mainCopy) mark(names ...string) string {
	return filepath.Join(string(m.at)+".made", filepath.Join(names...))
}

func mainOf(home string, ws *workspace.Workspace) mainCopy { return mainCopy{home, ws, Main(home, ws)} }

func withMain(ctx context.Context, home string, ws *workspace.Workspace, work func(mainCopy) error) error {
	m := mainOf(home, ws)
	if err := os.MkdirAll(m.mark(), 0o700); err != nil {
		return atomicfile.Advise(err)
	}
	lock := flock.New(m.mark("lock"))
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return atomicfile.Advise(err)
	}
	defer lock.Close()
	if !exists(string(m.at)) {
		if err := cmp.Or(os.RemoveAll(m.mark(seededMarks)), os.Mkdir(string(m.at), 0o700)); err != nil {
			return atomicfile.Advise(err)
		}
	}
	return work(m)
}

// Prepare makes whatever the main copy still lacks: its folder, its seeds and what the create command makes.
func Prepare(ctx context.Context, home string, ws *workspace.Workspace) error {
	m := mainOf(home, ws)
	if len(ws.State.Seed) == 0 && !ws.State.HasCommands() && m.replacement() == "" && !exists(m.mark(resettingMark)) {
		return atomicfile.Advise(os.MkdirAll(string(m.at), 0o700))
	}
	return withMain(ctx, home, ws, func(m mainCopy) error { return m.prepare(ctx) })
}

// Reset starts the main copy from the seed again. It returns how many files and folders it removed from the top of the folder.
func Reset(ctx context.Context, home string, ws *workspace.Workspace) (removed int, err error) {
	err = withMain(ctx, home, ws, func(m mainCopy) (err error) {
		for name, source := range ws.State.Seed {
			if _, err := os.Stat(source); err != nil {
				return seedError(name, err)
			}
		}
		if err := cmp.Or(touch(m.mark(resettingMark)), os.RemoveAll(m.mark(replacingMark))); err != nil {
			return err
		}
		if removed, err = m.clear(); err != nil {
			return err
		}
		return m.prepare(ctx)
	})
	return removed, err
}

func (m mainCopy) prepare(ctx context.Context) error {
	if from := m.replacement(); from != "" {
		return m.replace(ctx, from)
	}
	if exists(m.mark(resettingMark)) {
		if _, err := m.clear(); err != nil {
			return err
		}
	}
	for name := range m.ws.State.Seed {
		if err := m.seed(ctx, name); err != nil {
			return err
		}
	}
	// Another id was made before the data folder moved. Its data is carried over, and is left for any folder still there.
	made, _ := os.ReadFile(m.mark(createdMark))
	if string(made) == m.at.ID() {
		return nil
	}
	return m.create(ctx, string(made))
}

// seed copies one seed whole or not at all, and never over what is there.
func (m mainCopy) seed(ctx context.Context, name string) error {
	if !exists(m.mark(seededMarks, name)) && !exists(filepath.Join(string(m.at), name)) {
		staging := m.mark("staging")
		if err := cmp.Or(removeTree(staging), os.Mkdir(staging, 0o700)); err != nil {
			return err
		}
		if err := seed(ctx, m.home, m.ws, name, staging); err != nil {
			return errors.Join(err, removeTree(staging))
		}
		staged, err := os.ReadDir(staging)
		for _, entry := range slices.Backward(staged) { // The seed's own name comes last, after a database's log.
			err = cmp.Or(err, os.Rename(filepath.Join(staging, entry.Name()), filepath.Join(string(m.at), entry.Name())))
		}
		if err != nil {
			return err
		}
	}
	return touch(m.mark(seededMarks, name))
}

func (m mainCopy) create(ctx context.Context, from string) error {
	if !m.ws.State.HasCommands() {
		return nil
	}
	if exists(m.mark(creatingMark)) {
		_ = drop(m.ws, m.at) // An earlier attempt may have made a part, or nothing.
	}
	if err := touch(m.mark(creatingMark)); err != nil {
		return err
	}
	if err := create(ctx, m.ws, m.at, from); err != nil {
		_ = drop(m.ws, m.at) // If this fails too, the mark has the next attempt try again.
		return err
	}
	if err := atomicfile.Replace(m.mark(createdMark), atomicfile.Bytes([]byte(m.at.ID()))); err != nil {
		return err
	}
	return os.Remove(m.mark(creatingMark))
}

// clear keeps the folder itself, in which a server may be running. It follows no link inside it.
func (m mainCopy) clear() (removed int, err error) {
	// A reset that fails says so, and must not empty the state later, unasked.
	defer func() { err = errors.Join(err, os.RemoveAll(m.mark(resettingMark))) }()
	if made, _ := os.ReadFile(m.mark(createdMark)); string(made) == m.at.ID() {
		if err := dropWhole(m.ws, m.at, m.mark(createdMark), m.mark(creatingMark)); err != nil {
			return 0, err
		}
	}
	err = errors.Join(os.RemoveAll(m.mark(createdMark)), os.RemoveAll(m.mark(seededMarks)))
	entries, readErr := os.ReadDir(string(m.at))
	for _, entry := range entries {
		err = errors.Join(err, removeTree(filepath.Join(string(m.at), entry.Name())))
	}
	if err = errors.Join(err, readErr); err != nil {
		return 0, fmt.Errorf("%w\nthe state is not empty: make %s writable, and reset it again", err, m.at)
	}
	return len(entries), nil
}
