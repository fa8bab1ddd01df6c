// All that an agent can reach in a test: the scripted model, a git server, and a proxy that answers for every HTTPS host.
// Start it with `unshare --map-root-user --net`, in a folder that has `calls.json`, `key.pem` and `cert.pem`. It prints its
// ports, and adds each request to `requests.jsonl`. It ends with its standard input.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { buffer } from "node:stream/consumers";
import { scriptedModel } from "./model.mjs";

const links = JSON.parse(execFileSync("ip", ["-json", "link"], { encoding: "utf8" }));
if (links.some((link) => link.flags.includes("UP"))) throw new Error("an agent runs only in a new network namespace");
execFileSync("ip", ["link", "set", "lo", "up"]);

function note({ method, url, headers, socket }, body, isTurn) {
  const address = `${socket.encrypted ? "https" : "http"}://${headers.host}${url}`;
  appendFileSync("requests.jsonl", `${JSON.stringify({ method, url: address, headers, body, isTurn })}\n`);
}

const model = scriptedModel(JSON.parse(readFileSync("calls.json", "utf8")), note);

async function git(request, response) {
  const { pathname, search } = new URL(request.url, "http://localhost");
  const env = {
    PATH: process.env.PATH,
    GIT_PROJECT_ROOT: process.cwd(),
    GIT_HTTP_EXPORT_ALL: "1",
    REMOTE_USER: "tester",
    REQUEST_METHOD: request.method,
    PATH_INFO: pathname,
    QUERY_STRING: search.slice(1),
    CONTENT_TYPE: request.headers["content-type"] ?? "",
  };
  const backend = spawn("git", ["http-backend"], { env });
  request.pipe(backend.stdin);
  const output = await buffer(backend.stdout);
  const end = output.indexOf("\r\n\r\n");
  const lines = String(output.subarray(0, end)).split("\r\n");
  const { Status = "200", ...headers } = Object.fromEntries(lines.map((line) => line.split(": ")));
  response.writeHead(Number.parseInt(Status, 10), headers).end(output.subarray(end + 4));
}

const secure = createTlsServer({ key: readFileSync("key.pem"), cert: readFileSync("cert.pem") }, model);
const proxy = createServer().on("connect", (_, socket) => {
  socket.write("HTTP/1.1 200 OK\r\n\r\n");
  secure.emit("connection", socket);
});

const ports = {};
for (const [name, server] of Object.entries({ model: createServer(model), secure, git: createServer(git), proxy })) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  ports[name] = server.address().port;
}
console.log(JSON.stringify(ports));
process.stdin.on("end", () => process.exit()).resume();
