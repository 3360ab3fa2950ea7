package datafile

import "bytes"

// Separators counts the marks that can begin a value in YAML or JSON. A parser takes hundreds of bytes for each value,
// so a file with far too many is refused on this count, unparsed.
func Separators(text []byte) (n int) {
	for _, mark := range []string{",", "\n", "\r", "[", "{", "- ", "? "} {
		n += bytes.Count(text, []byte(mark))
	}
	return n - bytes.Count(text, []byte("\r\n"))
}

// PasteFix names what copying from a web page or a chat left on a line or the one before, which is hard to see there.
func PasteFix(text []byte, line int) string {
	lines := bytes.SplitN(text, []byte("\n"), line+1)
	near := bytes.Join(lines[min(max(line-2, 0), len(lines)):min(line, len(lines))], nil)
	switch {
	case bytes.Contains(near, []byte("```")):
		return "remove the ``` lines"
	case bytes.ContainsRune(near, '\u00a0'):
		return "replace the no-break space here with a plain one"
	case bytes.ContainsAny(near, "“”"):
		return `replace the curly quotes here with "`
	}
	return ""
}
