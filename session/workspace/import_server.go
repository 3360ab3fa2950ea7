package workspace

import (
	"cmp"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/parallax/parallax/session/workspace/internal/tree"
)

// hostKeys are those of a server that mean something only to the host that the config was written for.
const hostKeys = "id name description type transport enabled disabled autoApprove alwaysAllow trust alwaysLoad sandboxEnabled " +
	"dev gallery version config_schema"

// importServer returns nil for a server that is left out.
func importServer(v tree.Value, format Format) *yaml.Node {
	if leftOut(v) {
		return nil
	}
	server := tree.Mapping(v.Line)
	// A tool that the other host keeps from its model is admin here, so that no role may call it.
	withheld := tree.Sequence(v.Line)
	for name, entry := range v.Entries() {
		switch name = ownName(name); {
		case hasKey(hostKeys, name), !entry.Given(), !entry.Is(yaml.ScalarNode) && len(entry.Node.Content) == 0:
		case name == "timeout" && entry.Node.ShortTag() != tree.StringTag:
			entry.Warn("is ignored, since hosts differ on whether it counts seconds or milliseconds", `write it with a unit, as in "90s"`)
		case name == "auth" && entry.Get("CLIENT_ID").Given(), name == "oauth" && entry.Is(yaml.MappingNode) && !entry.Get("client_id").Given():
			if !switchedOff(entry) {
				tree.Put(server, "oauth", importSignIn(entry))
			}
		case hasKey("disabledTools excludeTools", name) && !v.Get("tiers").Given():
			for _, tool := range entry.List() {
				withheld.Content = append(withheld.Content, tree.Scalar(tool.Line, Exactly(tool.Text())))
			}
		case name == "tools" && len(entry.List()) == 1 && entry.List()[0].Node.Value == "*": // Copilot's, which keeps none back
		case hasKey(serverKeys, name):
			server.Content = append(server.Content, tree.Scalar(entry.Line, name), entry.Node)
		case !refuseFor(entry, tree.Respelt(name, serverKeys+" disabled enabled config_values")):
			entry.Warn("is ignored", "remove it, or run `parallax init --from` on this file and say it in the workspace")
		}
	}
	if len(withheld.Content) > 0 {
		tiers := tree.Mapping(v.Line)
		tree.Put(tiers, "admin", withheld)
		tree.Put(server, "tiers", tiers)
	}
	if format == IncidentFox && tree.Child(server, "assume_write") == nil {
		tree.Put(server, "assume_write", tree.Literal(v.Line, "true"))
	}
	return server
}

// leftOut reports whether a server is not to be run here, and says why.
func leftOut(v tree.Value) bool {
	transport := cmp.Or(v.Get("type").Text(), v.Get("transport").Text())
	switch {
	case switchedOff(v):
		v.Warn("is switched off, and so left out", "switch it on in the file to use it")
	case v.Get("sandboxEnabled").Bool():
		v.Warn("is left out, since it is to run in a sandbox and Parallax has none", "remove sandboxEnabled to run it with all your rights")
	case hasKey("ws websocket", strings.ToLower(transport)):
		v.Warn(fmt.Sprintf("is left out, since Parallax speaks stdio and HTTP but not %s", transport), `give its streamable HTTP address, with "type": "http"`)
	default:
		return false
	}
	return true
}

func switchedOff(v tree.Value) bool {
	enabled := v.Get("enabled")
	return v.Get("disabled").Bool() || enabled.Given() && !enabled.Bool()
}

// importSignIn reads the client with which another host signs a person in: Cursor's auth, or the others' oauth.
func importSignIn(v tree.Value) *yaml.Node {
	client := tree.Mapping(v.Line)
	for name, entry := range v.Entries() {
		if ours := tree.Respelt(name, "client_id client_secret scopes"); ours != "" {
			tree.Put(client, ours, entry.Node)
		} else if name != "enabled" && name != "login" {
			entry.Warn("is ignored", "remove it if the sign-in works without")
		}
	}
	tree.Put(client, "login", tree.Literal(v.Line, "true"))
	return client
}

// ownName is the name that a workspace has for another host's key.
func ownName(key string) string {
	switch key {
	case "envFile":
		return "env_file"
	case "config_values":
		return "variables"
	case "serverUrl", "httpUrl":
		return "url"
	}
	return key
}
