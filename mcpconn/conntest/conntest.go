// Package conntest lets a test binary stand in as an MCP server, started as a real subprocess.
package conntest

import (
	"context"
	"flag"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"strconv"
	"testing"

	"github.com/parallax/parallax/mcpconn/demo"
	"github.com/parallax/parallax/mcpconn/gate"
	"github.com/parallax/parallax/mcpconn/ledger"
	"github.com/parallax/parallax/mcpconn/sys/proc"
)

// Main is a TestMain. Started as `serve NAME --state DIR`, the binary is a demo server behind the gate that it is handed,
// so that built-in workspaces work. Started as `awkward QUIRK...`, it is the server of [Awkward].
func Main(m *testing.M) {
	switch {
	case len(os.Args) == 5 && os.Args[1] == "serve":
		if err := serve(os.Args[2], os.Args[4]); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
	case len(os.Args) > 1 && os.Args[1] == "awkward":
		Awkward(os.Args[2:])
	default:
		Tune()
		m.Run()
	}
}

// Tune suits a test binary whose tests mostly wait for processes: it runs more of them at once than there are cores,
// unless -parallel says otherwise, and has it and its children collect garbage less often. It must be called from a TestMain.
func Tune() {
	_ = flag.Set("test.parallel", strconv.Itoa(max(8, runtime.GOMAXPROCS(0)))) // The flag takes any number.
	debug.SetGCPercent(400)
	os.Setenv("GOGC", "400")
}

func serve(name, state string) error {
	config, _, err := gate.FromHandoff(os.Getenv, ledger.Open)
	if err != nil {
		return err
	}
	server, err := demo.Open(context.Background(), name, state)
	if err != nil {
		return err
	}
	return gate.New(config).Pipe(context.Background(), proc.Stdio(), server)
}
