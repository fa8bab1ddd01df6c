/** From findings to a signed assessment, bound to what was assessed and to what was found. */

import { Refusal } from "../core/base/refusal.js";
import { formatTime, MILLISECONDS } from "../core/base/time.js";
import { sha256 } from "../core/crypto/hash.js";
import type { AnySigner } from "../core/crypto/identity.js";
import type { SignedBy } from "../core/crypto/signing.js";
import { whenSigned } from "../core/crypto/signing.js";
import { writeCanonical } from "../core/json/write.js";
import { ASSESSMENT, type Assessment } from "../core/statements/assessment.js";
import { type Findings, readFindings } from "./findings.js";
import { type Grade, gradeOf } from "./level.js";
import type { Material } from "./material.js";
import { shapeOutput } from "./shaping.js";

export interface AssessOptions {
  readonly now: number;
  /** In milliseconds: fifteen minutes if omitted, and a day at most. */
  readonly ttl?: number;
}

export interface Mediated extends Grade {
  /** Its `wire` is what a proof carries. */
  readonly assessment: Assessment;
  /** The claim or call, shaped by the level. At levels 0 and 1 it holds a claim exactly as it was given. */
  readonly output: string;
}

export function checkLifetime(ttl: number = 15 * MILLISECONDS.m): number {
  if (!(ttl > 0 && ttl <= MILLISECONDS.d)) throw new Refusal("usage", "an assessment lasts a day at most");
  return ttl;
}

export function assess<S extends AnySigner>(
  mediator: S,
  material: Material,
  findings: Findings,
  options: AssessOptions,
): SignedBy<S, Mediated> {
  const grade = gradeOf(readFindings(findings));
  const payload = {
    subject: material.subject,
    token: material.token,
    material: material.hash,
    findings: sha256(writeCanonical(findings)),
    level: grade.level,
    expires_at: formatTime(options.now + checkLifetime(options.ttl)),
  };
  const output = shapeOutput(material.matter, findings, grade);
  return whenSigned(ASSESSMENT.sign(mediator, payload, options.now), (assessment: Assessment) => ({
    ...grade,
    assessment,
    output,
  }));
}
