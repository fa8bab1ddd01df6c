/** From an HTTP request to its reply. A route's answer is signed; a request that reaches no route gets a line of text. */

import type { IncomingMessage } from "node:http";
import { kindOf, Refusal, within } from "../core/base/refusal.js";
import { toRefusal } from "../core/base/usage.js";
import { parseJson } from "../core/json/parse.js";
import { answerMessage, HEADER, PROTOCOL, type RefusalWire, wireOf } from "../gate/remote/protocol.js";
import { decode } from "../system/files.js";
import { readBody } from "../system/http-body.js";
import type { ClientAddress } from "./client-address.js";
import type { Connection } from "./connections.js";
import type { Context } from "./context.js";
import { Allowances, SERVER_LIMITS } from "./limits.js";
import type { Metrics } from "./metrics.js";
import { PRIVATE_CODES, type Result, type Route } from "./route.js";
import { ROUTES } from "./routes/index.js";
import { PAGES, type Page, REVOCATIONS_PATH } from "./routes/pages.js";
import { Throttle } from "./throttle.js";

export interface Reply {
  readonly status: number;
  readonly headers: Readonly<Record<string, string>>;
  readonly body: string;
}

const plain = (status: number, line: string, headers: Reply["headers"] = {}): Reply => ({
  status,
  headers: { "content-type": "text/plain; charset=utf-8", ...headers },
  body: `${line}\n`,
});

const TOO_MANY = plain(429, "too many requests from this address", { "retry-after": "1" });

export const isKnownPath = (path: string): boolean => ROUTES.has(path) || Object.hasOwn(PAGES, path);

function statusOf(error: RefusalWire | undefined): number {
  if (!error) return 200;
  return error.code === "usage" ? 400 : kindOf(error.code) === "CannotDecide" ? 503 : 403;
}

export class Responder {
  private readonly throttle = new Throttle();
  private readonly downloads = new Allowances(SERVER_LIMITS.downloads);

  constructor(
    private readonly context: Context,
    private readonly metrics: Metrics,
    private readonly warn: (message: string) => void,
    private readonly addressOf: ClientAddress,
  ) {}

  async reply(request: IncomingMessage, path: string, connection: Connection): Promise<Reply> {
    const route = ROUTES.get(path);
    const { method, headers } = request;
    if (!isKnownPath(path)) return plain(404, "there is no such route");
    if (headers.origin !== undefined) return plain(403, "a web page may not ask this gate");
    if (route ? method !== "POST" : method !== "GET" && method !== "HEAD")
      return plain(405, "this route takes another method", { allow: route ? "POST" : "GET, HEAD" });
    const address = this.addressOf(request);
    if (!route) return this.page(path, address, connection);
    if (headers["content-encoding"] !== undefined) return plain(415, "the body must not be compressed");
    const length = headers["content-length"];
    const free = this.throttle.reserve(address, length === undefined ? undefined : Number(length));
    if (!free) return TOO_MANY;
    try {
      const body = await readBody(request, PROTOCOL.requestBytes).catch(toRefusal);
      if (!(body instanceof Refusal)) return await this.answer(route, path, body, address, connection);
      return plain(body.code === "too_large" ? 413 : 400, body.message);
    } finally {
      free();
    }
  }

  private async page(path: string, address: string, { socket }: Connection): Promise<Reply> {
    const isLet =
      path === REVOCATIONS_PATH
        ? this.downloads.take(address, 1)
        : await this.throttle.turn(address, 0, () => socket.destroyed);
    if (!isLet) return TOO_MANY;
    const page = PAGES[path] as Page;
    const body = await page.text(this.context, this.metrics).catch(toRefusal);
    if (!(body instanceof Refusal)) return { status: 200, headers: { "content-type": page.type }, body };
    this.warn(body.message);
    return plain(503, body.code);
  }

  private async answer(
    route: Route,
    path: string,
    request: Buffer,
    address: string,
    connection: Connection,
  ): Promise<Reply> {
    const turn = await this.throttle.turn(address, request.length, () => connection.socket.destroyed);
    if (!turn) return TOO_MANY;
    connection.state = "deciding";
    const run = async (): Promise<Result> =>
      route.run(
        within("the request", () => parseJson(decode(request)), "usage"),
        this.context,
        path,
      );
    const { answer, isCredential, isOwnCause } = await run().catch(
      (error: unknown): Result => ({ answer: { ok: false, error: wireOf(toRefusal(error)) }, isCredential: false }),
    );
    if (path.endsWith("calls")) this.countVerdict(answer);
    if (isCredential) turn.refund();
    else if (turn.isOverRation && answer.error) return TOO_MANY;
    const { ledger, recorder } = this.context.options;
    // A refusal that is on record has its cause there.
    const error =
      answer.error && answer.record === undefined && !isOwnCause ? this.forOutsiders(answer.error) : answer.error;
    const body = JSON.stringify({ ok: true, ...answer, error, ledger: ledger.id });
    const signed = {
      [HEADER.key]: recorder.publicKey,
      [HEADER.signature]: recorder.sign(answerMessage(path, request, body)),
    };
    return { status: statusOf(error), headers: { "content-type": "application/json", ...signed }, body };
  }

  private countVerdict({ error, observed, record }: Result["answer"]): void {
    const verdict = error?.code ?? (observed ? "observed" : "allowed");
    this.metrics.add("trustchain_verdicts_total", { verdict, recorded: record !== undefined });
  }

  private forOutsiders(error: RefusalWire): RefusalWire {
    if (!PRIVATE_CODES.includes(error.code)) return error;
    this.warn(error.message);
    return { ...error, message: "the gate cannot decide, and its own output says why", hint: undefined };
  }
}
