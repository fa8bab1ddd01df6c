/** Recording what is not a call: tokens, and statements that others signed. */

import type { Signed } from "../../core/crypto/statement.js";
import { writeJson } from "../../core/json/write.js";
import { type Freeze, type Kernel, kernelText } from "../../core/kernel/policy.js";
import { APPROVAL } from "../../core/statements/approval.js";
import { ASSESSMENT, type Assessment } from "../../core/statements/assessment.js";
import { PAUSE, RESUME } from "../../core/statements/pause.js";
import { REVOCATION, type Revocation } from "../../core/statements/revocation.js";
import type { Chain } from "../../core/token/chain.js";
import { FACT } from "../facts/keys.js";
import type { Transaction } from "../recorder.js";

/** Stores a token, unless the ledger has it. Returns the number of the record that holds it. */
export async function recordToken(transaction: Transaction, { leaf }: Chain): Promise<number> {
  const known = await transaction.facts.read(FACT.grant(leaf.id));
  if (known !== undefined) return known;
  return (
    await transaction.add({
      kind: "grant",
      id: leaf.id,
      agent: leaf.delegate,
      delegator: leaf.issuer,
      token: writeJson(leaf.token),
    })
  ).seq;
}

/** The kinds of record that hold one statement and nothing else. */
export const STATEMENT_TYPES = {
  revocation: REVOCATION,
  approval: APPROVAL,
  assessment: ASSESSMENT,
  pause: PAUSE,
  resume: RESUME,
};

export type StatementKind = keyof typeof STATEMENT_TYPES;

export async function addStatement(
  transaction: Transaction,
  kind: StatementKind,
  { wire }: Signed<unknown>,
): Promise<number> {
  return (await transaction.add({ kind, statement: writeJson(wire) })).seq;
}

export function addRevocation(transaction: Transaction, revocation: Revocation): Promise<number> {
  return addStatement(transaction, "revocation", revocation);
}

/** Keeps each new assessment by a trusted mediator, so that a better one cannot take its place later. */
export async function addAssessments(
  transaction: Transaction,
  assessments: readonly Assessment[],
  kernel: Kernel | undefined,
): Promise<void> {
  for (const assessment of assessments.filter(({ signer }) => kernel?.mediation?.mediators.includes(signer))) {
    if (!(await transaction.facts.read(FACT.assessment(assessment.id))))
      await addStatement(transaction, "assessment", assessment);
  }
}

/** Refuses a freeze of another policy or ledger, and one whose serial is not the highest yet. */
export async function addFreeze(
  transaction: Transaction,
  { wire }: Freeze,
  kernel: Kernel,
  file: string | null = null,
): Promise<number> {
  return (await transaction.add({ kind: "kernel", statement: writeJson(wire), policy: kernelText(kernel), file })).seq;
}
