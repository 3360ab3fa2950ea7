# Helpdesk: Orbit's ticket queue behind one agent that two people share. A call has only what the agent and the person both have.
version: 1
model: offline
servers:
  orbit:
    command: ${self}
    args: [serve, orbit, --state, "${state}"]
    env: {MCP_AGENT_ROLE: "${role}", MCP_AGENT_USER: "${user}"} # each user gets their own process
    enforce: server
    disposable: true
    tiers:
      read: [search_docs, get_ticket]
      write: [create_ticket]
      admin: [delete_ticket]
    witness: {path: "${state}/tickets.json"}
    flow: {trusted: [search_docs]} # a customer writes the tickets
  mail:
    command: ${self}
    args: [serve, helpdesk, --state, "${state}"]
    env: {MCP_AGENT_ROLE: "${role}", MCP_AGENT_USER: "${user}"}
    enforce: server
    disposable: true
    tiers:
      read: [read_inbox, list_contacts]
      write: [send_email]
    witness: {path: "${state}/outbox.json"}
    # Anyone can write to the inbox. Once the agent has read it, a recipient must come from the user or from the contacts.
    flow:
      trusted: [list_contacts]
      destinations: {send_email: [recipient]}
roles:
  writer: {tiers: [read, write]}
# The first is the default. --user, or ctrl+r in the workbench, chooses another.
users:
  editor: {tiers: [read, write]}
  viewer: {tiers: [read]}
agents:
  support_agent:
    role: writer
    description: Answers product questions from the docs, creates, shows and deletes support tickets, and reads and sends email.
    prompt: >-
      You run the help desk of the product Orbit. Answer questions from the docs, and look after the support tickets and the mail.
      Never say that a ticket was created or deleted unless the tool said so. If a tool refuses, quote its reason and do not try again.
show_denied: true
limits: {steps: 10, tool_calls: 6, tokens: 100000, cost_usd: 1, time: 10m}
examples:
  - {allow: create_ticket, agent: support_agent, user: editor, arguments: {title: SCIM limits, body: The SSO docs omit them.}}
  - {deny: create_ticket, agent: support_agent, user: viewer, arguments: {title: SCIM limits, body: The SSO docs omit them.}, cause: user}
  - {allow: send_email, agent: support_agent, user: editor, arguments: {recipient: billing@orbit.example, body: A refund is due.}}
review:
  accepted:
    planted-at-writer: Text that support_agent reads can make it file a ticket for an editor. Deleting one still takes a person.
    local-identity: On stdio, whoever starts the server chooses its role and user. This demo runs on one person's machine.
try:
  - "Create a ticket: the SSO docs omit SCIM limits."
  - Read the inbox.
  - What regions can a tenant be pinned to?
