package workspace

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// project makes a working folder with some data, code and settings.
func project(t *testing.T) {
	t.Helper()
	t.Chdir(t.TempDir())
	for _, name := range []string{"data/crm.db", "data/server.py", "data/app.toml", "more/data/notes.md", "data-old/crm.db"} {
		write(t, name, "")
	}
}

func withCopies(t *testing.T, server string, originals ...string) (*Workspace, error) {
	t.Helper()
	text, err := WithCopies(DefaultFile, []byte("servers:\n  s: "+server+"\n  other: {command: other, args: [data/crm.db]}\n"), originals)
	if err != nil {
		return nil, err
	}
	return load(write(t, DefaultFile, string(text)), os.LookupEnv)
}

func TestWithCopies(t *testing.T) {
	project(t)
	for _, c := range []struct {
		server, originals string
		// launch is its arguments and its DATA, with the state in /s.
		launch, witnessed string
		disposable        bool
	}{
		{`{command: x, args: [--db, data/crm.db]}`, "data", "--db /s/data/crm.db", "/s/data/crm.db", true},
		{`{command: x, args: ["--db=${workspaceFolder}/data/crm.db"]}`, "data/crm.db", "--db=/s/crm.db", "/s/crm.db", true},
		{`{command: x, env: {DATA: data/new.json, PATH: /bin}}`, "./data/", "/s/data/new.json", "/s/data/new.json", true},
		{`{command: x, cwd: data, args: [crm.db]}`, "data", "/s/data/crm.db", "/s/data/crm.db", true},
		{`{command: x, args: [data, more/data]}`, "data more/data data/crm.db", "/s/data /s/2-data", "/s/data /s/2-data", true},
		{`{command: x, args: [data], witness: {path: data/crm.db}}`, "data", "/s/data", "/s/data/crm.db", true},

		// Code is no data, wherever it lies.
		{`{command: python3.12, args: [data/server.py]}`, "data", "data/server.py", "", false},
		{`{command: uv, args: [--directory, data, run, x]}`, "data", "--directory data run x", "", false},
		{`{command: x, args: [--config, data/app.toml]}`, "data", "--config data/app.toml", "", false},
		{`{command: x, args: [data], roles: {reader: {args: []}}}`, "data", "data", "", false},

		// Anything else that may lead to real data keeps the server live.
		{`{command: x, args: [data, data-old]}`, "data", "/s/data data-old", "/s/data", false},
		{`{command: x, args: [data, "postgresql://localhost/app"]}`, "data", "/s/data postgresql://localhost/app", "/s/data", false},
		{`{command: x, args: [data], env: {API_TOKEN: 7c1f0a9be2d4}}`, "data", "/s/data", "/s/data", false},
		{`{command: x, args: [data, data/app.toml]}`, "data", "/s/data data/app.toml", "/s/data", false},
		{`{command: x, args: [data, "more/${role}.db"]}`, "data", "/s/data more/writer.db", "/s/data", false},
	} {
		ws, err := withCopies(t, c.server, strings.Fields(c.originals)...)
		if err != nil {
			t.Errorf("%s: %v", c.server, err)
			continue
		}
		e := withState(ws.Servers[0].reaches[ws.Identities()[1]].endpoint, "/s")
		var witnessed []string
		for _, witness := range e.Witnesses {
			witnessed = append(witnessed, filepath.ToSlash(witness.Path))
		}
		launch := strings.TrimSpace(strings.Join(append(slices.Clone(e.Args), e.Env["DATA"]), " "))
		if launch != c.launch || strings.Join(witnessed, " ") != c.witnessed || e.Disposable != c.disposable {
			t.Errorf("%s is given %q, witnessed at %q, disposable %t", c.server, launch, witnessed, e.Disposable)
		}
	}
}

func TestWithCopiesRefusesAPathThatWouldDoNothing(t *testing.T) {
	project(t)
	for original, want := range map[string]string{"more": "no server is given more", "data/new.json": "name its folder", "": "is empty"} {
		if _, err := withCopies(t, `{command: x, args: [data/new.json]}`, original); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", original, err, want)
		}
	}
}
