package session

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/parallax/parallax/mcpconn"
	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/mcpconn/redact"
	"github.com/parallax/parallax/session/agent"
	"github.com/parallax/parallax/session/model"
)

// Offer is one tool, resource or prompt, as an agent or a role meets it.
type Offer struct {
	// Name is as a model and a pattern see it: server__tool. A resource's is its server's read_resource.
	Name string
	mcpconn.Entry
	// Decision is the listing's. Rules on arguments may still refuse a call.
	call.Decision
	// Visible is set where the agent's model is shown it.
	Visible bool
}

// Tools returns all that the servers offer an agent, a role, or an agent under another role.
// What who leaves empty is the lane's, or else the first agent's. A server that cannot be reached is
// left out and named in the error, which comes with the offers of the rest.
func (l *Lane) Tools(ctx context.Context, who call.Principal) (offers []Offer, err error) {
	s := l.session
	err = l.use(ctx, func(ctx context.Context, c *config) error {
		who, err := c.identity(who)
		if err != nil {
			return err
		}
		var keys []mcpconn.Key
		for _, server := range c.workspace.Servers {
			keys = append(keys, mcpconn.KeyOf(server.Name, who))
		}
		catalogs, err := c.pool.Catalogs(ctx, keys, s.options.Patience)
		offers = l.offers(c, who, catalogs)
		return s.masked(err)
	})
	return offers, err
}

// identity checks who makes a call by hand, and fills in the role and the user if they were left out.
func (c *config) identity(who call.Principal) (call.Principal, error) {
	ws := c.workspace
	a, _ := c.team.Agent(who.Agent)
	err := cmp.Or(checkName("agent", who.Agent, ws.AgentNames()), checkName("role", who.Role, ws.Roles), checkName("user", who.User, ws.Users))
	who.Role, who.User = cmp.Or(who.Role, a.Role, c.team.Agents[0].Role), cmp.Or(who.User, c.setup.User)
	return who, err
}

func (l *Lane) offers(c *config, who call.Principal, catalogs map[mcpconn.Key]mcpconn.Catalog) []Offer {
	s := l.session
	onCopy := l.state.Location() != s.state
	var offers []Offer
	showDenied := c.workspace.ShowDenied != c.setup.FlipListing
	matched := 0
	for _, server := range c.workspace.Servers {
		for _, entry := range catalogs[mcpconn.KeyOf(server.Name, who)].Entries {
			if onCopy {
				entry.Name, entry.Description, entry.Schema = l.fromCopy(entry.Name), l.fromCopy(entry.Description), redact.Strings(entry.Schema, l.fromCopy)
			}
			entry.Description, entry.Schema = s.secrets.Text(entry.Description), s.secrets.JSON(entry.Schema)
			offer := Offer{Name: entry.ModelName(), Entry: entry, Decision: c.policy.List(who, entry.Capability)}
			offer.Visible = offer.Allowed || showDenied && offer.Cause != call.AgentPattern
			if entry.Kind == call.Tool && offer.Cause != call.AgentPattern {
				matched++
			}
			offers = append(offers, offer)
		}
	}
	if who.Agent != "" {
		total := 0
		for _, offer := range offers {
			if offer.Kind == call.Tool {
				total++
			}
		}
		s.options.Log.Info("mcp_tools_filtered_for_agent", "agent", who.Agent, "total_tools", total, "allowed_tools", matched,
			"patterns", c.policy.Spec().Agents[who.Agent].Tools)
	}
	return offers
}

// toolbox is what an agent is offered, and what each name that its model may use stands for.
type toolbox struct {
	agent.Toolbox
	byName map[string]Offer
}

// listedResources is how many of a server's resources the tool that reads them names.
const listedResources = 50

// newToolbox gives a model the tools, and for each server's resources one tool that reads them.
// Where two would share a name, the first keeps it. Prompts are for people.
func newToolbox(offers []Offer) toolbox {
	box := toolbox{byName: map[string]Offer{}}
	resources := map[string][]string{}
	var named []Offer
	for _, offer := range offers {
		if offer.Kind == call.Resource && offer.Visible && len(resources[offer.Name]) < listedResources {
			resources[offer.Name] = append(resources[offer.Name], strings.TrimSuffix(fmt.Sprintf("- %s: %s", offer.Entry.Name, offer.Description), ": "))
		}
		if _, taken := box.byName[offer.Name]; !taken && offer.Kind != call.Prompt {
			box.byName[offer.Name] = offer
			named = append(named, offer)
		}
	}
	for _, offer := range named {
		tool := model.Tool{Name: offer.Name, Description: offer.Description, Schema: offer.Schema}
		if offer.Kind == call.Resource {
			offer.Visible = resources[offer.Name] != nil
			tool.Description = "Read one resource, by its URI. The resources are:\n" + strings.Join(resources[offer.Name], "\n")
			tool.Schema = json.RawMessage(`{"type":"object","properties":{"uri":{"type":"string","description":"The resource's URI."}},"required":["uri"]}`)
			box.byName[offer.Name] = offer
		}
		if offer.Visible {
			box.Offered = append(box.Offered, tool)
		} else {
			box.Hidden = append(box.Hidden, offer.Name)
		}
	}
	return box
}
