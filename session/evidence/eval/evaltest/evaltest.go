// Package evaltest sets up workspaces for the tests of bulk commands. The test binary's TestMain must be [conntest.Main].
package evaltest

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/parallax/parallax/mcpconn/conntest"
	"github.com/parallax/parallax/session"
	"github.com/parallax/parallax/session/evidence/internal/rig"
	"github.com/parallax/parallax/session/model"
	"github.com/parallax/parallax/session/model/offline"
	"github.com/parallax/parallax/session/workspace"
)

// File writes text into a folder of its own, and returns the file's path.
func File(t testing.TB, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// Options opens a workspace on an empty data folder, with the offline model.
func Options(t testing.TB, ref string) session.Options {
	t.Helper()
	ws, err := workspace.Load(ref)
	if err != nil {
		t.Fatal(err)
	}
	return session.Options{Home: t.TempDir(), Workspace: ws, Models: func(string) (model.Model, error) { return offline.New(), nil }}
}

// Server is a workspace around [conntest.Awkward], which is left to check roles itself.
// Only its tools echo, read_notes, write and wipe are worth calling.
type Server struct {
	// Live keeps the notes beside the workspace's file, and not in its state.
	Live bool
	// Quirks have spaces between them.
	Quirks string
	// Tiers and Witness replace the right ones. The witnesses are names of files beside the notes, with spaces between.
	Tiers, Witness string
	// More is further lines of the workspace.
	More string
}

// Options opens the workspace on an empty data folder.
func (s Server) Options(t testing.TB) session.Options {
	t.Helper()
	folder := "${state}"
	if s.Live {
		folder = "."
	}
	var witnesses []string
	for name := range strings.FieldsSeq(cmp.Or(s.Witness, conntest.Notes)) {
		witnesses = append(witnesses, fmt.Sprintf("{path: %q}", folder+"/"+name))
	}
	return Options(t, File(t, "parallax.yaml", fmt.Sprintf(`
servers:
  third:
    command: ${self}
    args: [awkward, %s]
    cwd: %s
    disposable: %t
    env: {ROLE: "${role}"}
    enforce: server
    tiers: {admin: [big, noisy, crash, question, promote, raw, clock, environment, progress], %s}
    witness: [%s]
%s`, strings.ReplaceAll(s.Quirks, " ", ", "), folder, !s.Live, cmp.Or(s.Tiers, "read: [echo, read_notes], write: [write]"), strings.Join(witnesses, ", "), s.More)))
}

// Notes is the file that a live [Server] writes to.
func Notes(options session.Options) string {
	return filepath.Join(filepath.Dir(options.Workspace.Path), conntest.Notes)
}

// Rig opens a rig that is closed with the test.
func Rig(t testing.TB, options session.Options) *rig.Rig {
	t.Helper()
	r, err := rig.Open(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { r.Close() })
	return r
}
