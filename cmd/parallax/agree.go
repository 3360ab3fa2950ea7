package main

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/charmbracelet/x/term"

	"github.com/parallax/parallax/mcpconn/redact"
	"github.com/parallax/parallax/session/sanitize"
	"github.com/parallax/parallax/session/workspace"
	"github.com/parallax/parallax/session/workspace/registry"
)

func (a *app) registry() registry.Registry { return registry.Registry{Home: a.home()} }

// workspace loads the chosen workspace for a command that starts and reaches nothing.
func (a *app) workspace() (*workspace.Workspace, error) {
	ws, err := workspace.Load(a.config)
	if err == nil {
		_, err = a.registry().Identify(a.ctx, ws)
	}
	return ws, err
}

// agreedWorkspace loads the chosen workspace for a command that may start a program, or reach a server or a model.
// Unless the user named the file, they are asked about whatever in it they have not agreed to before.
func (a *app) agreedWorkspace() (*workspace.Workspace, error) {
	ws, err := workspace.Load(a.config)
	if err != nil {
		return nil, err
	}
	pending, err := a.registry().Identify(a.ctx, ws)
	if err != nil || len(pending) == 0 {
		return ws, err
	}
	if !a.named {
		if err := a.askToRun(ws, pending); err != nil {
			return nil, err
		}
	}
	return ws, a.registry().Agree(a.ctx, ws)
}

// askToRun returns nil only if a person at the terminal says yes.
func (a *app) askToRun(ws *workspace.Workspace, pending []workspace.Action) error {
	path := sanitize.Line(ws.Path)
	if a.inWorkbench {
		return fmt.Errorf("you have not agreed to what %s now runs (%s); quit, and open it with -c", path, pending[0].Subject)
	}
	fmt.Fprint(os.Stderr, describeActions(path, pending))
	if !term.IsTerminal(os.Stdin.Fd()) || !term.IsTerminal(os.Stderr.Fd()) {
		fmt.Fprintln(os.Stderr, "Nothing was started. To agree, run this again in a terminal, or name the file with -c.")
		return statusUsage
	}
	fmt.Fprint(os.Stderr, "Run it? [y/N] ")
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n') // The end of input is a no.
		answer <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case <-a.ctx.Done():
		fmt.Fprintln(os.Stderr)
		return context.Cause(a.ctx)
	case word := <-answer:
		if word == "y" || word == "yes" {
			return nil
		}
	}
	fmt.Fprintln(os.Stderr, "Nothing was started. For the demo, run `parallax -c orbit`.")
	return statusUsage
}

// agreeToWritten loads a workspace that the user has just written, and records that as agreement to run it.
func (a *app) agreeToWritten(path string) (*workspace.Workspace, error) {
	absolute, err := filepath.Abs(path) // A file may be called "orbit".
	if err != nil {
		return nil, err
	}
	ws, err := workspace.Load(absolute)
	if err != nil {
		return nil, err
	}
	return ws, a.registry().Create(a.ctx, ws)
}

func describeActions(path string, actions []workspace.Action) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s would run or reach the following, which you have not agreed to.\n", path)
	text.WriteString("Its commands run with all your rights. Each ${NAME} comes from your environment.\n\n")
	masked := false
	for _, action := range actions {
		fmt.Fprintf(&text, "  %s\n", action.Subject)
		for _, detail := range action.Details {
			fmt.Fprintf(&text, "    %s\n", detail)
		}
		masked = masked || slices.ContainsFunc(action.Details, func(detail string) bool { return strings.Contains(detail, redact.Mask) })
	}
	if masked {
		fmt.Fprintf(&text, "\n%s stands for text that looks like a secret. If the file is not yours, read it first.\n", redact.Mask)
	}
	return text.String() + "\n"
}
