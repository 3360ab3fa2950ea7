package workspace

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/session/datafile"
)

const appComment = "Your program is started for each turn, and what it prints is the answer. Its role holds where its connection names none.\n" +
	"It reaches the servers at ${mcp_url.NAME}, through the file ${mcp_config}, or by starting a command below by its bare name.\n" +
	"Any other server of its own is outside the gate, so list each one. See docs/program.md."

// shellAssignment matches a word with which a shell sets a variable for the command after it.
var shellAssignment = regexp.MustCompile(`^[A-Za-z_]\w*=`)

// WithApp returns the text of a workspace, to be saved at path, with a program in place of its agents.
// command holds the words that a shell would run it with, in the working folder.
// Where they name the program's MCP config, it is given ${mcp_config} instead.
func WithApp(path string, text []byte, command []string) ([]byte, error) {
	d, err := reopen(path, text)
	if err != nil {
		return nil, err
	}
	folder, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	w := d.ws
	app, err := w.launchNode(command)
	if err != nil {
		return nil, err
	}
	if RealPath(folder) != RealPath(w.root) {
		datafile.Put(app, "cwd", datafile.Scalar(0, portable(w.root, folder)))
	}
	// Nothing keeps the program from writing when it runs alone, so its role as designed is the first that may write.
	writes := slices.IndexFunc(w.Roles, func(role string) bool { return slices.Contains(w.Policy.Roles[role].Tiers, call.Write) })
	datafile.Put(app, "role", datafile.Scalar(0, w.Roles[max(writes, 0)]))

	unused := []string{"model", "agents", "supervisor", "show_denied"}
	if w.App == nil {
		unused = append(unused, "limits", "review") // They were written for the agents that the program replaces.
	}
	for _, key := range unused {
		datafile.Remove(d.tree, key)
	}
	d.lead("app", app, appComment)
	return d.loadableText()
}

// launchNode gives the command, args and env of a program.
func (w *Workspace) launchNode(command []string) (*yaml.Node, error) {
	words := make([]string, len(command))
	for i, word := range command {
		words[i] = w.redirectConfig(word)
	}
	if !strings.Contains(strings.Join(words, " "), "${request}") {
		words = append(words, "${request}")
	}
	program := slices.IndexFunc(command, func(word string) bool { return !shellAssignment.MatchString(word) })
	if program < 0 {
		return nil, errors.New(`the command only sets variables; put the program after them, as in "MODE=test python agents.py"`)
	}
	app, env := datafile.Mapping(0), datafile.Mapping(0)
	for _, assignment := range words[:program] {
		name, value, _ := strings.Cut(assignment, "=")
		if !isReference(value) && w.finder.IsSecret(name, value) {
			return nil, fmt.Errorf("%s holds a secret, which would be written to the file; export it instead, since the program gets your environment", name)
		}
		datafile.Remove(env, name)
		datafile.Put(env, name, datafile.Scalar(0, value))
	}
	datafile.Put(app, "command", datafile.Scalar(0, words[program]))
	datafile.Put(app, "args", datafile.Sequence(0, words[program+1:]...))
	if program > 0 {
		datafile.Put(app, "env", env)
	}
	return app, nil
}

// redirectConfig puts ${mcp_config} in place of a file that lists the workspace's servers under mcpServers.
// The file may be the whole word, or follow an equals sign.
func (w *Workspace) redirectConfig(word string) string {
	start := strings.IndexByte(word, '=') + 1
	if filepath.Ext(word) != ".json" {
		return word
	}
	config, err := loadFile(word[start:], w.getenv)
	if err != nil || !bytes.Contains(config.text, []byte(`"mcpServers"`)) || !slices.Equal(config.ServerNames(), w.ServerNames()) {
		return word
	}
	return word[:start] + "${mcp_config}"
}

// UnreachableByApp lists the servers that the workspace's program is not given, and whose command no stand-in can take over.
func (w *Workspace) UnreachableByApp() (servers []string) {
	if w.App == nil {
		return nil
	}
	given := w.describeApp()
	for _, server := range w.Servers {
		command := w.anyEndpoint(server).Command
		byBareName := command == filepath.Base(command)
		if !byBareName && !strings.Contains(given, "${mcp_config}") && !strings.Contains(given, "${"+urlVariable+server.Name+"}") {
			servers = append(servers, server.Name)
		}
	}
	return servers
}
