/**
 * One connection between a client and a server, through a filter. A request waits its turn only until it has been
 * passed on, so order is kept and a slow call blocks no other.
 */
import { setTimeout as delay } from "node:timers/promises";
import { messageOf } from "../../../core/base/refusal.js";
import { field, type JsonObject } from "../../../core/json/value.js";
import { Channel, type ChannelOptions, type Sink } from "./channel.js";
import type { Filter, MakeFilter, Passage } from "./interceptor.js";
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

/** What stands behind a listener: it makes a relay for each connection. */
export interface Service extends Pick<ChannelOptions, "connect" | "warn"> {
  readonly filter: MakeFilter;
}

/** A request that has not been answered. */
export interface Flight {
  readonly request: Request;
  readonly id: number;
  readonly emit: Sink;
  /** Resolves once it is over, and its outcome recorded. */
  readonly over: Promise<void>;
  readonly finish: () => void;
  passage?: Passage;
  cancelled?: boolean;
}

const MOST_IN_FLIGHT = 4096;
/** How long calls in flight have to finish once the client has sent its last message. */
const LAST_CALLS = 5000;

export class Relay {
  private readonly channel: Channel;
  private readonly filter: Filter;
  private readonly tools = new ToolList((method, params) => this.channel.query(method, params));
  private readonly flights = new Set<Flight>();
  private outbound: Promise<void> = Promise.resolve();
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

  /** Takes a client's message. The answer to a request, and whatever is about that request, goes to `emit`. */
  accept(message: Message, emit: Sink = this.client.emit): Flight | undefined {
    if (isRequest(message)) return this.request(message, emit);
    if (message.method === CANCELLED) {
      const flight = [...this.flights].findLast(({ request }) => request.id === message.params?.requestId);
      if (flight && !this.client.shared) this.cancel(flight, message.params);
    } else if (message.method === undefined) {
      // An answer skips the queue, because the server may be waiting for it before it will list its tools.
      void this.channel.upstream.send(message);
    } else if (this.filter.passes(message.method)) {
      this.initialized ||= message.method === "notifications/initialized";
      this.inOrder(() => this.channel.upstream.send(message));
    }
    return undefined;
  }

  cancel(flight: Flight, params?: JsonObject): void {
    flight.cancelled = true;
    if (this.channel.cancel(flight.id, params)) void this.abandon(flight, "cancelled");
  }

  /** Passes on what was already accepted, allows a little time for the answers, and closes. */
  async end(): Promise<void> {
    const sent = this.outbound.then(() => this.channel.upstream.end());
    await Promise.race([Promise.all([sent, this.landed()]), delay(LAST_CALLS, undefined, { ref: false })]);
    await this.close();
  }

  /** Fails whatever is in flight, and ends the server. */
  close(): Promise<void> {
    this.closing ??= (async () => {
      this.filter.close?.();
      await Promise.all([this.channel.abandon("the connection was closed"), this.channel.upstream.close()]);
      await this.landed();
    })();
    return this.closing;
  }

  private landed(): Promise<unknown> {
    return Promise.all([...this.flights].map(({ over }) => over));
  }

  private inOrder(job: () => Promise<void>): void {
    this.outbound = this.outbound.then(job).catch((error: unknown) => this.service.warn(messageOf(error)));
  }

  private request(request: Request, emit: Sink): Flight {
    let finish = (): void => undefined;
    const over = new Promise<void>((resolve) => {
      finish = () => resolve(void this.flights.delete(flight));
    });
    const flight: Flight = { request, id: this.channel.nextId(), emit, over, finish };
    const fail = (reason: string): Promise<void> => this.answer(flight, failure(CODES.internal, reason));
    if (this.flights.add(flight).size > MOST_IN_FLIGHT) void fail(`more than ${MOST_IN_FLIGHT} requests are in flight`);
    else this.inOrder(() => this.forward(flight).catch((error: unknown) => fail(messageOf(error))));
    return flight;
  }

  private async forward(flight: Flight): Promise<void> {
    const { request, id, emit } = flight;
    if (flight.cancelled || this.closing)
      return this.answer(flight, failure(CODES.internal, "the connection was closed"));
    const handling = await this.filter.request(request);
    if (!("forward" in handling)) return this.answer(flight, handling);
    flight.passage = handling;
    const mirrors = this.channel.upstream.mirrorsArguments && request.method === CALL && versionOf(request);
    const tool = mirrors ? await this.tools.find(request, true).catch(() => undefined) : undefined;
    if (flight.cancelled) return this.abandon(flight, "cancelled");
    const sent = renamed(handling.forward, id, this.client.shared);
    const settle = (reply: Reply | string): Promise<void> => this.settle(flight, reply);
    await this.channel.ask(sent, { request, token: tokenOf(sent), emit, settle }, tool);
  }

  private async settle(flight: Flight, reply: Reply | string): Promise<void> {
    if (typeof reply === "string") {
      await flight.passage?.abandoned?.("interrupted");
      return this.answer(flight, failure(CODES.internal, reply));
    }
    if (reply.error?.code === CODES.headerMismatch) this.tools.forget();
    return this.answer(flight, (await flight.passage?.answered?.(reply)) ?? reply);
  }

  private async abandon(flight: Flight, status: "cancelled"): Promise<void> {
    await flight.passage?.abandoned?.(status);
    flight.finish();
  }

  private async answer(flight: Flight, reply: Reply): Promise<void> {
    const written = flight.cancelled || flight.emit(restored(respond(flight.request.id, reply), flight));
    flight.finish();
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
