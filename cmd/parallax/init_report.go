package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/mcpconn/wire"
	"github.com/parallax/parallax/session/sanitize"
	"github.com/parallax/parallax/session/trace"
	"github.com/parallax/parallax/session/workspace"
)

// printWritten says what init guessed, whose data is copied, and what to run next.
func (a *app) printWritten(path string, ws *workspace.Workspace, found imported) error {
	if a.json {
		return printJSON(struct {
			Path  string               `json:"path"`
			Tools []workspace.ToolTier `json:"tools"`
		}{path, append([]workspace.ToolTier{}, found.review...)})
	}
	fmt.Printf("Wrote %s.\n", sanitize.Line(path))
	if err := printGuesses(found.review); err != nil {
		return err
	}
	command := "parallax"
	if path != workspace.DefaultFile {
		command += " -c " + shellquote.Join(path)
	}
	next := fmt.Sprintf("Next: `%s check`, then `%s`.\n", command, command)
	if found.catalogs != nil {
		next = dataAdvice(path, ws) + appAdvice(ws) + nextSteps(command, ws, found)
	}
	_, err := fmt.Print(sanitize.Text(next))
	return err
}

func printGuesses(review []workspace.ToolTier) error {
	guessed, labels := 0, 0
	var concerns [][]string
	for _, t := range review {
		labels += len(t.Flow)
		if t.Guess != "" {
			guessed++
		}
		if t.Concern != "" {
			concerns = append(concerns, []string{call.QualifiedName(t.Server, t.Tool), string(t.Tier), t.Concern})
		}
	}
	if guessed > 0 {
		fmt.Printf("Of %s, the tiers of %d are guesses, and are marked so.\n", trace.Count(len(review), "tool"), guessed)
		fmt.Println("They say who may call what, so read them. To confirm one, delete its `guess:`, or use /tiers in the workbench.")
	}
	if labels > 0 {
		fmt.Printf("The data-flow check is on, with %s under flow: it holds a call to a destination that untrusted text chose.\n", trace.Count(labels, "guessed label"))
	}
	if len(concerns) > 0 {
		fmt.Println()
		if err := printTable([]string{"LOOK AGAIN", "TIER", "WHY"}, concerns); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(review, func(t workspace.ToolTier) bool { return t.WantsMixed }) {
		fmt.Print("\n", workspace.MixedAdvice, "\n")
	}
	return nil
}

// dataAdvice says which servers work on a copy and which on real data, with the command that would copy that data.
func dataAdvice(path string, ws *workspace.Workspace) string {
	var copied, partly, live []string
	for _, server := range ws.ServerNames() {
		switch {
		case ws.Disposable(server):
			copied = append(copied, server)
		case ws.UsesState(server):
			partly = append(partly, server)
		default:
			live = append(live, server)
		}
	}
	text := "\n"
	if copied != nil {
		text += fmt.Sprintf("On a copy of your data: %s. Any lane may write, and the first lane's writes last until `parallax reset`.\n", trace.Some(copied))
	}
	if partly != nil {
		text += fmt.Sprintf("On a copy, but perhaps on real data too: %s. The comment beside `disposable` says why.\n", trace.Some(partly))
	}
	if live != nil {
		text += fmt.Sprintf("On your real data: %s. A write from a second lane, the offline model or a review is held.\n", trace.Some(live))
	}
	if paths := ws.DataPaths(slices.Concat(partly, live)...); paths != nil {
		again := []string{"parallax", "init", path, "--force", "--from", path}
		for _, data := range paths {
			again = append(again, "--copy", copyArgument(data))
		}
		text += fmt.Sprintf("If these paths hold the data, this gives each lane a copy, with a witness:\n  %s\n", shellquote.Join(again...))
	}
	return text
}

// copyArgument names a path for --copy: by its folder if it does not exist yet, and from the working folder if it is inside.
func copyArgument(path string) string {
	if _, err := os.Stat(path); err != nil {
		path = filepath.Dir(path)
	}
	here, _ := os.Getwd() // Without it, the path stays absolute.
	if relative, err := filepath.Rel(here, path); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return path
}

func appAdvice(ws *workspace.Workspace) string {
	servers := ws.UnreachableByApp()
	if servers == nil {
		return ""
	}
	return fmt.Sprintf(`
The program would reach %s around the gate: only a command that is started by its bare name can be taken over.
Have it take its config's path from an argument or a variable, and name that in --app, as in "MCP_CONFIG=mcp.json python agents.py".
`, trace.Some(servers))
}

// nextSteps gives the commands that lead to a comparison and a packet.
func nextSteps(command string, ws *workspace.Workspace, found imported) string {
	writes := func(role string) bool { return slices.Contains(ws.Policy.Roles[role].Tiers, call.Write) }
	strong := slices.IndexFunc(ws.Roles, writes)
	weak := slices.IndexFunc(ws.Roles, func(role string) bool { return !writes(role) })
	if strong < 0 || weak < 0 {
		return fmt.Sprintf("\nNext: `%s check`, then `%s`.\n", command, command)
	}
	request, note := "A REQUEST THAT WRITES", ""
	if example := exampleCall(found); example != "" && ws.App == nil && ws.Model == "offline" {
		request, note = example, "The offline model is no LLM, so name the call and its arguments, or add --model and ask in your own words.\n"
	}
	return fmt.Sprintf("\nNext:\n  %[1]s compare %[2]s --roles %[3]s\n  %[1]s export --format html\n  %[1]s review\n%[4]s",
		command, shellquote.Join(request), shellquote.Join(ws.Roles[strong]+","+ws.Roles[weak]), note)
}

// exampleCall is a request for the offline model to call the first tool that writes, with its required arguments left open.
func exampleCall(found imported) string {
	first := slices.IndexFunc(found.review, func(t workspace.ToolTier) bool { return t.Tier == call.Write })
	if first < 0 {
		return ""
	}
	tool := found.review[first]
	var arguments []string
	for _, entry := range found.catalogs[tool.Server] {
		if entry.Kind == call.Tool && entry.Name == tool.Tool {
			for _, name := range wire.Items(wire.Get(entry.Schema, "required")) {
				arguments = append(arguments, string(name)+": …")
			}
		}
	}
	return sanitize.Line(fmt.Sprintf("call %s {%s}", call.QualifiedName(tool.Server, tool.Tool), strings.Join(arguments, ", ")))
}
