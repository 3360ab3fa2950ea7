package main

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/parallax/parallax/mcpconn/conntest"
)

// TestMain puts this binary on the PATH under each of these names, for scripts and for tests alike.
func TestMain(m *testing.M) {
	os.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	testscript.Main(tuned{m}, map[string]func(){
		"parallax": main, "parse-only": parseOnly, "fragile": fragile, "agent-program": agentProgram,
		"echo-server": echoServer, "stand-in": standIn, "tattler": tattler, "awkward": func() { conntest.Awkward(os.Args[1:]) },
	})
}

// tuned leaves the binary as it is when it runs as a command.
type tuned struct{ *testing.M }

func (m tuned) Run() int {
	conntest.Tune()
	return m.M.Run()
}

func TestScripts(t *testing.T) {
	t.Parallel()
	runScripts(t, "testdata/script")
}

func runScripts(t *testing.T, dir string) {
	testscript.Run(t, testscript.Params{
		Dir: dir,
		Setup: func(env *testscript.Env) error {
			env.Setenv("PARALLAX_HOME", filepath.Join(env.WorkDir, ".data"))
			env.Setenv("PARALLAX_KEYRING", "off")
			env.Setenv("GOGC", os.Getenv("GOGC"))
			env.Setenv("PARALLAX_INTEROP", os.Getenv("PARALLAX_INTEROP"))
			env.Setenv("AWS_EC2_METADATA_DISABLED", "true")
			return agreeTo(env.WorkDir, env.Getenv("PARALLAX_HOME"))
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"capture": capture, "exits": exits},
	})
}

// capture NAME PATTERN sets a variable to the pattern's first group in the last command's standard output.
func capture(ts *testscript.TestScript, _ bool, args []string) {
	found := regexp.MustCompile(args[1]).FindStringSubmatch(ts.ReadFile("stdout"))
	if found == nil {
		ts.Fatalf("no match for %#q in stdout", args[1])
	}
	ts.Setenv(args[0], found[1])
}
