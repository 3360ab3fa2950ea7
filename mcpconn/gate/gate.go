// Package gate enforces a policy on MCP traffic: frames in, a decision, frames out.
//
// It forwards the bytes that it checked, and rewrites a frame only to remove what must not pass or to add a verdict.
// It translates between neither transports nor protocol revisions. A result bears on a decision only through the data-flow check.
package gate

import (
	"fmt"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/mcpconn/flow"
	"github.com/parallax/parallax/mcpconn/ledger"
	"github.com/parallax/parallax/mcpconn/policy"
	"github.com/parallax/parallax/mcpconn/redact"
)

// Config is one identity's way to one server. Without a Policy or a Ledger, every call is refused.
type Config struct {
	Policy *policy.Policy `json:"-"`
	Ledger *ledger.Ledger `json:"-"`
	// Scope is the workspace's part of the ledger.
	Scope  string `json:"scope"`
	Server string `json:"server"`
	// Principal is who is on the other end. If it has an Agent, every call is narrowed to that agent's patterns.
	call.Principal
	// Session is the name that the user gave to another host's conversation. Gates of one workspace with one name share it.
	Session string `json:"session,omitempty"`
	// Conversation, if set, is data-flow state that outlasts this gate. A Session's takes its place.
	Conversation *flow.Conversation `json:"-"`
	// OwnClient is set where Parallax itself is the client, so that a rule may rely on the agent that a stamp names.
	// Anyone else's stamp can only narrow what Principal may do.
	OwnClient bool `json:"own_client,omitempty"`
	// Delegate forwards a call that fails only the check of read against write, for the server to refuse.
	Delegate bool `json:"-"`
	// HideDenied leaves out of each list what the role may not use.
	HideDenied bool `json:"hide_denied,omitempty"`
	// Tools, if set, is the server's list as it is known to be at first, by name and with pinned hints.
	Tools map[string]call.Capability `json:"-"`
	// Denials tell the server's refusals from errors that may follow an effect. Nil means the default ones.
	Denials []call.Denial `json:"-"`

	// Dir is the server's working folder. Roots are other folders against which it may resolve a relative path,
	// such as those that a file server is started on.
	Dir   string   `json:"dir,omitempty"`
	Roots []string `json:"roots,omitempty"`
	// Guarded are files and folders that no path argument may resolve into, except within the folder State.
	Guarded []string `json:"guarded,omitempty"`
	State   string   `json:"state,omitempty"`

	// Masker and Private, which names each tool's private arguments, mask what the ledger stores.
	Masker  *redact.Masker      `json:"-"`
	Private map[string][]string `json:"private,omitempty"`
	// MaskReplies also masks Masker's secrets in all that the client is sent, for a host that would show them to its model.
	MaskReplies bool `json:"-"`
	// Canaries are sought in every response, and another user's is recorded as a breach.
	Canaries redact.Canaries `json:"-"`
	// Recorder, if set, keeps an account of every call.
	Recorder Recorder `json:"-"`
	// Warn is told of output that was skipped, and the like. Its text is masked, but comes from outside.
	Warn func(string) `json:"-"`
}

// Gate is safe for concurrent use, and may serve many connections.
type Gate struct {
	cfg Config
	// frozen is nil unless every decision sees the same disk.
	frozen *disk
	tasks  taskSet
	// flow is nil unless this gate keeps the data-flow state.
	flow *flow.Conversation
}

// New returns a gate.
func New(cfg Config) *Gate {
	if cfg.Policy == nil {
		cfg.Policy = policy.Empty()
	}
	cfg.Policy = cfg.Policy.InState(call.StateLocation(cfg.State))
	return &Gate{cfg: cfg, flow: cfg.conversation()}
}

func (g *Gate) warn(format string, args ...any) {
	if g.cfg.Warn != nil {
		g.cfg.Warn(g.shown(fmt.Sprintf(format, args...)))
	}
}

// maxShown is how many characters of a name, a reason or a warning are kept.
const maxShown = 500

// shown masks and shortens text that came from outside.
func (g *Gate) shown(text string) string { return g.cfg.Masker.Shorten(text, maxShown) }
