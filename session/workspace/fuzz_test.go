package workspace

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/parallax/parallax/mcpconn"
	"github.com/parallax/parallax/session/sanitize"
)

// Any text is refused with printable problems, or is a workspace that means the same once it has been written out.
func FuzzRead(f *testing.F) {
	for _, seed := range []string{
		string(Starter()), claudeConfig, configWithSecrets, vsCodeConfig,
		`{"mcp_servers": [{"id": "a-b", "command": "${x:-${y}}"}], "agent_tool_assignments": {"a": {"mcp_tools": ["A-b_*"]}}}`,
		"servers:\n  a: &a {command: a, witness: {tool: t, arguments: {n: [1, ~]}}}\n  b: {<<: [*a], args: [$$, ~]}",
	} {
		f.Add(uint8(0), seed)
	}
	// A host is recognised by its file's name.
	names := []string{"config"}
	for _, seed := range [][2]string{
		{".codex/config.toml", "[mcp_servers.s]\ncommand = 'run'\nargs = ['${A}']\nenv_vars = ['A', {name = 'B'}]\ndisabled_tools = ['t']\ntool_timeout_sec = 1.5"},
		{".gemini/settings.json", `{"mcp": {"excluded": ["b"]}, "mcpServers": {"s": {"httpUrl": "https://example.com/$A", "includeTools": ["t(x)"], "timeout": 300}}}`},
		{"opencode.json", `{"tools": {"s_*": false}, "mcp": {"s": {"type": "local", "command": ["run", "{env:A}", "${A}"], "environment": {"B": "c"}}}}`},
		{".zed/settings.json", `{"context_servers": {"s": {"command": {"path": "run", "args": ["a"], "env": null}, "enabled": true}}}`},
		{".mcp.json", `{"s": {"command": "${CLAUDE_PLUGIN_ROOT}/run", "args": ["${A:-b}"]}}`},
	} {
		f.Add(uint8(len(names)), seed[1])
		names = append(names, seed[0])
	}
	folder := f.TempDir()
	f.Fuzz(func(t *testing.T, name uint8, text string) {
		if !utf8.ValidString(text) {
			t.Skip("such a file is refused before it is parsed")
		}
		ws, err := read(at(filepath.Join(folder, names[int(name)%len(names)])), []byte(text), environment())
		if err != nil {
			if problems, ok := errors.AsType[Problems](err); !ok || !problems.Failed() || strings.ContainsFunc(err.Error(), sanitize.Active) {
				t.Fatalf("the error is %q", err)
			}
			return
		}
		if shown := ws.InEffect(nil).String() + ws.Check(Survey{}).Error(); strings.ContainsFunc(shown, sanitize.Active) {
			t.Fatalf("check shows %q", shown)
		}
		if len(ws.Masked) > 0 {
			return // written out, it would need its source on disk
		}
		path := filepath.Join(folder, DefaultFile)
		written, err := ws.Render(path, nil)
		if err != nil {
			t.Fatal(err)
		}
		again, _ := read(at(path), written, environment())
		if changes := Compare(ws, again); changes != nil {
			t.Fatalf("%v, as written:\n%s", changes, written)
		}
	})
}

// An attribute and a request reach a server or a program exactly as they are, and only their own user's.
func FuzzSubstitution(f *testing.F) {
	f.Add("${user.tenant}${HOME}", "$${role}", "${request} ${state}")
	f.Add("007", "1e3", "\ufdd2role\ufdd2")
	path := filepath.Join(f.TempDir(), DefaultFile)
	f.Fuzz(func(t *testing.T, first, second, request string) {
		tenants := map[string]string{"a": first, "b": second}
		ws, err := read(at(path), fmt.Appendf(nil, `
users: {a: {tiers: [read], attributes: {tenant: %+q}}, b: {tiers: [read], attributes: {tenant: %+q}}}
servers: {s: {command: s, args: ["${user}=${user.tenant}"], env: {TENANT: "${user.tenant}"}}}
app: {command: app, args: ["${user.tenant}", "${request}"]}`, first, second), environment("HOME=/home"))
		if err != nil || !utf8.ValidString(first+" "+second) {
			t.Skip("it is no workspace")
		}
		for user, tenant := range tenants {
			e, errServer := ws.Endpoint(mcpconn.Key{Server: "s", Role: "reader", User: user}, "/state")
			app, errApp := ws.AppCommand(AppValues{Request: request, Role: "reader", User: user, State: "/state"})
			if err := errors.Join(errServer, errApp); err != nil {
				t.Fatal(err)
			}
			equal(t, user+"'s values", slices.Concat(e.Args, []string{e.Env["TENANT"]}, app.Args), []string{user + "=" + tenant, tenant, tenant, request})
		}
	})
}

// A value in a dotenv file is taken literally, and changes no other.
func FuzzEnvFile(f *testing.F) {
	f.Add(`C:\new $HOME ${A} # no comment`)
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, value string) {
		if !utf8.ValidString(value) || strings.ContainsFunc(value, func(r rune) bool { return r == '\'' || !unicode.IsPrint(r) }) || len(value) > 1000 {
			t.Skip("single quotes cannot hold it")
		}
		write(t, filepath.Join(dir, ".env"), "A=first\nB='"+value+"' # a comment\nC=last\n")
		ws, err := read(at(filepath.Join(dir, DefaultFile)), []byte("servers: {s: {command: s, env_file: .env}}"), environment())
		if err != nil {
			t.Fatal(err)
		}
		equal(t, "the variables", endpoint(t, ws, "s", "reader").Env, map[string]string{"A": "first", "B": value, "C": "last"})
	})
}
