// A server of revision 2026-07-28 only, on the second SDK: on stdio or, given "http", on loopback.
import { appendFileSync } from "node:fs";
import { createServer } from "node:http";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, fromJsonSchema, inputRequired, McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

const said = (text) => ({ content: [{ type: "text", text }] });
const taking = (properties) => ({
  inputSchema: fromJsonSchema({ type: "object", properties, additionalProperties: false }),
});
const confirm = inputRequired.elicit({
  message: "Sure?",
  requestedSchema: { type: "object", properties: { sure: { type: "boolean" } } },
});

let handler;

function build() {
  const server = new McpServer({ name: "modern", version: "1" });
  server.registerTool("locate", taking({ region: { type: "string", "x-mcp-header": "Region" } }), ({ region }) =>
    said(`in ${region}`),
  );
  // It asks twice: first with no state, and then with some.
  server.registerTool("deploy", taking({ env: { type: "string" } }), ({ env }, { mcpReq }) => {
    if (mcpReq.requestState() === "asked twice") return said(`deployed to ${env}`);
    return inputRequired({ inputRequests: { confirm }, ...(mcpReq.inputResponses && { requestState: "asked twice" }) });
  });
  server.registerTool("wait", taking({ label: { type: "string" } }), async ({ label }, { mcpReq }) => {
    const { progressToken } = mcpReq._meta;
    const aborted = new Promise((resolve) => mcpReq.signal.addEventListener("abort", resolve));
    await mcpReq.notify({ method: "notifications/progress", params: { progressToken, progress: 1, message: label } });
    await aborted;
    appendFileSync("cancelled.log", label);
    return said("too late");
  });
  server.registerTool("change", taking({}), () => {
    if (handler) handler.notify.toolsChanged();
    else server.sendToolListChanged();
    return said("changed");
  });
  return server;
}

if (process.argv[2] === "http") {
  handler = createMcpHandler(build, { legacy: "reject" });
  const http = createServer(toNodeHandler(handler)).listen(0, "127.0.0.1", () =>
    console.log(`http://127.0.0.1:${http.address().port}/mcp`),
  );
} else serveStdio(build, { legacy: "reject" });
