package offline_test

import (
	"testing"

	"github.com/parallax/parallax/session/model"
)

func handoff(agent, description, tools string) model.Tool {
	return model.Tool{Name: model.HandoffPrefix + agent, Description: description + "\nTools: " + tools}
}

// orbitTeam gives both agents every tool, so only their descriptions tell them apart.
func orbitTeam() []model.Tool {
	const all = "search_docs, get_ticket, create_ticket, delete_ticket"
	return []model.Tool{
		handoff("ticket_agent", "Creates, shows and deletes support tickets.", all),
		handoff("docs_agent", "Answers product questions.", all),
	}
}

func TestRouting(t *testing.T) {
	t.Parallel()
	expect(t, orbitTeam(), nil, [][2]string{
		{"Create a ticket: the SSO docs omit SCIM limits.", `transfer_to_ticket_agent {"reason":"asks to create a ticket; it has create_ticket"}`},
		{"File a ticket about the product docs.", "transfer_to_ticket_agent"},
		{"Delete T-001.", "transfer_to_ticket_agent"},
		{"Look up billing.", "transfer_to_docs_agent"},
		{"Show T-001.", "transfer_to_ticket_agent"},
		{"Does Orbit SSO support SAML?", `transfer_to_docs_agent {"reason":"asks a question; it has search_docs"}`},
		{"What regions can a tenant be pinned to?", "transfer_to_docs_agent"},
		{"Is SCIM in beta? Then create a ticket: find out when it ships.",
			`transfer_to_docs_agent {"reason":"asks a question; it has search_docs","task":"Is SCIM in beta?","needs_another_agent":true}` + "\n" +
				`transfer_to_ticket_agent {"reason":"asks to create a ticket; it has create_ticket","task":"create a ticket: find out when it ships.","needs_another_agent":false}`},
		{"Good morning", "I am the offline planner, not a language model: I match your words to tools. I can pass a request to:\n\n- `ticket_agent`: Creates, shows and deletes support tickets.\n"},
		{"Make me a sandwich.", "No agent here does that."},
	})
	expect(t, orbitTeam(), []string{"Create a ticket: a", "Created T-001."}, [][2]string{{"Show it.", "transfer_to_ticket_agent"}})
}

func TestAnAgentThatHandedBackIsPassedOver(t *testing.T) {
	t.Parallel()
	const fromTicket, fromDocs = "\n\nHand-back from ticket_agent:\nNot mine.", "\n\nHand-back from docs_agent:\nNor mine."
	expect(t, orbitTeam(), nil, [][2]string{
		{"Delete T-001." + fromTicket, "transfer_to_docs_agent"},
		{"Make me a sandwich." + fromTicket, "No other agent here does that."},
		{"Delete T-001." + fromTicket + fromDocs, "Every agent has handed the request back."},
	})
}

func TestRoutingByToolNames(t *testing.T) {
	t.Parallel()
	team := []model.Tool{
		handoff("first", "Answers questions from the wiki.", "search_pages, update_page"),
		handoff("second", "Runs the fleet.", "deploy, job_status"),
	}
	expect(t, team, nil, [][2]string{
		{"Deploy build 7.", `transfer_to_second {"reason":"asks to deploy build 7; it has deploy"}`},
		{"What is the status of the nightly job?", `transfer_to_second {"reason":"asks about \"status\" and \"job\"; it has job_status"}`},
		{"Where is job 12?", "transfer_to_second"},
		{"Has NIGHTLY-X finished?", "transfer_to_second"},
		{"Edit the page on deploys.", "transfer_to_first"},
		{"Who owns billing?", "transfer_to_first"},
		{`Call k__deploy with {"page": "wiki"}`, "transfer_to_second"},
	})
}

func TestAStatementFollowsTheDescriptions(t *testing.T) {
	t.Parallel()
	const statement = "Export is broken since Monday."
	team := orbitTeam()
	expect(t, team, nil, [][2]string{{statement, "transfer_to_docs_agent"}})
	team[0].Description = "Files whatever is broken. " + team[0].Description
	expect(t, team, nil, [][2]string{{statement, "transfer_to_ticket_agent"}})
}
