/** Quorums: a call needs enough of the listed approvers. A holder's own approval never counts. */
import * as v from "valibot";
import { quote } from "../base/refusal.js";
import type { Did } from "../crypto/identity.js";
import { count, did, names } from "../json/shape.js";
import type { JsonNumber } from "../json/value.js";
import type { CaveatDefinition, Consent, Fault } from "./definition.js";
import { listed } from "./scope.js";

export type Panel = { approvers: Did[]; threshold: JsonNumber };

export type Quorum = Panel & { actions: string[] };

export const isReachable = ({ approvers, threshold }: Panel): boolean =>
  Number(threshold) >= 1 && Number(threshold) <= new Set(approvers).size;

export const REACHABLE = "must have a threshold from 1 to the number of its approvers";

const panel = { approvers: v.array(did), threshold: count };

/** Whoever holds the link, or one below it, could be approving a call of their own. */
export function eligible({ approvers }: Panel, holders: readonly Did[]): Did[] {
  return [...new Set(approvers)].filter((approver) => !holders.includes(approver));
}

/** Whether all who could allow a call under `panel` could have under `old`. Undefined stands for the root. */
export function isAsHard(panel: Panel | undefined, old: Panel | undefined): boolean {
  if (!panel || !old) return panel === old;
  const strangers = panel.approvers.filter((approver) => !old.approvers.includes(approver)).length;
  return !isReachable(panel) || Number(panel.threshold) - strangers >= Number(old.threshold);
}

export const describePanel = ({ approvers, threshold }: Panel): string => `${threshold} of ${listed(approvers)}`;

/** What keeps this panel from allowing a call of `action`, given the answers. */
export function panelFault(given: Panel, action: string, consent: Consent, holders: readonly Did[]): Fault | undefined {
  const able = eligible(given, holders);
  const needed = Number(given.threshold);
  const approvals = able.filter((approver) => consent.approvers.has(approver)).length;
  if (approvals >= needed) return undefined;
  const needs = `${quote(action)} needs ${needed} approval(s)`;
  if (able.length < needed) {
    return { code: "denied", message: `${needs}, and only ${able.length} approver(s) do not hold the token` };
  }
  if (able.filter((approver) => !consent.deniers.has(approver)).length < needed) {
    return { code: "denied", message: `${needs}, and too many of the approvers denied it` };
  }
  return {
    code: "approval_required",
    message: `${needs}, and has ${approvals}`,
    hint: "ask the approvers to sign their answers",
  };
}

/** The `approval` caveat: each call of the listed actions needs the quorum. */
export const approval: CaveatDefinition<Quorum> = {
  shape: v.pipe(
    v.strictObject({ actions: names, ...panel }),
    v.check((quorum) => isReachable(quorum), REACHABLE),
  ),
  needs: "action",
  check: (quorum, { action, consent, holders }) =>
    quorum.actions.includes(action) ? panelFault(quorum, action, consent, holders()) : undefined,
  widens: () => false,
  describe: (quorum) => `${listed(quorum.actions)} only if approved by ${describePanel(quorum)}`,
};

/** The `decay_approvers` caveat: who may answer for the token's scope decay, besides the root. Only the root's link counts. */
export const decayApprovers: CaveatDefinition<Panel> = {
  shape: v.pipe(
    v.strictObject(panel),
    v.check((given) => isReachable(given), REACHABLE),
  ),
  needs: "action",
  check: () => undefined,
  widens: () => true,
  describe: (given) => `scope decay is answered by the root, or by ${describePanel(given)}`,
};
