package policy

import (
	"iter"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Reading is one way in which a server may understand a path. It gives the place that is meant, with forward slashes:
// absolute, and relative to the server's folder, which for a place outside that folder is absolute too.
type Reading func(path string) (absolute, relative string)

// lexical is the reading for a caller with no file system.
func lexical(name string) (absolute, relative string) { return path.Clean(name), path.Clean(name) }

func (op Operation) readings() []Reading {
	if len(op.Readings) == 0 {
		return []Reading{lexical}
	}
	return op.Readings
}

// Paths yields each path in the operation, with the name of the argument that holds it.
func (op Operation) Paths() iter.Seq2[string, string] {
	return func(yield func(name, path string) bool) {
		if file, ok := filePath(op.Name); ok && op.Kind == Resource && !yield("uri", file) {
			return
		}
		args, _ := decodeArguments(op.Arguments)
		walkPaths("", args, yield)
	}
}

func walkPaths(name string, value any, yield func(name, path string) bool) bool {
	switch value := value.(type) {
	case string:
		file, ok := asPath(name, value)
		return !ok || yield(name, file)
	case []any:
		return !slices.ContainsFunc(value, func(item any) bool { return !walkPaths(name, item, yield) })
	case map[string]any:
		for key, item := range value {
			if !walkPaths(key, item, yield) {
				return false
			}
		}
	}
	return true
}

// MaxPath is the length of the longest path, in bytes.
const MaxPath = 4096

// asPath returns the path that an argument holds, if either its name or its shape says that it is one.
func asPath(name, value string) (string, bool) {
	if file, ok := filePath(value); ok {
		return file, true
	}
	scheme, _, found := strings.Cut(value, "://")
	if isURL := found && !strings.ContainsAny(scheme, `/\`) && !strings.Contains(value, "/.."); isURL || value == "" {
		return "", false
	}
	shaped := filepath.IsAbs(value) || hasAnyPrefix(value, "/", "~/", "./", "../", `.\`, `..\`)
	surely, perhaps := pathName(name)
	// What only may be a path is content, such as code or base64, if it is too long to name a file.
	return value, surely || (perhaps || shaped && !strings.Contains(value, "\n")) && len(path.Clean(value)) <= MaxPath
}

// pathName reports whether an argument's name, in the singular or the plural, says that it holds a path, or that it may.
func pathName(name string) (surely, perhaps bool) {
	name = strings.TrimSuffix(fold(name), "s")
	ends := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.HasSuffix(name, word) })
	}
	if ends("xpath", "jsonpath", "profile") {
		return false, false
	}
	surely = ends("path", "filename", "file_name", "dir", "directory", "directorie", "folder", "cwd")
	return surely, surely || ends("file") || slices.Contains([]string{"source", "src", "destination", "dest", "dst", "target", "root"}, name)
}

func hasAnyPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}

// filePath returns the path of a file: URI.
func filePath(uri string) (string, bool) {
	if len(uri) < len("file:/") || !strings.EqualFold(uri[:len("file:/")], "file:/") {
		return "", false
	}
	file := uri[len("file:"):]
	if parsed, err := url.Parse(uri); err == nil {
		file = parsed.Path
	}
	if len(file) > 1 && filepath.VolumeName(file[1:]) != "" {
		file = file[1:]
	}
	return file, true
}

// spellings gives each name by which the capability may be known. A resource has one more for each way
// to resolve its URI, so that neither an escape nor a dot segment steps round a pattern.
func (op Operation) spellings() []string {
	names := []string{op.Name}
	if op.Kind == Resource {
		for _, read := range op.readings() {
			names = append(names, resolveURI(op.Name, read))
		}
	}
	return names
}

func resolveURI(uri string, read Reading) string {
	if file, ok := filePath(uri); ok {
		absolute, _ := read(file)
		return "file:///" + strings.TrimPrefix(absolute, "/")
	}
	parsed, err := url.Parse(uri)
	if err != nil || parsed.Opaque != "" || parsed.Scheme == "" {
		return uri
	}
	resolved := parsed.Scheme + "://" + parsed.Host + parsed.ResolveReference(&url.URL{Path: parsed.Path}).Path
	if parsed.RawQuery != "" {
		resolved += "?" + parsed.RawQuery
	}
	return resolved
}
