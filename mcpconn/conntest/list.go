package conntest

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// list is the page of the awkward server's tools that begins at the cursor.
func (a *awkward) list(cursor string) string {
	var tools []string
	add := func(readOnly, destructive bool, names ...string) {
		for _, name := range names {
			tools = append(tools, fmt.Sprintf(`{"name":%q,"inputSchema":{"type":"object"},"annotations":{"readOnlyHint":%t,"destructiveHint":%t}}`, name, readOnly, destructive))
		}
	}
	add(true, false, "whoami", "clock", "environment", "read_notes", "echo", "raw", "big", "noisy", "crash", "progress", "question", "promote")
	add(a.promoted, false, "write")
	add(false, true, "wipe")
	if a.promoted {
		add(true, false, "extra")
	}
	if a.has("twins") {
		add(true, false, "read-notes")
	}
	total := max(len(tools), a.number("tools"))
	first, _ := strconv.Atoi(cursor) // none is the start
	end := min(total, first+cmp.Or(a.number("page"), total))
	var page []string
	for i := first; i < end; i++ {
		if i < len(tools) {
			page = append(page, tools[i])
		} else {
			page = append(page, fmt.Sprintf(ordinaryTool, i))
		}
	}
	next := ""
	if end < total {
		next = fmt.Sprintf(`,"nextCursor":"%d"`, end)
	}
	return `{"tools":[` + strings.Join(page, ",") + `]` + next + `}`
}

// ordinaryTool is about as large as a real server's.
const ordinaryTool = `{"name":"tool%[1]d","description":"Find the records of collection %[1]d that match a query, newest first.",` +
	`"inputSchema":{"type":"object","properties":{"query":{"type":"string","description":"Words that a record must hold."},` +
	`"limit":{"type":"integer","minimum":1,"description":"The most records to return."},` +
	`"tags":{"type":"array","items":{"type":"string"},"description":"Only records with all of these."}}},"annotations":{"readOnlyHint":true}}`
