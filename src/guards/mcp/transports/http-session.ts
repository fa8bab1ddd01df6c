/** A session of the revisions before 2026-07-28: one client, its open streams, and a server connection of its own. */
import type { ServerResponse } from "node:http";
import { Backlog } from "../protocol/backlog.js";
import type { Sink } from "../protocol/channel.js";
import { Relay, type Service } from "../protocol/relay.js";
import { isRequest, type Message } from "../protocol/rpc.js";
import { HttpReply } from "./http-reply.js";
import { waitingOutbox } from "./outbox.js";

/** A client may leave without a word, and its server would then run for ever. */
const IDLE = 30 * 60_000;
const MOST_UNSENT = 1000;

export class HttpSession {
  private readonly relay: Relay;
  private readonly answering = new Set<HttpReply>();
  private readonly unread = new Backlog();
  private readonly outbox = waitingOutbox(this.unread);
  private standing: HttpReply | undefined;
  private closed = false;
  private readonly unsent: Message[] = [];
  private readonly timer = setTimeout(() => (this.isIdle ? this.leave() : this.timer.refresh()), IDLE).unref();

  /** `leave` is to forget the session and close it. */
  constructor(
    service: Service,
    private readonly leave: () => void,
  ) {
    const lost = (reason: string): void => {
      if (!this.closed) service.warn(reason);
      leave();
    };
    this.relay = new Relay(service, { emit: (message) => this.emit(message), lost });
  }

  get isIdle(): boolean {
    return this.answering.size === 0 && !this.standing?.isOpen;
  }

  /** Resolves when the client's next message may be read. */
  async turn(): Promise<void> {
    await this.unread.room();
    await this.relay.unsent.turn();
  }

  post(message: Message, bytes: number, response: ServerResponse): void {
    this.timer.refresh();
    if (!isRequest(message)) {
      this.relay.accept(message, { bytes });
      response.writeHead(202).end();
      return;
    }
    const reply = new HttpReply(response, this.outbox).open();
    this.answering.add(reply);
    response.on("close", () => this.answering.delete(reply));
    this.flush(reply);
    const emit: Sink = (answer) => {
      const room = reply.send(answer);
      if (answer.error && message.method === "initialize") this.leave();
      return room;
    };
    const pending = this.relay.accept(message, { bytes, emit });
    void pending?.over.then(() => reply.end());
  }

  /** Opens the stream for what belongs to no request, in place of any earlier one. */
  get(response: ServerResponse): void {
    this.timer.refresh();
    this.standing?.end();
    this.standing = new HttpReply(response, this.outbox).open();
    this.flush(this.standing);
  }

  async close(): Promise<void> {
    this.closed = true;
    clearTimeout(this.timer);
    this.unread.lift();
    await this.relay.close();
    this.standing?.end();
  }

  /** A server on stdio does not say which request a message is about. On that request's stream it keeps its order. */
  private emit(message: Message): Promise<void> | void {
    const reply = [...this.answering, this.standing].find((one) => one?.isOpen);
    if (reply) return reply.send(message);
    if (this.unsent.push(message) > MOST_UNSENT) this.unsent.shift();
  }

  private flush(reply: HttpReply): void {
    for (const message of this.unsent.splice(0)) void reply.send(message);
  }
}
