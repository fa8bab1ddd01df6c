/**
 * A server at a URL, over Streamable HTTP in either revision. It follows no redirect, so neither a proof nor the
 * operator's headers go anywhere else, and it sets no time limit, since a tool may take hours.
 */
import * as http from "node:http";
import * as https from "node:https";
import { setTimeout as delay } from "node:timers/promises";
import { messageOf } from "../../../core/base/refusal.js";
import type { Json } from "../../../core/json/value.js";
import { writeJson } from "../../../core/json/write.js";
import type { Connect, Upstream, UpstreamEvents } from "../protocol/channel.js";
import {
  CANCELLED,
  type Id,
  isRequest,
  MESSAGE_BYTES,
  type Message,
  type Request,
  readMessage,
  Unreadable,
  versionOf,
} from "../protocol/rpc.js";
import { EVENT_STREAM, mirroredHeaders, SESSION, VERSION } from "./headers.js";
import { mediaType, type Position, readBody, readEvents } from "./http-body.js";

type Headers = Readonly<Record<string, string>>;

const RETRY = 1000;
/** For a message that has no answer to wait for. */
const PROMPTLY = 10_000;

export const httpServer =
  (url: URL, headers: Headers = {}): Connect =>
  (events) =>
    new HttpUpstream(url, headers, events);

class HttpUpstream implements Upstream {
  readonly mirrorsArguments = true;
  private readonly streams = new Map<Id, { readonly stateless: boolean; readonly stop: AbortController }>();
  private readonly closed = new AbortController();
  private readonly session: Record<string, string> = {};

  constructor(
    private readonly url: URL,
    private readonly headers: Headers,
    private readonly events: UpstreamEvents,
  ) {}

  async send(message: Message, tool?: Json): Promise<void> {
    if (isRequest(message)) {
      const answered = this.ask(message, tool);
      // What follows needs the session's id.
      return message.method === "initialize" ? answered : undefined;
    }
    const cancelled = message.method === CANCELLED ? this.streams.get(message.params?.requestId as Id) : undefined;
    if (!cancelled?.stateless) await this.post(message, AbortSignal.timeout(PROMPTLY)).then(discard, () => undefined);
    cancelled?.stop.abort();
    if (message.method === "notifications/initialized") void this.listen();
  }

  end(): void {}

  async close(): Promise<void> {
    this.closed.abort();
    for (const { stop } of this.streams.values()) stop.abort();
    if (this.session[SESSION]) await this.open("DELETE", {}, AbortSignal.timeout(RETRY)).then(discard, () => undefined);
  }

  private open(method: string, own: Headers, signal: AbortSignal, body?: string): Promise<http.IncomingMessage> {
    const headers = { ...this.headers, ...this.session, accept: `application/json, ${EVENT_STREAM}`, ...own };
    return new Promise((resolve, reject) => {
      (this.url.protocol === "https:" ? https : http)
        .request(this.url, { method, headers, signal }, resolve)
        .on("error", reject)
        .end(body);
    });
  }

  private post(message: Message, signal: AbortSignal, tool?: Json): Promise<http.IncomingMessage> {
    const mirrored = versionOf(message) === undefined ? {} : mirroredHeaders(message, tool);
    return this.open("POST", { ...mirrored, "content-type": "application/json" }, signal, writeJson(message));
  }

  private get({ id }: Position, signal: AbortSignal): Promise<http.IncomingMessage> {
    return this.open("GET", id ? { "last-event-id": id } : {}, signal);
  }

  private async ask(request: Request, tool: Json | undefined): Promise<void> {
    const [stop, stateless] = [new AbortController(), versionOf(request) !== undefined];
    const position: Position = { retry: RETRY };
    this.streams.set(request.id, { stateless, stop });
    try {
      let response = await this.post(request, stop.signal, tool);
      const session = response.headers[SESSION];
      if (request.method === "initialize" && typeof session === "string") this.session[SESSION] = session;
      while (!(await this.relay(response, position, request))) {
        if (stateless || !position.id) throw new Error("its response ended without one");
        await delay(position.retry, undefined, stop);
        response = await this.get(position, stop.signal);
      }
    } catch (error) {
      this.events.failed(request.id, `the server at ${this.url.origin} did not answer: ${messageOf(error)}`);
    } finally {
      this.streams.delete(request.id);
    }
  }

  /** Passes on what a response holds. Resolves with whether that answered the request. */
  private async relay(response: http.IncomingMessage, position: Position, request?: Request): Promise<boolean> {
    const { statusCode: status } = response;
    if (status === 404 && request && this.session[SESSION]) this.events.lost("the server ended the session");
    if (status === 200 && mediaType(response) === EVENT_STREAM) {
      let answered = false;
      for await (const data of readEvents(response, position)) {
        answered = await this.deliver(readMessage(data, "server"), request);
        if (answered) break;
      }
      return answered;
    }
    const message = readMessage(
      await readBody(response, MESSAGE_BYTES.server).finally(() => response.destroy()),
      "server",
    );
    if (status !== 200 && (message instanceof Unreadable || !message.error)) throw new Error(`HTTP status ${status}`);
    return this.deliver(message, request);
  }

  private async deliver(message: Message | Unreadable, request?: Request): Promise<boolean> {
    const answers = message instanceof Unreadable ? message.isResponse : message.method === undefined;
    const version = message instanceof Unreadable ? undefined : message.result?.protocolVersion;
    if (request?.method === "initialize" && typeof version === "string") this.session[VERSION] = version;
    await this.events.receive(message, request?.id);
    return answers && request !== undefined && (message.id ?? request.id) === request.id;
  }

  /** Keeps open the stream on which a server says what belongs to no request, for as long as it offers one. */
  private async listen(): Promise<void> {
    const position: Position = { retry: RETRY };
    while (!this.closed.signal.aborted) {
      const response = await this.get(position, this.closed.signal).catch(() => undefined);
      if (response && (response.statusCode !== 200 || mediaType(response) !== EVENT_STREAM)) return discard(response);
      if (response) await this.relay(response, position).catch(() => undefined);
      await delay(position.retry, undefined, this.closed).catch(() => undefined);
    }
  }
}

const discard = (response: http.IncomingMessage): void => void response.on("error", () => undefined).resume();
