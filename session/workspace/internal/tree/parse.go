// Package tree reads a YAML or JSON file into one tree of nodes that know their lines. A [Value] takes typed values out
// of it, and gathers each mistake in a [Report] with its line and its fix. The other functions build and edit such trees.
package tree

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
	"go.yaml.in/yaml/v4"

	"github.com/parallax/parallax/session/datafile"
)

// The limits on a workspace, and on each file that it names.
const (
	MaxFileBytes = 4 << 20
	// maxValues counts every key and value, with YAML aliases written out.
	maxValues = 100_000
	MaxDepth  = 64
)

// ReadText reads a file with each line ended by a line feed.
// To Cedar a lone carriage return ends no line, so a comment would swallow every rule after it.
func ReadText(path string) ([]byte, error) {
	text, err := datafile.ReadText(path, MaxFileBytes)
	return []byte(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text))), WithoutPath(err)
}

// WithoutPath strips the path from the error of a file, for a message that names it already.
func WithoutPath(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	return err
}

// IsJSON reports whether a file is to be read as JSON with comments, and not as YAML.
func IsJSON(name string, text []byte) bool {
	extension := strings.ToLower(filepath.Ext(name))
	if extension == ".yaml" || extension == ".yml" {
		return false
	}
	text = bytes.TrimSpace(text)
	return strings.HasPrefix(extension, ".json") || len(text) > 0 && (text[0] == '{' || text[0] == '/')
}

// Parse turns either syntax into one tree, which holds no alias and in which each node knows its line.
// It returns nil once it has reported why it cannot.
func Parse(r *Report, text []byte) *yaml.Node {
	read := parseYAML
	if IsJSON(r.File, text) {
		read = parseJSON
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return Mapping(0)
	}
	if datafile.Separators(text) > 4*maxValues {
		r.Add(tooLarge())
		return nil
	}
	root := read(r, text)
	if root == nil {
		return nil
	}
	left := budget{maxValues, MaxFileBytes}
	if root = left.flatten(root, 0); left.exceeded() {
		r.Add(tooLarge())
		return nil
	}
	return root
}

func tooLarge() Problem {
	return Problem{
		Text: fmt.Sprintf("with its aliases written out it holds over %d values or %d MiB, or nests over %d deep", maxValues, MaxFileBytes>>20, MaxDepth),
		Fix:  "keep only the servers that you need",
	}
}

func parseYAML(r *Report, text []byte) *yaml.Node {
	loader := yaml.NewDecoder(bytes.NewReader(text))
	var document, second yaml.Node
	err := loader.Decode(&document)
	if errors.Is(err, io.EOF) {
		return Mapping(0)
	}
	if err == nil {
		if err = loader.Decode(&second); errors.Is(err, io.EOF) || err == nil && second.Content[0].ShortTag() == NullTag {
			root := document.Content[0]
			root.HeadComment, root.FootComment = document.HeadComment, document.FootComment
			return root
		}
	}
	problem := Problem{Line: second.Line, Text: "a second YAML document begins", Fix: "remove the --- line"}
	if err != nil {
		problem.Text = "not valid YAML: " + err.Error()
		problem.Fix = "indent with spaces, and quote a value that begins with * or holds ${...} or a colon"
	}
	if failure, ok := errors.AsType[*yaml.LoadError](err); ok {
		// An unquoted secret that begins with * is reported as an anchor, by its text.
		message, _, _ := strings.Cut(failure.Message, "anchor '")
		if message != failure.Message {
			message += "anchor"
		}
		problem.Line, problem.Text = failure.Mark.Line, "not valid YAML: "+message
		problem.Fix = cmp.Or(datafile.PasteFix(text, problem.Line), problem.Fix)
	}
	r.Add(problem)
	return nil
}

func parseJSON(r *Report, text []byte) *yaml.Node {
	// hujson recurses without a limit, and refuses a last comment that no newline ends.
	if bytes.Count(text, []byte("["))+bytes.Count(text, []byte("{")) > maxValues {
		r.Add(tooLarge())
		return nil
	}
	root, err := hujson.Parse(slices.Concat(text, []byte("\n")))
	if err != nil {
		problem := Problem{Text: "not valid JSON: " + errors.Unwrap(err).Error(), Fix: "look for a missing comma, quote or bracket on this line or the one before"}
		if strings.Contains(problem.Text, "invalid literal") { // the literal is quoted, and may be a secret
			problem.Text, problem.Fix = "not valid JSON: a value is malformed", `put text in double quotes, and write \ as \\`
		}
		_, _ = fmt.Sscanf(err.Error(), "hujson: line %d", &problem.Line) // without a line, it is said of the file
		problem.Fix = cmp.Or(datafile.PasteFix(text, problem.Line), problem.Fix)
		r.Add(problem)
		return nil
	}
	return (&jsonLines{text: text, line: 1}).node(root)
}

// jsonLines converts values in the order in which they stand, counting lines as it goes.
type jsonLines struct {
	text         []byte
	offset, line int
}

func (j *jsonLines) node(v hujson.Value) *yaml.Node {
	j.line += bytes.Count(j.text[j.offset:v.StartOffset], []byte("\n"))
	j.offset = v.StartOffset
	switch v := v.Value.(type) {
	case *hujson.Object:
		node := Mapping(j.line)
		for _, member := range v.Members {
			node.Content = append(node.Content, j.node(member.Name), j.node(member.Value))
		}
		return node
	case *hujson.Array:
		node := &yaml.Node{Kind: yaml.SequenceNode, Line: j.line}
		for _, element := range v.Elements {
			node.Content = append(node.Content, j.node(element))
		}
		return node
	case hujson.Literal:
		if v.Kind() == '"' {
			return Scalar(j.line, v.String())
		}
		return Literal(j.line, string(v))
	}
	return nil
}
