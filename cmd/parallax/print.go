package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync/atomic"

	"github.com/charmbracelet/x/term"

	"github.com/parallax/parallax/session"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/model/providers"
	"github.com/parallax/parallax/session/report"
	"github.com/parallax/parallax/session/sanitize"
	"github.com/parallax/parallax/session/trace"
	"github.com/parallax/parallax/session/workspace"
)

// printJSON prints each value on a line of its own.
func printJSON[T any](values ...T) error {
	out := bufio.NewWriter(os.Stdout)
	for _, value := range values {
		if err := sanitize.WriteJSON(out, value); err != nil {
			return err
		}
	}
	return out.Flush()
}

// tell prints what a command did: a sentence, or with --json the value.
func (a *app) tell(value any, format string, args ...any) error {
	if a.json {
		return printJSON(value)
	}
	_, err := fmt.Println(sanitize.Text(fmt.Sprintf(format, args...)))
	return err
}

// printTable prints rows of plain cells under a header.
func printTable(header []string, rows [][]string) error {
	table := report.Table{Header: header}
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
//
// A request may hold a private value, which is known to be one only once a call has carried it. So where the workspace has
// private arguments, and the output goes to a file or a pipe, a request and all after it are printed when the command ends.
func (a *app) openPrinting(options session.Options) (*session.Session, error) {
	if err := providers.Check(cmp.Or(options.Model, options.Workspace.Model)); err != nil {
		return nil, usageError{err}
	}
	warn(options.Workspace)
	show, _ := a.eventPrinter()
	private := slices.ContainsFunc(options.Workspace.Servers, func(s workspace.Server) bool { return len(s.Private) > 0 })
	if !private || term.IsTerminal(os.Stdout.Fd()) {
		addObserver(&options, show)
		return a.open(options)
	}

	var firstHeld atomic.Int64
	addObserver(&options, func(e event.Event) {
		if _, asked := e.Body.(*event.Message); asked || options.Resume != "" {
			firstHeld.CompareAndSwap(0, int64(e.Seq))
		}
		if firstHeld.Load() == 0 {
			show(e)
		}
	})
	s, err := a.open(options)
	if err != nil {
		return nil, err
	}
	a.onExit(func() error {
		if firstHeld.Load() == 0 {
			return nil
		}
		held, err := s.Journal().Events(int(firstHeld.Load()), s.Journal().Len())
		for _, e := range held {
			show(e)
		}
		return err
	})
	return s, nil
}

// eventPrinter gives a function that prints the next event. A write error is reported when the command ends;
// failed reports whether there has been one so far.
func (a *app) eventPrinter() (show func(event.Event), failed func() bool) {
	if !a.json {
		plain := report.NewPlain(os.Stdout)
		a.onExit(plain.Close)
		return plain.Event, func() bool { return plain.Err() != nil }
	}
	var err error
	a.onExit(func() error { return err })
	return func(e event.Event) { err = cmp.Or(err, event.Write(os.Stdout, e)) }, func() bool { return err != nil }
}

// runTurns gives the exit status of the turns that run makes. A breach or an unexplained change fails the command,
// even if every turn was answered. A printed trace is not followed by the error that it has just shown.
func (a *app) runTurns(s *session.Session, run func() error) error {
	earlier := s.Journal().Tally().Alarms()
	err := run()
	if err == nil && s.Journal().Tally().Alarms() > earlier || errors.Is(err, session.ErrUnanswered) && !a.json {
		return statusFailed
	}
	return err
}
