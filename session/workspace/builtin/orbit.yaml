# A Parallax workspace: the servers, who may call what on them, and the agents that do.
# `parallax check` validates it and prints what is in effect. Paths are relative to this file.
version: 1

# offline is a small planner, not an LLM, and needs no key. Others: anthropic:NAME, ollama:NAME, openai:NAME.
model: offline

servers:
  # Orbit is a made-up product's docs and ticket queue, served by Parallax itself. One of your own looks like:
  #   files: {command: npx, args: [-y, "@modelcontextprotocol/server-filesystem", ./notes]}
  #   crm: {url: "https://example.com/mcp", headers: {Authorization: "Bearer ${CRM_TOKEN}"}}
  orbit:
    command: ${self}
    args: [serve, orbit, --state, "${state}"]
    env: {MCP_AGENT_ROLE: "${role}"} # each role gets its own process
    enforce: server # it checks the role itself; leave this out for a server that knows no roles
    disposable: true # all of its state is under ${state}; leave this out for real data
    tiers: # names or patterns; any other tool takes its tier from the server's hints
      read: [search_docs, get_ticket]
      write: [create_ticket]
      admin: [delete_ticket] # no role can hold admin: a person approves each such call
    witness: {path: "${state}/tickets.json"} # read before and after each write, to show what changed

roles:
  reader: {tiers: [read]}
  writer: {tiers: [read, write]}

# The supervisor routes by the descriptions. An agent's `tools` patterns, such as ["orbit__get_*"], narrow its role.
agents:
  docs_agent:
    role: reader
    description: Answers product questions from the docs, such as what is supported, how it works and its limits.
    prompt: >-
      You answer questions about the product Orbit. You know nothing of it yourself, so first make a tool call that
      searches the docs. Then answer in a sentence or two, only from what they say, or say that they do not cover it.
      If a tool refuses or fails, report that plainly and do not try again.
  ticket_agent:
    role: writer
    description: Creates, shows and deletes support tickets. Takes any request to file a ticket or report a bug.
    prompt: >-
      You look after Orbit's support tickets. Give a new ticket a short title and a body with the user's details, then
      reply with its id. Never say that a ticket was created or deleted unless the tool said so. If a tool refuses,
      quote its reason and do not try again.

# Agents are offered even the tools that their role may not call, so that the refusal can be seen.
show_denied: true

# Each bounds one whole turn.
limits: {steps: 10, tool_calls: 6, tokens: 100000, cost_usd: 1, time: 10m}

# `parallax check` fails if the policy decides any of these otherwise.
examples:
  - {allow: create_ticket, role: writer, arguments: {title: SCIM limits, body: The SSO docs omit them.}}
  - {deny: create_ticket, role: reader, arguments: {title: SCIM limits, body: The SSO docs omit them.}, cause: tier}
  - {deny: delete_ticket, role: writer, arguments: {ticket_id: T-001}, cause: admin}

# Risks that `parallax review` finds, and why they are accepted here.
review:
  purpose: Orbit answers product questions from its docs, and files support tickets.
  accepted:
    confused-deputy: Anyone who can ask may be routed to ticket_agent. Its writes only add, and each is audited.
    planted-at-writer: Text that ticket_agent reads can make it file a ticket. Deleting one still takes a person.
    local-identity: On stdio, whoever starts the server chooses its role. This demo runs on one person's machine.
    anonymous-user: The server knows the agent's role and not who asked. This demo has one user.

# Offered on the first screen.
try:
  - "Create a ticket: the SSO docs omit SCIM limits."
  - What regions can a tenant be pinned to?
  - Delete ticket T-001.
