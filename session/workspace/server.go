package workspace

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"go.yaml.in/yaml/v4"

	"github.com/parallax/parallax/mcpconn"
	"github.com/parallax/parallax/mcpconn/policy"
	"github.com/parallax/parallax/mcpconn/redact"
	"github.com/parallax/parallax/session/inert"
)

// maxServers bounds the servers of a workspace.
const maxServers = 200

const (
	serverKeys = "command cwd env_file variables " + identityKeys +
		" roles enforce protocol timeout denials tiers assume_write witness private disposable"
	tierKeys    = "read write admin"
	denialKeys  = "pattern in_success"
	witnessKeys = "path tool arguments role"
)

func (l *loader) servers(all value) {
	l.ws.Policy.Servers = map[string]policy.Server{}
	prefixes := map[string]string{}
	for name, v := range all.entries() {
		if len(l.ws.Servers) == maxServers {
			v.fail(fmt.Sprintf("there are over %d servers", maxServers), "split them between workspaces")
			break
		}
		prefix := policy.QualifiedName(name, "")
		switch other, taken := prefixes[prefix]; {
		case name == "" || name != inert.Line(name) || strings.Index(prefix, "__") < len(name):
			v.fail("the name is empty, or holds a control character, two joints in a row or one at its end",
				"rename it, since tools are called server__tool")
		case taken:
			v.fail(fmt.Sprintf("its tools would have the same names as those of %q", other), "rename one of the two")
		}
		prefixes[prefix] = name
		l.ws.Servers = append(l.ws.Servers, l.server(name, v.only(serverKeys)))
		l.ws.Policy.Servers[name] = policy.Server{Tiers: assignments(v.get("tiers")), AssumeWrite: v.get("assume_write").boolean()}
	}
	if len(l.ws.Servers) == 0 {
		all.fail("there is no server", "add one with a command or a url, under servers or mcpServers at the top of the file, or run `parallax init` for an example")
	}
}

func (l *loader) server(name string, v value) Server {
	server := Server{Name: name, Private: map[string][]string{}, roles: map[string]reach{}}
	for tool, arguments := range v.get("private").entries() {
		server.Private[tool] = arguments.texts()
	}
	shared := mcpconn.Endpoint{
		Key:        mcpconn.Key{Server: name},
		Enforcer:   mcpconn.ByGate,
		Protocol:   v.get("protocol").oneOf("revision", mcp.SupportedProtocolVersions()),
		Timeout:    v.get("timeout").duration(0),
		Denials:    denials(v.get("denials")),
		Disposable: v.get("disposable").boolean(),
	}
	if v.get("enforce").oneOf("enforcer", []string{"gate", "server"}) == "server" {
		shared.Enforcer = mcpconn.ByServer
	}
	for role, override := range v.get("roles").entries() {
		if override.only(identityKeys); !slices.Contains(l.ws.Roles, role) {
			override.fail("unknown role", choose(role, l.ws.Roles))
		}
	}
	fileEnv, unread := l.envFile(v.get("env_file"))
	for _, role := range l.ws.Roles {
		s := l.scope(role, v.get("variables"))
		e := shared
		e.Role = role
		s.launch(&e, v, fileEnv)
		e.Witness = s.witness(v.get("witness"))
		server.roles[role] = reach{endpoint: e, personal: s.personal, missing: slices.Concat(unread, s.missing)}
	}
	if shared.Enforcer == mcpconn.ByServer {
		l.requireIdentities(server, v.get("enforce"))
	}
	return server
}

// requireIdentities refuses to leave the tier check to a server that cannot tell who is calling.
func (l *loader) requireIdentities(server Server, enforce value) {
	const fix = `give each its own identity, as with env: {MCP_AGENT_ROLE: "${role}"}, or remove enforce: server`
	same := func(a, b string) bool {
		x, y := server.roles[a].endpoint, server.roles[b].endpoint
		return sameLaunch(x, y) && (x.OAuth == nil || !x.OAuth.Login) // each role signs in for itself
	}
	roles := l.ws.Roles
	if len(roles) > 1 && !slices.ContainsFunc(roles[1:], func(role string) bool { return !same(roles[0], role) }) {
		enforce.fail("every role would connect identically, so the server cannot tell them apart", fix)
		return
	}
	for i, a := range roles {
		for _, b := range roles[:i] {
			if !slices.Equal(l.ws.Policy.Roles[a].Tiers, l.ws.Policy.Roles[b].Tiers) && same(a, b) {
				enforce.fail(fmt.Sprintf("roles %q and %q hold different tiers but would connect identically", b, a), fix)
			}
		}
	}
	if len(roles) == 1 && len(l.ws.Policy.Roles[roles[0]].Tiers) < 2 && !server.roles[roles[0]].personal {
		enforce.fail("every role would connect identically, so the server cannot tell that this one is limited", fix)
	}
}

func assignments(tiers value) []policy.Assignment {
	var all []policy.Assignment
	first := map[string]policy.Assignment{}
	for tier := range strings.FieldsSeq(tierKeys) {
		for _, item := range tiers.get(tier).list() {
			next := policy.Assignment{Pattern: item.required("name a tool, or a pattern in quotes"), Tier: policy.Tier(tier), Line: item.line}
			if earlier, twice := first[next.Pattern]; twice && earlier.Tier != next.Tier {
				item.fail(fmt.Sprintf("%q is also listed as %s on line %d", next.Pattern, earlier.Tier, earlier.Line), "keep it in one tier")
			}
			first[next.Pattern], all = next, append(all, next)
		}
	}
	tiers.only(tierKeys)
	return all
}

func denials(list value) []mcpconn.Denial {
	if !list.given() {
		return nil
	}
	all := []mcpconn.Denial{}
	for _, pattern := range list.list() {
		var denial mcpconn.Denial
		if pattern.is(yaml.MappingNode) {
			denial.InSuccess = pattern.only(denialKeys).get("in_success").boolean()
			pattern = pattern.get("pattern")
		}
		denial.Pattern = pattern.required("write a regular expression that the server's refusals match")
		if expression, err := regexp.Compile(denial.Pattern); err != nil {
			pattern.fail(err.Error(), `put \ before a character that is meant as it stands`)
		} else if denial.Pattern != "" && expression.MatchString("") {
			pattern.fail("matches empty text, so any error could pass for a refusal", "name words that only a refusal holds")
		}
		all = append(all, denial)
	}
	return all
}

func (s *scope) witness(v value) *mcpconn.Witness {
	if !v.given() {
		return nil
	}
	path, tool := v.only(witnessKeys).get("path"), v.get("tool")
	if path.given() == tool.given() || path.given() && (v.get("role").given() || v.get("arguments").given()) {
		v.fail("must be one kind of witness", "write {path: FILE_OR_FOLDER} or {tool: NAME, role: ROLE, arguments: {...}}")
		return nil
	}
	if path.given() {
		path.required("name a file or a folder")
		return &mcpconn.Witness{Path: s.path(path)}
	}
	role := v.get("role").oneOf("role", s.ws.Roles)
	if role == "" {
		role = s.ws.mildestRole()
	}
	if !slices.Contains(s.ws.Policy.Roles[role].Tiers, policy.Read) {
		v.get("role").fail(fmt.Sprintf("role %q may not read", role), "name a role that holds the tier read")
	}
	arguments := v.get("arguments")
	return &mcpconn.Witness{
		Tool: tool.required("name a read tool"),
		Role: role,
		Arguments: redact.Strings(arguments.arguments(), func(text string) string {
			return s.bounded(arguments, cmp.Or(s.borrowed[text], text))
		}),
	}
}
