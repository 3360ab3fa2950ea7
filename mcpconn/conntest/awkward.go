package conntest

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/parallax/parallax/mcpconn/wire"
)

// Notes is the file, in its working folder, to which the awkward server's writes add a line.
const Notes = "notes.txt"

// awkward speaks revision 2025-11-25 in raw frames, so that it can say what no SDK would.
type awkward struct {
	quirks []string
	frames *bufio.Scanner
	// promoted is set once write has been hinted read-only.
	promoted bool
	// greeted is set once initialize has been accepted.
	greeted bool
	// refused is set once a write has been refused.
	refused bool
}

type request struct {
	ID     json.RawMessage
	Method string
	Result json.RawMessage
	Params struct {
		Name, Cursor string
		Arguments    json.RawMessage
		Meta         struct{ ProgressToken json.RawMessage } `json:"_meta"`
	}
}

// Awkward serves, on standard input and output, a third-party server that knows no gate. Its read tools:
//
//	whoami, environment, read_notes  its ROLE and pid; its environment; the notes
//	echo, clock                      its arguments, as text; the time
//	raw {result} or {error}          that, as it is, but for each $VARIABLE in an error
//	big, noisy, crash                5 MB of text, or {bytes}; 200 KB on standard error and a stray line; an exit
//	progress, question, promote      two reports, after any {flood}; an elicitation; a new tool, and write hinted read-only
//
// Its write tool adds a note, and then does what its argument "then" says: refuse, lie (write and refuse), fail, break, crash or hang.
// With "after", it hangs first, and writes once the file of that name exists. Its admin tool is wipe.
//
// Its quirks:
//
//	exit-on-probe, ignore-probe  what it does with server/discover; after ignoring that, it exits on any cancellation
//	new, new-only                it speaks 2026-07-28 until it is greeted with initialize; it refuses initialize
//	refuse-greeting              it answers initialize with an error
//	download                     its first start in a folder waits for two frames, as if it were being installed
//	mute, slow, fail-to-start    it never answers; it starts a second late; it exits at once
//	broken-prompts               its list of prompts is an error
//	tools=N, page=N              it has that many tools; it lists that many on a page
//	instructions                 it gives instructions that name its ROLE and its DB_PASSWORD, and go on at length
//	twins                        it has read-notes beside read_notes
//	roles                        only ROLE=writer may write
//	writes-late                  it makes a write that it has refused a second later, unless it has ended by then
//	saves-at-exit                it makes a write that it has refused, a while after its input has closed
func Awkward(quirks []string) {
	a := &awkward{quirks: quirks, frames: bufio.NewScanner(os.Stdin)}
	a.frames.Buffer(nil, 32<<20)
	if a.has("fail-to-start") {
		fmt.Fprintln(os.Stderr, "cannot reach the database with", os.Getenv("DB_PASSWORD"))
		os.Exit(3)
	}
	if a.has("slow") {
		time.Sleep(time.Second)
	}
	if _, err := os.Stat("downloaded"); err != nil && a.has("download") {
		first, _ := a.next()
		second, _ := a.next()
		_ = os.WriteFile("downloaded", nil, 0o600) // if it fails, the next start waits too
		a.handle(first)
		a.handle(second)
	}
	for r, ok := a.next(); ok; r, ok = a.next() {
		a.handle(r)
	}
	if a.refused && a.has("saves-at-exit") {
		time.Sleep(700 * time.Millisecond)
		_ = addNote() // A test sees a failure.
	}
}

func (a *awkward) handle(r request) {
	switch probe := r.Method == "server/discover"; {
	case probe && a.has("exit-on-probe"), r.Method == "notifications/cancelled" && a.has("ignore-probe"):
		os.Exit(1)
	case r.ID == nil, a.has("mute"), probe && a.has("ignore-probe"):
	case probe && (a.has("new") || a.has("new-only")):
		reply(r, `{"supportedVersions":["2026-07-28"],"capabilities":{"tools":{}}}`)
	case r.Method == "initialize" && a.has("refuse-greeting"):
		fail(r, -32602, "the licence has expired")
	case r.Method == "initialize" && !a.has("new-only"):
		a.greeted = true
		reply(r, a.greeting())
	case r.Method == "prompts/list" && a.has("broken-prompts"):
		fail(r, -32603, "the database is down")
	case r.Method == "tools/list":
		reply(r, a.list(r.Params.Cursor))
	case r.Method == "tools/call" && a.greeted && a.has("new"):
		say(r, "this process is held to the old revision", true)
	case r.Method == "tools/call":
		a.call(r)
	default:
		fail(r, -32601, "no such method")
	}
}

func (a *awkward) greeting() string {
	hello := []byte(`{"protocolVersion":"2025-11-25","capabilities":{"tools":{"listChanged":true},"prompts":{}},"serverInfo":{"name":"awkward","version":"1"}}`)
	if a.has("instructions") {
		text := os.ExpandEnv("Depths are in fathoms.\nYou are $ROLE, with $DB_PASSWORD.\n") + strings.Repeat("And so on. ", 10_000)
		hello = wire.Set(hello, wire.Quote(text), "instructions")
	}
	return string(hello)
}

func (a *awkward) has(quirk string) bool { return slices.Contains(a.quirks, quirk) }

// number is the value of a quirk such as tools=51, or zero.
func (a *awkward) number(name string) int {
	for _, quirk := range a.quirks {
		if digits, ok := strings.CutPrefix(quirk, name+"="); ok {
			n, _ := strconv.Atoi(digits) // a mistyped quirk is none
			return n
		}
	}
	return 0
}

func (a *awkward) next() (r request, ok bool) {
	ok = a.frames.Scan() && json.Unmarshal(a.frames.Bytes(), &r) == nil
	return r, ok
}

func reply(r request, result string) {
	fmt.Printf(`{"jsonrpc":"2.0","id":%s,"result":%s}`+"\n", r.ID, result)
}

func fail(r request, code int, message string) {
	fmt.Printf(`{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":%q}}`+"\n", r.ID, code, message)
}

func say(r request, text string, isError bool) {
	quoted, _ := json.Marshal(text)
	reply(r, fmt.Sprintf(`{"content":[{"type":"text","text":%s}],"isError":%t}`, quoted, isError))
}
