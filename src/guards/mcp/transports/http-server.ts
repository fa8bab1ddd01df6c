/** Serves clients over Streamable HTTP, at `/mcp`, in either revision. */
import { randomUUID } from "node:crypto";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { messageOf, Refusal } from "../../../core/base/refusal.js";
import type { Json } from "../../../core/json/value.js";
import { readBody } from "../../../system/http-body.js";
import { type Address, checkPlainHttp, listen } from "../../../system/listen.js";
import { type Arrival, Relay, type Service } from "../protocol/relay.js";
import { isRequest, MESSAGE_BYTES, type Message, readFromClient, respond, Unreadable } from "../protocol/rpc.js";
import { type Access, forbidden, showsSecret } from "./access.js";
import { argumentMismatch, isStateless, SESSION } from "./headers.js";
import { mediaType } from "./http-body.js";
import { badRequest, unsupportedVersion } from "./http-checks.js";
import { HttpReply, reject, sendJson } from "./http-reply.js";
import { HttpSession } from "./http-session.js";
import { droppingOutbox } from "./outbox.js";

export interface Listening {
  readonly url: string;
  close(): Promise<void>;
}

interface ListenerAccess extends Access {
  /** Whether TLS ends in front of the listener, which may then be reached from other machines. */
  readonly behindTls?: boolean;
  /** What every request must carry as its bearer token. */
  readonly secret?: string;
}

/** Each may be a process, and opening one takes no proof. */
const MOST_SESSIONS = 64;

export async function serveHttp(service: Service, address: Address, access: ListenerAccess = {}): Promise<Listening> {
  checkPlainHttp(address, access.behindTls);
  const endpoint = new Endpoint(service, access);
  const server = createServer((request, response) => {
    endpoint.handle(request, response).catch((error: unknown) => {
      if (response.headersSent) return void response.destroy();
      reject(response, error instanceof Refusal && error.code === "too_large" ? 413 : 500, messageOf(error));
      request.resume();
    });
  });
  return {
    url: `http://${await listen(server, address)}/mcp`,
    async close() {
      server.close();
      await endpoint.close();
      server.closeAllConnections();
    },
  };
}

class Endpoint {
  /** From the least recently used. */
  private readonly sessions = new Map<string, HttpSession>();
  /** Requests of revision 2026-07-28 belong to no session, and all go through this one. */
  private shared: Relay | undefined;
  private readonly closing = new Set<Promise<unknown>>();
  private readonly outbox = droppingOutbox();
  private closed = false;

  constructor(
    private readonly service: Service,
    private readonly access: ListenerAccess,
  ) {}

  async handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const barred = forbidden(request, this.access);
    if (barred) return reject(response, 403, barred);
    if (this.access.secret !== undefined && !showsSecret(request, this.access.secret)) {
      response.setHeader("www-authenticate", "Bearer");
      return reject(response, 401, "send this listener's secret, as Authorization: Bearer SECRET");
    }
    if (request.url?.split("?")[0] !== "/mcp") return reject(response, 404, "the endpoint is /mcp");
    if (request.method === "POST") return this.post(request, response);
    if (!request.headers[SESSION] || (request.method !== "GET" && request.method !== "DELETE")) {
      return reject(response.setHeader("allow", "POST"), 405, "send each message with POST");
    }
    const unsupported = unsupportedVersion(request.headers);
    if (unsupported) return sendJson(response, 400, respond(null, unsupported));
    const session = this.sessionOf(request, response);
    if (request.method === "GET" || !session) return session?.get(response);
    this.leave(request.headers[SESSION] as string);
    response.end();
  }

  async close(): Promise<void> {
    this.closed = true;
    for (const id of this.sessions.keys()) this.leave(id);
    if (this.shared) this.retire(this.shared);
    await Promise.all(this.closing);
  }

  private async post(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { headers } = request;
    if (mediaType(request) !== "application/json" || (headers["content-encoding"] ?? "identity") !== "identity") {
      return reject(response, 415, "the body must be application/json, in UTF-8 and not compressed");
    }
    await (this.sessions.get(String(headers[SESSION]))?.turn() ?? this.shared?.unsent.turn());
    const body = await readBody(request, MESSAGE_BYTES.client);
    const message = readFromClient(body);
    if (message instanceof Unreadable) return sendJson(response, 400, message.answer());
    if (this.closed) return reject(response, 503, "the listener is closing", message.id);
    const fault = badRequest(headers, message);
    if (fault) return sendJson(response, 400, respond(message.id ?? null, fault));
    if (isStateless(headers, message)) {
      // It would settle the revision of a server that others share.
      if (message.method === "initialize") return reject(response, 400, "this revision has no initialize", message.id);
      const mismatch = (tool?: Json): string | undefined => argumentMismatch(headers, message, tool);
      return this.stateless(message, { bytes: body.length, mismatch }, response);
    }
    const opens = message.method === "initialize" && !headers[SESSION];
    (opens ? this.open(response) : this.sessionOf(request, response))?.post(message, body.length, response);
  }

  private stateless(message: Message, arrival: Arrival, response: ServerResponse): void {
    if (!isRequest(message)) {
      response.writeHead(202).end();
      return;
    }
    const lost = (reason: string): void => {
      if (this.shared !== relay) return;
      this.service.warn(reason);
      this.retire(relay);
    };
    const relay: Relay = this.shared ?? new Relay(this.service, { shared: true, emit: () => undefined, lost });
    this.shared = relay;
    const reply = new HttpReply(response, this.outbox);
    const pending = relay.accept(message, { ...arrival, emit: (answer) => reply.send(answer) });
    response.on("close", () => pending && relay.cancel(pending));
  }

  private open(response: ServerResponse): HttpSession | undefined {
    if (this.sessions.size >= MOST_SESSIONS) {
      const [idle] = [...this.sessions].find(([, session]) => session.isIdle) ?? [];
      if (!idle) return void reject(response, 503, `${MOST_SESSIONS} sessions are already open`);
      this.leave(idle);
    }
    const id = randomUUID();
    const session = new HttpSession(this.service, () => this.leave(id));
    this.sessions.set(id, session);
    response.setHeader(SESSION, id);
    return session;
  }

  private sessionOf({ headers }: IncomingMessage, response: ServerResponse): HttpSession | undefined {
    const id = headers[SESSION];
    if (typeof id !== "string") return void reject(response, 400, "there is no session: send initialize first");
    const session = this.sessions.get(id);
    if (!session) return void reject(response, 404, "the session has ended: send initialize again");
    this.sessions.delete(id);
    this.sessions.set(id, session);
    return session;
  }

  private leave(id: string): void {
    const session = this.sessions.get(id);
    this.sessions.delete(id);
    if (session) this.retire(session);
  }

  private retire(connection: HttpSession | Relay): void {
    if (connection === this.shared) this.shared = undefined;
    const closed: Promise<unknown> = connection.close().then(() => this.closing.delete(closed));
    this.closing.add(closed);
  }
}
