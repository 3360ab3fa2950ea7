package gate_test

import (
	"testing"

	"go.uber.org/goleak"

	"github.com/parallax/parallax/mcpconn/gate/gatetest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestCases(t *testing.T) { gatetest.Run(t, gatetest.Pipes) }

// BenchmarkRead is what the gate itself adds to a stamped read, with no SDK and no process on either side.
func BenchmarkRead(b *testing.B) {
	reader := gatetest.NewRig(b, gatetest.Pipes).Connect("reader")
	frame := reader.Frame("lookup", `{"query":"a few words"}`, gatetest.AgentStamp("1"))
	b.ReportAllocs()
	for b.Loop() {
		reader.Send(frame)
		reader.Next()
	}
}
