package workspace

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/parallax/parallax/mcpconn/redact"
	"github.com/parallax/parallax/session/datafile"
	"github.com/parallax/parallax/session/sanitize"
)

// draft is a copy of a workspace's tree, on its way to a file.
type draft struct {
	ws   *Workspace
	tree *yaml.Node
}

// reopen starts a draft from the text of a workspace that is to be saved at path.
func reopen(path string, text []byte) (draft, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return draft{}, err
	}
	w, err := readAsYAML(path, text, os.LookupEnv)
	if err != nil {
		return draft{}, err
	}
	return draft{w, datafile.Clone(w.tree)}, nil
}

// loadableText is the text of a reopened draft, or an error if that would not load.
func (d draft) loadableText() ([]byte, error) {
	text, err := d.text()
	if err != nil {
		return nil, err
	}
	return text, d.ws.checkLoads(d.ws.Path, text)
}

// lead puts an entry, with a comment above it, at the head of the file, after the version.
func (d draft) lead(name string, node *yaml.Node, comment string) {
	datafile.Remove(d.tree, name)
	key := datafile.Scalar(0, name)
	key.HeadComment = comment
	version, _ := datafile.Find(d.tree, "version")
	at := 0
	if version != nil {
		at = slices.Index(d.tree.Content, version) + 2
	}
	d.tree.Content = slices.Insert(d.tree.Content, at, key, node)
}

// move adjusts the draft so that it means the same at another path.
func (d draft) move(path string) error {
	w := d.ws
	if w.Path == "" {
		return nil
	}
	secret, holdsSecret := map[string]bool{}, finder(w.Secrets)
	for name, node := range launchValues(w.tree) {
		secret[name] = w.exposed[node] || !isReference(node.Value) && holdsSecret(node.Value)
	}
	lifted := false
	for name, node := range launchValues(d.tree) {
		if secret[name] {
			*node, lifted = *datafile.Scalar(0, "${"+name+"}"), true
		}
	}
	if lifted {
		if datafile.Child(d.tree, "secrets_from") != nil {
			return fmt.Errorf("%s holds a secret, and takes others from elsewhere; replace the secret with a ${VARIABLE} first", w.Policy.File)
		}
		d.lead("secrets_from", datafile.Scalar(0, portable(w.root, w.Path)), "The secrets stay in that file, and ${NAMES} below stand for them.\n"+
			"To do without it, remove this line and export each of those variables.")
	}
	datafile.Remove(d.tree, "root")
	if w.root != projectOf(path) {
		d.lead("root", datafile.Scalar(0, portable(projectOf(path), w.root)), "Relative paths and the servers' working folder start here, as they did before.")
	}
	return d.scrub()
}

// scrub masks the secrets in prose. In a rule, an example or a denial pattern a mask would change what is decided,
// so one there is an error. Names are left alone: a password such as "postgres" is also a server's name.
func (d draft) scrub() error {
	masker, shapes := d.ws.masker, redact.New()
	prose := []*yaml.Node{datafile.Child(d.tree, "try"), datafile.Child(d.tree, "review"), datafile.Child(datafile.Child(d.tree, "supervisor"), "prompt")}
	for _, agent := range datafile.Pairs(datafile.Child(d.tree, "agents")) {
		prose = append(prose, datafile.Child(agent, "prompt"), datafile.Child(agent, "description"))
	}
	exact := []*yaml.Node{datafile.Child(d.tree, "rules")}
	for _, server := range datafile.Pairs(datafile.Child(d.tree, "servers")) {
		exact = append(exact, datafile.Child(server, "denials"))
	}
	if examples := datafile.Child(d.tree, "examples"); examples != nil {
		for _, example := range examples.Content {
			exact = append(exact, datafile.Child(example, "arguments"))
		}
	}
	for _, node := range prose {
		for _, text := range textSlots("", node) {
			text.node.Value = masker.Text(text.node.Value)
		}
	}
	for _, node := range exact {
		for _, text := range textSlots("", node) {
			if masker.Text(text.node.Value) != text.node.Value {
				return fmt.Errorf("%s:%d holds a secret where no variable can stand for it; take it out, or copy the file by hand", d.ws.Policy.File, text.node.Line)
			}
		}
	}
	datafile.Walk(d.tree, func(n *yaml.Node) {
		n.HeadComment, n.LineComment, n.FootComment = masker.Text(n.HeadComment), masker.Text(n.LineComment), masker.Text(n.FootComment)
		n.Value = shapes.Text(n.Value)
	})
	return nil
}

// explain writes out what an imported config leaves to the defaults, so that there is something to edit.
func (d draft) explain() {
	w := d.ws
	if datafile.Child(d.tree, "model") == nil {
		d.lead("model", datafile.Scalar(0, w.Model), "offline is a small planner, not an LLM. Others: anthropic:NAME, ollama:NAME, openai:NAME.")
	}
	d.lead("version", datafile.Literal(0, formatVersion), fmt.Sprintf("Written from %s. `parallax check` validates it.", sanitize.Line(w.Policy.File)))

	servers, all := datafile.Find(d.tree, "servers")
	servers.HeadComment = "A tool's tier is read, write or admin. No role holds admin: a person approves each such call.\n" +
		"Move a tool whose guess is wrong, and delete \"guess:\" to confirm it, or use /tiers in the workbench.\n" +
		"Until then, eval, review and matrix --probe send that tool to no live server.\n" +
		"To see what a write changes, give its server a witness: {path: FILE_OR_FOLDER}, or {tool: READ_TOOL}."
	for _, server := range datafile.Pairs(all) {
		if args := datafile.Child(server, "args"); args != nil {
			args.Style = yaml.FlowStyle
		}
	}
	if datafile.Child(d.tree, "roles") == nil {
		roles := datafile.Mapping(0)
		for _, name := range w.Roles {
			role, tiers := datafile.Mapping(0), datafile.Sequence(0)
			for _, tier := range w.Policy.Roles[name].Tiers {
				tiers.Content = append(tiers.Content, datafile.Scalar(0, string(tier)))
			}
			role.Style = yaml.FlowStyle
			datafile.Put(role, "tiers", tiers)
			datafile.Put(roles, name, role)
		}
		datafile.Put(d.tree, "roles", roles)
	}
	agents := datafile.Remove(d.tree, "agents")
	if agents == nil {
		agents = datafile.Mapping(0)
		datafile.Put(agents, assistant, agentNode(0, w.leastPrivilegedRole(), assistantDescription, datafile.Sequence(0, "*")))
	}
	datafile.Put(d.tree, "agents", agents).HeadComment = "The supervisor routes by the descriptions. `tools` patterns of server__tool narrow an agent's role."
}

// text writes the draft, with the blank line between sections that the parser does not keep.
func (d draft) text() ([]byte, error) {
	text, err := yaml.Dump(d.tree, yaml.WithIndent(2), yaml.WithCompactSeqIndent(false), yaml.WithLineWidth(120), yaml.WithQuotePreference(yaml.QuoteDouble))
	if err != nil {
		return nil, err
	}
	sectionStart := regexp.MustCompile(`(?m)^( .*\n)([^\s])|^(\w.*\n)(#|\w+:$)`)
	return sectionStart.ReplaceAll(text, []byte("$1$3\n$2$4")), nil
}
