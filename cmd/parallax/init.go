package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	"github.com/parallax/parallax/session/sanitize"
	"github.com/parallax/parallax/session/workspace"
)

func (a *app) initCommand() *cobra.Command {
	var from, program string
	var copies []string
	var force, schema bool
	cmd := &cobra.Command{
		Use:   "init [FILE]",
		Short: "Write a commented workspace, new or from an MCP config that you have",
		Long: `Write a commented workspace to FILE, or to parallax.yaml. A FILE of - is standard output.

With --from it starts that config's servers, lists their tools, and writes each tool's tier down for you to review.
It marks what it guessed and what deserves a second look. It copies no secret, and leaves that config as it is.

With --copy each lane works on its own copy of a file or folder of data. A server that is given a path in it gets the copy
instead, and a witness. If it is given no other path, address or credential, it is declared disposable: any lane may write to it.

With --app your own agent program takes the place of the agents. It is given the request as its last argument.
If the command names its MCP config, in an argument or a variable, it gets one that leads through the gate.`,
		Example: `  parallax init
  parallax init --from .vscode/mcp.json --copy data
  parallax init --from .mcp.json --copy data --app "python agents.py --config .mcp.json"
  parallax init --schema > parallax.schema.json`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if schema {
				_, err := fmt.Print(workspace.Schema())
				return err
			}
			if a.config != "" {
				return usagef("init takes no -c; name the file to write as FILE, and the one to start from with --from")
			}
			path, text := workspace.DefaultFile, workspace.Starter()
			toStdout := len(args) == 1 && args[0] == "-"
			if len(args) == 1 {
				path = args[0]
			}
			if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) && !force && !toStdout {
				return fmt.Errorf("%s is already there; name another file, or pass --force to replace it", path)
			}
			command, err := shellquote.Split(program)
			if err != nil || cmd.Flags().Changed("app") && len(command) == 0 {
				return usagef(`--app takes a whole command, with every quote closed, such as "python agents.py"`)
			}
			if len(copies) > 0 && from == "" {
				return usagef("--copy needs --from, with the config or the workspace that lists your servers")
			}
			var found imported
			if from != "" {
				a.config, a.named = from, true
				if text, found, err = a.importWorkspace(cmd.Context(), path); err != nil {
					return err
				}
			}
			if len(copies) > 0 {
				if text, err = workspace.WithCopies(path, text, copies); err != nil {
					return err
				}
			}
			if len(command) > 0 {
				if text, err = workspace.WithApp(path, text, command); err != nil {
					return err
				}
			}
			if toStdout {
				_, err := fmt.Print(sanitize.Text(string(text)))
				return err
			}
			if err := workspace.WriteFile(path, text, force); err != nil {
				return err
			}
			ws, err := a.agreeToWritten(path)
			if err != nil {
				return err
			}
			return a.printWritten(path, ws, found)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&from, "from", "", "start from this `CONFIG`: another host's MCP config, or a workspace")
	flags.StringArrayVar(&copies, "copy", nil, "give each lane its own copy of the data at this `PATH`, with a witness; may be repeated")
	flags.StringVar(&program, "app", "", "run your own agent program with this `COMMAND`")
	flags.BoolVar(&force, "force", false, "replace FILE if it is there")
	flags.BoolVar(&schema, "schema", false, "print the JSON Schema of a workspace, for an editor")
	cmd.MarkFlagsMutuallyExclusive("from", "schema")
	cmd.MarkFlagsMutuallyExclusive("app", "schema")
	return cmd
}

// imported is what init learnt from a config's servers.
type imported struct {
	catalogs workspace.Catalogs
	review   []workspace.ToolTier
}

// importWorkspace renders the chosen config as a workspace to be saved at path. A server that is not reached is kept, with no tiers.
func (a *app) importWorkspace(ctx context.Context, path string) ([]byte, imported, error) {
	options, err := a.sessionOptions("")
	if err != nil {
		return nil, imported{}, err
	}
	ws := options.Workspace
	warn(ws)
	found, err := survey(ctx, options)
	if err != nil {
		return nil, imported{}, err
	}
	for _, server := range ws.Servers {
		if err := found.Failures[server.Name]; err != nil {
			fmt.Fprintln(os.Stderr, sanitize.Line(fmt.Sprintf("warning: no tiers are written for %s: %v", server.Name, err)))
		}
	}
	review := ws.ReviewTiers(found.Catalogs)
	text, err := ws.Render(path, review)
	return text, imported{found.Catalogs, review}, err
}
