/** Calls that wait for a human. Whoever answers one sees only what its own signatures say, never the ledger's word. */

import { attempt, Refusal } from "../core/base/refusal.js";
import type { Did } from "../core/crypto/identity.js";
import { parseJson } from "../core/json/parse.js";
import { field, type Json } from "../core/json/value.js";
import type { Kernel } from "../core/kernel/policy.js";
import { callId, termsOf } from "../core/statements/approval.js";
import type { Authenticated } from "../core/statements/proof.js";
import type { Chain } from "../core/token/chain.js";
import { bind, openToken, withEnclosures } from "../core/verify/authenticate.js";
import { FACT } from "../ledger/facts/keys.js";
import { FactSheet } from "../ledger/facts/sheet.js";
import { type Ledger, lineAt, PAGE } from "../ledger/ledger.js";
import { enclosuresOf } from "../ledger/records/action.js";
import { openLine } from "../ledger/records/open.js";
import { isKind, openRecord, RECORD_BYTES } from "../ledger/records/record.js";

export interface WaitingCall {
  readonly proof: Authenticated;
  readonly kernel: Kernel | undefined;
  /** The record in which it stopped, and when, if it came from a ledger. */
  readonly record?: number;
  readonly time?: number;
}

/** A call as its record holds it, with every signature checked. */
export interface Request {
  readonly proof: Authenticated;
  readonly recorder: Did;
  readonly time: number;
}

/** A line's payload, with no signature checked. It may only say what is worth looking at. */
export function claimedPayload(line: string): Json | undefined {
  const value = attempt(() => parseJson(line, RECORD_BYTES));
  return value instanceof Refusal ? undefined : field(field(value, "statement"), "payload");
}

/** The token on record under this id. */
export async function recordedToken(ledger: Ledger, id: string, sheet: FactSheet): Promise<Chain | undefined> {
  const line = await lineAt(ledger, await sheet.read(FACT.grant(id)));
  const grant = line === undefined ? undefined : openRecord(line);
  return grant && isKind(grant, "grant") ? openToken(grant.payload.token) : undefined;
}

/** Undefined if the record was too large to keep its call. */
export function openRequest(line: string, chain: Chain | undefined): Request | undefined {
  const { record, invocation } = openLine(line);
  if (invocation instanceof Refusal) throw invocation;
  if (!invocation || !chain || !isKind(record, "action")) return undefined;
  const proof = withEnclosures(bind(invocation, chain, record.payload.roots), enclosuresOf(record.attachment));
  if (callId(termsOf(proof)) !== record.payload.call) return undefined;
  return { proof, recorder: record.recorder, time: record.time };
}

async function stopsIn(ledger: Ledger, record: number): Promise<Map<string, string>> {
  const call = field(claimedPayload((await lineAt(ledger, record)) ?? ""), "call");
  const isRequest = typeof call === "string" && (await new FactSheet(ledger).read(FACT.pending(call))) === record;
  return new Map(isRequest ? [[FACT.pending(call), String(record)]] : []);
}

/** The record of each call that stopped and has not gone ahead since, by its fact. With `only`, no other is read. */
export async function stoppedRecords(ledger: Ledger, only?: number): Promise<Map<string, number>> {
  const facts = await (only === undefined ? ledger.factsUnder(FACT.pending("")) : stopsIn(ledger, only));
  return new Map([...facts].map(([key, record]) => [key, Number(record)]));
}

const PAGE_OF_REQUESTS = 64;

/** The lines of these records, which must be in order. Neighbours are read together, and a missing one is left out. */
export async function* linesAt(ledger: Ledger, records: readonly number[]): AsyncGenerator<Map<number, string>> {
  for (let at = 0; at < records.length; ) {
    const first = records[at] as number;
    const run = records.slice(at, at + PAGE_OF_REQUESTS).filter((record, place) => record - first <= 4 * place);
    const page = await ledger.records(first - 1, (run.at(-1) as number) - first + 1, undefined, PAGE.bytes);
    yield new Map(page.map(({ seq, line }) => [seq, line]));
    const last = page.at(-1)?.seq ?? Infinity;
    while ((records[at] as number) <= last) at++;
  }
}
