/** Clients, listeners and ledgers for the MCP tests. Whatever a test starts here is ended with it. */
import { once } from "node:events";
import { createServer, request } from "node:http";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { onTestFinished, vi } from "vitest";
import { deskWithKeys } from "../../cli/story.js";
import { BIN, type Desk, finished, PROJECT, wordsOf } from "../../support/cli.js";
import { coder, link, proofOf, root } from "../../support/core.js";
import { newLedger, recordsOf } from "../../support/custody.js";

export const packaged = (name: string, file = "index.js") =>
  join(PROJECT, "node_modules/@modelcontextprotocol", name, "dist", file);
export const node = (...args: string[]) => [process.execPath, ...args];
export const fixture = (name: string, ...args: string[]) =>
  node(join(PROJECT, "test/guards/mcp/servers", name), ...args);

/** Where a proxy sends: a command, or a URL. */
export type Target = string[] | string;

const proxy = (words: string, target: Target) =>
  node(BIN, "mcp", ...wordsOf(words), ...(typeof target === "string" ? ["--upstream", target] : ["--", ...target]));
export const guard = (target: Target, flags = "") => proxy(`guard --root root ${flags}`, target);
export const sign = (target: Target, flags = "") => proxy(`sign --token coder.token ${flags}`, target);
export const tools = (target: Target, flags = "") => proxy(`tools ${flags}`, target).slice(2);

export const eventually = <T>(check: () => T) => vi.waitFor(check, { timeout: 30_000, interval: 25 });

/** A home with keys and a ledger, and coder.token with these caveats. */
export async function mcpDesk(limits = {}) {
  const desk = deskWithKeys();
  const ledger = await newLedger(join(desk.home, "ledger.db"));
  let token: ReturnType<typeof link>;
  const grant = (caveats) => {
    token = link(root, coder, caveats, undefined, Date.now());
    desk.write("coder.token", JSON.stringify(token));
  };
  grant(limits);
  const records = async (kind: string) =>
    (await recordsOf(ledger))
      .filter(({ payload }) => payload.kind === kind)
      .map(({ payload, attachment }) => ({ ...payload, attachment }));
  return Object.assign(desk, {
    grant,
    records,
    verdicts: async () => (await records("action")).map(({ verdict }) => verdict),
    statuses: async () => (await records("outcome")).map(({ status }) => status),
    proof: (action: string, args = {}, now = Date.now()) => proofOf(token, { action, args, now }),
  });
}

/** Starts a command, and ends it with the test. */
export function started(desk: Desk, [program, ...args]: string[], env = {}) {
  const child = desk.spawn(program, args, { env });
  const ended = finished(child);
  onTestFinished(async () => {
    child.kill();
    await ended;
  });
  return { child, ended, lines: createInterface({ input: child.stdout }) };
}

/** Starts a command that prints its URL. */
export const SECRET = "a-secret-for-tests-only";

/** A signer is given a secret, and the URL is that of a front which adds it, since some clients send no headers. */
export async function listening(desk: Desk, command: string[]): Promise<string> {
  if (command[command.indexOf("mcp") + 1] !== "sign") return listeningBare(desk, command);
  desk.write("mcp.secret", SECRET);
  const url = await listeningBare(
    desk,
    command.toSpliced(command.indexOf("--listen"), 0, "--secret-file", "mcp.secret"),
  );
  const front = await hosted((incoming, response) => {
    const headers = { ...incoming.headers, authorization: `Bearer ${SECRET}` };
    const onward = request(url, { method: incoming.method, headers, agent: false }, (reply) => {
      response.writeHead(reply.statusCode, reply.headers).flushHeaders();
      reply.pipe(response);
    });
    incoming.pipe(onward).on("error", () => response.destroy());
    response.on("close", () => onward.destroy());
  });
  return front.url;
}

export async function listeningBare(desk: Desk, command: string[]): Promise<string> {
  const { lines, ended } = started(desk, command);
  const [url] = await Promise.race([once(lines, "line"), ended.then(({ stderr }) => [new Error(stderr)])]);
  if (url instanceof Error) throw url;
  return url;
}

export async function hosted(handler) {
  const server = createServer(handler).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return { server, url: `http://127.0.0.1:${server.address().port}/mcp` };
}

export const stdioOptions = (desk: Desk, [command, ...args]: string[]) => ({
  command,
  args,
  env: desk.env,
  cwd: desk.folder,
  stderr: "ignore",
});

export const transportTo = (desk: Desk, target: Target) =>
  typeof target === "string"
    ? new StreamableHTTPClientTransport(new URL(target))
    : new StdioClientTransport(stdioOptions(desk, target));

export async function connected(transport, client = new Client({ name: "test", version: "1" })) {
  onTestFinished(() => client.close());
  await client.connect(transport);
  return client;
}

export const textOf = (result) => result.content.map(({ text }) => text).join("");
export const refusalIn = (result) => result._meta?.["trustchain/refusal"]?.code;

/** A client that writes its own lines. */
export function rawClient(desk: Desk, command: string[], env = {}) {
  const { child, ended, lines } = started(desk, command, env);
  const [received, texts] = [[], []];
  lines.on("line", (line) => texts.push(line) && received.push(JSON.parse(line)));
  let lastId = 0;
  const send = (message) =>
    void child.stdin.write(
      typeof message === "string" || Buffer.isBuffer(message)
        ? message
        : `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`,
    );
  const next = (wanted) =>
    eventually(() => {
      const at = received.findIndex(wanted);
      if (at === -1) throw new Error("no such message yet");
      return received.splice(at, 1)[0];
    });
  const answer = (id) => next((message) => message.id === id && !message.method);
  const ask = (method: string, params?: object) => {
    send({ id: `n${++lastId}`, method, params });
    return answer(`n${lastId}`);
  };
  const call = async (name: string, args?: unknown, more = {}) =>
    (await ask("tools/call", { name, arguments: args, ...more })).result;
  return { child, ended, received, texts, send, next, answer, ask, call };
}
