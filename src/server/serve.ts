/** A gate on the network. The server adds no rule: each route calls the library. */

import { once } from "node:events";
import type { IncomingMessage, Server, ServerResponse } from "node:http";
import { messageOf } from "../core/base/refusal.js";
import { usage } from "../core/base/usage.js";
import type { Stopped } from "../gate/options.js";
import { checkAccess } from "../oversight/recording.js";
import type { WaitingRequest } from "../oversight/token-requests.js";
import { type Address, checkPlainHttp, listen } from "../system/listen.js";
import { clientAddressBehind } from "./client-address.js";
import { Connections } from "./connections.js";
import { Context, type ContextOptions } from "./context.js";
import { SERVER_LIMITS } from "./limits.js";
import { Metrics } from "./metrics.js";
import { Notifier } from "./notify.js";
import { isKnownPath, Responder } from "./responder.js";

export interface ServeOptions extends Omit<ContextOptions, "onWaiting" | "onTokenRequest"> {
  readonly listen: Address;
  /** A certificate chain and its key, in PEM. */
  readonly tls?: { readonly cert: string; readonly key: string };
  /** Says that TLS ends in front of the gate. Without this or `tls`, it listens only on loopback. */
  readonly behindTls?: boolean;
  /** The addresses or ranges of reverse proxies, whose `X-Forwarded-For` says which client is asking. */
  readonly trustProxy?: readonly string[];
  /** A shell command to run when a call or a request for a token starts to wait for a human, and the text for its stdin. */
  readonly onRequest?: { readonly command: string; input(waiting: Stopped | WaitingRequest): string };
  readonly warn?: (message: string) => void;
}

export interface Served {
  readonly url: string;
  /** Stops listening, and resolves once every request that it had accepted is answered. */
  close(): Promise<void>;
}

async function createServer(tls: ServeOptions["tls"]): Promise<Server> {
  const { sending } = SERVER_LIMITS;
  const times = { requestTimeout: sending, headersTimeout: sending, connectionsCheckingInterval: 500 };
  if (!tls) return (await import("node:http")).createServer(times);
  const https = await import("node:https");
  try {
    // Node takes an empty one as none, and would then fail every handshake.
    if (!tls.cert || !tls.key) throw new Error("one is empty");
    return https.createServer({ ...times, ...tls, handshakeTimeout: sending });
  } catch (error) {
    throw usage(
      `the TLS certificate and key cannot be used: ${messageOf(error)}`,
      "both must be PEM, and the key unencrypted",
    );
  }
}

/** A fault that every request meets is told once a minute. */
function sparingly(warn: (message: string) => void): (message: string) => void {
  let last = { message: "", at: 0 };
  return (message) => {
    if (message === last.message && performance.now() - last.at < 60_000) return;
    last = { message, at: performance.now() };
    warn(message);
  };
}

export async function serveGate(options: ServeOptions): Promise<Served> {
  const { listen: address, tls, behindTls, trustProxy, onRequest, warn = () => undefined, ...forGate } = options;
  if (!tls) checkPlainHttp(address, behindTls);
  const addressOf = clientAddressBehind(trustProxy);
  const metrics = new Metrics();
  const notifier = onRequest && new Notifier(onRequest.command, metrics, warn);
  const tell =
    onRequest &&
    ((waiting: Stopped | WaitingRequest) => notifier?.notify(waiting.record, () => onRequest.input(waiting)));
  const context = new Context({ ...forGate, onWaiting: tell, onTokenRequest: tell });
  if ((await context.rootSet()).roots.length === 0) throw usage("a served gate needs a root");
  options.lists?.();
  await checkAccess(await context.access());

  const responder = new Responder(context, metrics, sparingly(warn), addressOf);
  const connections = new Connections(metrics);
  const server = await createServer(tls);
  const running = new Set<Promise<void>>();

  const respond = async (request: IncomingMessage, response: ServerResponse): Promise<void> => {
    const connection = connections.of(request.socket);
    const started = performance.now();
    // A request sent before the last one's answer would get round the limit on connections.
    if (connection?.state !== "idle") return void request.socket.destroy();
    connection.state = "receiving";
    const path = (request.url ?? "").replace(/\?.*/s, "");
    const { status, headers, body } = await responder.reply(request, path, connection);
    const isLast = !server.listening || status === 413 || (!request.complete && request.method === "POST");
    response.writeHead(status, {
      ...headers,
      "cache-control": "no-store",
      "content-length": Buffer.byteLength(body),
      ...(isLast && { connection: "close" }),
    });
    connection.state = "receiving";
    // An answer is held in memory until its sender reads it.
    response.setTimeout(SERVER_LIMITS.sending);
    response.end(body, () => Object.assign(connection, { state: "idle" }));
    const route = isKnownPath(path) ? path : "other";
    metrics.add("trustchain_requests_total", { route, status });
    metrics.add("trustchain_request_seconds_total", { route }, (performance.now() - started) / 1000);
  };
  server.on("connection", (socket) => connections.accept(socket));
  server.on("request", (request, response) => {
    const job: Promise<void> = respond(request, response)
      .catch((error: unknown) => {
        warn(messageOf(error));
        response.destroy();
      })
      .finally(() => running.delete(job));
    running.add(job);
  });

  const url = `${tls ? "https" : "http"}://${await listen(server, address)}`;
  return {
    url,
    async close() {
      const closed = once(server.close(), "close");
      connections.close("idle");
      const late = setTimeout(() => connections.close("idle", "receiving"), SERVER_LIMITS.sending);
      await closed;
      clearTimeout(late);
      await Promise.all(running);
      await notifier?.finish();
    },
  };
}
