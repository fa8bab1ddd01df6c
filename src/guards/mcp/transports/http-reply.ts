/** An HTTP response that carries messages: as one JSON body or, once something precedes the answer, as events. */
import type { ServerResponse } from "node:http";
import { CODES, failure, type Id, type Message, respond } from "../protocol/rpc.js";
import { writeMessage } from "../protocol/spelling.js";
import { EVENT_STREAM } from "./headers.js";
import type { Outbox } from "./outbox.js";

const KEEP_ALIVE = 15_000;

const STATUS = new Map<unknown, number>([
  [CODES.methodNotFound, 404],
  [CODES.headerMismatch, 400],
  [CODES.missingCapability, 400],
  [CODES.unsupportedVersion, 400],
]);

export function sendJson(response: ServerResponse, status: number, message: Message): void {
  response.writeHead(status, { "content-type": "application/json" }).end(writeMessage(message));
}

export function reject(response: ServerResponse, status: number, reason: string, id: Id | null = null): void {
  sendJson(response, status, respond(id, failure(CODES.invalidRequest, reason)));
}

export class HttpReply {
  /** The writes that the client has not taken. Node does not always call back for them if the connection breaks. */
  private readonly unwritten = new Set<() => void>();

  constructor(
    private readonly response: ServerResponse,
    private readonly outbox: Outbox,
  ) {
    const timer = setInterval(() => this.isOpen && this.open().write(":\n\n"), KEEP_ALIVE).unref();
    response.on("close", () => {
      clearInterval(timer);
      for (const done of this.unwritten) done();
    });
  }

  get isOpen(): boolean {
    return !this.response.writableEnded && !this.response.destroyed;
  }

  /** Makes it an event stream. */
  open(): this {
    if (this.response.headersSent) return this;
    const headers = { "content-type": EVENT_STREAM, "cache-control": "no-cache", "x-accel-buffering": "no" };
    this.response.writeHead(200, headers).flushHeaders();
    return this;
  }

  /** An answer ends the response. Resolves when the next message may follow. */
  send(message: Message): Promise<void> | void {
    if (!this.isOpen) return;
    const answers = message.method === undefined;
    const text = writeMessage(message);
    const whole = answers && !this.response.headersSent;
    if (whole) this.response.writeHead(STATUS.get(message.error?.code) ?? 200, { "content-type": "application/json" });
    const room = this.open().write(whole ? text : `event: message\ndata: ${text}\n\n`);
    if (answers) this.end();
    return room;
  }

  end(): void {
    if (this.isOpen) this.open().response.end();
  }

  private write(text: string): Promise<void> | void {
    const written = new Promise<void>((resolve) => {
      const done = (): void => resolve(void this.unwritten.delete(done));
      this.unwritten.add(done);
      this.response.write(text, done);
    });
    return this.outbox(text.length, written, this.response);
  }
}
