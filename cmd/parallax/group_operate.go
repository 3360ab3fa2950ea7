package main

import "github.com/spf13/cobra"

func (a *app) operateCommands() []*cobra.Command {
	return []*cobra.Command{}
}
