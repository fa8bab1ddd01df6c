/** Each of our files in words, for `inspect`. */

import { type Chain, chainResult, type Invocation, typeOf } from "../../core/index.js";
import { identityIn, looksSecret } from "../../keys/index.js";
import type { Ledger } from "../../ledger/index.js";
import { type Artefact, tokenStanding } from "../../oversight/index.js";
import { PUBLIC_HALF } from "../flags/keys.js";
import { columns, type Line, styled } from "../io/terminal.js";
import { attachedLines, beliefJson, beliefLines } from "./belief.js";
import { callJson, callLines, chainLines, intentLines, intentsJson, linksJson } from "./chain.js";
import type { Names } from "./names.js";
import { rightsJson, rightsLines } from "./rights.js";
import { statementJson, statementLines } from "./statement.js";

export interface View {
  readonly value: object;
  readonly lines: readonly Line[];
  /** The command that would establish trust. */
  readonly checkedBy: string;
}

async function chainView(
  chain: Chain,
  invocation: Invocation | undefined,
  ledger: Ledger | undefined,
  who: Names,
): Promise<View> {
  const { remaining, revoked } = ledger ? await tokenStanding(chain, ledger) : {};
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
    case "proof": {
      const view = await chainView(artefact.chain, artefact.invocation, ledger, who);
      const { beliefs = [] } = artefact;
      if (beliefs.length === 0) return view;
      return {
        ...view,
        value: { ...view.value, beliefs: beliefs.map(beliefJson) },
        lines: [...view.lines, ...attachedLines(beliefs, who)],
      };
    }
    case "belief":
      return {
        value: beliefJson(artefact.belief),
        lines: beliefLines(artefact.belief, who),
        checkedBy: "belief verify",
      };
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
      const { did } = await identityIn({ place: "the key", text: artefact.text }, PUBLIC_HALF);
      const secret = looksSecret(artefact.text);
      return {
        value: { did, secret },
        lines: [`the ${secret ? "secret" : "public"} key of ${who.full(did)}`],
        checkedBy: "verify",
      };
    }
  }
}
