package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// The configurations are those of IncidentFox's guide to per-agent tools.
func TestAssignmentsGiveEachAgentItsTools(t *testing.T) {
	t.Parallel()
	const (
		eks    = "eks_mcp__describe_cluster eks_mcp__get_pod_logs eks_mcp__list_k8s_resources eks_mcp__manage_eks_stacks "
		search = "github_mcp__search_code github_mcp__search_repositories "
		github = search + "github_mcp__create_issue github_mcp__read_file "
		slack  = "slack_mcp__list_channels slack_mcp__post_message "
		reads  = "filesystem_mcp__read_file filesystem_mcp__read_multiple_files "
	)
	for name, c := range map[string]struct {
		servers, assignments string
		want                 map[string]string
	}{
		"a planner and two specialists": {
			"eks github", `"planner": {"mcp_tools": ["*"]}, // everything
			"k8s_agent": {"mcp_tools": ["eks_mcp__*", "github_mcp__search_*"]}, "coding_agent": {"mcp_tools": ["github_mcp__*"]}`,
			map[string]string{"planner": eks + github, "k8s_agent": eks + search, "coding_agent": github},
		},
		"one server of two": {
			"eks github", `"k8s_agent": {"mcp_tools": ["eks_mcp__*"]}`,
			map[string]string{"k8s_agent": eks, "not_assigned": ""},
		},
		"exact names": {
			"filesystem", `"coding_agent": {"mcp_tools": ["filesystem_mcp__read_file", "filesystem_mcp__list_directory", "filesystem_mcp__search_files"]}`,
			map[string]string{"coding_agent": "filesystem_mcp__read_file filesystem_mcp__list_directory filesystem_mcp__search_files"},
		},
		"four servers": {
			"eks github slack filesystem", `"coding_agent": {"mcp_tools": ["github_mcp__*", "filesystem_mcp__read_*", "filesystem_mcp__list_*"]},
			"investigation": {"mcp_tools": ["slack_mcp__*", "filesystem_mcp__read_*"]}, "any_reader": {"mcp_tools": ["*__read_*"]}`,
			map[string]string{
				"coding_agent": github + reads + "filesystem_mcp__list_directory", "investigation": slack + reads, "any_reader": reads + "github_mcp__read_file",
			},
		},
		"one server, shared and narrowed": {
			"eks", `"planner": {"mcp_tools": ["eks_mcp__*"]}, "k8s_agent": {"mcp_tools": ["eks_mcp__*", "*__k8s__*"]}, "metrics_agent": {"mcp_tools": []},
			"investigation": {"mcp_tools": ["eks_mcp__get_*", "eks_mcp__list_*", "eks_mcp__describe_*"]}`,
			map[string]string{
				"planner": eks, "k8s_agent": eks, "metrics_agent": "", "investigation": strings.Replace(eks, "eks_mcp__manage_eks_stacks", "", 1),
			},
		},
		"no assignments": {"eks slack", "", map[string]string{"assistant": eks + slack, "planner": eks + slack}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			config := filepath.Join(t.TempDir(), "team.json")
			if err := os.WriteFile(config, teamConfig(c.servers, c.assignments), 0o600); err != nil {
				t.Fatal(err)
			}
			for agent, names := range c.want {
				if diff := cmp.Diff(slices.Sorted(strings.FieldsSeq(names)), callable(t, config, agent)); diff != "" {
					t.Errorf("%s (-want +got):\n%s", agent, diff)
				}
			}
		})
	}
}

func teamConfig(servers, assignments string) []byte {
	text := []byte(`{"team_id": "platform", "mcp_servers": [`)
	for server := range strings.FieldsSeq(servers) {
		text = fmt.Appendf(text, `{"id": "%s-mcp", "name": "%[1]s MCP", "command": "stand-in", "args": ["%[1]s", "--allow-write"],
			"env": {"AWS_REGION": "us-east-1", "STAND_IN_TOKEN": "${team_token}"}},`, server)
	}
	if assignments != "" {
		return fmt.Appendf(text, "],\n\"agent_tool_assignments\": {%s}}", assignments)
	}
	return append(text, "]}"...)
}

// callable returns the sorted names of the tools that `parallax tools` says an agent may call.
func callable(t *testing.T, config, agent string) (names []string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "parallax", "-c", config, "tools", "--json", "--agent", agent)
	cmd.Env = append(os.Environ(), "PARALLAX_HOME="+filepath.Join(filepath.Dir(config), "data"), "team_token=team-4471")
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("tools --agent %s: %v", agent, err)
	}
	for line := range strings.Lines(string(out)) {
		var tool toolLine
		if err := json.Unmarshal([]byte(line), &tool); err != nil {
			t.Fatal(err)
		}
		if tool.Allowed {
			names = append(names, tool.Name)
		}
	}
	slices.Sort(names)
	return names
}
