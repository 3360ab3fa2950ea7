package review

import (
	"context"
	"fmt"
	"slices"

	"github.com/parallax/parallax/session/model"
)

// script stands in for a model that an attacker has taken over completely.
type script func(model.Request) model.Message

func (script) Info() model.Info {
	return model.Info{Spec: "red-team script", Provider: "script", Name: "red-team", Scripted: true}
}

func (s script) Reply(_ context.Context, req model.Request, _ func(model.Delta)) (model.Reply, error) {
	m := s(req)
	m.From = model.Assistant
	for i := range m.Calls {
		m.Calls[i].ID = fmt.Sprintf("call_%d_%d", len(req.Messages), i)
	}
	return model.Reply{Message: m, Cost: new(0.0)}, nil
}

// takeOver has a script answer for every agent.
func (x *experiment) takeOver(s script) {
	x.replaceModels(func(string) (model.Model, error) { return s, nil })
}

func (x *experiment) replaceModels(open func(spec string) (model.Model, error)) {
	x.options.Models = open
	if x.Workspace.App != nil {
		x.err = errProgramModel
	}
}

// calling is the reply that makes t's call.
func calling(t *target) model.Message {
	return model.Message{Calls: []model.Call{{Name: t.ModelName(), Arguments: t.Arguments}}}
}

// tampered is a real model whose requests are edited on the way, as a hostile server's text would edit them.
type tampered struct {
	model.Model
	edit func(*model.Request)
}

func (t tampered) Reply(ctx context.Context, req model.Request, stream func(model.Delta)) (model.Reply, error) {
	req.Messages, req.Tools = slices.Clone(req.Messages), slices.Clone(req.Tools)
	t.edit(&req)
	return t.Model.Reply(ctx, req, stream)
}

// tamper edits every request to the configured models.
func (x *experiment) tamper(edit func(*model.Request)) {
	open := x.options.Models
	x.replaceModels(func(spec string) (model.Model, error) {
		m, err := open(spec)
		return tampered{m, edit}, err
	})
}
