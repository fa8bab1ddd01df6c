/**
 * The server that answers a run's own program. It listens on the machine's loopback, and heeds only requests with a
 * secret that the run's proxy adds. The program never sees that secret, and nothing else on the machine has it.
 */

import { randomBytes } from "node:crypto";
import { writeFileSync } from "node:fs";
import type { IncomingMessage, ServerResponse } from "node:http";
import { join } from "node:path";
import type { RequestDecision } from "@anthropic-ai/sandbox-runtime";
import { LIMITS } from "../../../core/base/limits.js";
import { Refusal } from "../../../core/base/refusal.js";
import { toRefusal } from "../../../core/base/usage.js";
import { sha256 } from "../../../core/crypto/hash.js";
import { parseJson } from "../../../core/json/parse.js";
import type { Json } from "../../../core/json/value.js";
import { writeJson } from "../../../core/json/write.js";
import { decode } from "../../../system/files.js";
import { readBody } from "../../../system/http-body.js";
import { listen } from "../../../system/listen.js";
import { type Running, toldInside } from "../running.js";
import { Holders } from "./holders.js";
import { hookReply, hookScript } from "./hook-script.js";
import { type Control, FILES, HOOK_ROUTE, type HookAnswerer, REQUESTS, type Route } from "./protocol.js";

const SECRET_HEADER = "trustchain-run";

/** All the requests in progress together. Each counts as at least `LEAST_BYTES`, so that their number is bounded too. */
const MOST_BYTES = 2 * LIMITS.bytes;
const LEAST_BYTES = 64 * 1024;

export interface Inside {
  /** The proxy's decision on a request to this server, which is no `fetch` call. Undefined for any other request. */
  route(request: Pick<Request, "url">): RequestDecision | undefined;
  /** Writes what the clients need into the run's folder. `proxyUrl` is `HTTP_PROXY` as the program sees it. */
  publish(proxyUrl: string): void;
  close(): Promise<void>;
}

function proxyAt(proxyUrl: string): Control["proxy"] {
  const { hostname, port, username, password } = new URL(proxyUrl);
  const login = Buffer.from(`${decodeURIComponent(username)}:${decodeURIComponent(password)}`).toString("base64");
  return {
    host: hostname === "localhost" ? "127.0.0.1" : hostname,
    port: Number(port),
    authorization: `Basic ${login}`,
  };
}

async function holdersReply(answer: () => Promise<object>, running: Running): Promise<string> {
  const result = await answer().catch(toRefusal);
  return writeJson((result instanceof Refusal ? { error: toldInside(result, running).toJSON() } : result) as Json);
}

export async function serveInside(running: Running, folder: string, hooks: HookAnswerer): Promise<Inside> {
  const secret = randomBytes(32).toString("hex");
  const holders = new Holders(running);
  let reserved = 0;

  const reply = async (request: IncomingMessage, response: ServerResponse): Promise<string | undefined> => {
    const { method, url = "", headers } = request;
    if (method !== "POST" || sha256(String(headers[SECRET_HEADER])) !== sha256(secret)) return undefined;
    if (headers["content-encoding"] !== undefined) return undefined;
    const gone = new AbortController();
    const bytes = Math.max(LEAST_BYTES, Math.min(Number(headers["content-length"] ?? LIMITS.bytes), LIMITS.bytes));
    const isBusy = reserved + bytes > MOST_BYTES;
    reserved += bytes;
    response.once("close", () => {
      reserved -= bytes;
      gone.abort();
    });
    const body = async (): Promise<Buffer> => {
      if (isBusy) throw new Refusal("server_unavailable", "trustchain run has too many calls in progress");
      return readBody(request, LIMITS.bytes);
    };
    const route = url.slice(1) as Route;
    if (Object.hasOwn(REQUESTS, route))
      return holdersReply(async () => holders.answer(route, parseJson(decode(await body())), gone.signal), running);
    const agent = url.slice(HOOK_ROUTE.length);
    if (!url.startsWith(HOOK_ROUTE) || !hooks.patience.has(agent)) return undefined;
    return hookReply(await hooks.answer(agent, body, gone.signal));
  };

  const { createServer } = await import("node:http");
  const server = createServer((request, response) => {
    reply(request, response).then(
      (text) => {
        // A client that is still sending reads no reply.
        request.resume();
        response.statusCode = text === undefined ? 403 : 200;
        response.end(text);
      },
      () => response.destroy(),
    );
  });
  const address = await listen(server, { host: "127.0.0.1", port: 0 });

  return {
    route: ({ url }) =>
      url.startsWith(`http://${address}/`) ? { action: "allow", setHeaders: [[SECRET_HEADER, secret]] } : undefined,
    publish(proxyUrl) {
      const control = { proxy: proxyAt(proxyUrl), server: address };
      writeFileSync(join(folder, FILES.control), writeJson(control), { mode: 0o600 });
      writeFileSync(join(folder, FILES.hook), hookScript(control, hooks.patience), { mode: 0o700 });
    },
    async close() {
      await new Promise((resolve) => {
        server.close(resolve);
        server.closeAllConnections();
      });
      await holders.close();
    },
  };
}
