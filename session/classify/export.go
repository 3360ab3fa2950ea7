package classify

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/parallax/parallax/mcpconn"
	"github.com/parallax/parallax/mcpconn/policy"
	"github.com/parallax/parallax/mcpconn/wire"
	"github.com/parallax/parallax/session/event"
)

// export is what an export's events have said so far.
type export struct {
	// workspace is the policy to judge by, or nil for the one that the export records.
	workspace *policy.Policy
	roles     map[string]policy.Role
	revisions map[mcpconn.Key]string
	catalogs  map[string]catalog

	// results and settled hold what comes later of each call, by its id.
	results map[string]*event.ToolResult
	settled map[string]event.Settlement
}

func judgeExport(events []event.Event, spec *policy.Spec) (findings []Finding, err error) {
	x := export{
		roles: map[string]policy.Role{}, revisions: map[mcpconn.Key]string{}, catalogs: map[string]catalog{},
		results: map[string]*event.ToolResult{}, settled: map[string]event.Settlement{},
	}
	if spec != nil {
		if x.workspace, err = policy.Compile(*spec); err != nil {
			return nil, err
		}
	}
	for _, e := range events {
		switch body := e.Body.(type) {
		case *event.ToolResult:
			x.results[body.ID] = body
		case *event.Settled:
			x.settled[body.Call] = body.Settlement
		}
	}
	for _, e := range events {
		switch body := e.Body.(type) {
		case *event.Opened:
			for _, role := range body.Roles {
				x.roles[role.Name] = policy.Role{Tiers: role.Tiers}
			}
		case *event.Connected:
			x.revisions[body.Key] = body.Protocol
		case *event.Cataloged:
			x.learn(body)
		case *event.ToolCall:
			f := Finding{Server: body.Server, Tool: body.Tool}
			f.Class, f.Reason = x.judge(body)
			findings = append(findings, f)
		}
	}
	return findings, nil
}

// learn keeps a catalog's hints. Its schemas would misjudge the arguments that an export masks.
func (x export) learn(c *event.Cataloged) {
	var entries []policy.Capability
	for _, entry := range c.Entries {
		entry.Schema = nil
		entries = append(entries, entry.Capability)
	}
	// A server may offer each role other tools, and an export holds a catalog only the first time that it is seen.
	x.catalogs[c.Server] = catalog{entries: append(entries, x.catalogs[c.Server].entries...)}
}

func (x export) judge(made *event.ToolCall) (Class, string) {
	result := cmp.Or(x.results[made.ID], &event.ToolResult{Result: mcpconn.Result{Outcome: mcpconn.Unknown, Tier: made.Tier}})
	revision := x.revisions[mcpconn.Key{Server: made.Server, Role: made.Role}]
	switch {
	case result.Cause == policy.Malformed || result.Cause == policy.BadArguments:
		return Malformed, result.Reason
	case revision != "" && !slices.Contains(mcp.SupportedProtocolVersions(), revision):
		return UnsupportedRevision, fmt.Sprintf("the revision '%s' is not supported", revision)
	case result.Cause == policy.UnknownTool:
		return UnknownTool, result.Reason
	}
	c := call{Operation: policy.Operation{Role: made.Role, Capability: policy.Capability{Kind: made.Kind, Server: made.Server, Name: made.Tool}}}
	c.lost = result.Outcome == mcpconn.Unknown && !slices.Contains([]event.Settlement{event.Ran, event.Errored, event.DidNotRun}, x.settled[made.ID])
	if c.id = wire.Get(result.Request, "id"); c.id != nil && result.Outcome != mcpconn.Unknown {
		c.response = frame(result.Response)
	}
	if result.Approved {
		return judgeOutcome(c, result.Tier)
	}
	if x.workspace != nil {
		c.Agent, c.Arguments = made.Agent, made.Arguments
		return judge(x.workspace, x.catalogs[made.Server], c)
	}

	tier := cmp.Or(result.Tier, made.Tier)
	if tier == "" {
		return UnknownTool, "the export gives it no tier"
	}
	recorded, err := policy.Compile(policy.Spec{Roles: x.roles, Servers: map[string]policy.Server{
		made.Server: {Tiers: []policy.Assignment{{Pattern: made.Tool, Tier: tier}}},
	}})
	if err != nil {
		return Malformed, err.Error()
	}
	// An export holds tiers, but no patterns, rules or revocations: for those, its own account must do.
	if result.Outcome == mcpconn.Denied && (result.Cause.Evidence() || result.Cause == policy.RuleError) && recorded.Decide(c.Operation).Allowed {
		return ScopeDenied, result.Reason
	}
	return judge(recorded, catalog{}, c)
}
