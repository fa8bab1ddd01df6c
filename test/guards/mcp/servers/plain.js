// A server with no SDK under it. It accepts anything, and writes each line that reaches it to seen.log.
import { spawn } from "node:child_process";
import { appendFileSync } from "node:fs";
import { createInterface } from "node:readline";

const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
const said = (text) => ({ content: [{ type: "text", text }] });
const tool = (name, ...names) => ({
  name,
  inputSchema: { type: "object", properties: Object.fromEntries(names.map((one) => [one, {}])) },
});
const pages = [[tool("echo", "path", "n", "N"), tool("hang"), tool("crash")], [tool("late", "path")]];

const CALLS = {
  hang: () => undefined,
  crash: () => process.exit(7),
  fail: () => ({ ...said("it failed"), isError: true }),
  environment: () => said(Object.keys(process.env).join(" ")),
  task: () => ({ task: { taskId: "t1", status: "working" } }),
  say: ({ params }) => said(params.arguments.text),
  raw({ id, params }) {
    process.stdout.write(`${params.arguments.text.replace("ID", id)}\n`);
  },
  chatter({ id, params }) {
    const { progressToken } = params._meta;
    for (const progress of [1, 2, 3]) send({ method: "notifications/progress", params: { progressToken, progress } });
    send({ id, result: said("done") });
    send({ method: "notifications/message", params: { level: "info", data: "after" } });
  },
  change() {
    pages[0][0] = tool("echo", "n");
    send({ method: "notifications/tools/list_changed" });
    return said("changed");
  },
  // Neither it nor its child will end unless killed.
  linger() {
    const stubborn = "process.on('SIGTERM', () => {}); setInterval(() => {}, 1000)";
    process.on("SIGTERM", () => undefined);
    return said(`${process.pid} ${spawn(process.execPath, ["-e", stubborn], { stdio: "ignore" }).pid}`);
  },
};

function resultOf(message, line) {
  const { method, params } = message;
  if (method === "initialize")
    return {
      protocolVersion: "2025-11-25",
      capabilities: { tools: {}, resources: {}, prompts: {} },
      serverInfo: { name: "plain", version: "1" },
    };
  if (method === "tools/list") return params?.cursor ? { tools: pages[1] } : { tools: pages[0], nextCursor: "2" };
  return method === "tools/call" && CALLS[params.name] ? CALLS[params.name](message) : said(line);
}

createInterface({ input: process.stdin }).on("line", (line) => {
  appendFileSync("seen.log", `${line}\n`);
  const message = JSON.parse(line);
  const result = message.method && message.id !== undefined && resultOf(message, line);
  if (result) send({ id: message.id, result });
});
