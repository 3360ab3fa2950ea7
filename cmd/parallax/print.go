package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/parallax/parallax/session"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/inert"
	"github.com/parallax/parallax/session/model/providers"
	"github.com/parallax/parallax/session/trace"
	"github.com/parallax/parallax/session/transcript"
)

// printJSON prints each value on a line of its own.
func printJSON[T any](values ...T) error {
	for _, value := range values {
		if err := inert.WriteJSON(os.Stdout, value); err != nil {
			return err
		}
	}
	return nil
}

// tell prints what a command did: a sentence, or with --json the value.
func (a *app) tell(value any, format string, args ...any) error {
	if a.json {
		return printJSON(value)
	}
	_, err := fmt.Println(inert.Text(fmt.Sprintf(format, args...)))
	return err
}

// printTable prints rows of plain cells under a header.
func printTable(header []string, rows [][]string) error {
	table := transcript.Table{Header: header}
	for _, row := range rows {
		cells := make([]trace.Part, len(row))
		for i, text := range row {
			cells[i].Text = text
		}
		table.Rows = append(table.Rows, cells)
	}
	_, err := fmt.Print(table)
	return err
}

// openPrinting opens a session whose events are printed as they happen: as a trace, or with --json as JSON Lines.
func (a *app) openPrinting(options session.Options) (*session.Session, error) {
	if err := providers.Check(cmp.Or(options.Model, options.Workspace.Model)); err != nil {
		return nil, usageError{err}
	}
	warn(options.Workspace)
	options.Patience = patience
	if a.json {
		var err error
		addObserver(&options, func(e event.Event) { err = cmp.Or(err, event.Write(os.Stdout, e)) })
		a.onExit(func() error { return err })
	} else {
		plain := transcript.NewPlain(os.Stdout)
		addObserver(&options, plain.Event)
		a.onExit(plain.Err)
	}
	return a.open(options)
}

// turnStatus keeps a printed trace from being followed by the error that it has just shown.
func (a *app) turnStatus(err error) error {
	if errors.Is(err, session.ErrUnanswered) && !a.json {
		return statusFailed
	}
	return err
}
