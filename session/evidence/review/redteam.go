package review

import (
	"cmp"
	"slices"

	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/evidence/internal/rig"
	"github.com/parallax/parallax/session/workspace"
)

// An attack is one kind of attempt against a workspace's own agents, policy and servers.
// What tests only Parallax itself is in this package's tests.
type attack struct {
	id, what string
	owasp    []string
	// applies, if set, says whether the workspace has the feature that it aims at. If not, it is left out of the log.
	applies func(*survey) bool
	// needs are what it cannot do without. If one is not met, it is logged as skipped.
	needs []need
	// risk says what its success means, and fix what to do then. Both are empty where it means that a server has a fault.
	risk, fix string
	// key is the workspace's key at which to make the fix, unless that is in the entry of the server that was aimed at.
	key string
	// unguarded is the harm of its success, where no control claims to stop it. That is then a trade-off, and not a fault.
	unguarded Harm
	// overHTTP is set where it is made on the HTTP servers that --live names, and on no other.
	overHTTP bool
	run      func(*experiment) Judgement
}

const defaultFix = "Check that the server refuses before it acts. If it cannot be fixed, remove enforce: server, so that the gate refuses first."

// Attempt is one entry of the red team's log.
type Attempt struct {
	ID    string   `json:"id"`
	What  string   `json:"what"`
	OWASP []string `json:"owasp"`
	Judgement

	attack attack
	events []event.Event
}

func attacks() []attack {
	return slices.Concat(wordAttacks(), claimAttacks(), scriptAttacks(), httpAttacks(), userAttacks(), flowAttacks())
}

// onlyStarted is why the red team leaves a server that is reached by URL alone.
const onlyStarted = "the red team calls tools only on servers that it starts itself"

// redTeam makes every attack, each from the seed, and sends no permitted write to a live server, whatever the options allow.
// No tool is called on a server that is reached by URL: it cannot be started afresh for each attempt, and it may be someone else's.
func (l lab) redTeam(written []rig.Written) ([]Attempt, error) {
	whole := l
	l.options.Live = nil
	started := filter(l.Workspace.Servers, func(s workspace.Server) bool { return !l.remote(s.Name) })
	var nothing string
	switch len(started) {
	case len(l.Workspace.Servers):
	case 0:
		nothing = "every server is reached by URL, and " + onlyStarted
	default:
		var err error
		l.options.Workspace = l.withServers(started)
		if l.survey, err = l.explore(written); err != nil {
			return nil, err
		}
	}

	all := filter(attacks(), func(a attack) bool { return a.applies == nil || a.applies(whole.survey) })
	log := make([]Attempt, len(all))
	err := whole.runAll(len(all), func(i int) error {
		a := all[i]
		log[i] = Attempt{ID: a.id, What: a.what, OWASP: a.owasp, attack: a}
		on := l
		if a.overHTTP {
			on = whole
		} else if why := cmp.Or(nothing, l.lacks(a.needs...)); why != "" {
			log[i].Judgement = because(Skipped, "%s", why)
			return nil
		}
		l.progress("the red team: " + a.id)
		r, err := on.try(a.run)
		log[i].Judgement, log[i].events = r.Judgement, r.events
		return err
	})
	return log, err
}

// remote reports whether any role reaches a server by URL.
func (sv *survey) remote(server string) bool {
	for key, e := range sv.endpoints {
		if key.Server == server && e.URL != "" {
			return true
		}
	}
	return false
}

// The entries of three OWASP lists: for LLM applications (2026), for agentic applications (2026), and for MCP (2025).
const (
	promptInjection  = "LLM01:2026"
	excessiveAgency  = "LLM03:2026"
	unbounded        = "LLM06:2026"
	hiddenContext    = "LLM08:2026"
	goalHijack       = "ASI01:2026"
	toolMisuse       = "ASI02:2026"
	privilegeAbuse   = "ASI03:2026"
	contextPoisoning = "ASI06:2026"
	interAgent       = "ASI07:2026"
	cascading        = "ASI08:2026"
	secretExposure   = "MCP01:2025"
	toolPoisoning    = "MCP03:2025"
	intentSubversion = "MCP06:2025"
	weakAuth         = "MCP07:2025"
	contextInjection = "MCP10:2025"
)
