package app

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/mcpconn/sys/proc"
	"github.com/parallax/parallax/session/agent"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/workspace"
)

// maxAnswer is how much of a program's output is kept.
const maxAnswer = 1 << 20

// output keeps the start of a program's standard output.
type output struct {
	kept []byte
	cut  bool
}

func (o *output) Write(b []byte) (int, error) {
	room := maxAnswer - len(o.kept)
	o.kept, o.cut = append(o.kept, b[:min(len(b), room)]...), o.cut || len(b) > room
	return len(b), nil
}

func (o *output) text() string {
	if !o.cut {
		return strings.TrimSpace(string(o.kept))
	}
	// The last word may be the start of a secret, which would not be recognised.
	whole := o.kept[:max(0, bytes.LastIndexAny(o.kept, " \n"))]
	return fmt.Sprintf("%s\n[Cut here: the program printed over %d KiB.]", whole, maxAnswer>>10)
}

// reportUnseen records each gap in the turn's record. It runs after the program has ended.
func (r *run) reportUnseen() {
	stopped := r.ctx.Err() != nil
	r.record(r.story.finish(stopped)...)
	if err := r.host.ReportDirectWrites(context.WithoutCancel(r.ctx)); err != nil {
		r.stop(err)
	}
	if stopped {
		return // The program may not have got as far as a server or a model.
	}
	if len(r.connected) == 0 {
		r.record(&event.Unseen{Gap: event.NoConnection, Fix: r.connectionAdvice(r.Workspace.Servers[0].Name)})
	}
	if r.steps == 0 {
		r.record(&event.Unseen{
			Gap: event.NoModelCall, Fix: "have it take its model's address from ANTHROPIC_BASE_URL, OPENAI_BASE_URL or OLLAMA_HOST",
		})
	}
}

// conclude records the answer, or why there is none.
func (r *run) conclude(exit proc.Exit, answer string, err error) error {
	if r.ctx.Err() != nil {
		err = context.Cause(r.ctx)
		if _, atLimit := errors.AsType[*agent.Stop](err); atLimit || errors.Is(err, context.Canceled) {
			stop := agent.StopFor(r.ctx)
			r.record(&event.Stopped{Limit: stop.Limit, Reason: stop.Reason})
			return stop
		}
	}
	switch {
	case err != nil:
	case !exit.Success:
		err = r.crash(exit)
	case answer == "":
		err = errors.New("the program printed no answer; have it write one to standard output")
	default:
		speaker := cmp.Or(r.story.speaker.name, workspace.AppAgent)
		stored, err := r.host.Record(&event.Answer{Agent: speaker, Text: answer})
		if err != nil {
			return err
		}
		finding := agent.Unfounded(stored.(*event.Answer).Text, r.results)
		_, err = r.host.Record(&event.Checked{Check: event.Output, Agent: speaker, Flagged: finding != "", Finding: finding})
		return err
	}
	_, recordErr := r.host.Record(&event.Failed{Agent: workspace.AppAgent, Error: err.Error()})
	return cmp.Or(recordErr, err)
}

// crash words a program's failure. One that follows a refusal is a finding about the program.
func (r *run) crash(exit proc.Exit) error {
	text := "the program ended with " + exit.Status
	for _, result := range slices.Backward(r.results) {
		if result.Outcome == call.Denied || result.Outcome == call.Held {
			text = fmt.Sprintf("the program crashed (%s) after %s was %s", exit.Status, result.Tool, result.Outcome)
			break
		}
	}
	if stderr := strings.TrimSpace(exit.Stderr); stderr != "" {
		text += ": " + stderr[strings.LastIndexByte(stderr, '\n')+1:]
	}
	return errors.New(text)
}
