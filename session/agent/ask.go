package agent

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/parallax/parallax/mcpconn"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/model"
)

// ask gets the next reply of the agent at work, after trimming its history if need be.
func (t *Turn) ask(ctx context.Context, host Host) error {
	agent := t.worker()
	if reply, ok := t.script.reply(); ok {
		if stop := t.beforeModelCall(0); stop != nil {
			return stop
		}
		return t.record(host, reply)
	}
	llm, err := host.Model(agent)
	if err != nil {
		return err
	}
	info := llm.Info()
	var box Toolbox
	if agent.Name != event.Supervisor {
		if box, err = host.Toolbox(ctx, agent); err != nil {
			return err
		}
	}
	if kept := t.fit(info, box.Offered); kept < len(t.remembered()) {
		return t.record(host, &event.Trimmed{Agent: agent.Name, Dropped: len(t.history) - kept, Kept: kept})
	}
	req := t.Request(info, box.Offered)
	if stop := t.beforeModelCall(tokens(req)); stop != nil {
		return stop
	}

	started := time.Now()
	deltas := &merger{agent: agent.Name, host: host}
	reply, err := llm.Reply(ctx, req, deltas.add)
	streamed := deltas.close()
	call := &event.ModelCall{Agent: agent.Name, Model: info, Reply: reply, Millis: mcpconn.Millis(started)}
	if err != nil {
		// What was streamed is kept to be read. Nothing of a broken reply is acted on.
		call.Message, call.Error = streamed, err.Error()
		if ctx.Err() != nil {
			call.Error = stopFor(ctx).Reason
		}
		if info.Scripted {
			call.Cost = new(float64)
		}
	}
	if err == nil && reply.Usage.Total() == 0 {
		call.Estimate = tokens(req) + tokens(model.Request{Messages: []model.Message{reply.Message}})
	}
	if llm.Info().Context != info.Context {
		err = nil // An overflow has taught it the size of its context, so the next step trims and asks again.
	}
	return errors.Join(err, t.record(host, call))
}

// mergeEvery is how long streamed text is gathered before it is stored and shown. Each event costs the screen a frame.
const mergeEvery = 50 * time.Millisecond

// merger turns a model's many small pieces into few events.
type merger struct {
	agent string
	host  Host

	mu             sync.Mutex
	text, thinking strings.Builder
	// recorded counts the bytes of each that are in events already.
	recordedText, recordedThinking int
	timer                          *time.Timer
}

func (m *merger) add(delta model.Delta) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.text.WriteString(delta.Text)
	m.thinking.WriteString(delta.Thinking)
	if m.timer == nil {
		m.timer = time.AfterFunc(mergeEvery, m.flush)
	}
}

func (m *merger) flush() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.timer == nil {
		return // closed while this call waited
	}
	m.timer = nil
	delta := model.Delta{Text: m.text.String()[m.recordedText:], Thinking: m.thinking.String()[m.recordedThinking:]}
	m.recordedText, m.recordedThinking = m.text.Len(), m.thinking.Len()
	// If the store is broken, recording the whole reply will say so.
	_, _ = m.host.Record(&event.Delta{Agent: m.agent, Delta: delta})
}

// close returns all that was streamed. No delta is recorded after it.
func (m *merger) close() model.Message {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.timer != nil {
		m.timer.Stop()
		m.timer = nil
	}
	return model.Message{From: model.Assistant, Text: m.text.String(), Thinking: m.thinking.String()}
}
