package main

import (
	"bytes"
	"encoding/json"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/mcpconn/wire"
	"github.com/parallax/parallax/session/event"
)

func (a *app) callCommand() *cobra.Command {
	var toolCall event.Operation
	var resource, prompt bool
	var fault faultFlag
	cmd := &cobra.Command{
		Use:   "call TOOL [JSON]",
		Short: "Make one tool call under a role, with no model",
		Long: `Make one tool call under a role, with no model. A JSON of - is read from standard input.

It exits with 0 if the call ran, 1 if it failed or was a breach, 3 if it was denied, 4 if its outcome is unknown and 5 if it was held.`,
		Example: `  parallax call create_ticket '{"title": "SCIM limits", "body": "The SSO docs omit them."}' --role reader
  parallax call search_docs '{"query": "regions"}' --role reader
  parallax -c storeops call --resource storeops://policies --role reader`,
		Args:              cobra.RangeArgs(1, 2),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			toolCall.Tool = args[0]
			if len(args) == 2 {
				if toolCall.Arguments, err = readArguments(args[1]); err != nil {
					return err
				}
			}
			if resource {
				toolCall.Kind = call.Resource
			} else if prompt {
				toolCall.Kind = call.Prompt
			}
			options, err := a.sessionOptions("")
			if err != nil {
				return err
			}
			options.Setup.Role, options.Setup.User = toolCall.Role, toolCall.User
			options.NoForks, options.OneTurn, options.Patience = true, true, patience
			s, err := a.openPrinting(options)
			if err != nil {
				return err
			}
			s.Operator().Inject(fault.Fault)
			result, err := s.Lane(1).Call(cmd.Context(), toolCall)
			if err != nil {
				return err
			}
			if s.Journal().Tally().Alarms() > 0 {
				return statusFailed
			}
			return map[call.Outcome]error{
				call.Failed: statusFailed, call.Denied: statusDenied, call.Unknown: statusUnknown, call.Held: statusHeld,
			}[result.Outcome]
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&toolCall.Role, "role", "", "call as this `ROLE` (default the agent's, or the first agent's)")
	flags.StringVar(&toolCall.User, "user", "", "call for this `USER` (default the first)")
	flags.StringVar(&toolCall.Server, "server", "", "the `SERVER`, where several have the tool")
	flags.StringVar(&toolCall.Agent, "agent", "", "also keep to this `AGENT`'s tool patterns")
	flags.BoolVar(&resource, "resource", false, "read the resource whose URI is TOOL")
	flags.BoolVar(&prompt, "prompt", false, "get the prompt named TOOL")
	cmd.MarkFlagsMutuallyExclusive("resource", "prompt")
	fault.addTo(cmd)
	a.complete(cmd, "role", "user", "server", "agent")
	return cmd
}

func readArguments(arg string) (json.RawMessage, error) {
	text := []byte(arg)
	if arg == "-" {
		var err error
		if text, err = io.ReadAll(io.LimitReader(os.Stdin, wire.MaxFrame+1)); err != nil {
			return nil, err
		} else if len(text) > wire.MaxFrame {
			return nil, usagef("the arguments are over %d MiB; send less", wire.MaxFrame>>20)
		}
	}
	var object bytes.Buffer
	if err := json.Compact(&object, bytes.TrimPrefix(text, []byte("\ufeff"))); err != nil {
		return nil, usagef(`the arguments are not JSON (%v); give an object in single quotes, such as '{"name": "value"}'`, err)
	}
	if object.Bytes()[0] != '{' {
		return nil, usagef(`the arguments must be a JSON object, such as '{"name": "value"}'`)
	}
	return object.Bytes(), nil
}
