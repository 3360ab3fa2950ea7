package workspace

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/parallax/parallax/session/datafile"
)

const (
	// codeExtensions are those of a file that an interpreter is given to run.
	codeExtensions = ".py .js .mjs .cjs .ts .jar .dll .rb .php .sh"
	// codeFlags are those with which launchers such as python, uv and npx are told where a server's code is.
	codeFlags = "-m --directory --project --from --prefix"
	// settingsWords mark a path, in its name or its flag's, as something other than the server's data.
	settingsWords = "config conf kubeconfig settings env toml yaml yml ini credentials pem cert"
)

var (
	launcher         = regexp.MustCompile(`^(python[\d.]*|uvx?|np[mx])(\.exe)?$`)
	identityVariable = regexp.MustCompile(`\$\{(role|user)\b`)
	// joinedFlag matches the start of an argument such as --db=app.db.
	joinedFlag = regexp.MustCompile(`^--?[\w-]+=`)
)

// dataPath is a file or folder, other than its code, that a server is given in an argument or a variable.
type dataPath struct {
	node *yaml.Node
	// flag is what comes before the path in the same argument.
	flag string
	// path is absolute.
	path string
}

// DataPaths lists the files and folders outside the state that some servers are given, apart from their code.
func (w *Workspace) DataPaths(servers ...string) (all []string) {
	for _, server := range w.Servers {
		if !slices.Contains(servers, server.Name) {
			continue
		}
		paths, _ := w.dataOf(server, datafile.Child(datafile.Child(w.tree, "servers"), server.Name))
		for _, given := range paths {
			if !slices.Contains(all, given.path) {
				all = append(all, given.path)
			}
		}
	}
	return all
}

// dataOf finds the paths in a server's entry. If the entry has anything else that may lead to data, elsewhere describes it.
func (w *Workspace) dataOf(server Server, entry *yaml.Node) (paths []dataPath, elsewhere string) {
	if datafile.Child(entry, "roles") != nil || datafile.Child(entry, "users") != nil {
		return nil, "" // The endpoint's values may then be an override's, and not the entry's.
	}
	if len(server.fileEnv) > 0 {
		elsewhere = "an env_file"
	}
	e := w.anyEndpoint(server)
	// label is the variable's name, or the flag before the argument.
	consider := func(node *yaml.Node, label, value string) {
		flag := joinedFlag.FindString(value)
		value = value[len(flag):]
		if flag != "" {
			label = strings.TrimSuffix(flag, "=")
		}
		path := resolve(e.Dir, value)
		switch {
		case namesState(value), hasKey(codeExtensions, filepath.Ext(value)):
		case launcher.MatchString(filepath.Base(e.Command)) && hasKey(codeFlags, label):
		case strings.Contains(value, "://"), w.masker.Text(flag+value) != flag+value:
			elsewhere = "an address or a credential"
		case strings.Contains(value, "${"):
			elsewhere = "a variable that is not set"
		case value == "" || !isPath(value, path):
		case wordsOf(label + " " + filepath.Base(path)).any(settingsWords):
			elsewhere = "settings in " + filepath.Base(path)
		case identityVariable.MatchString(node.Value):
			elsewhere = "a path for each role or user"
		default:
			paths = append(paths, dataPath{node, flag, path})
		}
	}
	if args := datafile.Child(entry, "args"); args != nil {
		for i, node := range args.Content {
			flag := ""
			if i > 0 && strings.HasPrefix(e.Args[i-1], "-") && !joinedFlag.MatchString(e.Args[i-1]) {
				flag = e.Args[i-1]
			}
			consider(node, flag, e.Args[i])
		}
	}
	for name, node := range datafile.Pairs(datafile.Child(entry, "env")) {
		if name.Value != "PATH" {
			consider(node, name.Value, e.Env[name.Value])
		}
	}
	return paths, elsewhere
}

// isPath reports whether a value, which leads to path, is meant as one: it exists, or it names a folder that does.
func isPath(value, path string) bool {
	if _, err := os.Stat(path); err == nil {
		return true
	}
	_, err := os.Stat(filepath.Dir(path))
	return filepath.IsAbs(value) || err == nil && filepath.Base(value) != value
}
