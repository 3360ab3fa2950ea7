package state

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/mcpconn/redact"
	"github.com/parallax/parallax/mcpconn/sys/proc"
	"github.com/parallax/parallax/session/workspace"
)

// commandTimeout bounds one run of the create or the drop command.
const commandTimeout = 10 * time.Minute

func create(ctx context.Context, ws *workspace.Workspace, at call.StateLocation, from string) error {
	command, err := ws.State.Create(at, from)
	if err == nil {
		err = run(ctx, command)
	}
	if err != nil {
		return fmt.Errorf("state.create failed, so the lane has no state to run on: %w", err)
	}
	return nil
}

// drop takes no context, because a copy must also be removed after a cancel.
func drop(ws *workspace.Workspace, at call.StateLocation) error {
	command, err := ws.State.Drop(at)
	if err == nil {
		err = run(context.Background(), command)
	}
	if err != nil {
		return fmt.Errorf("state.drop failed for %s: %w", at.ID(), err)
	}
	return nil
}

// dropWhole drops what the create command has made. Until that is done, the file that marks the copy as created
// marks it as partly made, so that after a kill the drop need not succeed a second time.
func dropWhole(ws *workspace.Workspace, at call.StateLocation, created, creating string) error {
	if err := os.Rename(created, creating); err != nil {
		return err
	}
	if err := drop(ws, at); err != nil {
		return errors.Join(err, os.Rename(creating, created))
	}
	return os.Remove(creating)
}

func run(ctx context.Context, command *proc.Command) error {
	if command == nil {
		return nil
	}
	ctx, cancel := context.WithTimeoutCause(ctx, commandTimeout, fmt.Errorf("it took over %s", commandTimeout))
	defer cancel()
	return redact.CommandError(proc.Run(ctx, *command, io.Discard), proc.Environment(), command.Args)
}

func seedAll(ctx context.Context, home string, ws *workspace.Workspace, at call.StateLocation) error {
	for name := range ws.State.Seed {
		if err := seed(ctx, home, ws, name, string(at)); err != nil {
			return err
		}
	}
	return nil
}

// seed copies one seed into dir. A seed may hold the data folder, which is left out.
func seed(ctx context.Context, home string, ws *workspace.Workspace, name, dir string) error {
	source, target := ws.State.Seed[name], filepath.Join(dir, name)
	err := copyOriginal(ctx, source, target, home)
	// A SQLite database has its newest rows in its write-ahead log, and needs its journal to undo an unfinished transaction.
	for _, suffix := range []string{"-wal", "-journal"} {
		if log := resolved(source) + suffix; err == nil && exists(log) {
			err = copyOriginal(ctx, log, target+suffix, home)
		}
	}
	if err != nil {
		return seedError(name, err)
	}
	return nil
}

func seedError(name string, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%w; correct its path", err)
	}
	return fmt.Errorf("state.seed.%s cannot be copied: %w", name, err)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func touch(path string) error {
	return cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, nil, 0o600))
}

// removeTree also removes read-only folders, as package managers make them.
func removeTree(path string) error {
	if os.RemoveAll(path) == nil {
		return nil
	}
	_ = filepath.WalkDir(path, func(dir string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(dir, 0o700) // If that fails, the removal says why.
		}
		return nil
	})
	return os.RemoveAll(path)
}
