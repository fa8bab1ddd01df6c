/** Servers on loopback for a run to speak to, and a project whose token names them. */
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from "node:http";
import { createServer as createSecureServer } from "node:https";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { expect, onTestFinished } from "vitest";
import { finished, newDesk } from "../../support/cli.js";
import { opened, recordsOf } from "../../support/custody.js";

export type Seen = { method?: string; url?: string; headers: IncomingHttpHeaders; body: Buffer };
type Answer = (seen: Seen, response: ServerResponse) => unknown;

export async function newSite() {
  const desk = newDesk();
  const project = desk.path("project");
  const user = desk.path("user");
  for (const folder of [project, user]) mkdirSync(folder);
  const names = "subjectAltName=IP:127.0.0.1,DNS:localhost";
  const line = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=site -addext ${names} -keyout site.key -out site.crt`;
  execFileSync("openssl", line.split(" "), { cwd: desk.folder, stdio: "pipe" });
  for (const name of Object.keys(desk.env)) if (/^(?:GH_|GITHUB_|GIT_|XDG_)|_proxy$/i.test(name)) delete desk.env[name];
  desk.env.HOME = user;
  desk.write("user/.gitconfig", "[user]\nname = Test\nemail = test@example.test\n[init]\ndefaultBranch = main\n");
  await desk.keys("root", "coder");

  async function serve(scheme: "http" | "https", answer: Answer = (_, response) => response.end("served\n")) {
    const seen: Seen[] = [];
    const listener = async (request: IncomingMessage, response: ServerResponse) => {
      const one = { method: request.method, url: request.url, headers: request.headers, body: await buffer(request) };
      seen.push(one);
      answer(one, response);
    };
    const tls = { key: desk.read("site.key"), cert: desk.read("site.crt") };
    const server = scheme === "https" ? createSecureServer(tls, listener) : createServer(listener);
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void server.close().closeAllConnections());
    const { port } = server.address() as AddressInfo;
    return { seen, port, url: `${scheme}://127.0.0.1:${port}` };
  }

  /** Each argument lists the rules of `fetch` entries. */
  async function grant(allow: string[][], ask: string[][] = [], deny: string[][] = []) {
    const entries = (all: string[][]) =>
      all.map((where) => ({ actions: ["fetch"], ...(where.length > 0 && { where }) }));
    const files = [
      { actions: ["read", "write"], where: `path under ${project}` },
      { actions: ["read"], where: `path under ${process.execPath}` },
    ];
    const lists = { allow: [...files, ...entries(allow)], ask: entries(ask), deny: entries(deny) };
    desk.write("grant.json", JSON.stringify({ version: 1, ...lists }));
    await desk.ok("delegate --key root --to coder --grant grant.json -o coder.token");
  }

  function start(script: string, flags: string[] = [], env = {}) {
    const words = ["run", "--token", desk.path("coder.token"), "--root", "root", ...flags, "--", "bash", "-c", script];
    const child = desk.start(words, { cwd: project, env: { NODE_EXTRA_CA_CERTS: desk.path("site.crt"), ...env } });
    onTestFinished(() => void child.kill());
    child.stdin.end();
    return child;
  }

  /** Each request on record, with its outcome. */
  async function requests() {
    const records = desk.exists("home/ledger.db") ? await recordsOf(await opened(desk.path("home/ledger.db"))) : [];
    const all = records.map(({ seq, payload, attachment }) => ({ ...payload, seq, attachment }));
    return all
      .filter(({ gate }) => gate === "request")
      .map(({ seq, verdict, run, attachment }) => ({
        seq,
        verdict,
        run,
        args: JSON.parse(attachment.invocation).payload.args,
        status: all.find(({ of }) => of === seq)?.status,
      }));
  }

  /** Waits for a request to stop for a human after record `after`. */
  async function held(after = 0) {
    const waiting = async () =>
      (await requests()).find((one) => one.verdict === "approval_required" && one.seq > after);
    await expect.poll(waiting, { timeout: 60_000, interval: 100 }).toBeDefined();
    return waiting();
  }

  const answer = (seq: number, how = "--yes") =>
    desk.ok(`approve --pending --request ${seq} --key root --root root ${how}`);
  const run = (...given: Parameters<typeof start>) => finished(start(...given));
  return { desk, project, serve, grant, start, run, requests, held, answer };
}

/** Git's own server, for the repositories in `folder`. It asks for this login. */
export function gitBackend(folder: string, login: string): Answer {
  return async ({ method, url = "", headers, body }, response) => {
    if (headers.authorization !== `Basic ${btoa(login)}`)
      return response.writeHead(401, { "www-authenticate": "Basic" }).end();
    const [path, query = ""] = url.split("?");
    const env = {
      PATH: process.env.PATH,
      GIT_PROJECT_ROOT: folder,
      GIT_HTTP_EXPORT_ALL: "1",
      REMOTE_USER: "me",
      REQUEST_METHOD: method,
      PATH_INFO: path,
      QUERY_STRING: query,
      CONTENT_TYPE: headers["content-type"],
      HTTP_CONTENT_ENCODING: headers["content-encoding"],
      GIT_PROTOCOL: headers["git-protocol"] as string,
    };
    const backend = spawn("git", ["http-backend"], { env });
    backend.stdin.on("error", () => undefined).end(body);
    const output = await buffer(backend.stdout);
    const end = output.indexOf("\r\n\r\n");
    const { Status = "200", ...fields } = Object.fromEntries(
      String(output.subarray(0, end))
        .split("\r\n")
        .map((field) => field.split(": ")),
    );
    response.writeHead(Number.parseInt(Status, 10), fields).end(output.subarray(end + 4));
  };
}
