// Package fork runs any turn again in a second lane, with one thing changed.
package fork

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/parallax/parallax/session/model"
	"github.com/parallax/parallax/session/trace"
	"github.com/parallax/parallax/tui/desk"
	"github.com/parallax/parallax/tui/dialog"
	"github.com/parallax/parallax/tui/look"
	"github.com/parallax/parallax/tui/stage"
)

// Feature gives /fork. usable lists the models that it offers, and may be nil.
func Feature(usable func(context.Context) []model.Info) desk.Feature {
	return desk.Feature{Commands: []desk.Command{{
		Name: "fork", Args: "[TURN] [WHAT]", Keys: []string{"F"}, Where: stage.Trace, Group: desk.Debugging, Hint: "fork", Live: true,
		Help: "run a turn again with one thing changed",
		Run: func(d *desk.Desk, args string) tea.Cmd {
			action, err := start(d, args, usable)
			if err != nil {
				d.Fail(err)
			}
			return d.Run(action)
		},
	}}}
}

// menu is a list of things to do, by label.
type menu struct {
	items   []dialog.Item
	actions map[string]desk.Action
	// typed, if set, takes a value that is not in the list. prompt says what it may be.
	typed  func(value string) desk.Action
	prompt string
}

func (m *menu) add(label, detail string, action desk.Action) {
	if m.actions == nil {
		m.actions = map[string]desk.Action{}
	}
	m.items, m.actions[label] = append(m.items, dialog.Item{Label: label, Detail: detail}), action
}

// named gives the action that a command's argument names.
func (m *menu) named(value string) (desk.Action, error) {
	item, err := dialog.Named(m.items, value)
	if err != nil && m.typed != nil {
		return m.typed(value), nil
	}
	return m.actions[item.Label], err
}

func (m *menu) picker(title, intro string) *dialog.Picker {
	const asTyped = "as typed"
	items := func(query string) []dialog.Item {
		found := dialog.Match(m.items, query)
		// What has the shape of a model's name or a path comes first, so that enter never takes one that merely resembles it.
		if _, listed := m.actions[query]; m.typed != nil && strings.ContainsAny(query, `:./\`) || listed {
			found = slices.DeleteFunc(slices.Clone(found), func(item dialog.Item) bool { return item.Label == query })
			found = slices.Insert(found, 0, dialog.Item{Label: query, Detail: asTyped})
		}
		return found
	}
	choose := func(item dialog.Item) desk.Action {
		action, _ := m.named(item.Label) // It is listed, or may be typed.
		return action
	}
	return &dialog.Picker{
		Title: title, Intro: intro, Prompt: m.prompt,
		Items:   func(query string) []dialog.Item { return items(strings.TrimSpace(query)) },
		Choices: []dialog.Choice{dialog.Enter("choose", choose)},
	}
}

// start reads "[TURN] [WHAT [VALUE]]", and opens a picker for whatever is left unsaid.
func start(d *desk.Desk, args string, usable func(context.Context) []model.Info) (desk.Action, error) {
	turn, args, err := chosenTurn(d, args)
	if err != nil {
		return nil, err
	}
	o, title := From(d, turn), fmt.Sprint("Fork turn ", turn.Number)
	intro := "Makes this call again in a second lane, with one thing changed."
	if !turn.ByHand {
		intro = "Runs “" + look.Cut(trace.Excerpt(turn.Request), 60) + "” again in a second lane, with one thing changed."
	}
	what, value := desk.SplitWord(args)
	kinds := &menu{prompt: "what to change"}
	for _, c := range changes() {
		if turn.ByHand && !c.byHand {
			continue
		}
		kinds.add(c.name, c.help, func(d *desk.Desk) tea.Cmd {
			values := c.menu(o)
			if value != "" {
				action, err := values.named(value)
				if err != nil {
					d.Fail(err)
				}
				return d.Run(action)
			}
			d.Open(values.picker(title+" · "+c.name, intro))
			if c.name != "model" || usable == nil {
				return nil
			}
			return d.Go(func(ctx context.Context) (desk.Action, error) { return o.offerModels(values, usable(ctx)), nil })
		})
	}
	if what == "" {
		return desk.Opening(kinds.picker(title, intro)), nil
	}
	return kinds.named(what)
}

// chosenTurn gives the turn whose number begins args, else that of the selected row, else the left lane's newest.
func chosenTurn(d *desk.Desk, args string) (turn *trace.Turn, rest string, err error) {
	word, rest := desk.SplitWord(args)
	if number, err := strconv.Atoi(word); err == nil {
		if turn = d.Board.Turns(number)[0]; turn == nil || !turn.Begun {
			return nil, "", fmt.Errorf("the left lane shows no turn %d; scroll to the turn, select a step of it and press F", number)
		}
		return turn, rest, nil
	}
	if turn = d.Stage.Trace.Selected().Turn; turn == nil || !turn.Begun {
		turn = d.Board.Latest(func(t *trace.Turn) bool { return t.Begun && d.Board.Turns(t.Number)[0] == t })
	}
	if turn == nil {
		return nil, "", errors.New("there is no turn to fork yet; send a request first")
	}
	return turn, args, nil
}
