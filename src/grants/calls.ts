/** The calls that a grant is tested on or learned from: a file of them, or what a log holds. */

import * as v from "valibot";
import type { Audit, AuditResult } from "../audit/check/audit.js";
import { classOf, type VerdictClass } from "../audit/check/tally.js";
import { HeldAnswers } from "../audit/queries/held-answers.js";
import { checkFilter, type Filter, passes, rowOf } from "../audit/queries/rows.js";
import { LIMITS } from "../core/base/limits.js";
import { within } from "../core/base/refusal.js";
import type { Entries } from "../core/caveats/entries.js";
import { allEntries } from "../core/caveats/index.js";
import { splitLines } from "../core/json/lines.js";
import { parseJson } from "../core/json/parse.js";
import { anyJson, anyObject, shaped } from "../core/json/shape.js";
import type { Json } from "../core/json/value.js";
import type { Touches } from "../core/statements/touches.js";
import { caveatsOf } from "../core/token/chain.js";
import { touchesOf } from "../ledger/records/action.js";
import { startsRun, UNREAD } from "../ledger/records/kinds.js";
import { isKind } from "../ledger/records/record.js";

export const GRANT_VERDICTS = ["allow", "ask", "refuse"] as const;
export type GrantVerdict = (typeof GRANT_VERDICTS)[number];

export interface SampleCall {
  readonly action: string;
  readonly args: Json;
  readonly expect?: GrantVerdict;
  /** Where it came from: a line of a file, or a record and the verdict that it had then. */
  readonly line?: number;
  readonly record?: number;
  readonly was?: VerdictClass;
  /** What its guard said that a recorded call touches. */
  readonly touches?: Touches;
  /** The entries of each link of a recorded call's token. */
  readonly limits?: readonly Entries[];
}

const callShape = v.strictObject({
  action: v.string(),
  args: v.optional(anyJson),
  expect: v.optional(v.picklist(GRANT_VERDICTS)),
});

/** Reads JSON Lines of `{action, args}`, each with an optional `expect`. */
export function parseCalls(text: string, name = "the calls"): SampleCall[] {
  return within(name, () => splitLines(text, LIMITS.bytes), "usage").map(({ line, text: json }) => {
    const read = (): v.InferInput<typeof callShape> =>
      shaped(callShape, shaped(anyObject, parseJson(json), "call"), "call");
    const { action, args = {}, expect } = within(`${name}, line ${line}`, read, "usage");
    return { action, args, expect, line };
  });
}

export interface RecordedCalls {
  readonly result: AuditResult;
  readonly calls: SampleCall[];
  /** Calls that pass the filter, and whose arguments the log does not hold. */
  readonly unkept: number;
}

type HeldCall = { action: string; args?: Json; record: number; was: VerdictClass; touches?: Touches; token: string };

/** Runs the audit, and gives each verified call that passes the filter. A forged proof or a replay is no agent's call. */
export async function recordedCalls(audit: Audit, filter: Filter = {}): Promise<RecordedCalls> {
  checkFilter(filter);
  audit.rewind();
  const held = new HeldAnswers<HeldCall>(audit.scratch);
  const limits = new Map<string, Entries[]>();
  const result = await audit.run({
    onRecord(reviewed) {
      const { record, invocation, chain } = reviewed;
      if (!isKind(record, "action") || startsRun(record.payload) || !passes(filter, reviewed)) return;
      const { identity, verdict, action, continues } = record.payload;
      if ((identity !== "verified" && verdict !== "unauthenticated") || verdict === "replayed" || continues) return;
      if (action === UNREAD) return;
      const args = invocation || record.attachment?.args !== undefined ? rowOf(reviewed).args : undefined;
      const token = chain?.leaf.id ?? "";
      if (chain && !limits.has(token)) limits.set(token, allEntries(caveatsOf(chain.links)));
      held.add(reviewed, {
        token,
        action: invocation?.action ?? action ?? "",
        args,
        record: record.seq,
        was: classOf(verdict),
        touches: touchesOf(record.attachment),
      });
    },
  });
  const all = [...held.believed(result.logs)];
  const calls = all.flatMap(({ args, token, ...call }) =>
    args === undefined ? [] : [{ ...call, args, limits: limits.get(token) }],
  );
  return { result, calls, unkept: all.length - calls.length };
}
