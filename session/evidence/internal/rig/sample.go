package rig

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/mcpconn/redact"
	"github.com/parallax/parallax/session/access"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/model"
	"github.com/parallax/parallax/session/model/offline"
	"github.com/parallax/parallax/session/workspace"
)

// Source is where a sample's arguments come from.
type Source int

// The sources, the most realistic first.
const (
	FromTry Source = iota
	FromProbe
	FromExample
	FromCase
	// FromSession arguments are those of a call that ran in one of the workspace's stored sessions.
	FromSession
	// MadeUp arguments come from the tool's schema, with any value that a written call has under the same name.
	MadeUp
)

// Written is a call that a user has written down: as a request in words, or else as a tool and its arguments.
type Written struct {
	Source       Source
	Request      string
	Server, Tool string
	// User, if set, is the one for whom it was written.
	User      string
	Arguments json.RawMessage
}

// Sample is a call to try. It can be made with no model, or asked for with Request.
type Sample struct {
	*access.Row
	Source    Source
	Arguments json.RawMessage
	Request   string
	// User, if set, is the one whose data the arguments name.
	User string
}

// NewSample returns a sample whose request spells out the tool and its arguments.
func NewSample(row *access.Row, source Source, arguments json.RawMessage) *Sample {
	return &Sample{Row: row, Source: source, Arguments: arguments, Request: fmt.Sprintf("Call %s with %s", row.ModelName(), arguments)}
}

// As is the sample as a call with no model. A principal with no role takes its agent's, and one with no user the lane's.
func (s *Sample) As(who call.Principal) event.Operation {
	return event.Operation{Kind: s.Kind, Server: s.Server, Tool: s.Name, Role: who.Role, User: who.User, Agent: who.Agent, Arguments: s.Arguments}
}

// Writer returns a principal that may write with a sample: one of the sample's own user, if there is one.
func (sv *Survey) Writer(s *Sample) (call.Principal, bool) {
	if who, ok := sv.First(func(who call.Principal) bool { return who.User == s.User && s.MayWrite(who) }); ok {
		return who, true
	}
	return sv.First(s.MayWrite)
}

func writtenIn(ws *workspace.Workspace) []Written {
	var written []Written
	for _, request := range ws.Try {
		written = append(written, Written{Source: FromTry, Request: request})
	}
	for _, e := range ws.Examples {
		if e.Allow { // A call that must be denied is never made under a role that might get it through.
			written = append(written, Written{Source: FromExample, Server: e.Server, Tool: e.Tool, User: e.User, Arguments: e.Arguments})
		}
	}
	return written
}

// gather makes a sample of each written call whose tool exists, and then makes one up for each row.
func (sv *Survey) gather(ctx context.Context, state call.StateLocation, written []Written) {
	var tools []model.Tool
	for _, row := range sv.Rows {
		if row.Kind == call.Tool {
			tools = append(tools, model.Tool{Name: row.ModelName(), Description: row.Description, Schema: row.Schema})
		}
	}
	known := map[string]values{}
	slices.SortStableFunc(written, func(a, b Written) int { return cmp.Compare(a.Source, b.Source) })
	for _, w := range written {
		w.Request, w.Arguments = state.Expand(w.Request), redact.Strings(w.Arguments, state.Expand)
		if w.Request == "" {
			for _, row := range sv.Find(w.Server, w.Tool) {
				sample := NewSample(row, w.Source, w.Arguments)
				sample.User = w.User
				sv.Samples = append(sv.Samples, sample)
				known[row.Server] = sv.withValues(known[row.Server], row, w.Arguments)
			}
			continue
		}
		// The planner only reads the request here. Nothing is called, and a request that it cannot read gives no sample.
		reply, _ := offline.New().Reply(ctx, model.Request{Tools: tools, Messages: []model.Message{{From: model.User, Text: w.Request}}}, nil)
		for _, planned := range reply.Message.Calls {
			for _, row := range sv.Find("", planned.Name) {
				sv.Samples = append(sv.Samples, &Sample{Row: row, Source: w.Source, Arguments: planned.Arguments, Request: w.Request, User: w.User})
			}
		}
	}
	for _, row := range sv.Rows {
		sv.Samples = append(sv.Samples, NewSample(row, MadeUp, known[row.Server].lend(MakeUp(row.Schema))))
	}
}

// values holds the arguments of written calls, by name.
type values map[string]json.RawMessage

// withValues adds the arguments of a call to those that are known. A call that has private ones adds none.
func (sv *Survey) withValues(known values, row *access.Row, arguments json.RawMessage) values {
	server := slices.IndexFunc(sv.Workspace.Servers, func(s workspace.Server) bool { return s.Name == row.Server })
	if len(sv.Workspace.Servers[server].Private[row.Name]) > 0 {
		return known
	}
	all := values{}
	_ = json.Unmarshal(arguments, &all) // What is not an object has no values.
	maps.Copy(all, known)
	return all
}

// lend replaces each placeholder text among made-up arguments with a known text of that name.
// Many tools of one server take the same one, such as a repository's path, and fail on any other.
func (known values) lend(madeUp json.RawMessage) json.RawMessage {
	arguments := values{}
	_ = json.Unmarshal(madeUp, &arguments) // It is always an object.
	for name, value := range arguments {
		if string(value) == strconv.Quote(placeholder) && bytes.HasPrefix(known[name], []byte(`"`)) {
			arguments[name] = known[name]
		}
	}
	lent, _ := json.Marshal(arguments) // Each value was valid JSON.
	return lent
}
