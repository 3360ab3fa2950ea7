//go:build interop && unix

package main

import (
	"cmp"
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/parallax/parallax/mcpconn/ledger/postgres"
	"github.com/parallax/parallax/mcpconn/ledger/postgres/pgtest"
	"github.com/parallax/parallax/mcpconn/sys/soak"
)

const namedDesk = `name: desk
servers:
  orbit:
    command: ${self}
    args: [serve, orbit, --state, "${state}"]
    env: {MCP_AGENT_ROLE: "${role}"}
    enforce: server
    disposable: true
    witness: {path: "${state}/tickets.json"}
    tiers: {read: ["search_*", "list_*", "get_*", "read_*"], write: [create_ticket], admin: [delete_ticket]}
`

func TestALaptopOperatesAnotherMachineThroughTheSharedLedger(t *testing.T) {
	url := pgtest.Database(t)
	base := newSeat(t)
	server, laptop := base.machine(url, namedDesk), base.machine(url, namedDesk)
	create := []string{"call", "create_ticket", `{"title":"First","body":"b"}`, "--role", "writer"}
	remove := []string{"call", "delete_ticket", `{"ticket_id":"T-001"}`, "--role", "writer"}

	server.want(0, []string{"T-001"}, create...)
	laptop.want(0, []string{"allowed", "create_ticket(body, title)"}, "audit", "-c", "parallax.yaml")
	laptop.want(0, nil, "revoke", "writer")
	server.want(3, []string{"is revoked"}, create...)
	laptop.want(0, nil, "revoke", "--lift", "writer")

	laptop.want(0, nil, "halt")
	server.want(1, []string{"halted"}, create...)
	server.want(1, []string{"halt"}, "matrix", "--probe")
	laptop.want(0, nil, "halt", "--lift")
	before := laptop.run("audit", "--verify")
	server.want(0, nil, "matrix", "--probe")
	laptop.want(0, []string{before}, "audit", "--verify")

	server.want(3, nil, remove...)
	laptop.want(0, []string{"may run once"}, "approve", regexp.MustCompile(`^\w+`).FindString(laptop.run("approve")))
	server.wantTickets(1)
	server.want(0, nil, remove...)
	server.want(3, nil, remove...)

	book, err := postgres.Open(url)
	if err != nil {
		t.Fatal(err)
	}
	defer book.Close()
	created := regexp.MustCompile(`"id":"(\w+)"`).FindStringSubmatch(laptop.run("audit", "--tool", "create_ticket", "--action", "allowed", "--json"))[1]
	if err := book.MarkLost(t.Context(), "desk", "orbit", "create_ticket", created); err != nil {
		t.Fatal(err)
	}
	laptop.want(0, []string{`"released":0`}, "reset", "--json")
	laptop.want(0, []string{"ran: the ledger holds the server's reply"}, "reconcile")

	for _, s := range []*seat{server, laptop} {
		if _, err := os.Stat(filepath.Join(s.dir, "home/ledger.db")); err == nil {
			t.Error("a local ledger was made")
		}
	}
	nameless := base.machine(url, strings.TrimPrefix(namedDesk, "name: desk\n"))
	for _, args := range [][]string{create, {"revoke", "writer"}, {"gate", "--role", "writer"}} {
		nameless.want(1, []string{"has no name"}, args...)
	}
}

func TestTheLedgersPasswordReachesNoOtherProgram(t *testing.T) {
	url := strings.Replace(pgtest.Database(t), "@", ":planted-password@", 1)
	s := newSeat(t).machine(url, `name: leaky
state:
  create: [sh, -c, "env > state.env"]
  drop: ["true"]
servers:
  echo:
    command: sh
    args: [-c, "env > server.env; exec echo-server"]
    env: {PASSED: "${PARALLAX_LEDGER:-nothing}", DIR: "${state}"}
`)
	said := s.want(0, nil, "call", "echo", `{"text":"planted-password"}`, "--role", "reader")
	for _, text := range []string{s.read("state.env"), s.read("server.env")} {
		if !strings.Contains(text, "PATH=") || strings.Contains(text, "planted") {
			t.Errorf("a program was given:\n%s", text)
		}
	}
	if strings.Contains(said+s.read("home/events.db*"), "planted") {
		t.Errorf("it was shown or stored:\n%s", said)
	}

	s.env = append(slices.Clone(s.env), "PARALLAX_LEDGER="+strings.Replace(url, "//postgres:", "//nobody:", 1))
	if said := s.want(1, []string{"correct the user"}, "audit"); strings.Contains(said, "planted") {
		t.Errorf("an error shows it: %s", said)
	}
}

// slowBank is a machine whose server tells of each call's arrival, and answers once proceed is called.
func slowBank(t *testing.T) (s *seat, arrived chan struct{}, proceed func()) {
	arrived = make(chan struct{}, 1)
	waiting, proceed := context.WithCancel(t.Context())
	bank := httptest.NewServer(&tally{counts: map[string]int{}, during: func() {
		arrived <- struct{}{}
		<-waiting.Done()
	}})
	t.Cleanup(bank.Close)
	return newSeat(t).machine(pgtest.Database(t), "name: bank\nservers: {bank: {url: "+bank.URL+"}}"), arrived, proceed
}

func TestAGateFinishesItsCallAfterSIGTERM(t *testing.T) {
	s, arrived, proceed := slowBank(t)
	issuer, token := startIssuer(t)
	gate := &replica{seat: s, address: freeAddress(t), args: []string{"gate", "--role", "writer", "--issuer", issuer, "--audience", "team"}}
	gate.start()
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	paid, ended := make(chan bool, 1), make(chan error, 1)
	go func() { paid <- deliver(ctx, http.DefaultClient, "http://"+gate.address+"/mcp", token, "1") }()
	soak.Await(t, "the call to arrive", func() bool { return len(arrived) > 0 })
	go func() { ended <- gate.stop(syscall.SIGTERM) }()
	soak.Await(t, "the gate to take no more", func() bool { return gate.health() == 0 })
	proceed()
	if answered, err := <-paid, <-ended; !answered || err != nil {
		t.Errorf("the call was answered: %t, and the gate ended with %v", answered, err)
	}
	s.want(0, []string{"No call"}, "reconcile")
}

func TestAnotherLedgerIsNotAskedWhetherACallRan(t *testing.T) {
	s, arrived, _ := slowBank(t)
	calling := s.command("call", "pay", `{"key":"1"}`, "--role", "writer")
	if err := calling.Start(); err != nil {
		t.Fatal(err)
	}
	soak.Await(t, "the call to arrive", func() bool { return len(arrived) > 0 })
	_ = cmp.Or(calling.Process.Kill(), calling.Wait()) // it reports the kill

	shared := s.env
	s.env = append(slices.Clone(shared), "PARALLAX_LEDGER=")
	for range 2 {
		s.want(1, []string{"another ledger recorded"}, "ask", "--resume", "last", "hello")
	}
	s.env = shared
	s.want(0, nil, "ask", "--resume", "last", "hello")
	s.want(1, []string{"still unknown"}, "reconcile")
}
