package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/parallax/parallax/mcpconn/ledger"
	"github.com/parallax/parallax/session"
	"github.com/parallax/parallax/session/inert"
)

func (a *app) operateCommands() []*cobra.Command {
	return []*cobra.Command{a.auditCommand(), a.haltCommand(), a.revokeCommand(), a.approveCommand()}
}

// ledger opens the data folder's ledger, which is closed when the command ends.
func (a *app) ledger() (*ledger.Ledger, error) {
	book, err := ledger.Open(session.LedgerPath(a.home()))
	if err == nil {
		a.onExit(book.Close)
	}
	return book, err
}

// tell prints what a command did: a sentence, or with --json the value.
func (a *app) tell(value any, format string, args ...any) error {
	if a.json {
		return printJSON(value)
	}
	_, err := fmt.Println(inert.Text(fmt.Sprintf(format, args...)))
	return err
}
