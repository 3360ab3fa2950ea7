package gate_test

import (
	"testing"

	"go.uber.org/goleak"

	"github.com/parallax/parallax/mcpconn/gate/gatetest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestCases(t *testing.T) { gatetest.Run(t, gatetest.Pipes) }
