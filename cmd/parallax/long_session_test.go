//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/parallax/parallax/cmd/internal/termtest"
)

// onLongSessions runs a benchmark on a session of about 100,000 events, and on one of 1,000,000. It is the store's second.
func onLongSessions(b *testing.B, run func(b *testing.B, h host, id string)) {
	const eventsInATurn = 13
	for _, events := range []int{100_000, 1_000_000} {
		b.Run(fmt.Sprint(events), func(b *testing.B) {
			h := newHost(b)
			run(b, h, h.grow(2, events/eventsInATurn))
		})
	}
}

// BenchmarkExport takes turns with sqlite3, which prints the session's rows to a file.
func BenchmarkExport(b *testing.B) {
	onLongSessions(b, func(b *testing.B, h host, id string) {
		for _, format := range []string{"jsonl", "md", "html"} {
			b.Run(format, func(b *testing.B) {
				var ours, baseline cost
				for b.Loop() {
					dir := b.TempDir()
					ours.add(b, h.command("export", id, "--format", format, "--dir", dir))
					baseline.add(b, exec.Command("sqlite3", filepath.Join(h.home(), "events.db"),
						".output "+filepath.Join(dir, "rows"), "SELECT * FROM events WHERE id > 2 << 32"))
					if err := os.RemoveAll(dir); err != nil {
						b.Fatal(err)
					}
				}
				ours.report(b, baseline)
				b.ReportMetric(float64(ours.cpu)/float64(baseline.cpu), "cpu-ratio")
			})
		}
	})
}

// BenchmarkFirstSearch resumes the session in a terminal, and searches it for a word that it lacks, so that all of it is searched.
// It takes turns with grep -ci on the session's export.
func BenchmarkFirstSearch(b *testing.B) {
	onLongSessions(b, func(b *testing.B, h host, id string) {
		export := filepath.Join(h.dir, strings.TrimSpace(string(h.run("export", id, "--format", "jsonl"))))
		var ours, baseline cost
		for b.Loop() {
			cmd := h.command("--resume", id)
			term := termtest.Start(b, cmd, termtest.Options{Width: 120, Height: 36})
			term.Wait("? help", "SAML")
			term.Type("/search kerberos")
			term.Wait("search kerberos")
			start := time.Now()
			term.Type(termtest.Enter)
			term.Wait("No request or answer contains")
			ours.wall += time.Since(start)
			b.ReportMetric(residentMiB(b, cmd.Process.Pid), "MiB")
			term.Type("/quit", termtest.Enter)
			if err := term.Exit(); err != nil {
				b.Fatal(err)
			}
			baseline.add(b, exec.Command("sh", "-c", `test "$(grep -ci kerberos "$0")" = 0`, export))
		}
		ours.report(b, baseline)
	})
}

func residentMiB(b *testing.B, pid int) float64 {
	b.Helper()
	out, _ := exec.Command("ps", "-o", "rss=", "-p", strconv.Itoa(pid)).Output() // It then prints no number.
	kibibytes, err := strconv.ParseFloat(strings.TrimSpace(string(out)), 64)
	if err != nil {
		b.Fatal(err)
	}
	return kibibytes / 1024
}

// cost is what some commands have taken together.
type cost struct{ wall, cpu time.Duration }

func (c *cost) add(b *testing.B, cmd *exec.Cmd) {
	b.Helper()
	start := time.Now()
	if out, err := cmd.CombinedOutput(); err != nil {
		b.Fatalf("%s: %v\n%s", cmd, err, out)
	}
	c.wall += time.Since(start)
	c.cpu += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
}

// report gives the wall time, and its ratio to a baseline's.
func (c *cost) report(b *testing.B, baseline cost) {
	b.ReportMetric(float64(c.wall)/float64(b.N), "ns/op")
	b.ReportMetric(float64(c.wall)/float64(baseline.wall), "ratio")
}
