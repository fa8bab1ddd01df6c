// A server whose answers the official client takes, and a strict parser would not. On stdio or, given "http", on loopback.
import { createServer } from "node:http";
import { createInterface } from "node:readline";
import { gzipSync } from "node:zlib";

const holding = (value) => `{"content":[],"structuredContent":{"value":${value}}}`;

const RESULTS = {
  half: () => '{"content":[{"type":"text","text":"cut \\ud83d"}]}',
  latin: () => '{"content":[{"type":"text","text":"caf\xe9"}]}',
  twice: () => '{"content":[],"isError":false,"isError":true}',
  deep: () => holding(`${"[".repeat(200)}${"]".repeat(200)}`),
  many: () => holding(`[${"0,".repeat(1_100_000)}0]`),
  numbers: () => holding(`[1e999,-0,1.50,0.${"3".repeat(200)},"\\udc00"]`),
  proto: () => holding('{"__proto__":{"a":1},"\\ud800":1,"b":1,"b":2}'),
};

function answer({ id, method, params }) {
  const greeting = {
    protocolVersion: "2025-11-25",
    capabilities: { tools: {} },
    serverInfo: { name: "quirky", version: "1" },
  };
  const result = method === "initialize" ? JSON.stringify(greeting) : (RESULTS[params?.name]?.() ?? holding(1));
  const spelled = { textId: `"${id}"`, decimalId: `${id}.0` }[params?.name] ?? id;
  return Buffer.from(`{"jsonrpc":"2.0","id":${spelled},"result":${result}}`, "latin1");
}

const framed = (before, body, after) => Buffer.concat([Buffer.from(before), body, Buffer.from(after)]);

async function serve(request, response) {
  const message = JSON.parse(Buffer.concat(await request.toArray()).toString() || "{}");
  if (message.id === undefined) return response.writeHead(message.method ? 202 : 405).end();
  const [body, json] = [answer(message), { "content-type": "application/json" }];
  const [status, headers, sent] = {
    batch: [200, json, framed("[", body, "]")],
    created: [201, json, body],
    zipped: [200, { ...json, "content-encoding": "gzip" }, gzipSync(body)],
    events: [200, { "content-type": "text/event-stream; charset=iso-8859-1" }, framed("\ufeffdata: ", body, "\n\n")],
  }[message.params?.name] ?? [200, json, body];
  response.writeHead(status, headers).end(sent);
}

if (process.argv[2] === "http") {
  const http = createServer(serve).listen(0, "127.0.0.1", () =>
    console.log(`http://127.0.0.1:${http.address().port}/mcp`),
  );
} else {
  for await (const line of createInterface({ input: process.stdin })) {
    const message = JSON.parse(line);
    if (message.id !== undefined) process.stdout.write(framed("", answer(message), "\n"));
  }
}
