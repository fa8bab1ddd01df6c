/** The `approval` caveat: the listed actions need enough of the listed approvers. A holder's own approval never counts. */
import * as v from "valibot";
import { quote } from "../base/refusal.js";
import type { Did } from "../crypto/identity.js";
import { count, did, names } from "../json/shape.js";
import type { JsonNumber } from "../json/value.js";
import type { CaveatDefinition } from "./definition.js";
import { listed } from "./scope.js";

export type Quorum = { actions: string[]; approvers: Did[]; threshold: JsonNumber };

/** Whoever holds the link, or one below it, could be approving a call of their own. */
export function eligible({ approvers }: Quorum, holders: readonly Did[]): Did[] {
  return [...new Set(approvers)].filter((approver) => !holders.includes(approver));
}

export const approval: CaveatDefinition<Quorum> = {
  shape: v.pipe(
    v.strictObject({ actions: names, approvers: v.array(did), threshold: count }),
    v.check(
      ({ approvers, threshold }) => Number(threshold) >= 1 && Number(threshold) <= new Set(approvers).size,
      "must have a threshold from 1 to the number of its approvers",
    ),
  ),
  needs: "action",
  check(quorum, { action, consent, holders }) {
    if (!quorum.actions.includes(action)) return undefined;
    const able = eligible(quorum, holders());
    const needed = Number(quorum.threshold);
    const given = able.filter((approver) => consent.approvers.has(approver)).length;
    if (given >= needed) return undefined;
    const needs = `${quote(action)} needs ${needed} approval(s)`;
    if (able.length < needed) {
      return { code: "denied", message: `${needs}, and only ${able.length} approver(s) do not hold the token` };
    }
    if (able.filter((approver) => !consent.deniers.has(approver)).length < needed) {
      return { code: "denied", message: `${needs}, and too many of the approvers denied it` };
    }
    return {
      code: "approval_required",
      message: `${needs}, and has ${given}`,
      hint: "ask the approvers to sign their answers",
    };
  },
  widens: () => false,
  describe: ({ actions, approvers, threshold }) =>
    `${listed(actions)} only if approved by ${threshold} of ${listed(approvers)}`,
};
