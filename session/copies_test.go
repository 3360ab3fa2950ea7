package session_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/mcpconn/conntest"
	"github.com/parallax/parallax/session"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/model"
)

// copied is like awkward, but its server works in ${state}, which is seeded with one note.
const copied = `
version: 1
state:
  seed: {notes.txt: seed.txt}
servers:
  s:
    command: ${self}
    args: [awkward, roles]
    cwd: ${state}
    env: {ROLE: "${role}"}
    disposable: true
    tiers: {read: [read_notes, echo], write: [write]}
    witness: {path: "${state}/notes.txt"}
agents:
  assistant: {role: writer, description: Keeps notes., prompt: "The notes are in ${state}."}
`

func seeded(r *rig) {
	check(r.t, os.WriteFile(filepath.Join(filepath.Dir(r.options.Workspace.Path), "seed.txt"), []byte("a seed\n"), 0o600))
}

// following makes the model call these tools in order, and give up at the first that is refused.
func following(tools ...string) func(*rig) {
	return replying(func(req model.Request) model.Reply {
		done := 0
		for _, message := range slices.Backward(req.Messages) {
			if message.From == model.User {
				break
			}
			if message.IsError {
				return says("It was refused.")
			}
			if message.From == model.ToolResult {
				done++
			}
		}
		if done == len(tools) {
			return says("Done.")
		}
		return calls(tools[done], "{}")
	})
}

func (r *rig) notesIn(lane int) string {
	notes, _ := os.ReadFile(filepath.Join(r.Lane(lane).StateDir(), conntest.Notes))
	return string(notes)
}

// copies lists what the data folder holds of temporary copies.
func (r *rig) copies() []string {
	found, _ := filepath.Glob(filepath.Join(r.options.Home, "copies", "*", "*"))
	return found
}

func TestASecondLaneStartsFromTheStateBeforeTheTurn(t *testing.T) {
	t.Parallel()
	r := open(t, copied, seeded, following("s__read_notes", "s__write", "s__write"))
	r.send("Add two notes.")
	second := r.fork(session.ForkOptions{Lane: 1, Setup: asReader})

	equal(t, []string{
		"writer read_notes allowed unverified", "writer write allowed changed", "writer write allowed changed",
		"reader read_notes allowed unverified", "reader write denied unchanged",
	}, r.outcomes())
	results := seen[*event.ToolResult](r)
	equal(t, []string{"a seed\n", "a seed\n"}, []string{results[0].Text, results[3].Text})
	equal(t, []string{"a seed\na note\na note\n", "a seed\n"}, []string{r.notesIn(1), r.notesIn(second)})

	untried := seen[*event.Untried](r)
	equal(t, 1, len(untried))
	equal(t, "reader write tier", fmt.Sprint(untried[0].Role, " ", untried[0].Tool, " ", untried[0].Cause))

	check(t, r.Close())
	equal(t, nil, r.copies())
	original, err := os.ReadFile(r.beside("seed.txt"))
	check(t, err)
	equal(t, "a seed\n", string(original))
}

func TestAnyTurnForksFromItsOwnState(t *testing.T) {
	t.Parallel()
	r := open(t, copied, seeded, following("s__write"))
	for range 3 {
		r.send("Add a note.")
	}
	for turn := 1; turn <= 3; turn++ {
		fork := r.fork(session.ForkOptions{Lane: 1, Turn: turn})
		equal(t, turn, strings.Count(r.notesIn(fork), "a note"))
	}
	equal(t, 3, strings.Count(r.notesIn(1), "a note"))
}

func TestATurnThatOnlyReadsCostsNoCopy(t *testing.T) {
	t.Parallel()
	r := open(t, copied, seeded, following("s__read_notes"))
	r.send("Read the notes.")
	second := r.fork(session.ForkOptions{Lane: 1})
	equal(t, nil, r.copies())

	// The lanes part as soon as either writes, even at the same moment.
	var writing sync.WaitGroup
	for _, lane := range []int{1, second} {
		writing.Go(func() {
			for range lane {
				if _, err := r.Lane(lane).Call(t.Context(), event.Operation{Tool: "write"}); err != nil {
					t.Error(err)
				}
			}
		})
	}
	writing.Wait()
	equal(t, []string{"a seed\na note\n", "a seed\na note\na note\n"}, []string{r.notesIn(1), r.notesIn(second)})
}

func TestKeepingALaneAdoptsItsState(t *testing.T) {
	t.Parallel()
	r := open(t, copied, seeded, following("s__write"))
	r.send("Add a note.")
	second := r.fork(session.ForkOptions{Lane: 1, Setup: asReader})
	check(t, r.Lane(1).Close())
	equal(t, string(r.StateLocation()), r.Lane(second).StateDir())
	_, err := r.Lane(second).Call(t.Context(), event.Operation{Tool: "write", Role: "writer"})
	check(t, err)
	check(t, r.Close())

	equal(t, nil, r.copies())
	equal(t, "a seed\na note\n", r.again().notesIn(1))
}

func TestEveryLaneNamesTheStateAlike(t *testing.T) {
	t.Parallel()
	r := open(t, copied, seeded, following("s__write"))
	r.send("Add a note.")
	second := r.fork(session.ForkOptions{Lane: 1, Fresh: true})
	main, own := r.StateLocation(), call.StateLocation(r.Lane(second).StateDir())
	for _, req := range r.requests {
		contains(t, req.System, "The notes are in "+string(main)+".")
	}

	result, err := r.Lane(second).Call(t.Context(), event.Operation{Tool: "echo", Arguments: []byte(`{"path":"${state}/a","db":"${state_id}"}`)})
	check(t, err)
	named := func(at call.StateLocation) string {
		return fmt.Sprintf(`{"path":%s,"db":%q}`, asJSON(string(at)+"/a"), at.ID())
	}
	equal(t, named(main), result.Text)
	equal(t, own.ID(), result.Copy)
	contains(t, string(result.Request), named(own))
}

func TestARuleFollowsTheStateIntoEachLane(t *testing.T) {
	t.Parallel()
	const rule = "rules: |\n  forbid (principal, action, resource == Tool::\"s__echo\") when { context.path like \"${state}/secret/*\" };\n"
	r := open(t, copied+rule, seeded, following("s__write"))
	r.send("Add a note.")
	for _, lane := range []int{1, r.fork(session.ForkOptions{Lane: 1})} {
		for path, want := range map[string]call.Outcome{"${state}/secret/a": call.Denied, "secret/a": call.Denied, "${state}/a": call.Allowed} {
			result, err := r.Lane(lane).Call(t.Context(), event.Operation{Tool: "echo", Arguments: []byte(`{"path":"` + path + `"}`)})
			check(t, err)
			equal(t, want, result.Outcome)
		}
	}
}

func TestALiveServersChangedReadDoesNotEndTheReuse(t *testing.T) {
	t.Parallel()
	r := open(t, awkward, following("s__read_notes", "s__write"))
	r.send("Add a note.")
	asked := len(r.requests)
	r.fork(session.ForkOptions{Lane: 1, Setup: asReader})

	results := seen[*event.ToolResult](r)
	equal(t, 4, len(results))
	equal(t, []bool{false, true}, []bool{results[0].Drifted, results[2].Drifted})
	equal(t, call.Denied, results[3].Outcome)
	equal(t, asked+1, len(r.requests))
}

func TestASecondLaneSendsALiveServerNoWriteThatItShouldRefuse(t *testing.T) {
	t.Parallel()
	r := open(t, strings.Replace(awkward, "    witness:", "    enforce: server\n    witness:", 1), following("s__write"))
	r.send("Add a note.")
	r.fork(session.ForkOptions{Lane: 1, Setup: asReader})
	equal(t, call.Held, last[*event.ToolResult](r).Outcome)
	equal(t, 1, r.notes())
}

func TestABulkSessionSendsALiveServerNoToolThatIsOnlyHinted(t *testing.T) {
	t.Parallel()
	r := open(t, strings.Replace(awkward, "    witness:", "    tiers: {read: [echo]}\n    witness:", 1), func(r *rig) { r.options.Bulk = true })
	for tool, want := range map[string]call.Outcome{"read_notes": call.Held, "echo": call.Allowed} {
		result, err := r.Lane(1).Call(t.Context(), event.Operation{Tool: tool})
		check(t, err)
		equal(t, want, result.Outcome)
	}
}

func TestAFailedCreateStopsTheLane(t *testing.T) {
	t.Parallel()
	commands := `  create: ["${self}", awkward, fail-to-start, "${state_id}", "${state_from}"]` + "\n" + `  drop: ["${self}", awkward, "${state_id}"]`
	r := open(t, strings.Replace(copied, "  seed: {notes.txt: seed.txt}", commands, 1), following("s__write"))
	if err := r.Lane(1).Send(t.Context(), event.Message{Text: "Add a note."}); !errors.Is(err, session.ErrUnanswered) {
		t.Fatalf("the turn ended with %v", err)
	}
	contains(t, last[*event.Failed](r).Error, "state.create failed", "exit status 3", "cannot reach the database")
	equal(t, 0, len(r.requests))
}

func TestAResumedForkSaysThatItsStateIsNotTheTurns(t *testing.T) {
	t.Parallel()
	first := open(t, copied, seeded, following("s__read_notes", "s__write"))
	first.send("Add a note.")
	check(t, first.Close())

	r := first.again(resumed)
	r.fork(session.ForkOptions{Lane: 1, Setup: asReader})
	contains(t, seen[*event.Notice](r)[0].Text, "the state from before turn 1 is no longer kept")
	equal(t, []string{"reader read_notes allowed unverified", "reader write denied unchanged"}, r.outcomes())
}

func TestEditingADescriptionRestartsNoServer(t *testing.T) {
	t.Parallel()
	const roles = "roles:\n  reader: {tiers: [read]}\n  writer: {tiers: [read, write]}\n"
	r := open(t, copied+roles, seeded)
	write := func() *event.ToolResult {
		result, err := r.Lane(1).Call(t.Context(), event.Operation{Tool: "write", Role: "reader"})
		check(t, err)
		return result
	}
	before := write()

	edited := strings.Replace(copied, "Keeps notes.,", "Keeps\n    short notes.,", 1) + roles
	check(t, os.WriteFile(r.Workspace().Path, []byte(edited), 0o600))
	check(t, r.Reload(load(t, r.Workspace().Path)))
	after := write()
	equal(t, before.PID, after.PID)
	equal(t, []string{"roles.reader (parallax.yaml:17)", "roles.reader (parallax.yaml:18)"}, []string{before.Rule, after.Rule})
}

func TestAnUntriedWriteKeepsItsPrivateArgumentMasked(t *testing.T) {
	t.Parallel()
	r := open(t, strings.Replace(copied, "    witness:", "    private: {write: [pin]}\n    witness:", 1), seeded, replying(func(req model.Request) model.Reply {
		if last := req.Messages[len(req.Messages)-1]; last.IsError || len(req.Messages) > 3 {
			return says("Done.")
		}
		return calls("s__write", fmt.Sprintf(`{"pin":"%d"}`, len(req.Messages)))
	}))
	r.send("Add two notes.")
	r.fork(session.ForkOptions{Lane: 1, Setup: asReader})
	equal(t, `{"pin":"[private]"}`, string(last[*event.Untried](r).Arguments))
}

func TestAForkWaitsForAServerThatIsSlowToStart(t *testing.T) {
	t.Parallel()
	r := open(t, `
servers:
  quick: {command: "${self}", args: [awkward]}
  late: {command: "${self}", args: [awkward, "${role}"]} # The role's name is also a quirk.
roles:
  writer: {tiers: [read, write]}
  slow: {tiers: [read]}
agents:
  assistant: {role: writer, description: Keeps notes.}
`, func(r *rig) { r.options.Patience = time.Millisecond })
	r.send("Hello.")
	r.fork(session.ForkOptions{Lane: 1, Turn: 1, Setup: event.Setup{Role: "slow"}})
	briefs := seen[*event.Briefed](r)
	forked := briefs[len(briefs)-1]
	equal(t, "slow", forked.Role)
	contains(t, strings.Join(forked.Tools, " "), "quick__read_notes", "late__read_notes")
}
