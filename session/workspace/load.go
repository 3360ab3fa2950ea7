package workspace

import (
	"cmp"
	"crypto/sha256"
	"embed"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/parallax/parallax/mcpconn/redact"
	"github.com/parallax/parallax/session/datafile"
)

// DefaultFile is the workspace that is used, if it is in the working folder, where none is named.
const DefaultFile = "parallax.yaml"

// formatVersion is the version of the file format.
const formatVersion = "1"

// offline is the model of a workspace that names none.
const offline = "offline"

const topKeys = "$schema version name root model state servers roles users app agents supervisor limits rules examples " +
	"show_denied try secrets not_secrets secrets_from review evals"

//go:embed builtin/*.yaml
var builtins embed.FS

//go:embed schema.json
var schema string

// Schema returns the JSON Schema of a workspace file, for editors.
func Schema() string { return schema }

// Load reads a workspace: "orbit", "storeops", "helpdesk", or the path of a workspace file or of another host's MCP config.
// An empty ref means [DefaultFile] if there is one, and else orbit. Every error is a [Problems].
//
// A variable that is not set does not fail the load, since the other servers can still be used.
// It is a warning here, and an error from [Workspace.Endpoint].
func Load(ref string) (*Workspace, error) {
	if ref == "" {
		ref = "orbit"
		for _, name := range []string{"parallax.yml", DefaultFile} {
			if _, err := os.Lstat(name); err == nil {
				ref = name
			}
		}
	}
	return load(ref, os.LookupEnv)
}

// loader holds what is shared while one file is read.
type loader struct {
	report *datafile.Report
	ws     *Workspace
	// root is the folder that relative paths start from.
	root string
	// attributes holds each user's attributes as they are written.
	attributes map[string]datafile.Value
	// exempt holds the values of the names under not_secrets, inside which no secret is sought.
	exempt map[string]bool
	// variableValues holds the value of each variable that was used.
	variableValues map[string]bool
	// launchValues and launchBytes count the values of every server under every role.
	launchValues, launchBytes int
	// expanded holds every value that was substituted, so that those with a secret in them can be listed.
	expanded map[place]*yaml.Node
}

// place is where a value stands, and what it came to under one role.
type place struct{ path, text string }

func load(ref string, getenv func(string) (string, bool)) (*Workspace, error) {
	if text, err := builtins.ReadFile("builtin/" + ref + ".yaml"); err == nil {
		return read(&Workspace{Name: ref, ID: ref}, text, getenv)
	}
	return loadFile(ref, getenv)
}

func loadFile(ref string, getenv func(string) (string, bool)) (*Workspace, error) {
	path, err := filepath.Abs(ref)
	var text []byte
	if err == nil {
		text, err = readText(path)
	}
	if err != nil {
		r := datafile.Report{File: ref}
		r.Add(Problem{Text: "cannot be read: " + err.Error(), Fix: "name a workspace or an MCP config saved as UTF-8, or orbit, or storeops, or helpdesk"})
		return nil, r.Finish(redact.New())
	}
	return read(at(path), text, getenv)
}

// at starts the workspace of the file at an absolute path.
func at(path string) *Workspace {
	target := RealPath(path)
	sum := sha256.Sum256([]byte(target))
	label := strings.ToLower(variableName(nameOf(target)))
	return &Workspace{Name: nameOf(path), ID: fmt.Sprintf("%.32s-%x", cmp.Or(label, "workspace"), sum[:6]), Path: path}
}

// nameOf names a workspace after its file or, where every project calls that file the same, after its folder.
func nameOf(path string) string {
	name := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	if slices.Contains([]string{"parallax", "mcp", ".mcp", "settings", "config"}, name) {
		return filepath.Base(projectOf(path))
	}
	return name
}

func read(ws *Workspace, text []byte, getenv func(string) (string, bool)) (*Workspace, error) {
	ws.text, ws.getenv, ws.masker = text, getenv, redact.New()
	l := &loader{report: &datafile.Report{File: ws.Name + ".yaml"}, ws: ws, variableValues: map[string]bool{}, expanded: map[place]*yaml.Node{}}
	if ws.Path != "" {
		l.report.File = filepath.Base(ws.Path)
	}
	file := &config{path: ws.Path, getenv: getenv}
	file.project, _ = os.Getwd() // It matters only for a config that serves every project.
	ws.tree = file.parse(l.report, text)
	if ws.tree != nil {
		ws.Format = file.format
		if ws.Path != "" {
			l.root = file.project
		}
		if ws.Name == file.folder {
			ws.Name = filepath.Base(file.project)
		}
		l.workspace(datafile.Value{Node: ws.tree, Report: l.report})
	}
	ws.problems = l.report.Finish(ws.masker)
	if ws.problems.Failed() {
		return nil, slices.DeleteFunc(ws.problems, func(p Problem) bool { return p.Warning && len(ws.Servers) > 0 })
	}
	for _, server := range ws.Servers {
		for _, who := range ws.Identities() {
			for _, missing := range server.reaches[who].missing {
				l.report.Add(missing)
			}
		}
	}
	for _, r := range ws.App {
		for _, missing := range r.missing {
			l.report.Add(missing)
		}
	}
	ws.problems = l.report.Finish(ws.masker)
	ws.checkPatterns(datafile.Value{Node: ws.tree, Report: l.report}.Get("agents"), nil)
	for _, p := range l.report.Finish(ws.masker) {
		ws.Warnings = append(ws.Warnings, p.String())
	}
	return ws, nil
}

func (l *loader) workspace(top datafile.Value) {
	ws := l.ws
	if version := top.Get("version"); version.Given() && version.Text() != formatVersion {
		version.Fail("this Parallax reads only version "+formatVersion, "upgrade Parallax, or write version: "+formatVersion)
		return
	}
	top.Only(topKeys)
	if root := top.Get("root").Text(); root != "" {
		l.root = resolve(l.root, root)
	}
	ws.root, ws.Policy.File = l.root, l.report.File
	name := top.Get("name").Text()
	ws.Name, ws.named = cmp.Or(name, ws.Name), name != ""
	ws.Model = cmp.Or(l.model(top.Get("model")), offline)
	ws.ShowDenied = top.Get("show_denied").Bool()
	ws.Try = top.Get("try").Texts()
	l.ws.finder = redact.Finder{Secret: top.Get("secrets").Texts(), NotSecret: top.Get("not_secrets").Texts()}
	l.exempt = map[string]bool{}
	l.borrow(top.Get("secrets_from"))

	l.roles(top.Get("roles"))
	l.users(top.Get("users"))
	l.state(top.Get("state"))
	l.servers(top.Get("servers"))
	if l.overLimit() {
		l.listSecrets() // so that no problem quotes one
		return
	}
	l.team(top)
	l.rules(top.Get("rules"))
	l.examples(top.Get("examples"))
	l.evidence(top)
	l.listSecrets()
	l.compile()
}

// Fingerprint is a digest of the file's text, and Revision one of what its policy decides.
// They help to recognise a file that has moved.
func (w *Workspace) Fingerprint() (text, revision string) {
	return fmt.Sprintf("%.16x", sha256.Sum256(w.text)), w.compiled.Revision()
}

// Reload reads the workspace's file again. The result keeps the workspace's ID.
func (w *Workspace) Reload() (*Workspace, error) {
	next, err := loadFile(w.Path, w.getenv)
	if err == nil {
		next.ID = w.ID
	}
	return next, err
}
