package main

import (
	"strings"
	"testing"
	"time"

	"github.com/parallax/parallax/cmd/internal/termtest"
	"github.com/parallax/parallax/session/model"
	"github.com/parallax/parallax/session/model/modeltest"
	"github.com/parallax/parallax/tui"
)

// answerDialog waits for a dialog, and for the pause after which it takes keys.
func answerDialog(term *termtest.Terminal, shows []string, keys ...string) {
	term.Wait(shows...)
	time.Sleep(tui.Pause)
	term.Type(keys...)
	term.WaitGone(shows[0])
}

func TestWorkbenchApprovesOneAdminCall(t *testing.T) {
	s := newSeat(t)
	term := s.open(120, 36)
	term.Type(termtest.F1, "Delete ticket T-001.", termtest.Enter)
	term.Wait("✗ denied   delete_ticket", "/approve")
	dialog := []string{"Approve this admin operation?", `"ticket_id": "T-001"`, "▸ Deny"}

	term.Type(termtest.Tab, "a")
	answerDialog(term, dialog, termtest.Enter)
	term.Type(termtest.Esc, termtest.Up, termtest.Enter)
	term.Wait("1 allowed · 2 denied")
	s.wantTickets(1)

	term.Type("/approve", termtest.Enter)
	answerDialog(term, dialog, termtest.Right, termtest.Enter)
	term.Type(termtest.Up, termtest.Enter)
	term.Wait("✓ allowed  delete_ticket", "a person approved this exact operation")
	s.wantTickets(0)
}

func TestWorkbenchSettlesALostReply(t *testing.T) {
	s := newSeat(t)
	term := s.open(160, 50)
	term.Type("/fault drop", termtest.Enter, termtest.F1)
	term.Wait("? unknown  create_ticket", "/reconcile")
	term.Type(termtest.F1)
	term.Wait("‖ held")
	term.Type("/reconcile", termtest.Enter)
	term.Wait("settled: it ran")
	s.wantTickets(1)

	term.Type("/fault", termtest.Enter, termtest.Enter, termtest.F1, "/release", termtest.Enter)
	answerDialog(term, []string{"Release this call?", "▸ Keep holding"}, termtest.Right, termtest.Enter)
	term.Wait("released, unverified")
	term.Type(termtest.F1)
	term.Wait("+ T-003")
}

func TestWorkbenchObeysAHaltAndARevocation(t *testing.T) {
	s := newSeat(t)
	term := s.open(160, 50)
	if out, err := s.command("halt").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	term.Wait("■ HALTED")
	term.Type(termtest.F1)
	term.Wait("■ stopped  by the halt")
	term.Type("/halt --lift", termtest.Enter)
	term.WaitGone("HALTED")

	term.Type("/revoke writer", termtest.Enter)
	term.Wait("Revoked writer")
	term.Type(termtest.F1)
	term.Wait("✗ denied   create_ticket  writer")
	s.wantTickets(0)

	term.Type("/restore writer", termtest.Enter)
	term.Wait("writer has its access back")
	term.Type(termtest.F1)
	term.Wait("+ T-001")
	term.Type("/halt", termtest.Enter)
	term.Wait("■ HALTED")
}

func TestWorkbenchAsksBeforeWritingToALiveServer(t *testing.T) {
	s := newSeat(t)
	s.write("parallax.yaml", `
servers:
  orbit:
    command: ${self}
    args: [serve, orbit, --state, "${state}"]
    env: {MCP_AGENT_ROLE: "${role}"}
    enforce: server
    tiers: {write: [create_ticket]}
    private: {create_ticket: [body]}
roles: {writer: {tiers: [read, write]}}
agents: {clerk: {role: writer, description: Files tickets.}}
`)
	term := s.open(120, 36)
	dialog := []string{"Send this write to a live server?", `"body": "`, "SCIM limits", "▸ Deny"}
	term.Type(ticketRequest, termtest.Enter)
	if screen := term.Wait(dialog...); strings.Contains(screen, `"[redacted]"`) {
		t.Errorf("the dialog hides an argument:\n%s", screen)
	}
	answerDialog(term, dialog, termtest.Enter)
	term.Wait("a person declined", "1 held")
	s.wantTickets(0)

	term.Type(termtest.Up, termtest.Enter)
	answerDialog(term, dialog, termtest.Right, termtest.Enter)
	term.Wait("a person agreed", "1 allowed")
	s.wantTickets(1)
}

func TestWorkbenchPutsAServersQuestionToThePerson(t *testing.T) {
	call := func(tool string) modeltest.Answer {
		return modeltest.Answer{Calls: []model.Call{{ID: tool, Name: "odd__" + tool, Arguments: []byte("{}")}}}
	}
	s := newSeat(t, call("question"), call("progress"), modeltest.Answer{Text: "Noted."})
	s.write("parallax.yaml", "model: openai:stand-in\nservers: {odd: {command: awkward}}")
	term := s.open(120, 36)
	term.Type("Paint it.", termtest.Enter)
	answerDialog(term, []string{"The server odd asks, during question", "Which colour?"}, "teal", termtest.Enter)
	term.Wait("a person answered", "Noted.", "cost unknown")
	term.Type("/export jsonl", termtest.Enter)
	if term.Wait("Wrote"); !strings.Contains(s.read("transcripts/*.jsonl"), `\"colour\":\"teal\"`) {
		t.Error("the server did not get the answer")
	}
}

func TestWorkbenchExportsALateWrite(t *testing.T) {
	s := newSeat(t)
	s.write("parallax.yaml", `
servers: {odd: {command: awkward, witness: {path: notes.txt}}}
roles: {writer: {tiers: [read, write]}}
agents: {assistant: {role: writer, description: Keeps notes.}}
`)
	term := s.open(120, 36)
	term.Type(`call write {"then": "refuse"}`, termtest.Enter)
	answerDialog(term, []string{"Send this write to a live server?"}, termtest.Right, termtest.Enter)
	term.Wait("1 denied")
	s.write("notes.txt", "late\n")
	term.Type("/export", termtest.Enter)
	if term.Wait("Wrote"); !strings.Contains(s.read("transcripts/*.md"), "△ correction") {
		t.Error("the export lacks the late write")
	}
}

func TestWorkbenchContinuesATurnThatWasKilled(t *testing.T) {
	create := model.Call{ID: "1", Name: "orbit__create_ticket", Arguments: []byte(`{"title":"SCIM","body":"Limits."}`)}
	s := newSeat(t, modeltest.Answer{Calls: []model.Call{create}}, modeltest.Answer{Text: "Filing", Fault: modeltest.Stall}, modeltest.Answer{Text: "Filed it."})
	cmd := s.command("--model", "openai:stand-in")
	term := termtest.Start(t, cmd, termtest.Options{Width: 120, Height: 36})
	term.Wait("? help")
	term.Type("@ticket_agent File it.", termtest.Enter)
	term.Wait("+ T-001", "Filing")
	if err := cmd.Process.Kill(); err != nil || term.Exit() == nil {
		t.Fatal("the workbench was not killed:", err)
	}

	term = s.open(120, 36, "--resume")
	term.Wait("The last turn was interrupted", "+ T-001")
	term.Type("/continue", termtest.Enter)
	term.Wait("Filed it.")
	s.wantTickets(1)
}
