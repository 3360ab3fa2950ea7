//go:build interop

package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestAPythonServerThatEnforcesRoles runs a FastMCP server that checks its role itself, and refuses only in words.
func TestAPythonServerThatEnforcesRoles(t *testing.T) {
	t.Parallel()
	testscript.Run(t, testscript.Params{
		Files: []string{"testdata/python_roles.txtar"},
		Setup: func(env *testscript.Env) error {
			env.Setenv("PARALLAX_HOME", filepath.Join(env.WorkDir, ".data"))
			env.Setenv("PYTHON", filepath.Join(os.Getenv("PARALLAX_INTEROP"), "venv", "bin", "python"))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
	})
}
