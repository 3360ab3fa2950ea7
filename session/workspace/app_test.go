package workspace

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const appServers = "servers: {s: {command: server}}\n"

func TestAppCommandFillsInTheTurn(t *testing.T) {
	ws := mustLoad(t, "w.yaml", appServers+`users: {ann: {tiers: [read]}, bo: {tiers: [read]}}
app: {command: run, args: ["${request}", "${role}", "${user}", "${mcp_config}", "${state}"], env: {URL: "${mcp_url.s}"}}`)
	got, err := ws.AppCommand(AppValues{
		Request: "${role}", Role: "reader", User: "bo", MCPConfig: "mcp.json", MCPURLs: map[string]string{"s": "address"}, State: "state",
	})
	if want := []string{"${role}", "reader", "bo", "mcp.json", "state"}; err != nil || !slices.Equal(got.Args, want) || got.Env["URL"] != "address" {
		t.Errorf("got %+v, %v", got, err)
	}
	if agents := ws.Team.Agents; len(agents) != 1 || agents[0].Role != "reader" {
		t.Errorf("with no role given, the agents are %+v", agents)
	}
}

func TestAppProblems(t *testing.T) {
	for app, want := range map[string]string{
		`{command: run}`: "never given the request",
		`{command: run, args: ["${request}", "${mcp_url.t}"]}`: "names no server",
		`{command: "${request}"}`:                              "only under args and env",
		`{command: python run.py, args: ["${request}"]}`:       "holds a program and its arguments",
		`{command: run, args: ["${request}"], role: admin}`:    "role",
		`{args: ["${request}"]}`:                               "name the program to run",
		`python run.py`:                                        "app",
	} {
		_, err := load(write(t, filepath.Join(t.TempDir(), "w.yaml"), appServers+"app: "+app), environment())
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("app: %s gave %v, want %q", app, err, want)
		}
	}
}

func TestAnAppNeedsAgreement(t *testing.T) {
	without := mustLoad(t, "w.yaml", appServers)
	with := mustLoad(t, "w.yaml", appServers+`app: {command: run, args: ["${request}"]}`)
	edited := mustLoad(t, "w.yaml", appServers+`app: {command: run, args: ["${request}"], env: {MODE: other}}`)
	if !slices.ContainsFunc(with.Actions(), func(a Action) bool { return a.Subject == "app" && slices.Contains(a.Details, "command: run") }) {
		t.Errorf("its actions are %+v", with.Actions())
	}
	for old, want := range map[*Workspace]string{without: "! app.command was not set, and is run", edited: "! app.env.MODE was other, and is not set"} {
		if changes := Compare(old, with); !slices.Contains(changes, want) {
			t.Errorf("the changes are %+v", changes)
		}
	}
	if changes := Compare(with, with); len(changes) > 0 {
		t.Errorf("it differs from itself: %+v", changes)
	}
}

func TestANewCommandForAnAppKeepsItsLimitsAndReview(t *testing.T) {
	const before = appServers + `app: {command: old, args: ["${request}"]}` + "\nlimits: {steps: 3}\nreview: {purpose: Files tickets.}\n"
	text, err := WithApp(DefaultFile, []byte(before), []string{"MODE=test", "new"})
	if err != nil {
		t.Fatal(err)
	}
	ws := mustLoad(t, "w.yaml", string(text))
	if !strings.HasPrefix(ws.describeApp(), "MODE=test new ${request}") || ws.Team.Limits.Steps != 3 || ws.Review.Purpose == "" {
		t.Errorf("it is now:\n%s", text)
	}
}
