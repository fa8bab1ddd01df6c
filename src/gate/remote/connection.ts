/** Asking a served gate. Only an answer that the gate's key signed for this very request gets through. */

import { randomBytes } from "node:crypto";
import { closedOptions } from "../../core/base/options.js";
import { clip, Refusal, within } from "../../core/base/refusal.js";
import { formatTime } from "../../core/base/time.js";
import { usage } from "../../core/base/usage.js";
import {
  type AnySigner,
  type Did,
  didOf,
  generateSeed,
  type Signer,
  signerFromSeed,
  toDid,
} from "../../core/crypto/identity.js";
import { checkSignature } from "../../core/crypto/signature/index.js";
import type { Statement } from "../../core/crypto/statement.js";
import { tooLarge } from "../../core/json/parse.js";
import { HEX_32_PATTERN } from "../../core/json/shape.js";
import type { JsonObject } from "../../core/json/value.js";
import { writeJson } from "../../core/json/write.js";
import { exchange, plainUrl, type Reply } from "../../system/http-request.js";
import { answerMessage, HEADER, PROTOCOL, REQUEST, type RefusalWire, refusalOf, SESSION } from "./protocol.js";

export interface ConnectionOptions {
  readonly url: string;
  /** The public key of the gate's recorder, in hex, or its DID. */
  readonly gateKey: string;
  /** Gives the key that signs requests to read. It is asked only when one is made. */
  readonly reader?: () => Promise<AnySigner>;
  /** In milliseconds. The default is ten seconds. */
  readonly timeout?: number;
}

export type Answer<T> =
  ({ readonly ok: true } & T) | { readonly ok: false; readonly error: RefusalWire; readonly record?: number };

interface Session {
  readonly key: Signer;
  readonly wire: Statement;
}

/** A session is used for half its life, which leaves room for clocks that differ. */
const SESSION_USE = PROTOCOL.sessionLife / 2;

const checkOptions = closedOptions<ConnectionOptions>("the connection's options", {
  url: "any",
  gateKey: "any",
  reader: "any",
  timeout: "any",
});

export class GateConnection {
  readonly place: string;
  readonly gate: Did;
  /** The ledger's id and the recorder's public key, as of the latest answer. They are empty before the first. */
  id = "";
  publicKey = "";
  private session: { readonly made: Promise<Session>; readonly at: number } | undefined;

  constructor(readonly options: ConnectionOptions) {
    checkOptions(options);
    const url = within("the gate's URL", () => plainUrl(options.url));
    if (url.search || url.hash) throw usage("the gate's URL must hold no query or fragment");
    this.place = url.href.replace(/\/+$/, "");
    this.gate = toDid(options.gateKey);
  }

  /** Gives the gate's answer, which may be a refusal. It rejects with "cannot decide" if there is none to believe. */
  async send<T>(route: string, fields: JsonObject): Promise<Answer<T>> {
    const body = writeJson({ nonce: randomBytes(16).toString("hex"), ...fields });
    if (Buffer.byteLength(body) > PROTOCOL.requestBytes) throw tooLarge(PROTOCOL.requestBytes);
    const timeout = this.options.timeout ?? PROTOCOL.timeout;
    const reply = await exchange(new URL(this.place + route), { body, timeout, maxBytes: PROTOCOL.answerBytes });
    this.publicKey = this.signerOf(reply, answerMessage(route, body, reply.body));
    const { ledger, ...answer } = JSON.parse(reply.body.toString());
    this.id = ledger;
    return answer;
  }

  /** As `send`, but it also rejects with the gate's refusal. */
  async ask<T>(route: string, fields: JsonObject = {}): Promise<T> {
    const answer = await this.send<T>(route, fields);
    if (!answer.ok) throw refusalOf(answer.error);
    const { ok: _ok, ...rest } = answer;
    return rest as T;
  }

  /** The fields of a request that needs a login. */
  async signed(route: string, query: JsonObject): Promise<JsonObject> {
    if (!this.session || Date.now() - this.session.at > SESSION_USE)
      this.session = { made: this.logIn(), at: Date.now() };
    const { key, wire } = await this.session.made.catch((error: unknown) => {
      this.session = undefined;
      throw error;
    });
    return { request: REQUEST.sign(key, { gate: this.gate, route, query }, Date.now()).wire, session: wire };
  }

  async read<T>(route: string, query: JsonObject = {}): Promise<T> {
    return this.ask(route, await this.signed(route, query));
  }

  private async logIn(): Promise<Session> {
    if (!this.options.reader) throw usage("this request to a served gate needs a key to sign it");
    const reader = await this.options.reader();
    const key = signerFromSeed(generateSeed());
    const now = Date.now();
    const fields = { gate: this.gate, key: key.publicKey, expires_at: formatTime(now + PROTOCOL.sessionLife) };
    return { key, wire: (await SESSION.sign(reader, fields, now)).wire };
  }

  private signerOf({ status, headers, body }: Reply, message: string): string {
    const key = String(headers[HEADER.key]);
    const signature = String(headers[HEADER.signature]);
    const doubt = (cause: string, hint?: string): Refusal =>
      new Refusal("server_unavailable", `the answer from ${this.place} ${cause}`, { hint });
    if (!HEX_32_PATTERN.test(key) || !/^[0-9a-f]{128}$/.test(signature))
      throw doubt(`is not signed, and its status is ${status}: ${clip(body.toString("utf8", 0, 1000).trim())}`);
    if (didOf(key) !== this.gate)
      throw doubt(`is signed by ${didOf(key)}, and the gate's key is ${this.gate}`, "check the URL and the gate's key");
    if (!checkSignature(signature, message, key)) throw doubt("was altered, or was made for another request");
    return key;
  }
}
