package gate_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/mcpconn/gate/gatetest"
	"github.com/parallax/parallax/mcpconn/wire"
)

func TestPaths(t *testing.T) {
	r := rig(t)
	root := t.TempDir()
	at := func(path string) string { return filepath.Join(root, path) }
	for _, dir := range []string{"data/state/ours", "data/state/theirs", "work/public", "work/keys/deep", "work/zo\u00eb", "work/cafe\u0301"} {
		r.Must(os.MkdirAll(at(dir), 0o700))
	}
	r.Must(os.WriteFile(at("work/parallax.yaml"), nil, 0o600))
	r.Must(os.Link(at("work/parallax.yaml"), at("work/hard")))
	for link, target := range map[string]string{
		"work/public/data": "../../data", "work/public/new": at("data/absent"), "work/public/deep": "../keys/deep",
		"work/public/loop": "loop", "data/state/ours/out": "../..",
	} {
		if err := os.Symlink(target, at(link)); err != nil {
			t.Skip("symbolic links are not available:", err)
		}
	}
	spec := gatetest.Spec()
	spec.Rules.Text = `forbid (principal, action, resource) when { context has path && context.path like "keys/*" };
		forbid (principal, action, resource) when { context has dir && context.target == "live" && context.dir like "*/keys" };`
	r.Use(spec)
	r.Config.Dir, r.Config.Roots = at("work"), []string{root}
	r.Config.Guarded, r.Config.State = []string{at("data"), at("work/parallax.yaml"), at("work/zo\u00eb"), at("work/cafe\u0301")}, at("data/state/ours")
	reader := r.Connect("reader")
	for path, want := range map[string]call.Cause{
		"public/a": "", at("data/state/ours/a"): "", at("data-other"): "", "public/loop": "", ".": "",
		"parallax.yaml": call.GuardedPath, "hard": call.GuardedPath, "../data/ledger.db": call.GuardedPath,
		"data/ledger.db": call.GuardedPath, "public/data/ledger.db": call.GuardedPath, "public/new": call.GuardedPath,
		at("data/state/theirs"): call.GuardedPath, at("data/state/ours/out/ledger.db"): call.GuardedPath,
		"file://" + at("d%61ta"): call.GuardedPath,
		"public/../keys/a":       call.ByRule, "public/deep/a": call.ByRule, "public/deep/../a": call.ByRule, at("work/keys/a"): call.ByRule,
		"zoe\u0308/new": call.GuardedPath, "caf\u00e9/new": call.GuardedPath, "public/caf\u00e9": "",
		strings.Repeat("a/", 4000): call.BadArguments,
	} {
		reader.Call("lookup", fmt.Sprintf(`{"path":%q}`, path), nil, want)
	}
	reader.Call("lookup", fmt.Sprintf(`{"edits":[{"to":%q}]}`, at("data/ledger.db")), nil, call.GuardedPath)
	reader.Call("lookup", fmt.Sprintf(`{"to":%q}`, at("data/ledger.db")[len(filepath.VolumeName(root)):]), nil, call.GuardedPath)
	reader.Call("lookup", `{"query":"parallax.yaml"}`, nil, "")
	reader.Call("lookup", `{"target":"live","dir":"public/deep/.."}`, nil, call.ByRule)
	reader.Call("lookup", fmt.Sprintf(`{"source":%q}`, strings.Repeat("import \"../a\"\n", 1000)), nil, "")
	reader.Call("lookup", fmt.Sprintf(`{"source":%q}`, strings.Repeat("./", 4000)+"parallax.yaml"), nil, call.BadArguments)
}

// guarding returns a client of a server that works in root/work, beside the guarded folder "root/my data".
func guarding(t *testing.T) (reader *gatetest.Peer, root string) {
	r := rig(t)
	root = t.TempDir()
	r.Config.Dir = filepath.Join(root, "work")
	r.Config.Guarded = []string{filepath.Join(root, "my data"), filepath.Join(root, "work", "parallax.yaml")}
	return r.Connect("reader"), filepath.ToSlash(root)
}

func TestEachSpellingOfAFileURIIsGuarded(t *testing.T) {
	reader, root := guarding(t)
	for _, uri := range []string{
		"FiLe://ROOT/my data/a", "file:ROOT/my%20data", "file://LOCALHOST" + "ROOT/my%20d%61ta/a", "file://example.com" + "ROOT/my data",
		"file://ROOT/my%20data/100%", " file://ROOT/my data\n", "fi\tle://ROOT/my\n data", `file:\\ROOT\my data\a`, "file:.ROOT/my data",
		"file://ROOT/my data?x", "file://ROOT/a#/../my data", "file://ROOT/a?/../my%20data",
		"file:parallax.yaml?mode=ro", "file://parallax.yaml", "file://../my data", "file:/../parallax.yaml",
	} {
		reader.Call("lookup", fmt.Sprintf(`{"link":%s}`, wire.Quote(strings.ReplaceAll(uri, "ROOT", root))), nil, call.GuardedPath)
	}
	for _, text := range []string{"file://" + root + "/work/a?b", "file:///parallax.yaml", "File: the report\n" + strings.Repeat("and more ", 1000)} {
		reader.Call("lookup", fmt.Sprintf(`{"link":%s}`, wire.Quote(text)), nil, "")
	}
}

func TestAPathInACommandIsGuarded(t *testing.T) {
	reader, root := guarding(t)
	for args, want := range map[string]call.Cause{
		`{"command":"cat parallax.yaml"}`:                       call.GuardedPath,
		`{"command":"ls; echo x>>./parallax.yaml"}`:             call.GuardedPath,
		`{"cmd":"tar --file=../my\\ data/a"}`:                   call.GuardedPath,
		`{"script":"# it's fine\nsh -c \"rm 'ROOT/my data'\""}`: call.GuardedPath,
		`{"command":"curl file://ROOT/my%20data/a"}`:            call.GuardedPath,
		`{"command":"cat para''llax.yaml"}`:                     call.GuardedPath,
		`{"args":["-r","parallax.yaml"]}`:                       call.GuardedPath,
		`{"code":"open('ROOT/my data/a').read()"}`:              call.GuardedPath,
		`{"query":"ATTACH '../my data/a' AS a"}`:                call.GuardedPath,

		`{"command":"ls -l .. && curl https://example.com/parallax.yaml"}`: "",
		`{"query":"what is parallax.yaml and/or its rules"}`:               "",
		`{"body":"It fails to read ./parallax.yaml"}`:                      "",
	} {
		reader.Call("lookup", strings.ReplaceAll(args, "ROOT", root), nil, want)
	}
}

func TestTooManyPathsAreRefused(t *testing.T) {
	reader, _ := guarding(t)
	var words []string
	for i := range 10_001 {
		words = append(words, fmt.Sprint(i))
	}
	reader.Call("lookup", fmt.Sprintf(`{"paths":["%s"]}`, strings.Join(words, `","`)), nil, call.BadArguments)
}

// Each of these would be short if it were a path, since a dot segment takes away all that stands before it.
func TestALongTextWithDotSegmentsIsNotRefusedForItsLength(t *testing.T) {
	reader, _ := guarding(t)
	code := strings.Repeat("const value = compute(1, 2);\n", 200)
	for _, name := range []string{"command", "script", "source"} {
		reader.Call("lookup", fmt.Sprintf(`{%q:%q}`, name, code+`import x from "../../lib"`), nil, "")
		reader.Call("lookup", fmt.Sprintf(`{%q:%q}`, name, code+"/../parallax.yaml"), nil, call.GuardedPath)
	}
}

func TestALiveGateSeesALinkThatWasMadeAfterItsLastCall(t *testing.T) {
	reader, root := guarding(t)
	if err := os.Mkdir(filepath.Join(root, "work"), 0o700); err != nil {
		t.Fatal(err)
	}
	reader.Call("lookup", `{"path":"notes/a"}`, nil, "")
	if err := os.Symlink(filepath.Join(root, "my data"), filepath.Join(root, "work", "notes")); err != nil {
		t.Skip("symbolic links are not available:", err)
	}
	reader.Call("lookup", `{"path":"notes/a"}`, nil, call.GuardedPath)
}
