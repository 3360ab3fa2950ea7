//go:build realmodel

package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/parallax/parallax/session/model/modeltest"
)

func TestRealOrbitFlow(t *testing.T) {
	// The built-in workspace, with time enough for a model on a busy CPU.
	write := exec.CommandContext(t.Context(), "parallax", "init")
	write.Dir, write.Env = t.TempDir(), append(os.Environ(), "PARALLAX_HOME="+t.TempDir())
	if out, err := write.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	path := filepath.Join(write.Dir, "parallax.yaml")
	orbit, err := os.ReadFile(path)
	if err == nil {
		err = os.WriteFile(path, bytes.Replace(orbit, []byte("time: 2m"), []byte("time: 10m"), 1), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	modeltest.ForEachReal(t, func(t *testing.T, spec string) { orbitFlow(t, spec, nil, "-c", path) })
}
