package lanes

import (
	"context"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/model"
	"github.com/parallax/parallax/session/trace"
	"github.com/parallax/parallax/tui/desk"
	"github.com/parallax/parallax/tui/dialog"
)

func modelCommand(usable func(context.Context) []model.Info) func(*desk.Desk, string) tea.Cmd {
	return func(d *desk.Desk, spec string) tea.Cmd {
		if spec != "" {
			return d.Run(useModel(spec))
		}
		current := d.Board.Lanes()[0].Model
		models := []model.Info{current}
		d.Open(&dialog.Picker{
			Title: "Model", Prompt: "search, or type provider:name",
			Intro:   "A provider is listed once its key is set, and Ollama while it runs. The model that you choose is sent the conversation so far.",
			Items:   func(query string) []dialog.Item { return modelItems(models, current, query) },
			Choices: []dialog.Choice{dialog.Enter("use", func(item dialog.Item) desk.Action { return useModel(item.Label) })},
		})
		if usable == nil {
			return nil
		}
		return d.Go(func(ctx context.Context) (desk.Action, error) {
			others := slices.DeleteFunc(usable(ctx), func(m model.Info) bool { return m.Spec == current.Spec })
			return func(*desk.Desk) tea.Cmd {
				models = append(models, others...)
				return nil
			}, nil
		})
	}
}

func modelItems(models []model.Info, current model.Info, query string) []dialog.Item {
	items := make([]dialog.Item, len(models))
	for i, m := range models {
		items[i] = dialog.Item{Label: m.Spec, Current: m.Spec == current.Spec}
		if m.Scripted {
			items[i].Detail = "not an LLM"
		} else if m.Context > 0 {
			items[i].Detail = trace.Count(m.Context, "token") + " of context"
		}
	}
	return dialog.MatchOrTyped(items, query, func(query string) bool {
		_, name, _ := strings.Cut(query, ":")
		return name != ""
	})
}

func useModel(spec string) desk.Action {
	return func(d *desk.Desk) tea.Cmd { return configure(d, func(setup *event.Setup) { setup.Model = spec }) }
}
