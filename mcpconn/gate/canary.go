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
func (l *link) auditCanaries(x *exchange, response json.RawMessage) {
	if len(l.cfg.Canaries) == 0 {
		return
	}
	_, owners := l.cfg.Canaries.Find(l.cfg.User, redact.PlainText(x.Params), redact.PlainText(response))
	if owners == nil {
		return
	}
	entry := x.entry
	entry.Action, entry.Approved = ledger.Breach, false
	entry.Reason = fmt.Sprintf("%s was shown a canary of %s", l.cfg.User, strings.Join(owners, " and "))
	l.warn("breach: %s by %s", entry.Reason, cmp.Or(entry.Tool, x.Method))
	_, err := l.cfg.Ledger.Append(l.ctx, entry)
	l.warnIfUnstored(err)
}
