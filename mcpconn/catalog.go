package mcpconn

import (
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
