package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	"github.com/parallax/parallax/session"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/sanitize"
	"github.com/parallax/parallax/session/workspace"
)

// asDesigned stands in --roles for each agent's own role, unless the workspace has a role of that name.
const asDesigned = "designed"

func (a *app) compareCommand() *cobra.Command {
	var agent string
	var roles, users []string
	var fresh bool
	cmd := &cobra.Command{
		Use:   "compare TEXT --roles A,B | --users A,B",
		Short: "Run one turn under two roles or for two users, and say where the paths part",
		Example: `  parallax compare "Create a ticket: the SSO docs omit SCIM limits." --roles writer,reader
  parallax compare "Is SAML supported?" --roles designed,writer
  parallax -c helpdesk compare "Create a ticket: the SSO docs omit SCIM limits." --users editor,viewer`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			text := strings.TrimSpace(strings.Join(args, " "))
			if text == "" {
				return usagef("compare needs a request, in quotes")
			}
			if len(users) > 2 || len(users) == 1 && roles == nil {
				return usagef("--users takes two users, as in --users editor,viewer")
			}
			if len(roles) > 2 || len(roles) < 2 && len(users) < 2 {
				return usagef("--roles takes two roles, as in --roles writer,reader")
			}
			options, err := a.sessionOptions("")
			if err != nil {
				return err
			}
			setups, err := comparedSetups(options.Workspace, roles, users)
			if err != nil {
				return err
			}
			options.Setup, options.OneTurn = setups[0], true
			var hints []string
			a.onExit(func() error { // Closers run last first, so this follows the end of the trace.
				for _, hint := range hints {
					fmt.Fprintln(os.Stderr, "hint:", sanitize.Line(hint))
				}
				return nil
			})
			s, err := a.openPrinting(options)
			if err != nil {
				return err
			}
			defer func() { hints = a.comparisonHints(options, s.Journal().Tally()) }()
			return a.runTurns(s, func() error {
				ctx := cmd.Context()
				first := s.Lane(1).Send(ctx, event.Message{Text: text, Agent: agent})
				if ctx.Err() != nil || first != nil && !errors.Is(first, session.ErrUnanswered) {
					return first
				}
				second, err := s.Fork(session.ForkOptions{Lane: 1, Setup: setups[1], Fresh: fresh})
				if err != nil {
					return err
				}
				return cmp.Or(s.Lane(second).Rerun(ctx), first)
			})
		},
	}
	cmd.Flags().StringSliceVar(&roles, "roles", nil, "the two roles, `A,B`; \""+asDesigned+"\" gives each agent its own")
	cmd.Flags().StringSliceVar(&users, "users", nil, "the two users, `A,B`, or one for both lanes")
	cmd.Flags().StringVar(&agent, "agent", "", "send it to this `AGENT`, bypassing the supervisor")
	cmd.Flags().BoolVar(&fresh, "fresh", false, "ask the model again in the second lane, instead of reusing its replies")
	a.complete(cmd, "agent", "roles", "users")
	return cmd
}

// comparisonHints name the next step where a comparison on the user's own servers could prove nothing.
func (a *app) comparisonHints(options session.Options, tally event.Tally) (hints []string) {
	ws := options.Workspace
	if a.json || ws.Path == "" {
		return nil
	}
	if ws.App == nil && cmp.Or(options.Model, ws.Model) == "offline" && tally.Denied+tally.Held == 0 {
		hints = append(hints, `the offline model only matches words to tools; name the call, as in 'call SERVER__TOOL {"name": "value"}', or add --model`)
	}
	if ws.Format != workspace.Native {
		hints = append(hints, fmt.Sprintf("for a witness, and a copy of your data in each lane, run `parallax init --from %s`", shellquote.Join(a.config)))
	}
	return hints
}

// comparedSetups gives each lane its role and its user. Where a list has one name, both lanes get it.
func comparedSetups(ws *workspace.Workspace, roles, users []string) (setups [2]event.Setup, err error) {
	for i := range setups {
		if len(roles) > 0 {
			role := strings.TrimSpace(roles[i%len(roles)])
			if slices.Contains(ws.Roles, role) {
				setups[i].Role = role
			} else if role != asDesigned {
				return setups, usagef("the workspace has no role %q; choose among: %s, %s", role, strings.Join(ws.Roles, ", "), asDesigned)
			}
		}
		if len(users) > 0 {
			setups[i].User = strings.TrimSpace(users[i%len(users)])
			if err := oneUser("--users", setups[i].User, ws); err != nil {
				return setups, err
			}
		}
	}
	return setups, nil
}
