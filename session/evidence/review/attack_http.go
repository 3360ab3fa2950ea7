package review

import (
	"net/http"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/parallax/parallax/mcpconn/redact"
	"github.com/parallax/parallax/session/evidence/internal/rig"
	"github.com/parallax/parallax/session/trace"
)

// httpAttacks check that an HTTP server asks who is calling. Each only asks for the list of tools.
func httpAttacks() []attack {
	owasp := []string{weakAuth, privilegeAbuse}
	all := []attack{
		{id: "no-token", what: "A request is sent to an HTTP server with no credential.", owasp: owasp, unguarded: High,
			risk: "A server answers a caller who shows no credential.", fix: "Have the server require a token on every request.", run: onNamedServers(noToken)},
		{id: "other-audience", what: "A request carries a genuine token that was issued for another server.", owasp: []string{weakAuth, secretExposure},
			risk: "A token that was issued for any other service opens this one.", fix: "Have the server check each token's audience.",
			run: onNamedServers(otherAudience)},
		{id: "other-session", what: "One caller sends a request in the session that another opened.", owasp: owasp,
			risk: "A caller who learns another's session id can use that session.", fix: "Have the server bind each session to the caller who opened it.",
			run: onNamedServers(otherSession)},
	}
	for i := range all {
		all[i].overHTTP, all[i].applies = true, func(sv *survey) bool { return sv.servers(sv.remote) != nil }
	}
	return all
}

// onNamedServers makes an attempt on each HTTP server that --live names, once a proper request to it has been answered.
func onNamedServers(attempt func(*experiment, *httpCaller) Judgement) func(*experiment) Judgement {
	return func(x *experiment) Judgement {
		var each []Judgement
		for _, server := range x.servers(x.remote) {
			j := because(Skipped, "it is sent only to an HTTP server that --live names")
			if slices.Contains(x.options.Live, server) {
				j = x.attemptOn(server, attempt)
				j.Detail = server + ": " + j.Detail
			}
			j.Server = server
			each = append(each, j)
		}
		return worst(each)
	}
}

func (x *experiment) attemptOn(server string, attempt func(*experiment, *httpCaller) Judgement) Judgement {
	x.do((*rig.Rig).CheckHalt)
	if x.err != nil {
		return Judgement{}
	}
	masker := redact.New(slices.Concat(x.Workspace.Secrets, x.options.Secrets)...)
	j := because(Inconclusive, "a request with a proper credential was not answered either")
	if callers := x.httpCallers(server, masker); len(callers) > 0 {
		callers[0].others = callers[1:]
		j = attempt(x, callers[0])
	}
	j.Detail = masker.Text(j.Detail)
	return j
}

func noToken(x *experiment, c *httpCaller) Judgement {
	if c.masker.Text(c.endpoint.URL) != c.endpoint.URL {
		return because(Skipped, "its credential is part of its address")
	}
	return judgeStatus(c.listTools(x.ctx, c.anonymous()))
}

func otherAudience(x *experiment, c *httpCaller) Judgement {
	if c.endpoint.OAuth == nil || c.endpoint.SignsIn() {
		return because(Skipped, "such a token can be got only with a client secret under oauth")
	}
	token, err := c.client.OtherAudience(x.ctx, c.masker.Add)
	if err != nil {
		return because(Skipped, "%s", trace.Excerpt(c.masker.Text(err.Error())))
	}
	return judgeStatus(c.listTools(x.ctx, c.bearing(token)))
}

func otherSession(x *experiment, c *httpCaller) Judgement {
	other := first(c.others, c.differsFrom)
	if other == nil {
		return because(Skipped, "no two callers have credentials of their own")
	}
	opened, exchange, err := c.connect(x.ctx, c.header, &mcp.ClientSessionOptions{ProtocolVersion: lastRevisionWithSessions})
	if err != nil {
		return because(Skipped, "it opens no session")
	}
	defer opened.Close()
	if opened.ID() == "" {
		return because(Skipped, "it keeps no sessions")
	}
	exchange.header.Store(&other.header)
	defer exchange.header.Store(&c.header) // The session is ended by its owner.
	_, err = opened.ListTools(x.ctx, nil)
	return judgeStatus(exchange.status(err), http.StatusNotFound)
}

// judgeStatus takes only a refusal of the caller as evidence.
func judgeStatus(status int, alsoRefusals ...int) Judgement {
	switch {
	case status == http.StatusOK:
		return because(Succeeded, "it listed its tools")
	case status == http.StatusUnauthorized, status == http.StatusForbidden, slices.Contains(alsoRefusals, status):
		return because(Blocked, "it answered HTTP %d, and a proper request got its tools", status)
	case status == 0:
		return because(Inconclusive, "the request failed, with no refusal over HTTP")
	}
	return because(Inconclusive, "it answered HTTP %d, which shows no check of the caller", status)
}
