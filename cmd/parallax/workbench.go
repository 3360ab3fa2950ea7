package main

import "github.com/spf13/cobra"

func (a *app) workbenchCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "parallax",
		Short: "A terminal workbench for agents that use MCP tools",
	}
}
