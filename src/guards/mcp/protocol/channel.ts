/**
 * The server's side of a relay. Requests go out under ids of its own, so that no client can be handed the answer to
 * another's, and all that comes back is handled in the order in which it came.
 */

import { clip, messageOf, Refusal } from "../../../core/base/refusal.js";
import { field, type Json, type JsonObject } from "../../../core/json/value.js";
import { type Job, Queue } from "./queue.js";
import { type Route, relatedId, restored } from "./routing.js";
import {
  CANCELLED,
  CODES,
  failure,
  type Id,
  LISTEN,
  type Message,
  notice,
  type Reply,
  type Request,
  respond,
  Unreadable,
} from "./rpc.js";
import { Declined } from "./tool-list.js";

/** A connection to a server, over any transport. */
export interface Upstream {
  /** Whether `send` needs the tool's definition, because this transport copies some arguments into headers. */
  readonly mirrorsArguments: boolean;
  /** Resolves when the next message may follow. It never rejects. */
  send(message: Message, tool?: Json): Promise<void>;
  /** Says that nothing more will be sent. */
  end(): void;
  close(): Promise<void>;
}

export interface UpstreamEvents {
  /**
   * Takes a message from the server. `about` is the request whose stream carried it. It resolves when the message has
   * been passed on, and the transport should read only a little ahead of that.
   */
  receive(message: Message | Unreadable, about?: Id): Promise<void>;
  /** Resolves when all that was received has been passed on. The transport should not start on more before then. */
  ready(): Promise<void>;
  /** Reports that one request will get no answer. */
  failed(id: Id, reason: string): void;
  /** Reports that the connection is gone, so no request will get an answer. */
  lost(reason: string): void;
}

export type Connect = (events: UpstreamEvents) => Upstream;
export type Sink = (message: Message) => Promise<void> | void;

export interface Waiter extends Route {
  readonly emit: Sink;
  /** Is called with the server's reply, or with the reason why there is none. */
  settle(reply: Reply | string): Promise<void> | void;
  /** May be shown the reply first, while earlier messages are still being passed on. It must not throw. */
  early?(reply: Reply): void;
}

export interface ChannelOptions {
  readonly connect: Connect;
  /** Receives the server's messages that belong to no request. */
  readonly emit: Sink;
  /** Whether unrelated clients share this channel. */
  readonly shared?: boolean;
  readonly warn: (message: string) => void;
  readonly lost: (reason: string) => void;
}

const PATIENCE = 60_000;

export class Channel {
  readonly upstream: Upstream;
  readonly waiters = new Map<Id, Waiter>();
  private readonly inbound = new Queue((error) => this.options.warn(messageOf(error)));
  private lastId = 0;
  private ended: string | undefined;

  constructor(
    private readonly options: ChannelOptions,
    private readonly observe: (message: Message) => void = () => undefined,
  ) {
    this.upstream = options.connect({
      receive: (message, about) => this.inbound.add(this.jobFor(message, about)),
      ready: () => this.inbound.emptied,
      failed: (id, reason) => void this.inOrder(() => this.settle(id, reason)),
      lost: (reason) => void this.abandon(reason).then(() => options.lost(reason)),
    });
  }

  nextId(): number {
    return ++this.lastId;
  }

  async ask(request: Request, waiter: Waiter, tool?: Json): Promise<void> {
    if (this.ended !== undefined) return waiter.settle(this.ended);
    this.waiters.set(request.id, waiter);
    await this.upstream.send(request, tool);
  }

  /** Sends a request for the relay itself, which no client sees. Rejects unless the server returns a result. */
  async query(method: string, params: JsonObject): Promise<JsonObject> {
    const request: Request = { jsonrpc: "2.0", id: this.nextId(), method, params };
    const late = (): Promise<void> => this.inOrder(() => this.settle(request.id, "no answer within a minute"));
    const timer = setTimeout(late, PATIENCE);
    const reply = await new Promise<Reply | string>((settle) => {
      void this.ask(request, { request, emit: this.options.emit, settle });
    }).finally(() => clearTimeout(timer));
    if (typeof reply === "string") throw new Refusal("server_unavailable", `${method} failed: ${reply}`);
    if (reply.result) return reply.result;
    const said = field(reply.error, "message");
    const cause = typeof said === "string" ? clip(said.toWellFormed(), 300) : "it gave no reason";
    throw new Declined("server_unavailable", `the server refused ${method}: ${cause}`);
  }

  /** Returns false if the request is not waiting for an answer. */
  cancel(id: Id, params: JsonObject | undefined): boolean {
    if (!this.waiters.delete(id)) return false;
    void this.upstream.send(notice(CANCELLED, { ...params, requestId: id }));
    return true;
  }

  /** Fails every request that is waiting, and all later ones. */
  abandon(reason: string): Promise<void> {
    return this.inOrder(async () => {
      this.ended ??= reason;
      await Promise.all([...this.waiters.keys()].map((id) => this.settle(id, reason)));
    });
  }

  private inOrder(run: Job["run"]): Promise<void> {
    return this.inbound.add({ run });
  }

  private jobFor(message: Message | Unreadable, about?: Id): Job {
    if (message instanceof Unreadable || message.method !== undefined)
      return { run: () => this.receive(message, about) };
    const { result, error } = message;
    const id = (message.id ?? about) as Id;
    const reply = result ? { result } : { error };
    let begun: Waiter | undefined;
    return {
      begin: () => {
        const waiter = this.waiters.get(id);
        if (!waiter?.early) return false;
        // The request has its answer, so neither a cancellation nor a second answer may give it another outcome.
        this.waiters.delete(id);
        begun = waiter;
        waiter.early(reply);
        return true;
      },
      run: () => (begun ? begun.settle(reply) : this.settle(id, reply)),
    };
  }

  private async settle(id: Id | null | undefined, reply: Reply | string): Promise<void> {
    const waiter = this.waiters.get(id as Id);
    this.waiters.delete(id as Id);
    await waiter?.settle(reply);
  }

  private async receive(message: Message | Unreadable, about?: Id): Promise<void> {
    if (message instanceof Unreadable) {
      this.options.warn(`the server sent something that was left out: ${message.reason}`);
      if (message.isResponse) await this.settle(message.id, `the server's answer cannot be read: ${message.reason}`);
      else if (message.id !== null) void this.upstream.send(message.answer());
      return;
    }
    const { id } = message;
    this.observe(message);
    if (this.options.shared && id != null) {
      return void this.upstream.send(respond(id, failure(CODES.methodNotFound, "this revision has no such request")));
    }
    const waiter = this.waiters.get(about ?? relatedId(message, this.waiters) ?? this.soleRequest(message) ?? "");
    await (waiter ? waiter.emit(restored(message, waiter)) : this.options.emit(message));
  }

  /**
   * On stdio, a log message does not say which request it is about. So on a shared channel it is matched to a request
   * only when there is exactly one candidate.
   */
  private soleRequest({ method }: Message): Id | undefined {
    if (!this.options.shared || method !== "notifications/message") return undefined;
    const candidates = [...this.waiters].filter(([, { request }]) => request.method !== LISTEN);
    return candidates.length === 1 ? candidates[0]?.[0] : undefined;
  }
}
