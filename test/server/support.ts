/** A gate served inside the test's own process, and ways to speak to it. Everything here stays on loopback. */
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import { type AddressInfo, connect } from "node:net";
import { onTestFinished, vi } from "vitest";
import type { Signer } from "../../src/core/crypto/identity.js";
import type { Token } from "../../src/core/token/wire.js";
import { GateConnection, RemoteGate, type ServeOptions, serveGate } from "../../src/index.js";
import { type CallOptions, coder, type Limits, link, proofOf, root, signer } from "../support/core.js";
import { newLedger, recorder, recordsOf } from "../support/custody.js";

export const [alice, auditor] = [signer("alice"), signer("auditor")];

export const eventually = <T>(check: () => T) => vi.waitFor(check, { timeout: 30_000, interval: 20 });

/** `link` and `proofOf`, as of now. */
export const linkNow = (issuer: Signer, to: Signer, limits: Limits = [], parent?: Token) =>
  link(issuer, to, limits, parent, Date.now());
export const tokenNow = (limits: Limits = []) => linkNow(root, coder, limits);
export const proofNow = (token: Token, options?: CallOptions) => proofOf(token, { now: Date.now(), ...options });

/** Caveats under which `deploy` waits for alice. */
export const ASKS_ALICE = { approval: { actions: ["deploy"], approvers: [alice.did], threshold: 1 } };

export const bodyOf = (fields: object) => JSON.stringify({ nonce: randomBytes(16).toString("hex"), ...fields });

/** "ok", or the code of the refusal that the promise rejects with. */
export const codeAfter = (work: Promise<unknown>): Promise<string> =>
  work.then(
    () => "ok",
    (error) => error.code,
  );

export async function servedHere(options: Partial<ServeOptions> = {}) {
  const [ledger, warnings] = [options.ledger ?? (await newLedger()), [] as string[]];
  const served = await serveGate({
    ledger,
    recorder,
    roots: [root.publicKey],
    listen: { host: "127.0.0.1", port: 0 },
    warn: (message) => void warnings.push(message),
    ...options,
  });
  let closing: Promise<void> | undefined;
  const close = () => {
    closing ??= served.close();
    return closing;
  };
  onTestFinished(close);
  const reach = (key?: Signer) => ({
    url: served.url,
    gateKey: recorder.publicKey,
    reader: key && (async () => key),
  });
  const post = async (path: string, fields: object | string, headers = {}) => {
    const body = typeof fields === "string" ? fields : bodyOf(fields);
    const reply = await fetch(served.url + path, { method: "POST", body, headers });
    const text = await reply.text();
    return { status: reply.status, text, ...(text.startsWith("{") && JSON.parse(text)) };
  };
  return {
    url: served.url,
    ledger,
    warnings,
    close,
    reach,
    post,
    client: new RemoteGate(reach()),
    as: (key?: Signer) => new GateConnection(reach(key)),
    get: async (path: string) => (await fetch(served.url + path)).text(),
    size: async () => (await ledger.head()).seq,
    verdicts: async () =>
      (await recordsOf(ledger)).flatMap(({ payload }) => ("verdict" in payload ? payload.verdict : [])),
  };
}

export async function mockServer(handler: RequestListener) {
  const server = createServer(handler).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** A bare connection to a server of the test's own. `from` is another of loopback's addresses. */
export async function socketTo(url: string, from?: string) {
  const socket = connect({ host: "127.0.0.1", port: Number(new URL(url).port), localAddress: from });
  onTestFinished(() => void socket.destroy());
  let heard = "";
  socket.on("data", (chunk) => (heard += chunk)).on("error", () => undefined);
  const closed = new Promise<string>((resolve) => socket.on("close", () => resolve(heard)));
  await once(socket, "connect");
  return { socket, closed, heard: () => heard };
}

export const headOf = (path: string, length: number, more = "") =>
  `POST ${path} HTTP/1.1\r\nhost: gate\r\ncontent-length: ${length}\r\n${more}\r\n`;
