package main

import "github.com/spf13/cobra"

func (a *app) runCommands() []*cobra.Command {
	return []*cobra.Command{a.demoCommand(), a.askCommand(), a.compareCommand(), a.callCommand(), a.sessionsCommand(), a.exportCommand(), a.openCommand()}
}
