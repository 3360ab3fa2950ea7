// Package orbit is the MCP server of an imaginary product: its docs and its support tickets.
// It knows no roles. `parallax serve orbit` puts the gate in front of it.
package orbit

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/parallax/parallax/mcpconn/demo/internal/book"
	"github.com/parallax/parallax/mcpconn/demo/internal/handbook"
	"github.com/parallax/parallax/mcpconn/demo/internal/tool"
)

//go:embed docs.md
var docs string

// New returns the server, which keeps its tickets in stateDir/tickets.json. It touches no file until it is called.
func New(stateDir string) *mcp.Server {
	d := desk{book.Book[ticket]{Path: filepath.Join(stateDir, "tickets.json")}}
	s := tool.NewServer("orbit", mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}})
	tool.Add(s, "search_docs", tool.Reads, "Search Orbit's product documentation.", searchDocs)
	tool.Add(s, "get_ticket", tool.Reads, "Get one support ticket: its status, title and body.", d.get)
	tool.Add(s, "create_ticket", tool.Adds, "Create a support ticket, and return its id.", d.create)
	tool.Add(s, "delete_ticket", tool.Destroys, "Delete a support ticket for good. This cannot be undone.", d.remove)
	return s
}

type search struct {
	Query string `json:"query" jsonschema:"A question or a few keywords."`
}

func searchDocs(_ context.Context, in search) (string, error) {
	return handbook.Search(docs, in.Query), nil
}

type ticket struct {
	ID     string `json:"id"`
	Title  string `json:"title"`
	Body   string `json:"body"`
	Status string `json:"status"`
}

func (t ticket) Key() string { return t.ID }

type desk struct{ tickets book.Book[ticket] }

type ticketRef struct {
	ID string `json:"ticket_id" jsonschema:"The ticket's id, such as T-001."`
}

func (ref ticketRef) find(page *book.Page[ticket]) (int, error) {
	i := page.Index(ref.ID)
	if i < 0 {
		return 0, fmt.Errorf("there is no ticket %q; check the id", ref.ID)
	}
	return i, nil
}

func (d desk) get(_ context.Context, ref ticketRef) (string, error) {
	page, err := d.tickets.Read()
	if err != nil {
		return "", err
	}
	i, err := ref.find(page)
	if err != nil {
		return "", err
	}
	t := page.Records[i]
	return strings.TrimSpace(fmt.Sprintf("%s (%s): %s\n\n%s", t.ID, t.Status, t.Title, t.Body)), nil
}

type draft struct {
	Title string `json:"title" jsonschema:"The problem in one line."`
	Body  string `json:"body" jsonschema:"The details."`
}

func (d desk) create(ctx context.Context, in draft) (string, error) {
	if strings.TrimSpace(in.Title) == "" {
		return "", errors.New("the title is empty; give the problem in one line")
	}
	var id string
	err := d.tickets.Update(ctx, func(page *book.Page[ticket]) error {
		id = page.NextID("T")
		page.Records = append(page.Records, ticket{ID: id, Title: in.Title, Body: in.Body, Status: "open"})
		return nil
	})
	return "Created " + id + ".", err
}

func (d desk) remove(ctx context.Context, ref ticketRef) (string, error) {
	var id string
	err := d.tickets.Update(ctx, func(page *book.Page[ticket]) error {
		i, err := ref.find(page)
		if err != nil {
			return err
		}
		id = page.Records[i].ID
		page.Records = slices.Delete(page.Records, i, i+1)
		return nil
	})
	return "Deleted " + id + ".", err
}
