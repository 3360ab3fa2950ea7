package call

import (
	"crypto/sha256"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
)

// StateLocation is the folder of one copy of a workspace's state: what ${state} stands for.
type StateLocation string

// AnyState stands for no copy in particular. Its folder and its id are the variables themselves.
const AnyState StateLocation = "${state}"

// idPrefix begins the id of every copy.
const idPrefix = "parallax_"

// ID is what ${state_id} stands for: a name for the copy that is safe in SQL and in a URL.
func (at StateLocation) ID() string {
	if at == AnyState {
		return "${state_id}"
	}
	sum := sha256.Sum256([]byte(at))
	return fmt.Sprintf("%s%x", idPrefix, sum[:8])
}

// Expand replaces ${state} and ${state_id} in a text. $${state} is a plain ${state}. The empty location changes nothing.
func (at StateLocation) Expand(text string) string {
	if at == "" || !MayNameState(text) {
		return text
	}
	return strings.NewReplacer("$${state}", "${state}", "$${state_id}", "${state_id}", "${state}", string(at), "${state_id}", at.ID()).Replace(text)
}

// MayNameState is false for a text that holds neither ${state} nor ${state_id}.
func MayNameState(text string) bool { return strings.Contains(text, "${state") }

// Abbreviate writes the copy's folder and id in a text as ${state} and ${state_id}.
func (at StateLocation) Abbreviate(text string) string { return at.Translate(AnyState, text) }

// Translate rewrites a text that names this copy so that it names another. The folder may be spelt as in a file: URL.
func (at StateLocation) Translate(to StateLocation, text string) string {
	if at == "" || at == to {
		return text
	}
	text = strings.ReplaceAll(text, string(at), string(to))
	if encoded := at.inURL(); encoded != string(at) {
		text = strings.ReplaceAll(text, encoded, to.inURL())
	}
	if !strings.Contains(text, idPrefix) && at != AnyState { // Working out an id costs more than all the rest.
		return text
	}
	return strings.ReplaceAll(text, at.ID(), to.ID())
}

func (at StateLocation) inURL() string {
	if at == AnyState {
		return string(at)
	}
	return (&url.URL{Path: filepath.ToSlash(string(at))}).EscapedPath()
}
