/** Telling our files apart, and describing each, for `inspect`. */

import { LIMITS } from "../../core/base/limits.js";
import { attempt, Refusal, within } from "../../core/base/refusal.js";
import { openStatement, type Signed, statementShape, typeOf } from "../../core/crypto/statement.js";
import { splitLines } from "../../core/json/lines.js";
import { parseJson } from "../../core/json/parse.js";
import { shaped } from "../../core/json/shape.js";
import { field, type Json } from "../../core/json/value.js";
import { checkRevocation } from "../../core/statements/revocation.js";
import type { Chain, Invocation } from "../../core/token/chain.js";
import { claimedKind } from "../../core/token/wire.js";
import { openToken } from "../../core/verify/authenticate.js";
import { chainResult } from "../../core/verify/verify.js";
import { identityIn } from "../../keys/find.js";
import { isLiteral, looksSecret } from "../../keys/formats.js";
import { standingOf, usageOf } from "../../ledger/facts/facts.js";
import { FactSheet } from "../../ledger/facts/sheet.js";
import type { Ledger } from "../../ledger/ledger.js";
import { type Checkpoint, parseCheckpoint } from "../../ledger/tree/checkpoint.js";
import { underOwnRoot } from "../io/documents.js";
import { columns, type Line, styled } from "../io/terminal.js";
import { callJson, callLines, chainLines, intentLines, intentsJson, linksJson } from "./chain.js";
import type { Names } from "./names.js";
import { remainingOf, rightsJson, rightsLines } from "./rights.js";
import { statementJson, statementLines } from "./statement.js";

type Artefact =
  | { readonly kind: "token" | "proof"; readonly chain: Chain; readonly invocation?: Invocation }
  | { readonly kind: "statements"; readonly statements: readonly Signed[]; readonly count: number }
  | { readonly kind: "checkpoint"; readonly checkpoint: Checkpoint }
  | { readonly kind: "key"; readonly text: string };

export interface View {
  readonly value: object;
  readonly lines: readonly Line[];
  /** The command that would establish trust. */
  readonly checkedBy: string;
}

const STATEMENTS_SHOWN = 50;

function statementIn(value: Json): Signed {
  const { statement, public_key } = { statement: field(value, "statement"), public_key: field(value, "public_key") };
  return openStatement(shaped(statementShape, { statement, public_key }, "statement"), "it");
}

export function artefactIn(text: string): Artefact {
  if (/^[ \t]*— /m.test(text)) return { kind: "checkpoint", checkpoint: parseCheckpoint(text) };
  const whole = attempt(() => parseJson(text));
  const kind = whole instanceof Refusal ? undefined : claimedKind(whole);
  if (kind === "token") return { kind, chain: openToken(text) };
  if (kind === "proof") return { kind, ...underOwnRoot(whole as Json) };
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
    : new Refusal("malformed", "not a token, a proof, a statement, a checkpoint or a key");
}

async function chainView(
  chain: Chain,
  invocation: Invocation | undefined,
  ledger: Ledger | undefined,
  who: Names,
): Promise<View> {
  const sheet = ledger && new FactSheet(ledger);
  const remaining = sheet && remainingOf(chain, await usageOf(chain, sheet));
  const revoked = sheet && checkRevocation(chain, await standingOf(chain, sheet));
  return {
    value: {
      ...chainResult(chain),
      links: linksJson(chain, who),
      intents: intentsJson(chain),
      rights: rightsJson(chain),
      remaining: remaining ?? null,
      revoked: revoked?.message ?? null,
      call: invocation && callJson(invocation),
    },
    lines: [
      ...chainLines(chain, who),
      "",
      `In effect, ${who.short(chain.leaf.delegate)} has:`,
      ...rightsLines(chain, remaining),
      ...(revoked ? [[styled("red", `  ${who.within(revoked.message)}`)]] : []),
      ...(invocation ? ["", "The call:", ...callLines(invocation, who)] : []),
      ...intentLines(chain, invocation, who),
    ],
    checkedBy: invocation ? "verify" : "verify --token",
  };
}

export async function viewOf(artefact: Artefact, ledger: Ledger | undefined, who: Names): Promise<View> {
  switch (artefact.kind) {
    case "token":
    case "proof":
      return chainView(artefact.chain, artefact.invocation, ledger, who);
    case "statements": {
      const { statements, count } = artefact;
      const more = count > statements.length ? [`and ${count - statements.length} more, not shown or checked`] : [];
      return {
        value: { count, statements: statements.map(statementJson) },
        lines: [...statements.flatMap((signed) => statementLines(signed, who)), ...more],
        checkedBy: statements.some((signed) => typeOf(signed) === "record/1") ? "audit verify" : "verify",
      };
    }
    case "checkpoint": {
      const { origin, size, root } = artefact.checkpoint;
      const lines = columns([
        ["checkpoint of", origin],
        ["records", String(size)],
        ["tree root", root],
      ]);
      return { value: { origin, size, tree_root: root }, lines, checkedBy: "audit verify --checkpoint" };
    }
    case "key": {
      const [{ did }, secret] = [
        await identityIn({ place: "the key", text: artefact.text }),
        looksSecret(artefact.text),
      ];
      return {
        value: { did, secret },
        lines: [`the ${secret ? "secret" : "public"} key of ${who.full(did)}`],
        checkedBy: "verify",
      };
    }
  }
}
