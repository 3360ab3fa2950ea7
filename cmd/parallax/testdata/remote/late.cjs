// A server on the TypeScript SDK that starts late. Its one tool says which era the SDK has held the process to.
const installed = require("node:module").createRequire(process.argv[2] + "/");
const { McpServer } = installed("@modelcontextprotocol/server");
const { serveStdio } = installed("@modelcontextprotocol/server/stdio");

function build({ era }) {
  const server = new McpServer({ name: "late", version: "1" });
  server.registerTool("era", { annotations: { readOnlyHint: true } }, () => ({ content: [{ type: "text", text: era }] }));
  return server;
}

setTimeout(() => serveStdio(build), 2500);
