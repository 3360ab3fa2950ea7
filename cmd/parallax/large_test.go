//go:build unix

package main

import (
	"database/sql"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/parallax/parallax/cmd/internal/peak"
)

// grow makes a store of many sessions, the last of them long, by copying one real routed turn. It returns the long one's id.
func (h host) grow(sessions, turnsOfLast int) string {
	h.Helper()
	h.run("ask", "Is SAML supported?")
	db, err := sql.Open("sqlite", filepath.Join(h.home(), "events.db"))
	if err != nil {
		h.Fatal(err)
	}
	defer db.Close()
	const script = `
	CREATE TEMP TABLE seed AS SELECT * FROM events;
	CREATE TEMP TABLE turn AS SELECT row_number() OVER (ORDER BY id) AS place, * FROM seed WHERE type NOT IN ('session', 'lane', 'connected', 'catalog');
	CREATE TEMP TABLE numbers AS WITH RECURSIVE counted(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM counted WHERE i < max($sessions, $turns)) SELECT i FROM counted;

	INSERT INTO sessions SELECT i, printf('20270101-%08x', i), workspace, source, scope, feature, bulk, pid, title, iif(i = $sessions, $turns, 1), updated + i, name, removed
		FROM sessions, numbers WHERE i BETWEEN 2 AND $sessions;
	INSERT INTO events SELECT (i << 32) + (id & 0xffffffff), time, lane, turn, type, replace(body, '"id":"', '"id":"' || i || '-')
		FROM numbers CROSS JOIN seed WHERE i BETWEEN 2 AND $sessions;
	INSERT INTO events SELECT ($sessions << 32) + (SELECT count(*) FROM seed) + (i - 2) * (SELECT count(*) FROM turn) + place, time + i * 1000000, lane, i, type,
		replace(body, '"id":"', '"id":"t' || i || '-') FROM numbers CROSS JOIN turn WHERE i BETWEEN 2 AND $turns;
	INSERT OR IGNORE INTO spend SELECT time, id, body ->> 'agent', 'offline', 100, 10, 0.001 FROM events WHERE type = 'model_call';`
	if _, err := db.Exec(script, sql.Named("sessions", sessions), sql.Named("turns", turnsOfLast)); err != nil {
		h.Fatal(err)
	}
	return fmt.Sprintf("20270101-%08x", sessions)
}

// BenchmarkLargeStore runs each command that reads the store, on about 100,000 and 1,000,000 events.
// Of those, 15% are in 1,000 or 10,000 short sessions, and the rest in one long one.
func BenchmarkLargeStore(b *testing.B) {
	for _, sessions := range []int{1_000, 10_000} {
		b.Run(fmt.Sprint(sessions), func(b *testing.B) {
			h := newHost(b)
			long := h.grow(sessions, 7*sessions)
			for _, command := range []string{"ask hello", "sessions", "sessions --space", "spend", "spend --by session", "ask hello --resume LONG"} {
				b.Run(command, func(b *testing.B) {
					for b.Loop() {
						out, mebibytes, err := peak.Run(h.command(strings.Fields(strings.Replace(command, "LONG", long, 1))...))
						if err != nil {
							b.Fatalf("%v\n%s", err, out)
						}
						b.ReportMetric(mebibytes, "peak-MiB")
					}
				})
			}
		})
	}
}
