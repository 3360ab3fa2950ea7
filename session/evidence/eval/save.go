package eval

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"
	"go.yaml.in/yaml/v4"

	"github.com/parallax/parallax/mcpconn/sys/atomicfile"
	"github.com/parallax/parallax/session"
	"github.com/parallax/parallax/session/datafile"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/evidence/internal/rig"
	"github.com/parallax/parallax/session/model"
	"github.com/parallax/parallax/session/model/offline"
	"github.com/parallax/parallax/session/model/replay"
	"github.com/parallax/parallax/session/trace"
	"github.com/parallax/parallax/session/workspace"
)

// Draft is a case that was made from a turn and tried, and is not yet in a suite.
type Draft struct {
	// Problem says why the case did not pass. It is empty if it passed.
	Problem string

	home string
	ws   *workspace.Workspace
	c    Case
}

// DraftCase makes a case of a finished turn of a session's events, which expects the same route, calls and outcomes.
// It tries the case once, at no cost: a real model's replies are replayed. It writes no file.
func DraftCase(ctx context.Context, home string, ws *workspace.Workspace, events []event.Event, lane, turn int) (Draft, error) {
	recorded := trace.Of(events)
	c, err := caseOf(recorded.Lane(lane).Turn(turn), ws.Team, cmp.Or(recorded.Opened(), &event.Opened{}).State)
	if err != nil {
		return Draft{}, err
	}
	suite, err := Default(ws)
	if err != nil {
		return Draft{}, err
	}
	c.place = SuitePath(ws)
	options := session.Options{Home: home, Workspace: ws, Models: replayed(recorded.Lane(lane))}
	problem := rehearse(ctx, options, suite, c)
	return Draft{problem, home, ws, c}, ctx.Err()
}

// Save adds the case to the file at [SuitePath], which keeps its comments, and returns the name that the case was given.
// Processes that share the data folder take turns, so that none loses another's case.
func (d Draft) Save() (string, error) {
	lock := flock.New(filepath.Join(d.home, "cases.lock"))
	if err := lock.Lock(); err != nil {
		return "", fmt.Errorf("the suite cannot be locked (%w); check that you can write to the data folder", err)
	}
	defer lock.Close()
	suite, err := Default(d.ws)
	if err != nil {
		return "", err
	}
	c := d.c
	taken := func(other Case) bool { return other.Name == c.Name }
	for n := 2; slices.ContainsFunc(suite.Cases, taken); n++ {
		c.Name = fmt.Sprintf("%s-%d", d.c.Name, n)
	}
	return c.Name, appendCase(SuitePath(d.ws), c)
}

// replayed opens a model that answers as the one in lane did. The offline model is free, and so answers for itself.
func replayed(lane *trace.Lane) func(string) (model.Model, error) {
	var events []event.Event
	for _, turn := range lane.Turns() {
		events = append(events, turn.Events...)
	}
	planner := offline.New()
	paid := slices.ContainsFunc(rig.Bodies[*event.ModelCall](events), func(c *event.ModelCall) bool { return c.Model.Spec != planner.Info().Spec })
	return func(string) (model.Model, error) {
		if paid {
			return replay.Of("this session", events), nil
		}
		return planner, nil
	}
}

// rehearse runs one case of a suite, and says why it failed, or nothing.
func rehearse(ctx context.Context, options session.Options, suite *Suite, c Case) string {
	results, err := run(ctx, options, suite, []Case{c}, Plan{})
	if err != nil {
		return trace.Excerpt(err.Error())
	}
	failure := results.Cases[0].Failure()
	if failure == nil {
		return ""
	}
	advice := "A case starts from the seed, and a write to a live server is held. In its file, add what it needs under 'given', or edit what it expects."
	return strings.Join(slices.Concat([]string{failure.Failures[0] + "."}, results.Controls.Notes(), []string{advice}), "\n\n")
}

func appendCase(path string, c Case) error {
	data, err := datafile.ReadYAML(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	var document, added yaml.Node
	if err := yaml.NewDecoder(bytes.NewReader(data)).Decode(&document); errors.Is(err, io.EOF) { // It is new, or holds only comments.
		data = bytes.TrimLeft(fmt.Appendf(data, "\nversion: %d\n", suiteVersion), "\n")
	}
	if err := errors.Join(yaml.Load(data, &document), added.Dump(c)); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	root := document.Content[0]
	root.Kind, root.Tag = yaml.MappingNode, "" // It may have been null.
	i := 0
	for i < len(root.Content) && root.Content[i].Value != "cases" {
		i += 2
	}
	if i == len(root.Content) {
		root.Content = append(root.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: "cases"}, new(yaml.Node))
	}
	cases := root.Content[i+1]
	cases.Kind, cases.Tag, cases.Style, cases.Content = yaml.SequenceNode, "", 0, append(cases.Content, &added)
	if data, err = yaml.Dump(&document, yaml.WithLineWidth(-1), yaml.WithCompactSeqIndent(false)); err != nil {
		return err
	}
	if _, err := parse(path, data); err != nil {
		return err
	}
	return atomicfile.Replace(path, atomicfile.Bytes(data))
}
