package workspace

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestDisposableIsRefusedWhereTheDataLiesElsewhere(t *testing.T) {
	t.Parallel()
	for settings, want := range map[string]string{
		`args: [./data]`: "with neither ${state} nor ${state_id}",
		`args: [./data], witness: {path: "${state}"}`:                      "with neither ${state} nor ${state_id}",
		`args: ["$${state}"]`:                                              "with neither ${state} nor ${state_id}",
		`args: ["${state}"], roles: {writer: {args: [./data]}}`:            `role "writer" reaches the server with neither`,
		`args: ["--db=${state}/a/../../real.db"]`:                          "${state}/a/../../real.db, which is outside",
		`env: {DB: "${state}.db"}`:                                         "${state}.db, which is outside",
		`cwd: "${state}/.."`:                                               "${state}/.., which is outside",
		`args: ["${state}"], witness: {path: notes.txt}`:                   "witness.path: is outside ${state}",
		`args: ["${state}"], witness: [{path: "${state}"}, {path: /data}]`: "witness[1].path: is outside ${state}",
		`args: ["${state}"], witness: {path: "${state}/../other"}`:         "witness.path: is outside ${state}",
	} {
		contains(t, refusal(t, "w.yaml", "servers: {s: {command: s, disposable: true, "+settings+"}}").Error(), want)
	}
	for _, settings := range []string{
		`args: [-v, "${state}:/data"]`, `env: {DB: "postgresql://localhost/${state_id}"}`, `cwd: "${state}/a/../b"`,
		`args: ["sqlite:///${state}/a..b.db?mode=rw"], witness: {path: "${state}/a..b.db"}`,
	} {
		equal(t, settings, mustLoad(t, "w.yaml", "servers: {s: {command: s, disposable: true, "+settings+"}}").Disposable("s"), true)
	}
}

func TestAServerThatNamesTheStateIsLiveUntilItIsDeclared(t *testing.T) {
	t.Parallel()
	for setting, warned := range map[string]bool{"": true, "disposable: false": false} {
		ws := mustLoad(t, "w.yaml", `servers: {s: {command: s, args: ["${state}"], `+setting+"}}")
		equal(t, "disposable", ws.Disposable("s"), false)
		equal(t, setting, strings.Contains(ws.Check(Survey{}).Error(), "is not declared disposable"), warned)
	}
}

func TestDisposableNeedsMoreThanAMentionOfTheState(t *testing.T) {
	t.Parallel()
	live := filepath.ToSlash(t.TempDir())
	source := func(settings string) string {
		return strings.ReplaceAll("state: {seed: {data: LIVE}}\nservers: {s: {command: s, disposable: true, "+settings+"}}", "LIVE", live)
	}
	for settings, want := range map[string]string{
		`args: [--log-file, "${state}/out.txt", ./data]`:                       "only for a log",
		`args: ["${state}/server.log"], witness: {path: "${state}"}`:           "only for a log",
		`env: {TMPDIR: "${state}", XDG_CACHE_HOME: "${state}"}`:                "only for a log",
		`args: [LIVE], cwd: "${state}"`:                                        "the seed itself",
		`args: ["--repository=LIVE/..", "${state}"]`:                           "which is outside ${state}",
		`args: [-y, "@x/server-filesystem", "${state}/data", LIVE/..]`:         "which is outside ${state}",
		`env: {URI: "postgresql://me@localhost/shop", OUTPUT: "${state}"}`:     "the address of a database",
		`args: ["${state_id}"], witness: {command: [psql, -c, table x, shop]}`: "witness.command: names neither",
	} {
		contains(t, refusal(t, "w.yaml", source(settings)).Error(), want)
	}
	for _, settings := range []string{
		`args: [--log-file, "${state}/a.log", --catalog, "${state}/data"]`,
		`args: [--log-dir, "${state}/logs"], witness: {path: "${state}/logs/today"}`,
		`args: [--no-cache, "${state}/data"]`,
		`args: [--directory, LIVE, run, server, --repository, "${state}/data"]`,
		`args: [--directory, LIVE/.., --db-path, shop.db], cwd: "${state}"`,
		`args: [-v, "${state}:/in-container", --db-path, /in-container/shop.db]`,
		`args: [--schema, "${state_id}", "postgresql://localhost/shop"]`,
		`env: {URI: "postgresql://me@/shop", PGHOST: "${state}"}`,
	} {
		equal(t, settings, mustLoad(t, "w.yaml", source(settings)).Disposable("s"), true)
	}
}
