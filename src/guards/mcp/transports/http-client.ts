/**
 * A server at a URL, over Streamable HTTP in either revision. It follows no redirect, so neither a proof nor the
 * operator's headers go anywhere else, and it sets no time limit, since a tool may take hours.
 */
import * as http from "node:http";
import * as https from "node:https";
import { setTimeout as delay } from "node:timers/promises";
import type { Json } from "../../../core/json/value.js";
import { type Incoming, proxyFor, requestByProxy } from "../../../system/http-proxy.js";
import { Backlog } from "../protocol/backlog.js";
import type { Connect, Upstream, UpstreamEvents } from "../protocol/channel.js";
import {
  CANCELLED,
  type Id,
  isRequest,
  type Message,
  notice,
  type Request,
  TOOLS_CHANGED,
  Unreadable,
  versionOf,
} from "../protocol/rpc.js";
import { writeMessage } from "../protocol/spelling.js";
import { EVENT_STREAM, mirroredHeaders, SESSION, VERSION } from "./headers.js";
import type { Position } from "./http-body.js";
import { BadStatus, causeOf, discard, isEventStream, messagesIn } from "./http-response.js";

type Headers = Readonly<Record<string, string>>;

interface Session {
  /** Its id and its protocol version, once the server has given them. */
  readonly headers: Record<string, string>;
  /** The request that opened it. */
  greeting?: Request;
  /** The session that takes its place. All the requests that find this one ended share that one. */
  successor?: Promise<Session>;
}

const INITIALIZED = "notifications/initialized";
const RETRY = 1000;
/** For a message that has no answer to wait for, and for a new session. */
const PROMPTLY = 10_000;
/**
 * A request counts as taken once its response begins, which at some servers is only when the tool has finished. So that
 * slow calls cannot stop the rest, each counts for at most this many bytes, and a full backlog still lets one through
 * at this interval.
 */
const MOST_COUNTED = 2 ** 20;
const TRICKLE = 250;
/** A response that takes longer than this to read is the last on its connection. */
const REUSABLE = 500;

export const httpServer =
  (url: URL, headers: Headers = {}): Connect =>
  (events) =>
    new HttpUpstream(url, headers, events);

const hasEnded = (session: Session, error: unknown): boolean =>
  error instanceof BadStatus && error.status === 404 && SESSION in session.headers;

/**
 * A server counts a connection as idle from when it wrote, and Node's pool from when we read. So after a response that
 * we held back, the server could close the connection under the next call, which is not safe to send twice.
 */
function retireIfHeld(request: http.ClientRequest, response: http.IncomingMessage): void {
  const timer = setTimeout(() => {
    request.shouldKeepAlive = false;
  }, REUSABLE).unref();
  response.on("close", () => clearTimeout(timer));
}

class HttpUpstream implements Upstream {
  readonly mirrorsArguments = true;
  private readonly streams = new Map<Id, { readonly stateless: boolean; readonly stop: AbortController }>();
  private readonly closed = new AbortController();
  private readonly untaken = new Backlog();
  private session: Session = { headers: {} };

  constructor(
    private readonly url: URL,
    private readonly headers: Headers,
    private readonly events: UpstreamEvents,
  ) {}

  async send(message: Message, tool?: Json): Promise<void> {
    if (isRequest(message)) {
      const answered = this.ask(message, tool);
      // What follows needs the session's id.
      if (message.method === "initialize") return answered;
      const room = this.untaken.room();
      return room && Promise.race([room, delay(TRICKLE)]);
    }
    const cancelled = message.method === CANCELLED ? this.streams.get(message.params?.requestId as Id) : undefined;
    if (!cancelled?.stateless) await this.tell(this.session, message);
    cancelled?.stop.abort();
  }

  end(): void {}

  async close(): Promise<void> {
    this.closed.abort();
    for (const { stop } of this.streams.values()) stop.abort();
    const { headers } = this.session;
    if (headers[SESSION]) await this.open("DELETE", headers, AbortSignal.timeout(RETRY)).then(discard, () => undefined);
  }

  private open(method: string, own: Headers, signal: AbortSignal, body?: Buffer): Promise<Incoming> {
    const headers = { ...this.headers, accept: `application/json, ${EVENT_STREAM}`, ...own };
    const proxy = proxyFor(this.url);
    if (proxy) {
      const response = requestByProxy(proxy, this.url, { method, headers, signal, body });
      if (body) this.untaken.hold(Math.min(body.length, MOST_COUNTED), Promise.allSettled([response]));
      return response;
    }
    return new Promise((resolve, reject) => {
      const request = (this.url.protocol === "https:" ? https : http).request(this.url, { method, headers, signal });
      const taken = new Promise((done) => request.on("response", done).on("close", done));
      if (body) this.untaken.hold(Math.min(body.length, MOST_COUNTED), taken);
      request.on("response", (response) => retireIfHeld(request, response));
      request.on("response", resolve).on("error", reject).end(body);
    });
  }

  private post(session: Session, message: Message, signal: AbortSignal, tool?: Json): Promise<Incoming> {
    const mirrored = versionOf(message) === undefined ? {} : mirroredHeaders(message, tool);
    const headers = { ...session.headers, ...mirrored, "content-type": "application/json" };
    return this.open("POST", headers, signal, Buffer.from(writeMessage(message)));
  }

  private get(session: Session, { id }: Position, signal: AbortSignal): Promise<Incoming> {
    return this.open("GET", { ...session.headers, ...(id && { "last-event-id": id }) }, signal);
  }

  private async tell(session: Session, message: Message): Promise<void> {
    await this.post(session, message, AbortSignal.timeout(PROMPTLY)).then(discard, () => undefined);
    if (message.method === INITIALIZED) void this.listen(session);
  }

  private async ask(request: Request, tool: Json | undefined): Promise<void> {
    const stop = new AbortController();
    const { session } = this;
    this.streams.set(request.id, { stateless: versionOf(request) !== undefined, stop });
    try {
      await this.exchange(session, request, stop.signal, tool).catch(async (error: unknown) => {
        if (!hasEnded(session, error)) throw error;
        // The server turned the request itself away, so it has not run.
        await this.exchange(await this.successorOf(session), request, stop.signal, tool);
      });
    } catch (error) {
      const cause = causeOf(error, Object.keys(this.headers).length > 0);
      this.events.failed(request.id, `the server at ${this.url.origin} ${cause}`);
    } finally {
      this.streams.delete(request.id);
    }
  }

  /** Sends a request once, and follows its stream until the answer. */
  private async exchange(session: Session, request: Request, signal: AbortSignal, tool?: Json): Promise<void> {
    const position: Position = { retry: RETRY };
    const response = await this.post(session, request, signal, tool);
    const id = response.headers[SESSION];
    if (request.method === "initialize" && typeof id === "string" && Number(response.statusCode) < 300) {
      session.headers[SESSION] = id;
      session.greeting = request;
    }
    let answered = await this.relay(session, response, position, request);
    while (!answered) {
      if (versionOf(request) !== undefined || !position.id) throw new Error("its response ended without one");
      await delay(position.retry, undefined, { signal });
      const rest = await this.get(session, position, signal);
      answered = await this.relay(session, rest, position, request).catch((error: unknown) => {
        throw hasEnded(session, error) ? new Error("it ended the session, and the request may have run") : error;
      });
    }
  }

  private successorOf(ended: Session): Promise<Session> {
    ended.successor ??= this.renew(ended).catch((error: unknown) => {
      ended.successor = undefined;
      throw error;
    });
    return ended.successor;
  }

  /** Greets the server again in the client's own words. No channel waits for id 0, so the answer goes no further. */
  private async renew(ended: Session): Promise<Session> {
    const session: Session = { headers: {} };
    const signal = AbortSignal.any([this.closed.signal, AbortSignal.timeout(PROMPTLY)]);
    await this.exchange(session, { ...(ended.greeting as Request), id: 0 }, signal);
    if (session.headers[VERSION] !== ended.headers[VERSION]) {
      throw new Error("it ended the session, and would not start another in the same protocol version");
    }
    await this.tell(session, notice(INITIALIZED));
    this.session = session;
    // The server may have been restarted with other tools.
    void this.events.receive(notice(TOOLS_CHANGED));
    return session;
  }

  /** Passes on what a response holds. Resolves with whether that answered the request. */
  private async relay(session: Session, response: Incoming, position: Position, request?: Request): Promise<boolean> {
    await this.events.ready();
    let answered = false;
    for await (const message of messagesIn(response, position, SESSION in session.headers)) {
      const answers = message instanceof Unreadable ? message.isResponse : message.method === undefined;
      const version = message instanceof Unreadable ? undefined : message.result?.protocolVersion;
      if (request?.method === "initialize" && typeof version === "string") session.headers[VERSION] = version;
      await this.events.receive(message, request?.id);
      answered ||= answers && request !== undefined && (message.id ?? request.id) === request.id;
      if (answered && isEventStream(response)) break;
    }
    return answered;
  }

  /** Keeps open the stream on which a server says what belongs to no request, for as long as it offers one. */
  private async listen(session: Session): Promise<void> {
    const position: Position = { retry: RETRY };
    while (!this.closed.signal.aborted && !session.successor) {
      const response = await this.get(session, position, this.closed.signal).catch(() => undefined);
      if (response && !isEventStream(response)) return discard(response);
      if (response) await this.relay(session, response, position).catch(() => undefined);
      await delay(position.retry, undefined, this.closed).catch(() => undefined);
    }
  }
}
