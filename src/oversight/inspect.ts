/** Telling our files apart, and what a ledger holds against a token. Nothing here establishes trust. */

import { LIMITS } from "../core/base/limits.js";
import { attempt, Refusal, within } from "../core/base/refusal.js";
import { openStatement, type Signed, statementShape } from "../core/crypto/statement.js";
import { splitLines } from "../core/json/lines.js";
import { parseJson } from "../core/json/parse.js";
import { shaped } from "../core/json/shape.js";
import { field, type Json, type JsonObject } from "../core/json/value.js";
import { type Belief, readBelief } from "../core/statements/belief.js";
import { checkRevocation } from "../core/statements/revocation.js";
import type { Chain, Invocation } from "../core/token/chain.js";
import { type Remaining, remainingOf } from "../core/token/remaining.js";
import { claimedKind } from "../core/token/wire.js";
import { openToken } from "../core/verify/authenticate.js";
import { underOwnRoot } from "../core/verify/own-root.js";
import { isLiteral } from "../keys/formats.js";
import { standingOf, usageOf } from "../ledger/facts/facts.js";
import { FactSheet } from "../ledger/facts/sheet.js";
import type { Ledger } from "../ledger/ledger.js";
import { type Checkpoint, parseCheckpoint } from "../ledger/tree/checkpoint.js";

export type Artefact =
  | {
      readonly kind: "token" | "proof";
      readonly chain: Chain;
      readonly invocation?: Invocation;
      readonly beliefs?: readonly Belief[];
    }
  | { readonly kind: "belief"; readonly belief: Belief }
  | { readonly kind: "statements"; readonly statements: readonly Signed[]; readonly count: number }
  | { readonly kind: "checkpoint"; readonly checkpoint: Checkpoint }
  | { readonly kind: "key"; readonly text: string };

const STATEMENTS_SHOWN = 50;

function statementIn(value: Json): Signed {
  const wire = {
    statement: field(value, "statement"),
    public_key: field(value, "public_key"),
    reason: field(value, "reason"),
  };
  const signed = openStatement(shaped(statementShape, wire, "statement"), "it");
  // The payload has only the hash of a reason that is beside it.
  const { reason } = signed.wire;
  return reason ? ({ ...signed, payload: { ...signed.payload, reason: reason.text } as JsonObject } as Signed) : signed;
}

export function artefactIn(text: string): Artefact {
  if (/^[ \t]*— /m.test(text)) return { kind: "checkpoint", checkpoint: parseCheckpoint(text) };
  const whole = attempt(() => parseJson(text));
  const kind = whole instanceof Refusal ? undefined : claimedKind(whole);
  if (kind === "token") return { kind, chain: openToken(text) };
  if (kind === "proof") return { kind, ...underOwnRoot(whole as Json) };
  if (kind === "belief") return { kind, belief: readBelief(whole as Json) };
  if (kind) return { kind: "statements", statements: [statementIn(whole as Json)], count: 1 };
  if (/^\s*\{\s*"(?:statement|public_key|attachment)"/.test(text)) {
    const lines = splitLines(text, LIMITS.bytes);
    const open = ({ line, text }: (typeof lines)[number]): Signed =>
      within(`line ${line}`, () => statementIn(parseJson(text)));
    return { kind: "statements", statements: lines.slice(0, STATEMENTS_SHOWN).map(open), count: lines.length };
  }
  if (/^\s*\{/.test(text) ? /"kty"|"verificationMethod"/.test(text) : isLiteral(text.trim()))
    return { kind: "key", text: text.trim() };
  throw whole instanceof Refusal
    ? whole
    : new Refusal("malformed", "not a token, a proof, a belief, a statement, a checkpoint or a key");
}

/** What a token has left in a ledger, and why it is revoked there, if it is. */
export async function tokenStanding(
  chain: Chain,
  ledger: Ledger,
): Promise<{ remaining: Remaining; revoked?: Refusal }> {
  const sheet = new FactSheet(ledger);
  const remaining = remainingOf(chain, await usageOf(chain, sheet));
  return { remaining, revoked: checkRevocation(chain, await standingOf(chain, sheet)) };
}
