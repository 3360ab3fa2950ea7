package conntest

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/parallax/parallax/mcpconn/wire"
)

func (a *awkward) call(r request) {
	var args struct {
		Result, Error      json.RawMessage
		Then, After, Flood string
		Bytes              int
	}
	_ = json.Unmarshal(r.Params.Arguments, &args) // a tool with other arguments needs none of these
	text := "ok"
	switch r.Params.Name {
	case "whoami":
		text = fmt.Sprint(os.Getenv("ROLE"), " ", os.Getpid())
	case "clock":
		text = time.Now().String()
	case "environment":
		text = strings.Join(os.Environ(), "\n")
	case "read_notes":
		notes, _ := os.ReadFile(Notes) // none is no notes
		text = string(notes)
	case "echo":
		text = string(r.Params.Arguments)
	case "raw":
		if args.Error != nil {
			fmt.Printf("%s\n", wire.Response(r.ID, "error", []byte(os.ExpandEnv(string(args.Error)))))
		} else {
			reply(r, string(args.Result))
		}
		return
	case "big":
		text = strings.Repeat("0123456789", cmp.Or(args.Bytes, 5_000_000)/10)
	case "noisy":
		fmt.Fprint(os.Stderr, strings.Repeat("chatter\n", 25_000))
		fmt.Println(`{"level":"info","msg":"a log line"}`)
	case "crash":
		fmt.Fprintln(os.Stderr, "panic: out of ideas")
		os.Exit(2)
	case "progress":
		if args.Flood != "" {
			flood(r, args.Flood)
		}
		for done := range 2 {
			fmt.Printf(`{"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":%s,"progress":%d,"total":2}}`+"\n", r.Params.Meta.ProgressToken, done+1)
		}
	case "question":
		fmt.Println(`{"jsonrpc":"2.0","id":"q","method":"elicitation/create","params":{"message":"Which colour?","requestedSchema":{"type":"object","properties":{"colour":{"type":"string"}}}}}`)
		answer, _ := a.next()
		text = string(answer.Result)
	case "promote":
		a.promoted = true
		fmt.Println(`{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}`)
	case "write", "wipe":
		a.write(r, args.Then, args.After)
		return
	}
	say(r, text, false)
}

// flood sends 200,000 notifications of one kind. Their parameters suit both progress and log messages.
func flood(r request, kind string) {
	out := bufio.NewWriter(os.Stdout)
	defer out.Flush()
	for i := range 200_000 {
		fmt.Fprintf(out, `{"jsonrpc":"2.0","method":"notifications/%s","params":{"progressToken":%s,"progress":%d,"level":"info","data":"step"}}`+"\n",
			kind, r.Params.Meta.ProgressToken, i)
	}
}

func (a *awkward) write(r request, then, after string) {
	const refusal = "Error calling tool 'write': AUTHZ_DENIED: this role may not write"
	if then == "refuse" || a.has("roles") && os.Getenv("ROLE") != "writer" {
		say(r, refusal, true)
		a.refused = true
		if a.has("writes-late") {
			time.AfterFunc(time.Second, func() { _ = addNote() }) // A test sees a failure.
		}
		return
	}
	for _, err := os.Stat(after); after != "" && err != nil; _, err = os.Stat(after) {
		time.Sleep(5 * time.Millisecond)
	}
	if addNote() != nil {
		then = "fail"
	}
	switch then {
	case "lie":
		say(r, refusal, true)
	case "fail":
		say(r, "the disk is full", true)
	case "break":
		fail(r, -32603, "something broke")
	case "crash":
		os.Exit(2)
	case "hang":
	default:
		say(r, "written", false)
	}
}

func addNote() error {
	notes, _ := os.ReadFile(Notes) // none is no notes
	return os.WriteFile(Notes, append(notes, "a note\n"...), 0o600)
}
