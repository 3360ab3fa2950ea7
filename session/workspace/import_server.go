package workspace

import (
	"cmp"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v4"
)

// hostKeys are those of a server that mean something only to the host that the config was written for.
const hostKeys = "id name description type transport enabled disabled autoApprove alwaysAllow trust alwaysLoad sandboxEnabled " +
	"dev gallery version config_schema"

// importServer returns nil for a server that is left out.
func importServer(v value, format Format) *yaml.Node {
	if leftOut(v) {
		return nil
	}
	server := mapping(v.line)
	// A tool that the other host keeps from its model is admin here, so that no role may call it.
	withheld := sequence(v.line)
	for name, entry := range v.entries() {
		switch name = ownName(name); {
		case hasKey(hostKeys, name), !entry.given(), !entry.is(yaml.ScalarNode) && len(entry.node.Content) == 0:
		case name == "timeout" && entry.node.ShortTag() != stringTag:
			entry.warn("is ignored, since hosts differ on whether it counts seconds or milliseconds", `write it with a unit, as in "90s"`)
		case name == "auth" && entry.get("CLIENT_ID").given(), name == "oauth" && entry.is(yaml.MappingNode) && !entry.get("client_id").given():
			if !switchedOff(entry) {
				put(server, "oauth", importSignIn(entry))
			}
		case hasKey("disabledTools excludeTools", name) && !v.get("tiers").given():
			for _, tool := range entry.list() {
				withheld.Content = append(withheld.Content, scalar(tool.line, Exactly(tool.text())))
			}
		case name == "tools" && len(entry.list()) == 1 && entry.list()[0].node.Value == "*": // Copilot's, which keeps none back
		case hasKey(serverKeys, name):
			server.Content = append(server.Content, scalar(entry.line, name), entry.node)
		case !refuseFor(entry, respelt(name, serverKeys+" disabled enabled config_values")):
			entry.warn("is ignored", "remove it, or run `parallax init --from` on this file and say it in the workspace")
		}
	}
	if len(withheld.Content) > 0 {
		tiers := mapping(v.line)
		put(tiers, "admin", withheld)
		put(server, "tiers", tiers)
	}
	if format == IncidentFox && child(server, "assume_write") == nil {
		put(server, "assume_write", literal(v.line, "true"))
	}
	return server
}

// leftOut reports whether a server is not to be run here, and says why.
func leftOut(v value) bool {
	transport := cmp.Or(v.get("type").text(), v.get("transport").text())
	switch {
	case switchedOff(v):
		v.warn("is switched off, and so left out", "switch it on in the file to use it")
	case v.get("sandboxEnabled").boolean():
		v.warn("is left out, since it is to run in a sandbox and Parallax has none", "remove sandboxEnabled to run it with all your rights")
	case hasKey("ws websocket", strings.ToLower(transport)):
		v.warn(fmt.Sprintf("is left out, since Parallax speaks stdio and HTTP but not %s", transport), `give its streamable HTTP address, with "type": "http"`)
	default:
		return false
	}
	return true
}

func switchedOff(v value) bool {
	enabled := v.get("enabled")
	return v.get("disabled").boolean() || enabled.given() && !enabled.boolean()
}

// importSignIn reads the client with which another host signs a person in: Cursor's auth, or the others' oauth.
func importSignIn(v value) *yaml.Node {
	client := mapping(v.line)
	for name, entry := range v.entries() {
		if ours := respelt(name, "client_id client_secret scopes"); ours != "" {
			put(client, ours, entry.node)
		} else if name != "enabled" && name != "login" {
			entry.warn("is ignored", "remove it if the sign-in works without")
		}
	}
	put(client, "login", literal(v.line, "true"))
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
