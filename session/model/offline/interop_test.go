//go:build interop

package offline_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/parallax/parallax/session/model"
)

// reference lists the tools of one of the MCP project's own servers. None of them is called.
func reference(t *testing.T, name string, args ...string) []model.Tool {
	t.Helper()
	script := filepath.Join(os.Getenv("PARALLAX_INTEROP"), "node_modules", "@modelcontextprotocol", "server-"+name, "dist", "index.js")
	cmd := exec.Command("node", append([]string{script}, args...)...)
	cmd.Env = append(os.Environ(), "MEMORY_FILE_PATH="+filepath.Join(t.TempDir(), "memory.jsonl"))
	return listTools(t, &mcp.CommandTransport{Command: cmd})
}

func TestFilesystemCatalog(t *testing.T) {
	t.Parallel()
	expect(t, reference(t, "filesystem", t.TempDir()), nil, [][2]string{
		{"Read notes.txt", `read_text_file {"path":"notes.txt"}`},
		{"What is in docs/plan.md?", `read_text_file {"path":"docs/plan.md"}`},
		{"Show the first 3 lines of a.log", `read_text_file {"head":3,"path":"a.log"}`},
		{"List the files.", `list_directory {"path":"."}`},
		{"List the directory src/", `list_directory {"path":"src/"}`},
		{"Which directories are allowed?", `list_allowed_directories {}`},
		{"Find files matching *.go", `search_files {"path":".","pattern":"*.go"}`},
		{`Write "hello there" to a.txt`, `write_file {"content":"hello there","path":"a.txt"}`},
		{"Create a file b.txt: two words", `write_file {"content":"two words","path":"b.txt"}`},
		{"Create a directory named drafts", `create_directory {"path":"drafts"}`},
		{"Move a.txt to old/a.txt", `move_file {"destination":"old/a.txt","source":"a.txt"}`},
		{"Overwrite a.txt", "To use `write_file` I need its `content`."},
		{"Delete a.txt", "None of my tools does that."},
	})
}

func TestMemoryCatalog(t *testing.T) {
	t.Parallel()
	expect(t, reference(t, "memory"), nil, [][2]string{
		{"Read the graph.", "read_graph {}"},
		{"What do you know about Saturn?", "search_nodes"},
		{"Open the node Saturn", `open_nodes {"names":["Saturn"]}`},
		{"Create an entity named Saturn of type planet: it has rings", `create_entities {"entities":[{"entityType":"planet","name":"Saturn","observations":["it has rings"]}]}`},
		{"Add an observation to Saturn: it floats", `add_observations {"observations":[{"contents":["it floats"],"entityName":"Saturn"}]}`},
		{"Delete the entity Saturn.", `delete_entities {"entityNames":["Saturn"]}`},
	})
}

func TestEverythingCatalog(t *testing.T) {
	t.Parallel()
	expect(t, reference(t, "everything"), nil, [][2]string{
		{"Echo good evening", `echo {"message":"good evening"}`},
		{"What is the sum of 2 and 40?", `get-sum {"a":2,"b":40}`},
		{"Get structured content for New York", `get-structured-content {"location":"New York"}`},
		{"Show a tiny image", "get-tiny-image {}"},
		{"Toggle simulated logging.", "toggle-simulated-logging {}"},
	})
}
