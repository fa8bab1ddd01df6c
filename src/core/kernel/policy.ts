/**
 * This folder has a gate's own policy, which holds whatever a token says.
 *
 * A kernel: a gate's own policy, which only tightens. A root freezes it by signing its hash.
 */
import * as v from "valibot";
import { LIMITS } from "../base/limits.js";
import { classesShape, tableShape } from "../caveats/decay.js";
import { conditionShape } from "../caveats/rules/index.js";
import { sha256 } from "../crypto/hash.js";
import { statementType } from "../crypto/statement.js";
import { did, hex32, names, shaped, whole } from "../json/shape.js";
import type { Json } from "../json/value.js";
import { writeCanonical } from "../json/write.js";

const denial = v.pipe(
  v.strictObject({
    actions: v.optional(names),
    where: v.optional(v.array(conditionShape)),
    reason: v.optional(v.string()),
  }),
  v.check(({ actions, where }) => Boolean(actions?.length ?? where?.length), "must name actions or arguments"),
);

/** A proof carries only so many assessments, so no call could meet a higher threshold. */
export const thresholdShape: v.GenericSchema<number> = v.custom<number>(
  (value) => Number.isInteger(value) && Number(value) >= 1 && Number(value) <= LIMITS.statements,
  `must be a whole number from 1 to ${LIMITS.statements}`,
);

const mediation = v.pipe(
  v.strictObject({
    mediators: v.array(did),
    actions: names,
    /** How many different mediators must assess a call. The default is 1, and is never filled in: that would change the hash. */
    threshold: v.optional(thresholdShape),
  }),
  v.check(
    ({ mediators, threshold }) => threshold === undefined || threshold <= new Set(mediators).size,
    "must name at least as many different mediators as its threshold",
  ),
);

const kernelShape = v.strictObject({
  version: v.literal(1),
  deny: v.optional(v.array(denial)),
  classes: v.optional(classesShape),
  /** Applies unless the root link carries a table. */
  decay: v.optional(tableShape),
  /** In milliseconds. */
  max_lifetime: v.optional(whole),
  /** In hops. */
  max_depth: v.optional(whole),
  require_fields: v.optional(v.boolean()),
  mediation: v.optional(mediation),
});

export type Kernel = v.InferInput<typeof kernelShape>;
export type Denial = v.InferInput<typeof denial>;

export const readKernel = (value: unknown): Kernel => shaped(kernelShape, value, "kernel");
export const kernelText = (kernel: Kernel): string => writeCanonical(kernel as Json);
export const kernelHash = (kernel: Kernel): string => sha256(kernelText(kernel));

/** A root signs this to say that this recorder is its gate in this ledger, and works under this policy. */
export const FREEZE = statementType("kernel/1", { policy: hex32, ledger: v.string(), recorder: hex32, serial: whole });

export type Freeze = ReturnType<typeof FREEZE.open>;
