/** Keys, tokens and proofs for tests. The builders sign whatever they are given, even what `attenuate` would refuse. */
import { createHash } from "node:crypto";
import { attempt, Refusal } from "../../src/core/base/refusal.js";
import { formatTime } from "../../src/core/base/time.js";
import { signEnvelope } from "../../src/core/crypto/envelope.js";
import { type Signer, signerFromSeed } from "../../src/core/crypto/identity.js";
import { parseJson } from "../../src/core/json/parse.js";
import type { Json } from "../../src/core/json/value.js";
import type { Proof, Token } from "../../src/core/token/wire.js";
import { openToken } from "../../src/core/verify/authenticate.js";
import { type VerifyOptions, verifyProof } from "../../src/core/verify/verify.js";

export const NOW = Date.parse("2030-01-01T12:00:00.000Z");
export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;

/** Options for `fc.assert`: the same cases on every run. */
export const seeded = (numRuns: number) => ({ seed: 20_300_101, numRuns });

export const seedOf = (name: string) => createHash("sha256").update(name).digest();

/** The same key for the same name. */
export const signer = (name: string) => signerFromSeed(seedOf(name));

export const root = signer("root");
export const coder = signer("coder");
export const sub = signer("sub");
export const stranger = signer("stranger");

const holders = [root, coder, sub];

/** Who holds a `tokenOf` token at this hop: root, coder, sub, then further keys. */
export function holderAt(hop: number) {
  holders[hop] ??= signer(`holder ${hop}`);
  return holders[hop];
}

export type LooseCaveat = { type: string; value: unknown };

/** `caveats({ action_scope: ["deploy"], max_depth: 1 })` is a list of two caveats. */
export const caveats = (byType: Record<string, unknown>): LooseCaveat[] =>
  Object.entries(byType).map(([type, value]) => ({ type, value }));

/** A link's caveats: a list, or an object for `caveats`. */
export type Limits = readonly LooseCaveat[] | Record<string, unknown>;

const ids = new WeakMap<Token, string>();

export const idOf = (token: Token) => ids.get(token) ?? openToken(token).leaf.id;

/** Signs a link, with no check of its caveats, its issuer or its parent. */
export function link(issuer: Signer, to: Signer, limits: Limits = [], parent?: Token, now = NOW) {
  const stated = Array.isArray(limits) ? limits : caveats(limits as Record<string, unknown>);
  const fields = { issuer_did: issuer.did, delegate_did: to.did, caveats: stated as Json };
  const { id, envelope } = signEnvelope(issuer, { ...fields, parent_hash: parent ? idOf(parent) : null }, now);
  const issuer_public_key = [...Buffer.from(issuer.publicKey, "hex")];
  const token = { ...fields, issuer_public_key, parent_proof: parent ?? null, proof: envelope } as unknown as Token;
  ids.set(token, id);
  return token;
}

/** One link for each argument: root to coder, coder to sub, and so on. */
export function tokenOf(first: Limits = [], ...rest: Limits[]) {
  return rest.reduce<Token>(
    (parent, limits, index) => link(holderAt(index + 1), holderAt(index + 2), limits, parent),
    link(root, coder, first),
  );
}

export interface CallOptions {
  action?: string;
  args?: unknown;
  audience?: string;
  now?: number;
  /** The default is the token's holder, if that is root or a key from `holderAt`. */
  by?: Signer;
}

/** Signs a call, `deploy` with no arguments unless told otherwise, whether or not the token allows it. */
export function proofOf(token: Token, { action = "deploy", args = {}, audience, now = NOW, by }: CallOptions = {}) {
  const invoker = by ?? holders.find((holder) => holder?.did === token.delegate_did);
  if (!invoker) throw new Error("say who signs the proof, with `by`");
  const call = { invoker_did: invoker.did, action, args: args as Json };
  const { envelope } = signEnvelope(invoker, { ...call, delegation_hash: idOf(token), audience }, now);
  return {
    invocation: { ...call, delegation: token, proof: envelope },
    invoker_public_key: invoker.publicKey,
  } as Proof;
}

/** `verifyProof` under `root`, at `NOW`. */
export const verify = (proof: string | object, options: Partial<VerifyOptions> = {}) =>
  verifyProof(proof, { roots: [root.publicKey], now: NOW, ...options });

/** "ok", or the code of the refusal. */
export const codeOf = (verdict: { ok: true } | { ok: false; error: Refusal }) =>
  verdict.ok ? "ok" : verdict.error.code;

/** The code that `verify` gives. */
export const outcome = (proof: string | object, options?: Partial<VerifyOptions>) => codeOf(verify(proof, options));

/** The refusal that `work` throws or returns. Fails the test if there is none. */
export function refusalOf(work: () => unknown) {
  const result = attempt(work);
  if (!(result instanceof Refusal)) throw new Error("expected a refusal");
  return result;
}

/** "ok", or the code of the refusal that `work` throws or returns. */
export function codeFrom(work: () => unknown) {
  const result = attempt(work);
  return result instanceof Refusal ? result.code : "ok";
}

/** The code for one call under a one-link token. */
export const callUnder = (limits: Limits, args: unknown = {}, action = "deploy") =>
  outcome(proofOf(tokenOf(limits), { action, args }));

/** An envelope over exactly this payload text, as another implementation might sign it. Write it with `writeJson`. */
export function signedAsWritten(by: Signer, payload: string, header: object = {}) {
  const usual = { nonce: "00000000-0000-4000-8000-000000000000", signer_did: by.did, timestamp: formatTime(NOW) };
  const { nonce, signer_did, timestamp } = { ...usual, ...header };
  const text = `{"nonce":"${nonce}","payload":${payload},"signer_did":"${signer_did}","timestamp":"${timestamp}"}`;
  return { payload: parseJson(payload), nonce, signer_did, timestamp, signature: by.sign(text) };
}

export type Path = readonly (string | number)[];

/** The path of every value inside this one, and its own. */
export function pathsIn(value: unknown): Path[] {
  const inner = typeof value === "object" && value !== null ? Object.entries(value) : [];
  return [[], ...inner.flatMap(([key, item]) => pathsIn(item).map((path) => [key, ...path]))];
}

export const valueAt = (value: unknown, path: Path) => path.reduce((inner, key) => inner[key], value);

/** A copy with one value replaced, added or, if `replacement` is undefined, removed. A string path has dots. */
export function edited(value: unknown, path: Path | string, replacement: unknown) {
  const [key, ...rest] = typeof path === "string" ? path.split(".") : path;
  if (key === undefined) return replacement;
  const inner = edited(value[key], rest, replacement);
  if (!Array.isArray(value)) return { ...value, [key]: inner };
  return value.toSpliced(Number(key), 1, ...(inner === undefined ? [] : [inner]));
}
