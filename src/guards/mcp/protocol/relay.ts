/**
 * One connection between a client and a server, through a filter. A request waits its turn only until it has been
 * passed on, so order is kept and a slow call blocks no other. Calls that wait together are admitted together.
 */
import { setTimeout as delay } from "node:timers/promises";
import { messageOf } from "../../../core/base/refusal.js";
import { field, type JsonObject } from "../../../core/json/value.js";
import { Backlog } from "./backlog.js";
import { Channel, type ChannelOptions, type Sink } from "./channel.js";
import type { Forwarded, Handling, Held, Interceptor, MakeInterceptor } from "./interceptor.js";
import { type Job, Queue } from "./queue.js";
import { renamed, restored, tokenOf } from "./routing.js";
import {
  CALL,
  CANCELLED,
  CODES,
  failure,
  isRequest,
  type Message,
  notice,
  type Reply,
  type Request,
  respond,
  TOOLS_CHANGED,
  versionOf,
} from "./rpc.js";
import { ToolList } from "./tool-list.js";

/** What a listener needs in order to make a relay for each connection. */
export interface Service extends Pick<ChannelOptions, "connect" | "warn"> {
  readonly filter: MakeInterceptor;
}

/** What a transport knows of a client's message. */
export interface Arrival {
  readonly bytes: number;
  /** Takes a request's answer, and any other message about it. */
  readonly emit?: Sink;
  /** Says why a call's headers do not fit its arguments, given the tool's definition. */
  readonly mismatch?: (tool: JsonObject | undefined) => string | undefined;
}

/** A request that has not been answered. */
export interface PendingRequest {
  readonly request: Request;
  readonly id: number;
  readonly emit: Sink;
  /** Resolves once the request has ended and its outcome is recorded. */
  readonly over: Promise<void>;
  readonly finish: () => void;
  /** What the filter makes of it, if the filter began before its turn. */
  handling?: Promise<Handling>;
  /** Ends its wait for a human. */
  held?: AbortController;
  forwarded?: Forwarded;
  /** The reply for the client, once the filter has been given the server's. */
  answering?: Promise<Reply>;
  cancelled?: boolean;
}

const MOST_IN_FLIGHT = 4096;
const MOST_MIB_IN_FLIGHT = 128;
/** How long calls in flight have to finish once the client has sent its last message. */
const LAST_CALLS = 5000;

/** Keeps a promise that fails before its turn from ending the process. Whoever awaits it still gets the failure. */
function awaitedLater<T>(promise: Promise<T> | undefined): Promise<T> | undefined {
  promise?.catch(() => undefined);
  return promise;
}

export class Relay {
  /** What the server has not yet taken. A transport reads from its client only while this has room. */
  readonly unsent = new Backlog();
  private bytesInFlight = 0;
  private readonly channel: Channel;
  private readonly filter: Interceptor;
  private readonly tools = new ToolList((method, params) => this.channel.query(method, params));
  private readonly pendingRequests = new Set<PendingRequest>();
  private readonly outbound = new Queue((error) => this.service.warn(messageOf(error)));
  /** Ends every wait for a human, so that no approval is spent on a client that has gone. */
  private readonly leaving = new AbortController();
  private initialized = false;
  private closing: Promise<void> | undefined;

  constructor(
    private readonly service: Service,
    private readonly client: Pick<ChannelOptions, "emit" | "lost" | "shared">,
  ) {
    this.channel = new Channel({ ...service, ...client }, ({ method }) => {
      if (method === TOOLS_CHANGED) this.tools.forget();
    });
    this.filter = service.filter({ tools: this.tools, toolsChanged: () => this.announce() });
  }

  accept(message: Message, arrival: Arrival): PendingRequest | undefined {
    if (isRequest(message)) return this.request(message, arrival);
    if (message.method === CANCELLED) {
      const pending = [...this.pendingRequests].findLast(({ request }) => request.id === message.params?.requestId);
      if (pending && !this.client.shared) this.cancel(pending, message.params);
    } else if (message.method === undefined) {
      // A client's answer skips the queue. The queue may be waiting for the server's list of tools, while the server
      // waits for this answer.
      this.unsent.hold(arrival.bytes, this.channel.upstream.send(message));
    } else if (this.filter.passes(message.method)) {
      this.initialized ||= message.method === "notifications/initialized";
      this.inOrder(arrival, { run: () => this.channel.upstream.send(message) });
    }
    return undefined;
  }

  cancel(pending: PendingRequest, params?: JsonObject): void {
    pending.cancelled = true;
    pending.held?.abort();
    if (this.channel.cancel(pending.id, params)) void this.abandon(pending, "cancelled");
  }

  /** Passes on what was already accepted, allows a little time for the answers, and closes. */
  async end(): Promise<void> {
    this.leaving.abort();
    const sent = this.outbound.emptied.then(() => this.channel.upstream.end());
    await Promise.race([Promise.all([sent, this.landed()]), delay(LAST_CALLS, undefined, { ref: false })]);
    await this.close();
  }

  /** Fails whatever is in flight, and ends the server. */
  close(): Promise<void> {
    this.closing ??= (async () => {
      this.leaving.abort();
      this.filter.close?.();
      this.unsent.lift();
      await Promise.all([this.channel.abandon("the connection was closed"), this.channel.upstream.close()]);
      await this.landed();
    })();
    return this.closing;
  }

  private landed(): Promise<unknown> {
    return Promise.all([...this.pendingRequests].map(({ over }) => over));
  }

  private inOrder({ bytes }: Arrival, job: Job): void {
    this.unsent.hold(bytes, this.outbound.add(job));
  }

  private request(request: Request, arrival: Arrival): PendingRequest {
    const { bytes, emit = this.client.emit } = arrival;
    let finish = (): void => undefined;
    const over = new Promise<void>((resolve) => {
      finish = () => {
        if (this.pendingRequests.delete(pending)) this.bytesInFlight -= bytes;
        resolve();
      };
    });
    const pending: PendingRequest = { request, id: this.channel.nextId(), emit, over, finish };
    const fail = (reason: string): Promise<void> => this.answer(pending, failure(CODES.internal, reason));
    this.bytesInFlight += bytes;
    if (this.pendingRequests.add(pending).size > MOST_IN_FLIGHT || this.bytesInFlight > MOST_MIB_IN_FLIGHT * 2 ** 20)
      void fail(`more than ${MOST_IN_FLIGHT} requests, or ${MOST_MIB_IN_FLIGHT} MiB of them, are in flight`);
    else
      this.inOrder(arrival, {
        begin: () => this.beginRequest(pending, arrival),
        run: () => this.forward(pending, arrival).catch((error: unknown) => fail(messageOf(error))),
      });
    return pending;
  }

  private beginRequest(pending: PendingRequest, { mismatch }: Arrival): boolean {
    if (mismatch || pending.cancelled || this.closing) return false;
    pending.handling = awaitedLater(this.filter.early?.(pending.request));
    return pending.handling !== undefined;
  }

  private definition(call: Request): Promise<JsonObject | undefined> {
    return this.tools.find(call, true).catch(() => undefined);
  }

  /** The list of tools may be out of date, so a mismatch counts only if a fresh list shows it too. */
  private async mismatchOf(request: Request, { mismatch }: Arrival): Promise<string | undefined> {
    if (request.method !== CALL || !mismatch?.(await this.definition(request))) return undefined;
    this.tools.forget();
    return mismatch(await this.definition(request));
  }

  private async handle(pending: PendingRequest, arrival: Arrival): Promise<Handling> {
    const mismatch = arrival.mismatch && (await this.mismatchOf(pending.request, arrival));
    if (mismatch) return failure(CODES.headerMismatch, mismatch);
    if (pending.cancelled || this.closing) return failure(CODES.internal, "the connection was closed");
    return this.filter.request(pending.request);
  }

  private async forward(pending: PendingRequest, arrival: Arrival): Promise<void> {
    const handling = await (pending.handling ?? this.handle(pending, arrival));
    if ("resume" in handling) void this.hold(pending, handling);
    else await this.passOn(pending, handling);
  }

  private async hold(pending: PendingRequest, held: Held): Promise<void> {
    pending.held = new AbortController();
    if (pending.cancelled) pending.held.abort();
    await held
      .resume(AbortSignal.any([pending.held.signal, this.leaving.signal]))
      .then((handling) => this.passOn(pending, handling))
      .catch((error: unknown) => this.answer(pending, failure(CODES.internal, messageOf(error))));
  }

  private async passOn(pending: PendingRequest, handling: Forwarded | Reply): Promise<void> {
    const { request, id, emit } = pending;
    if (!("forward" in handling)) return this.answer(pending, handling);
    pending.forwarded = handling;
    const mirrors = this.channel.upstream.mirrorsArguments && request.method === CALL && versionOf(request);
    const tool = mirrors ? await this.definition(request) : undefined;
    if (pending.cancelled) return this.abandon(pending, "cancelled");
    const sent = renamed(handling.forward, id, this.client.shared);
    const settle = (reply: Reply | string): Promise<void> => this.settle(pending, reply);
    const early = pending.handling && ((reply: Reply): void => void awaitedLater(this.replyTo(pending, reply)));
    await this.channel.ask(sent, { request, token: tokenOf(sent), emit, settle, early }, tool);
  }

  /** The filter is given the server's reply once, however often this is asked. */
  private replyTo(pending: PendingRequest, reply: Reply): Promise<Reply> {
    const filtered = async (): Promise<Reply> => (await pending.forwarded?.answered?.(reply)) ?? reply;
    pending.answering ??= filtered();
    return pending.answering;
  }

  private async settle(pending: PendingRequest, reply: Reply | string): Promise<void> {
    if (typeof reply === "string") {
      await pending.forwarded?.abandoned?.("interrupted");
      return this.answer(pending, failure(CODES.internal, reply));
    }
    if (reply.error?.code === CODES.headerMismatch) this.tools.forget();
    return this.answer(pending, await this.replyTo(pending, reply));
  }

  private async abandon(pending: PendingRequest, status: "cancelled"): Promise<void> {
    await pending.forwarded?.abandoned?.(status);
    pending.finish();
  }

  private async answer(pending: PendingRequest, reply: Reply): Promise<void> {
    const written = pending.cancelled || pending.emit(restored(respond(pending.request.id, reply), pending));
    pending.finish();
    await written;
  }

  private announce(): void {
    if (this.initialized) void this.client.emit(notice(TOOLS_CHANGED));
    for (const waiter of this.channel.waiters.values()) {
      const wanted = field(waiter.request.params?.notifications, "toolsListChanged") === true;
      if (wanted) void waiter.emit(restored(notice(TOOLS_CHANGED), waiter));
    }
  }
}
