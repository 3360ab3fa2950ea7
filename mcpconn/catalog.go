package mcpconn

import (
	"bytes"
	"encoding/json"

	"github.com/parallax/parallax/mcpconn/policy"
)

// Catalog is what one server offers one role. Its identity is the connection's key and Digest.
type Catalog struct {
	Digest  string  `json:"digest"`
	Entries []Entry `json:"entries"`
}

// Entry is a tool, a resource or a prompt. A prompt's arguments are given as a schema, like a tool's.
type Entry struct {
	policy.Capability
	Description string `json:"description,omitempty" content:""`
	// Annotations are a tool's hints as the server gives them now. Hint is the strictest that it ever gave.
	Annotations json.RawMessage `json:"annotations,omitempty" content:""`
	// Template is set on a resource whose Name is a URI template.
	Template bool `json:"template,omitempty"`
}

// Hello describes a connection that has just opened.
type Hello struct {
	Key
	// PID is zero for an HTTP server.
	PID       int      `json:"pid"`
	Transport string   `json:"transport"`
	Protocol  string   `json:"protocol"`
	Enforcer  Enforcer `json:"enforcer"`
	// Policy is the revision that the enforcer holds.
	Policy string `json:"policy"`
	// Token describes an OAuth credential.
	Token  *Token  `json:"token,omitempty"`
	Millis float64 `json:"ms"`
}

// Token is what may be shown of an access token.
type Token struct {
	Issuer  string   `json:"issuer"`
	Subject string   `json:"subject"`
	Scopes  []string `json:"scopes"`
}

// Question is a server's request for input, in the middle of a call.
type Question struct {
	Message string `json:"message" content:""`
	// Schema describes the form to fill. URL is set instead where the person is to visit a page.
	Schema json.RawMessage `json:"schema,omitempty"`
	URL    string          `json:"url,omitempty" content:""`
}

// Response is a person's reply to a question.
type Response struct {
	Accept bool            `json:"accept"`
	Values json.RawMessage `json:"values,omitempty" content:""`
}

// Find returns the named entry.
func (c Catalog) Find(kind policy.Kind, name string) (Entry, bool) {
	for _, entry := range c.Entries {
		if entry.Kind == kind && entry.Name == name {
			return entry, true
		}
	}
	return Entry{}, false
}

// Changes has a line for each entry that differs from an earlier catalog's.
func (c Catalog) Changes(earlier Catalog) []string {
	type id struct {
		kind policy.Kind
		name string
	}
	gone := make(map[id]Entry, len(earlier.Entries))
	for _, entry := range earlier.Entries {
		gone[id{entry.Kind, entry.Name}] = entry
	}
	var changes []string
	for _, is := range c.Entries {
		was, existed := gone[id{is.Kind, is.Name}]
		delete(gone, id{is.Kind, is.Name})
		switch {
		case !existed:
			changes = append(changes, "+ "+is.Name)
		case !bytes.Equal(was.Annotations, is.Annotations):
			changes = append(changes, "~ "+is.Name+": hints")
		case !bytes.Equal(was.Schema, is.Schema):
			changes = append(changes, "~ "+is.Name+": schema")
		case was.Description != is.Description:
			changes = append(changes, "~ "+is.Name+": description")
		}
	}
	for _, was := range earlier.Entries {
		if _, ok := gone[id{was.Kind, was.Name}]; ok {
			changes = append(changes, "- "+was.Name)
		}
	}
	return changes
}
