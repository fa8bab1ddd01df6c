// One agent instructs another over A2A, and that one calls a guarded MCP server. Run it with examples/a2a.sh.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { Role } from "@a2a-js/sdk";
import { ClientFactory } from "@a2a-js/sdk/client";
import { AgentEvent, DefaultRequestHandler, InMemoryTaskStore } from "@a2a-js/sdk/server";
import { jsonRpcHandler, UserBuilder } from "@a2a-js/sdk/server/express";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import express from "express";
import { injectProof } from "trustchain";
import { acceptTask, openAgent } from "trustchain/agent";

const pathOf = (name) => fileURLToPath(import.meta.resolve(name));
const message = (role, content) => ({ messageId: randomUUID(), role, parts: [{ content }] });

// The tools: an ordinary MCP server, behind trustchain mcp guard.
const tools = new Client({ name: "billing", version: "1" });
const server = ["node", pathOf("@modelcontextprotocol/server-everything/dist/index.js")];
const guard = [pathOf("../bin/trustchain.js"), "mcp", "guard", "--root", "root", "--audience", "tools", "--"];
await tools.connect(
  new StdioClientTransport({ command: "node", args: [...guard, ...server], env: process.env, stderr: "ignore" }),
);

// The receiver. It reads the task only from the signed arguments, and acts only under the token that came with them.
async function addUp(args, agent) {
  const proof = await agent.sign("get-sum", args, { audience: "tools" });
  const { content } = await tools.callTool({ name: "get-sum", arguments: injectProof(args, proof) });
  return content[0].text;
}

const executor = {
  async execute({ userMessage }, bus) {
    const handover = userMessage.parts[0]?.content?.value;
    const done = await acceptTask(handover, { key: "billing", root: "root", audience: "billing" }, addUp);
    const value = done.ok ? done.value : `refused: ${done.error.message}`;
    bus.publish(AgentEvent.message(message(Role.ROLE_AGENT, { $case: "text", value })));
    bus.finished();
  },
  async cancelTask() {},
};

const app = express();
const listening = app.listen(0, "127.0.0.1");
await once(listening, "listening");
const url = `http://127.0.0.1:${listening.address().port}/`;
const card = {
  name: "billing",
  supportedInterfaces: [{ url, protocolBinding: "JSONRPC", protocolVersion: "1.0" }],
  capabilities: { extensions: [] },
};
const requestHandler = new DefaultRequestHandler(card, new InMemoryTaskStore(), executor);
app.use(jsonRpcHandler({ requestHandler, userBuilder: UserBuilder.noAuthentication }));

// The sender.
const lead = await openAgent({ key: "lead", token: "lead.token", root: "root" });
const handover = await lead.handOver({
  to: "billing",
  audience: "billing",
  args: { a: 30, b: 12 },
  grant: { allow: [{ actions: ["get-sum"], where: ["a<=100", "b<=100"] }], ttl: "5m" },
});

const billing = await new ClientFactory().createFromAgentCard(card);
async function send(value) {
  const reply = await billing.sendMessage({ message: message(Role.ROLE_USER, { $case: "data", value }) });
  return reply.parts[0].content.value;
}

console.log(`the lead's task:      ${await send(handover)}`);
console.log(`a stranger's copy:    ${await send(handover)}`);
console.log(`the token by itself:  ${await send({ token: handover.token })}`);

await Promise.all([lead.close(), tools.close()]);
listening.close();
