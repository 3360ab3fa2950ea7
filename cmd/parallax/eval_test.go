package main

import (
	"strings"
	"testing"

	"github.com/parallax/parallax/session/model/modeltest"
)

func TestFailedCaseOpensInTheWorkbench(t *testing.T) {
	s := newSeat(t, modeltest.Answer{})
	s.write("suite.yaml", `cases:
  - {name: right, ask: "How is Orbit billed?", expect: {route: docs_agent}}
  - {name: wrong, ask: "Is SAML supported?", expect: {route: ticket_agent}}`)
	if out, err := s.command("eval", "suite.yaml").Output(); err == nil || !strings.Contains(string(out), "✗ wrong") {
		t.Fatalf("%v:\n%s", err, out)
	}
	term := s.open(120, 36, "eval", "--open", "wrong")
	if screen := term.Wait("Is SAML supported?", "supervisor → docs_agent"); strings.Contains(screen, "billed") {
		t.Errorf("another case of the same session shows too:\n%s", screen)
	}
	quitWorkbench(t, term)
}
