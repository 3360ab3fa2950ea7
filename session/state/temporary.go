package state

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/mcpconn/sys/atomicfile"
	"github.com/parallax/parallax/session/workspace"
)

// Beside each temporary copy's folder stand a file that its process keeps locked,
// and one that shows that the create command has begun, or has finished.
const (
	lockSuffix     = ".lock"
	creatingSuffix = ".creating"
	createdSuffix  = ".created"
)

// copiesDir holds a folder of temporary copies for each workspace.
func copiesDir(home string) string { return filepath.Join(resolved(home), "copies") }

func (c *Copies) newReplica() *replica {
	name := strings.ToLower(rand.Text()[:12])
	return &replica{at: call.StateLocation(filepath.Join(copiesDir(c.home), c.workspace().ID, name))}
}

// build makes a temporary copy: of another, or of the seed if from is nil. If it fails, it leaves nothing behind.
func (c *Copies) build(ctx context.Context, r, from *replica) error {
	ws := c.workspace()
	claim, err := newClaim(c.home, r.at)
	if err != nil {
		return atomicfile.Advise(err)
	}
	var fromID string
	if from == nil {
		err = seedAll(ctx, c.home, ws, r.at)
	} else {
		fromID, err = from.at.ID(), copyFrom(ctx, from.at, r.at)
	}
	if err == nil && ws.State.HasCommands() {
		err = claim.create(ctx, ws, fromID)
	}
	if err != nil {
		return errors.Join(err, claim.remove(ws))
	}
	r.claim = claim
	return nil
}

// claim is a process's hold on a temporary copy. The system ends it with the process, which is how [Sweep] knows a copy to be unused.
type claim struct {
	home string
	at   call.StateLocation
	lock *flock.Flock
}

func newClaim(home string, at call.StateLocation) (*claim, error) {
	if err := os.MkdirAll(filepath.Dir(string(at)), 0o700); err != nil {
		return nil, err
	}
	claim, err := tryClaim(home, at)
	if err == nil && claim == nil {
		err = fmt.Errorf("%s is in use", at)
	}
	if err != nil {
		return nil, err
	}
	if err := os.Mkdir(string(at), 0o700); err != nil {
		return nil, errors.Join(err, claim.lock.Close())
	}
	return claim, nil
}

// tryClaim returns nil for a copy that a process holds.
func tryClaim(home string, at call.StateLocation) (*claim, error) {
	// A lock file exists for a moment before it is locked. This keeps a sweep out of that moment.
	all := flock.New(copiesDir(home) + lockSuffix)
	if err := all.Lock(); err != nil {
		return nil, err
	}
	defer all.Close()
	lock := flock.New(string(at) + lockSuffix)
	if free, err := lock.TryLock(); !free {
		return nil, err
	}
	return &claim{home, at, lock}, nil
}

func (c *claim) create(ctx context.Context, ws *workspace.Workspace, from string) error {
	dir := string(c.at)
	if err := touch(dir + creatingSuffix); err != nil {
		return err
	}
	if err := create(ctx, ws, c.at, from); err != nil {
		return err
	}
	return os.Rename(dir+creatingSuffix, dir+createdSuffix)
}

// needsDrop reports whether the create command may have made something outside the folder.
func (c *claim) needsDrop() bool {
	return exists(string(c.at)+creatingSuffix) || exists(string(c.at)+createdSuffix)
}

// remove drops the copy. If the drop command fails on a copy that was made whole, the copy stays for a later sweep.
// So does one that has yet to take the main copy's place.
func (c *claim) remove(ws *workspace.Workspace) error {
	defer c.lock.Close()
	if mainOf(c.home, ws).replacement() == c.at {
		return nil
	}
	dir := string(c.at)
	if exists(dir + createdSuffix) {
		if err := dropWhole(ws, c.at, dir+createdSuffix, dir+creatingSuffix); err != nil {
			return fmt.Errorf("%w\nIt is tried again when this workspace is next opened", err)
		}
	} else if exists(dir + creatingSuffix) {
		_ = drop(ws, c.at) // The create command may have made a part, or nothing.
	}
	if err := cmp.Or(os.RemoveAll(dir+creatingSuffix), removeTree(dir)); err != nil {
		return err
	}
	c.lock.Close() // Windows removes no file that is open.
	return os.RemoveAll(dir + lockSuffix)
}

// Sweep removes the copies that killed processes have left behind. Of other workspaces, whose commands
// must not run unasked, it removes those that are only a folder.
func Sweep(home string, ws *workspace.Workspace) error {
	locks, _ := fs.Glob(os.DirFS(copiesDir(home)), "*/*"+lockSuffix) // The pattern is well formed.
	var failures []error
	for _, lock := range locks {
		claim, err := tryClaim(home, call.StateLocation(filepath.Join(copiesDir(home), strings.TrimSuffix(lock, lockSuffix))))
		switch owner := path.Dir(lock); {
		case claim == nil:
		case owner == ws.ID:
			err = claim.remove(ws)
		case claim.needsDrop():
			err = claim.lock.Close()
		default:
			err = claim.remove(&workspace.Workspace{ID: owner})
		}
		failures = append(failures, err)
	}
	return errors.Join(failures...)
}
