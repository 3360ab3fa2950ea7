package workspace

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/parallax/parallax/mcpconn/policy"
	"github.com/parallax/parallax/session/datafile"
)

// thisFile stands for the file that is being read, in a list of a host's files.
const thisFile = "."

// config is a file that is being read, which may turn out to be another host's.
type config struct {
	host
	path   string
	getenv func(string) (string, bool)
	// project is the folder that relative paths start from. Until the host is known, it is the working folder.
	project string
	top     datafile.Value
	// plugin is the name of the plugin that the file belongs to, if it does.
	plugin string
	// settings holds each of the host's other files that has been looked for, by its path.
	settings map[string]datafile.Value
}

// recognise finds the file's host and its project.
func (c *config) recognise(text []byte, syntax datafile.Syntax) {
	shows := func(s sign) bool {
		return policy.Match(cmp.Or(s.path, "*"), strings.ToLower(filepath.ToSlash(c.path))) &&
			bytes.Contains(text, []byte(s.text)) && c.lookup(c.top, s.key, "").Node != nil
	}
	c.host = host{format: Native}
	if at := slices.IndexFunc(hosts, func(h host) bool { return slices.ContainsFunc(h.signs, shows) }); at >= 0 {
		c.host = hosts[at]
	} else if syntax == datafile.JSON && !c.top.Get("version").Given() {
		c.host = plainVSCode
	}

	switch folder := filepath.Dir(c.path); {
	case slices.ContainsFunc(c.userFiles, func(name string) bool { return sameFile(c.locate(name), c.path) }):
	case filepath.Base(folder) == c.folder:
		c.project = filepath.Dir(folder)
	default:
		c.project = projectOf(c.path)
	}
	if c.format == ClaudePlugin {
		manifest := c.read(filepath.Join(c.pluginRoot(), ".claude-plugin", "plugin.json"))
		c.plugin = cmp.Or(manifest.Get("name").Text(), filepath.Base(c.pluginRoot()))
	}
}

func (c *config) pluginRoot() string {
	return strings.TrimSuffix(filepath.Dir(c.path), string(filepath.Separator)+".claude-plugin")
}

// locate turns the name of a host's file into its path, or "" if it begins with a variable that is not set.
func (c *config) locate(name string) string {
	first, rest, _ := strings.Cut(name, "/")
	variable := func(name string) string {
		value, _ := c.getenv(name)
		return value
	}
	var folder string
	switch first {
	case thisFile:
		return c.path
	case "{project}":
		folder = c.project
	case "~":
		folder = cmp.Or(variable("HOME"), variable("USERPROFILE"))
	default:
		folder = variable(strings.TrimPrefix(first, "$"))
	}
	if folder == "" {
		return ""
	}
	return filepath.Join(folder, rest)
}

// read returns one of the host's other files, which is empty if it is not there.
// One that cannot be read fails the load, since it may switch a server off.
func (c *config) read(path string) datafile.Value {
	if path == c.path {
		return c.top
	}
	if top, known := c.settings[path]; known {
		return top
	}
	top := datafile.Value{Report: &datafile.Report{File: path}}
	if _, err := os.Stat(path); err == nil || os.IsPermission(err) {
		text, err := readText(path)
		if err == nil {
			top.Node = datafile.Parse(top.Report, datafile.SyntaxOf(path, text), text)
		} else {
			top.Fail(err.Error(), "make it readable")
		}
	}
	for _, problem := range top.Report.Problems {
		problem.Text = "may switch a server off, and cannot be read: " + problem.Text
		c.top.Report.Add(problem)
	}
	c.settings[path] = top
	return top
}

// lookupAll returns every value at a key path. Where a key names a server, its letter case does not count.
func (c *config) lookupAll(from datafile.Value, keyPath, server string) []datafile.Value {
	found := []datafile.Value{from}
	for pattern := range strings.FieldsSeq(keyPath) {
		var matches func(key string) bool
		switch pattern {
		case "{project}":
			matches = c.isProject
		case "{server}":
			matches = func(key string) bool { return strings.EqualFold(key, server) }
		default:
			pattern = strings.ReplaceAll(pattern, "{plugin}", Exactly(c.plugin))
			matches = func(key string) bool { return policy.Match(pattern, key) }
		}
		var below []datafile.Value
		for _, v := range found {
			for key := range datafile.Pairs(v.Node) {
				if matches(key.Value) && len(below) < maxServers {
					below = append(below, v.Get(key.Value))
				}
			}
		}
		found = below
	}
	return found
}

// lookup returns the first value at a key path, or an absent one.
func (c *config) lookup(from datafile.Value, keyPath, server string) datafile.Value {
	if found := c.lookupAll(from, keyPath, server); len(found) > 0 {
		return found[0]
	}
	return datafile.Value{Path: strings.ReplaceAll(keyPath, " ", "."), Line: from.Line, Report: from.Report}
}

// isProject reports whether Claude Code would keep the project's settings under a key: its folder, or its repository's.
func (c *config) isProject(key string) bool {
	key, project := filepath.Clean(key), RealPath(c.project)
	if key == project || key == c.project {
		return true
	}
	for folder := project; strings.HasPrefix(folder, key) && folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if _, err := os.Lstat(filepath.Join(folder, ".git")); err == nil {
			return folder == key
		}
	}
	return false
}
