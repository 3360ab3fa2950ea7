package gate

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/parallax/parallax/mcpconn/ledger"
	"github.com/parallax/parallax/mcpconn/redact"
)

// auditCanaries records a breach if a response holds another user's canary. The client still gets the response.
func (p *pipe) auditCanaries(x *exchange, response json.RawMessage) {
	if len(p.cfg.Canaries) == 0 {
		return
	}
	_, owners := p.cfg.Canaries.Find(p.cfg.User, redact.PlainText(x.Params), redact.PlainText(response))
	if owners == nil {
		return
	}
	entry := x.entry
	entry.Action, entry.Approved = ledger.Breach, false
	entry.Reason = fmt.Sprintf("%s was shown a canary of %s", p.cfg.User, strings.Join(owners, " and "))
	p.warn("breach: %s by %s", entry.Reason, cmp.Or(entry.Tool, x.Method))
	_, err := p.cfg.Ledger.Append(p.ctx, entry)
	p.warnIfUnstored(err)
}
