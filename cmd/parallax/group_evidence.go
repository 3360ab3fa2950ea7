package main

import "github.com/spf13/cobra"

func (a *app) evidenceCommands() []*cobra.Command {
	return []*cobra.Command{a.matrixCommand(), a.evalCommand(), a.reviewCommand(), a.classifyCommand()}
}
