package report

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/mcpconn/wire"
	"github.com/parallax/parallax/session/event"
)

const (
	omissionPrefix = "[omitted "
	omissionNote   = "Content is left out. Equal tags stand for equal text, within this file only."
)

// WithoutContent leaves out all that a user, a model or a server wrote, and keeps who called what, and what was decided.
//
// Each text becomes a tag made with a key that is then thrown away. So lanes can still be compared,
// and a guess at the text cannot be checked.
func WithoutContent(events Events) Events {
	o := omitter(rand.Text())
	return func(yield func(event.Event, error) bool) {
		for e, err := range events {
			if err == nil {
				e.Body = o.body(e.Body)
			}
			if !yield(e, err) {
				return
			}
		}
	}
}

func omitted(text string) bool { return strings.HasPrefix(text, omissionPrefix) }

// omitter is the key of one export's tags.
type omitter []byte

func (o omitter) text(s string) string {
	mac := hmac.New(sha256.New, o)
	mac.Write([]byte(s))
	return fmt.Sprintf("%s%x]", omissionPrefix, mac.Sum(nil)[:4])
}

func (o omitter) raw(data json.RawMessage) json.RawMessage {
	return json.RawMessage(strconv.Quote(o.text(wire.Ordered(data))))
}

func (o omitter) body(original event.Body) event.Body {
	body := event.Rewrite(original, o.text, o.raw)
	switch b := body.(type) {
	case *event.ToolCall:
		o.name(b.Kind, &b.Tool)
	case *event.Asked:
		o.name(b.Kind, &b.Tool)
	case *event.ToolResult:
		if b.Kind != call.Resource && namesOnly(b.Cause) {
			b.Reason = original.(*event.ToolResult).Reason
		}
		o.name(b.Kind, &b.Tool)
	case *event.Untried:
		if !namesOnly(b.Cause) && b.Reason != "" {
			b.Reason = o.text(b.Reason)
		}
	case *event.Cataloged:
		for i := range b.Entries {
			o.name(b.Entries[i].Kind, &b.Entries[i].Name)
		}
		changes := make([]string, len(b.Changes))
		for i, change := range b.Changes {
			changes[i] = o.text(change)
		}
		b.Changes = changes
	}
	return body
}

// name leaves out a resource's URI, which says what is in it.
func (o omitter) name(kind call.Kind, name *string) {
	if kind == call.Resource {
		*name = o.text(*name)
	}
}

// namesOnly reports whether the reason for a refusal is made of the names of roles, tiers and tools alone.
func namesOnly(c call.Cause) bool {
	return c == call.LacksTier || c == call.UserLacksTier || c == call.NeedsAdmin || c == call.Untiered || c == call.AgentPattern || c == call.UnknownRole
}
