/** An HTTP response that carries messages: as one JSON body or, once something precedes the answer, as events. */
import type { ServerResponse } from "node:http";
import { writeJson } from "../../../core/json/write.js";
import { CODES, failure, type Id, MESSAGE_BYTES, type Message, respond } from "../protocol/rpc.js";
import { EVENT_STREAM } from "./headers.js";

const KEEP_ALIVE = 15_000;

const STATUS = new Map<unknown, number>([
  [CODES.methodNotFound, 404],
  [CODES.headerMismatch, 400],
  [CODES.missingCapability, 400],
  [CODES.unsupportedVersion, 400],
]);

export function sendJson(response: ServerResponse, status: number, message: Message): void {
  response.writeHead(status, { "content-type": "application/json" }).end(writeJson(message));
}

export function reject(response: ServerResponse, status: number, reason: string, id: Id | null = null): void {
  sendJson(response, status, respond(id, failure(CODES.invalidRequest, reason)));
}

export class HttpReply {
  constructor(private readonly response: ServerResponse) {
    const timer = setInterval(() => this.write(":\n\n"), KEEP_ALIVE).unref();
    response.on("close", () => clearInterval(timer));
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

  /** An answer ends the response. */
  send(message: Message): void {
    const answers = message.method === undefined;
    if (answers && !this.response.headersSent) sendJson(this.response, STATUS.get(message.error?.code) ?? 200, message);
    else this.write(`event: message\ndata: ${writeJson(message)}\n\n`);
    if (answers) this.end();
  }

  end(): void {
    if (this.isOpen) this.open().response.end();
  }

  /** A client that has stopped reading is dropped, rather than let it hold up others or fill the memory. */
  private write(text: string): void {
    if (this.response.writableLength > MESSAGE_BYTES.server) this.response.destroy();
    if (this.isOpen) this.open().response.write(text);
  }
}
