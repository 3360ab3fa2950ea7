package main

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/parallax/parallax/mcpconn"
)

// faultFlag is --fault.
type faultFlag struct{ mcpconn.Fault }

func (f *faultFlag) String() string { return string(f.Fault) }
func (*faultFlag) Type() string     { return "FAULT" }

func (f *faultFlag) Set(name string) error {
	f.Fault = mcpconn.Fault(name)
	if !slices.Contains(mcpconn.Faults(), f.Fault) {
		return errors.New("choose drop, delay, duplicate or kill")
	}
	return nil
}

func (f *faultFlag) addTo(cmd *cobra.Command) {
	cmd.Flags().Var(f, "fault", "inject a fault into the first write: drop (its reply), delay, duplicate or kill (the server)")
}
