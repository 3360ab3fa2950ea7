package workspace

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/parallax/parallax/mcpconn"
)

// machine writes files under a new home folder, in which @ stands for that folder. It loads the first, working in ~/shop.
func machine(t *testing.T, env []string, files ...string) (ws *Workspace, home string, err error) {
	t.Helper()
	home = RealPath(t.TempDir())
	write(t, filepath.Join(home, "shop", "README"), "")
	for i := 0; i < len(files); i += 2 {
		write(t, filepath.Join(home, files[i]), strings.ReplaceAll(files[i+1], "@/", filepath.ToSlash(home)+"/"))
	}
	t.Chdir(filepath.Join(home, "shop"))
	ws, err = load(filepath.Join(home, files[0]), environment(append(env, "HOME="+home)...))
	return ws, home, err
}

func TestEachHostsConfigMeansWhatItDoesThere(t *testing.T) {
	type e = mcpconn.Endpoint
	type m = map[string]string
	for name, c := range map[string]struct {
		files []string
		want  e
	}{
		"Codex": {[]string{"shop/.codex/config.toml", `model = "qwen3:8b"
[agents]
max_threads = 2
[mcp_servers.s]
command = "run"
args = ["${TEAM}", '$TEAM']
env_vars = ["TEAM", {name = "TOKEN"}]
startup_timeout_sec = 20
tool_timeout_sec = 1.5
[mcp_servers.s.env]
LEVEL = "debug"`}, e{Command: "run", Args: []string{"${TEAM}", "$TEAM"}, Env: m{"TEAM": "otters", "TOKEN": "token-4471", "LEVEL": "debug"}, Timeout: 1500 * time.Millisecond}},
		"Codex over HTTP": {[]string{".codex/config.toml", `[mcp_servers.s]
url = "https://example.com/mcp"
bearer_token_env_var = "TOKEN"
http_headers = {X-Region = "eu"}
env_http_headers = {X-Team = "TEAM"}`}, e{URL: "https://example.com/mcp", Headers: m{"Authorization": "Bearer token-4471", "X-Region": "eu", "X-Team": "otters"}}},
		"Codex, for every project": {[]string{".codex/config.toml", `mcp_servers.s.command = "run"`}, e{Command: "run"}},
		"Gemini CLI": {[]string{"shop/.gemini/settings.json", `{"model": {"name": "m"}, "agents": {"overrides": {}}, "general": {}, "mcp": {"allowed": []},
			"mcpServers": {"s": {"command": "run", "args": ["x$TEAM/${TEAM}", "pa$word", "$1"], "env": {"KEY": "$TOKEN"}, "timeout": 30000}}}`},
			e{Command: "run", Args: []string{"xotters/otters", "pa$word", "$1"}, Env: m{"KEY": "token-4471"}, Timeout: 30 * time.Second}},
		"opencode": {[]string{".config/opencode/opencode.json", `{"model": "ollama/qwen3:8b", "mcp": {"s": {"type": "local", "enabled": true, "timeout": 5000,
			"command": ["run", "{env:TEAM}", "${TEAM}"], "environment": {"A": "{file:./value}"}}}}`, ".config/opencode/value", "file-4471\n"},
			e{Command: "run", Args: []string{"otters", "${TEAM}"}, Env: m{"A": "file-4471"}}},
		"opencode 2": {[]string{"shop/opencode.jsonc", `{"mcp": {"servers": {"s": {"type": "remote", "url": "https://example.com/mcp", "oauth": {"client_id": "app", "scope": "a b"}}}}}`},
			e{URL: "https://example.com/mcp", OAuth: &mcpconn.OAuth{ClientID: "app", Scopes: []string{"a", "b"}, Login: true}}},
		"opencode with no sign-in": {[]string{"shop/opencode.json", `{"mcp": {"s": {"type": "remote", "url": "https://example.com/mcp", "oauth": false}}}`}, e{URL: "https://example.com/mcp"}},
		"Zed": {[]string{"shop/.zed/settings.json", `{"agent": {}, "context_servers": {"s": {"source": "custom", "command": "run", "args": ["a"], "timeout": 90}}}`},
			e{Command: "run", Args: []string{"a"}, Timeout: 90 * time.Second}},
		"an older Zed": {[]string{".config/zed/settings.json", `{"context_servers": {"s": {"command": {"path": "run", "args": ["a"], "env": null}, "settings": {}}}}`},
			e{Command: "run", Args: []string{"a"}}},
		"Windsurf": {[]string{".codeium/windsurf/mcp_config.json", `{"mcpServers": {"s": {"serverUrl": "https://example.com/${env:TEAM}", "headers": {"X-A": "${file:@/value}"}}}}`, "value", "file-4471"},
			e{URL: "https://example.com/otters", Headers: m{"X-A": "file-4471"}}},
		"a project in Claude Code's own file": {[]string{".claude.json", `{"numStartups": 4, "mcpServers": {"s": {"command": "global"}}, "projects": {
			"@/other": {"mcpServers": {"s": {"command": "other"}}, "disabledMcpServers": ["s"]}, "@/shop": {"mcpServers": {"s": {"command": "run"}}}}}`}, e{Command: "run"}},
		"a project of Claude Code": {[]string{"shop/.mcp.json", `{"mcpServers": {"s": {"command": "${CLAUDE_PROJECT_DIR}/run"}}}`}, e{Command: "@/shop/run"}},
		"a plugin's manifest": {[]string{"kit/.claude-plugin/plugin.json", `{"name": "kit", "agents": ["a.md"], "mcpServers": {"s": {"command": "${CLAUDE_PLUGIN_ROOT}/run"}}}`},
			e{Command: "@/kit/run", Env: m{"CLAUDE_PLUGIN_ROOT": "@/kit"}}},
		"a plugin's bare list": {[]string{"kit/.mcp.json", `{"s": {"command": "run"}}`}, e{Command: "run", Env: m{"CLAUDE_PLUGIN_ROOT": "@/kit"}}},
	} {
		t.Run(name, func(t *testing.T) {
			ws, home, err := machine(t, []string{"TEAM=otters", "TOKEN=token-4471"}, c.files...)
			if err != nil {
				t.Fatal(err)
			}
			want := c.want
			want.Key, want.Enforcer = mcpconn.Key{Server: "s", Role: "reader"}, mcpconn.ByGate
			if want.Command != "" {
				want.Dir, want.Command = filepath.Join(home, "shop"), filepath.FromSlash(strings.Replace(want.Command, "@", home, 1))
				if want.Env == nil {
					want.Env = m{}
				}
				for name, text := range want.Env {
					want.Env[name] = strings.Replace(text, "@/", home+string(filepath.Separator), 1)
				}
			} else if want.Headers == nil {
				want.Headers = m{}
			}
			equal(t, "endpoint", endpoint(t, ws, "s", "reader"), want)
			equal(t, "model and warnings", append(ws.Warnings, ws.Model), []string{offline})

			saved, err := ws.Save(filepath.Join(home, "elsewhere", DefaultFile), nil)
			if err != nil {
				t.Fatal(err)
			}
			equal(t, "endpoint once saved", endpoint(t, saved, "s", "reader"), want)
			if shown := ws.InEffect(nil).String() + string(saved.text); secretMark.MatchString(shown) {
				t.Errorf("a secret is shown or copied:\n%s", shown)
			}
		})
	}
}

func TestAServerThatIsSwitchedOffNeverStarts(t *testing.T) {
	const (
		servers  = `"mcpServers": {"on": {"command": "a"}, "Off": {"command": "b"}}`
		claude   = "{" + servers + "}"
		codex    = "mcp_servers.on = {command = 'a', enabled = true}\nmcp_servers.Off.command = 'b'\n"
		openCode = `"mcp": {"on": {"type": "local", "command": ["a"]}, "Off": {"type": "local", "command": ["b"]}}`
	)
	for name, files := range map[string][]string{
		"Gemini's excluded":          {"any.json", `{"mcp": {"excluded": [" off"]}, ` + servers + "}"},
		"Gemini's allowed":           {"any.json", `{"mcp": {"allowed": ["on"]}, ` + servers + "}"},
		"Gemini's older key":         {"any.json", `{"excludeMCPServers": ["Off"], ` + servers + "}"},
		"Gemini, by the project":     {".gemini/settings.json", claude, "shop/.gemini/settings.json", `{"mcp": {"excluded": ["Off"]}}`},
		"Gemini's disable command":   {"shop/.gemini/settings.json", claude, ".gemini/mcp-server-enablement.json", `{"off": {"enabled": false}}`},
		"Claude Code's menu":         {".claude.json", `{"projects": {"@/shop": {"disabledMcpServers": ["Off"]}}, ` + servers + "}"},
		"Claude Code, at the root":   {"shop/web/.mcp.json", claude, "shop/.git/HEAD", "", ".claude.json", `{"projects": {"@/shop": {"disabledMcpServers": ["Off"]}}}`},
		"Claude Code, rejected":      {"shop/.mcp.json", claude, "shop/.claude/settings.local.json", `{"disabledMcpjsonServers": ["Off"]}`},
		"Claude Code's permissions":  {"shop/.mcp.json", claude, ".claude/settings.json", `{"permissions": {"deny": ["Bash(rm:*)", "mcp__Off"]}}`},
		"a plugin's server":          {"kit/.claude-plugin/plugin.json", `{"name": "k", ` + servers + "}", ".claude.json", `{"projects": {"@/shop": {"disabledMcpServers": ["plugin:k:Off"]}}}`},
		"Codex":                      {"c.toml", codex + "mcp_servers.Off.enabled = false"},
		"Codex, by the user":         {"shop/.codex/config.toml", codex, ".codex/config.toml", "mcp_servers.on.enabled = false\nmcp_servers.Off.enabled = false"},
		"opencode, by the project":   {".config/opencode/opencode.json", "{" + openCode + "}", "shop/opencode.json", `{"mcp": {"Off": {"enabled": false}}}`},
		"opencode, by its tools":     {"shop/opencode.json", `{"tools": {"Off*": false, "on_*": true}, ` + openCode + "}"},
		"Zed":                        {"z.json", `{"context_servers": {"on": {"command": "a"}, "Off": {"command": "b", "enabled": false}}}`},
		"Windsurf, in its own entry": {"mcp_config.json", `{"mcpServers": {"on": {"command": "a"}, "Off": {"command": "b", "disabled": true}}}`},
	} {
		t.Run(name, func(t *testing.T) {
			ws, _, err := machine(t, nil, files...)
			if err != nil {
				t.Fatal(err)
			}
			equal(t, "servers", ws.ServerNames(), []string{"on"})
			contains(t, strings.Join(ws.Warnings, "\n"), "Off: is switched off")
		})
	}
}

func TestWhatAnImportCannotUseIsNamed(t *testing.T) {
	const server = `"mcpServers": {"s": {"command": "s", "env": {"TEAM": "$MY_TEAM"}}}`
	for want, files := range map[string][]string{
		"${MY_TEAM} is not set":                    {"shop/.gemini/settings.json", "{" + server + "}"},
		"$MY_TEAM is passed on as text":            {"settings.json", "{" + server + "}"},
		"may switch a server off, and cannot be":   {"shop/.mcp.json", "{" + server + "}", "shop/.claude/settings.json", `{"disabledMcpjsonServers": [`},
		"by enabledPlugins.kit@market":             {"k/.claude-plugin/plugin.json", `{"name": "kit", ` + server + "}", ".claude/settings.json", `{"enabledPlugins": {"kit@market": false}}`},
		"keeps its servers in another file":        {"k/.claude-plugin/plugin.json", `{"name": "kit", "mcpServers": "./servers.json"}`},
		"comes from an extension":                  {"z.json", `{"context_servers": {"s": {"settings": {"a": 1}}}}`},
		"config.toml:2: not valid TOML":            {"config.toml", "[mcp_servers.s]\ncommand = s"},
		"config.toml:3: mcp_servers.s.env_vars[0]": {"config.toml", "[mcp_servers.s]\ncommand = 's'\nenv_vars = ['UNSET']"},
	} {
		t.Run(want, func(t *testing.T) {
			ws, _, err := machine(t, nil, files...)
			if err == nil {
				err = fmt.Errorf("%s", ws.Warnings)
			}
			contains(t, err.Error(), want)
		})
	}
}

func TestAToolThatAHostDeniesElsewhereIsAdmin(t *testing.T) {
	ws, _, err := machine(t, nil, "shop/.mcp.json", `{"mcpServers": {"s": {"command": "s"}}}`,
		"shop/.claude/settings.json", `{"permissions": {"deny": ["mcp__s__wipe", "mcp__t__get"]}}`)
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "tiers", ws.InEffect(nil).Servers[0].Tiers, map[string][]string{"admin": {"wipe"}})
}
