//go:build (interop || soak) && unix

package main

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"net"
	"net/http"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/parallax/parallax/mcpconn/ledger/postgres/pgtest"
	"github.com/parallax/parallax/mcpconn/sys/soak"
)

// machine is a seat with its own checkout of a workspace and its own data folder, on a shared ledger.
func (s *seat) machine(ledgerURL, workspace string) *seat {
	m := &seat{t: s.t, dir: s.t.TempDir()}
	m.env = append(slices.Clone(s.env), "PARALLAX_HOME="+filepath.Join(m.dir, "home"), "PARALLAX_LEDGER="+ledgerURL)
	m.write("parallax.yaml", workspace)
	return m
}

// crashablePostgres starts a server for one test. crash returns once it has been stopped without warning, and has recovered.
func crashablePostgres(t *testing.T) (url string, crash func()) {
	server := exec.Command("../../.ci/postgres", "bash", "-ec", `echo "$PGPORT"; while read -r; do crash_postgres </dev/null >&2; echo; done`)
	in, errIn := server.StdinPipe()
	out, errOut := server.StdoutPipe()
	if err := cmp.Or(errIn, errOut, server.Start()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		in.Close()
		_ = server.Wait() // a failure has shown by now
	})
	lines := bufio.NewScanner(out)
	next := func() string {
		if !lines.Scan() {
			t.Fatal("PostgreSQL did not start")
		}
		return lines.Text()
	}
	return pgtest.URL(next(), "postgres"), func() {
		_, _ = io.WriteString(in, "\n") // if the script has ended, next says so
		next()
	}
}

// replica is a gate that can be stopped, and started again at the same address.
type replica struct {
	*seat
	address string
	args    []string
	process *exec.Cmd
}

// start tries again while another connection has the port for a moment.
func (r *replica) start() {
	soak.Await(r.t, "a gate to start", func() bool {
		r.process = r.command(append(r.args, "--http", r.address)...)
		out, err := r.process.StdoutPipe()
		if err := cmp.Or(err, r.process.Start()); err != nil {
			r.t.Fatal(err)
		}
		line, _ := bufio.NewReader(out).ReadString('\n')
		if !strings.HasPrefix(line, "serving") {
			_ = r.process.Wait() // it has failed
		}
		return strings.HasPrefix(line, "serving")
	})
}

func (r *replica) stop(signal syscall.Signal) error {
	return cmp.Or(r.process.Process.Signal(signal), r.process.Wait())
}

func (r *replica) health() int {
	response, err := http.Get("http://" + r.address + "/healthz")
	if err != nil {
		return 0
	}
	response.Body.Close()
	return response.StatusCode
}

// startNginx puts a proxy that takes the gates in turn in front of them, and returns its address.
func (s *seat) startNginx(gates []*replica) string {
	address, upstream := freeAddress(s.t), ""
	for _, gate := range gates {
		upstream += "server " + gate.address + " fail_timeout=1s; "
	}
	s.write("nginx.conf", fmt.Sprintf(`daemon off; master_process off; pid nginx.pid; events {}
http {
	access_log off;
	client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp; uwsgi_temp_path tmp; scgi_temp_path tmp;
	upstream gates { %s keepalive 16; }
	server {
		listen %s;
		location / {
			proxy_pass http://gates;
			proxy_http_version 1.1;
			proxy_set_header Host $http_host;
			proxy_set_header Connection "";
			proxy_buffering off;
		}
	}
}`, upstream, address))
	nginx := s.shell(`PATH="$PATH:/usr/sbin" exec nginx -p "$PWD" -c nginx.conf -e nginx.log`)
	if err := nginx.Start(); err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(func() { _ = nginx.Wait() }) // the end of the test's context kills it
	soak.Await(s.t, "nginx to start", func() bool { return (&replica{address: address}).health() == http.StatusOK })
	return address
}

func freeAddress(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().String()
}
