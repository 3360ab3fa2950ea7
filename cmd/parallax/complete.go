package main

import (
	"github.com/spf13/cobra"

	"github.com/parallax/parallax/session/workspace"
)

// complete offers a shell the workspace's names for a flag.
func (a *app) complete(cmd *cobra.Command, flag string, names func(*workspace.Workspace) []string) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		ws, err := a.workspace()
		if err != nil {
			return nil, cobra.ShellCompDirectiveError
		}
		return names(ws), cobra.ShellCompDirectiveNoFileComp
	}))
}

func roles(ws *workspace.Workspace) []string { return ws.Roles }

func agents(ws *workspace.Workspace) (names []string) {
	for _, agent := range ws.Team.Agents {
		names = append(names, agent.Name)
	}
	return names
}

func servers(ws *workspace.Workspace) (names []string) {
	for _, server := range ws.Servers {
		names = append(names, server.Name)
	}
	return names
}
