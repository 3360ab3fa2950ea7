// Package fork runs any turn again in a second lane, with one thing changed.
package fork

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	tea "charm.land/bubbletea/v2"

	"github.com/parallax/parallax/session/model"
	"github.com/parallax/parallax/session/trace"
	"github.com/parallax/parallax/tui/desk"
	"github.com/parallax/parallax/tui/look"
	"github.com/parallax/parallax/tui/stage"
)

// Feature gives /fork. usable lists the models that it offers, and may be nil.
func Feature(usable func(context.Context) []model.Info) desk.Feature {
	return desk.Feature{Commands: []desk.Command{{
		Name: "fork", Args: "[TURN] [WHAT]", Keys: []string{"F"}, Where: stage.Trace, Group: desk.Debugging, Hint: "fork", Live: true,
		Help: "run a turn again with one thing changed",
		Run: func(d *desk.Desk, args string) tea.Cmd {
			run := func(d *desk.Desk) tea.Cmd { return d.Run(orFail(start(d, args, usable))) }
			if _, _, numbered := turnNumber(args); numbered {
				return d.Whole(run)
			}
			return run(d)
		},
	}}}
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
				return d.Run(orFail(values.named(value)))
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
	if number, rest, ok := turnNumber(args); ok {
		if turn = d.Board.Turns(number)[0]; turn == nil || !turn.Begun {
			return nil, "", fmt.Errorf("the left lane has no turn %d; the trace numbers its turns", number)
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

func turnNumber(args string) (number int, rest string, ok bool) {
	word, rest := desk.SplitWord(args)
	number, err := strconv.Atoi(word)
	return number, rest, err == nil
}

func orFail(action desk.Action, err error) desk.Action {
	if err != nil {
		return desk.Failing(err)
	}
	return action
}
