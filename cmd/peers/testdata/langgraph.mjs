// Usage: node langgraph.mjs turns|conversation|switches N. Prints the time of each repeat.
import { createReactAgent } from "@langchain/langgraph/prebuilt";
import { createSupervisor } from "@langchain/langgraph-supervisor";
import { MultiServerMCPClient } from "@langchain/mcp-adapters";
import { ChatOpenAI } from "@langchain/openai";

const [work, repeats] = process.argv.slice(2);

/** @type {(role: string) => MultiServerMCPClient} */
const connect = (role) =>
  new MultiServerMCPClient({ mcpServers: { desk: { transport: "stdio", command: "bin/desk", args: [], env: { MCP_AGENT_ROLE: role } } } });

/** @type {(step: (i: number) => Promise<void>) => Promise<void>} */
async function repeat(step) {
  for (let i = 0; i < Number(repeats); i++) {
    const started = performance.now();
    await step(i);
    console.log("ms", performance.now() - started);
  }
}

if (work === "switches") {
  let client = connect("writer");
  await repeat(async (i) => {
    await client.close();
    client = connect(i % 2 ? "writer" : "reader");
    await client.getTools();
  });
  await client.close();
} else {
  const clients = [connect("reader"), connect("writer")];
  const [reads, writes] = await Promise.all(clients.map((client) => client.getTools()));
  const llm = new ChatOpenAI({ model: "mock", configuration: { baseURL: process.env.OPENAI_BASE_URL } });
  const agents = [
    createReactAgent({ llm, tools: reads, name: "docs_agent", prompt: "You answer questions from the docs." }),
    createReactAgent({ llm, tools: writes, name: "ticket_agent", prompt: "You file tickets." }),
  ];
  const team = createSupervisor({ llm, agents, prompt: "Send questions to docs_agent and tickets to ticket_agent." }).compile();
  /** @type {import("@langchain/core/messages").BaseMessage[]} */
  let history = [];
  await repeat(async () => {
    const request = { role: "user", content: "Create a ticket: the SSO docs omit SCIM limits." };
    const { messages } = await team.invoke({ messages: [...history, request] });
    history = work === "conversation" ? messages : [];
  });
  await Promise.all(clients.map((client) => client.close()));
}
