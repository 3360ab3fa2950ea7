package diff_test

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/mcpconn/gate"
	"github.com/parallax/parallax/session/evidence/diff"
	"github.com/parallax/parallax/session/workspace"
)

// Whatever is typed into a workspace, a call that only one of the two versions allows makes the step to that version a widening.
func FuzzEdit(f *testing.F) {
	original := "users: {ann: {tiers: [read, write], attributes: {limit: 5}}, bob: {tiers: [read], attributes: {limit: 1}}}\n" +
		withRule(`when { context.amount > principal.user.limit || context.to like "x*" }`)
	for old, typed := range map[string]string{"5": "9", "x*": "x", "[look]": "[look, '*']", "writer": "reader", "[read]": "[read, write]", ">": ">="} {
		f.Add(uint16(strings.Index(original, old)), uint8(len(old)), typed)
	}
	dir := f.TempDir()
	path, evidence := filepath.Join(dir, "parallax.yaml"), diff.Evidence{Home: f.TempDir(), State: f.TempDir(), Catalogs: catalogs}
	old := load(f, path, original)
	allows := func(ws *workspace.Workspace, who call.Principal, c call.Capability, arguments string) bool {
		return gate.New(ws.OfflineGate(evidence.Home, evidence.State, "s", who)).Decide(c, json.RawMessage(arguments)).Allowed
	}
	f.Fuzz(func(t *testing.T, at uint16, cut uint8, typed string) {
		from := int(at) % len(original)
		edited := original[:from] + typed + original[min(from+int(cut), len(original)):]
		next, err := workspace.Load(write(t, path, edited))
		if err != nil {
			t.Skip("it is no workspace")
		}
		for _, step := range [][2]*workspace.Workspace{{old, next}, {next, old}} {
			if diff.Explain(&workspace.Earlier{Workspace: step[0]}, step[1], evidence).Widens() {
				continue
			}
			for _, who := range step[1].Identities() {
				for _, entry := range catalogs["s"] {
					for _, arguments := range []string{`{"amount":1,"to":"a"}`, `{"amount":5,"to":"a"}`, `{"amount":6,"to":"a"}`, `{"amount":1,"to":"xy"}`} {
						if allows(step[1], who, entry.Capability, arguments) && !allows(step[0], who, entry.Capability, arguments) {
							t.Fatalf("%s gains %s %s unreported, between the original and:\n%s", who.Label(), entry.Name, arguments, edited)
						}
					}
				}
			}
		}
	})
}
