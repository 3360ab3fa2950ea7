package diff

import "github.com/parallax/parallax/mcpconn/policy"

// Flows holds, by server, the data-flow labels of each that has any.
type Flows map[string]policy.Flow

// FlowsOf returns a policy's labels.
func FlowsOf(spec policy.Spec) Flows {
	flows := Flows{}
	for name, server := range spec.Servers {
		if server.Flow != nil {
			flows[name] = *server.Flow
		}
	}
	return flows
}

// since compares the labels. While the check is off nothing is held, so no label that comes with turning it on can widen.
// Labels of a server that has gone do not count.
func (f Flows) since(old Flows, gone []string) (changes Changes) {
	// No single call shows what a label does, since that depends on the conversation.
	check := Change{rule: unsearchable, NotReplayed: true}
	switch {
	case len(old) > 0 && len(f) == 0:
		return Changes{check.say(Allowed, "the data-flow check is off")}
	case len(old) == 0 && len(f) > 0:
		changes = append(changes, check.say(Denied, "the data-flow check is on"))
	}
	for _, server := range without(keys(old, f), gone) {
		was, is := old[server], f[server]
		check.Server, check.Line = server, is.Line
		for _, label := range without(is.Labels(), was.Labels()) {
			changes = append(changes, check.say(allowedIf(len(old) > 0 && label.Kind == policy.Trusted), "server %s gains %s", server, label))
		}
		for _, label := range without(was.Labels(), is.Labels()) {
			changes = append(changes, check.say(allowedIf(label.Kind != policy.Trusted), "server %s loses %s", server, label))
		}
	}
	return changes
}
