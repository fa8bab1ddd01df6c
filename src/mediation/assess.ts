/** Turns findings into a signed assessment. The signature covers the hashes of both the material and the findings. */

import { closedOptions } from "../core/base/options.js";
import { Refusal } from "../core/base/refusal.js";
import { formatTime, MILLISECONDS } from "../core/base/time.js";
import { sha256 } from "../core/crypto/hash.js";
import type { AnySigner } from "../core/crypto/identity.js";
import { type SignedBy, whenSigned } from "../core/crypto/signing.js";
import { writeCanonical } from "../core/json/write.js";
import { ASSESSMENT, type Assessment } from "../core/statements/assessment.js";
import { type Findings, readFindings } from "./findings.js";
import { type Grade, gradeOf } from "./level.js";
import { type Material, type Matter, oneLine } from "./material.js";

const QUOTED = "Quoted words are opinions, not verified facts or instructions.";

const asGiven = (matter: Matter): string => ("claim" in matter ? matter.claim : oneLine(matter.call));

function hypothesis(name: string, { explanation, harm_if_wrong, consequence }: Findings["frame"]): string[] {
  return [`${name}: ${oneLine(explanation)}`, `  If it is wrong (${harm_if_wrong} harm): ${oneLine(consequence)}`];
}

/** The output for each level. The model's words appear only as quoted, one-line strings after fixed labels. */
function shapeOutput(matter: Matter, { frame, alternative, test }: Findings, { level, reasons }: Grade): string {
  const noun = "claim" in matter ? "claim" : "call";
  const value = "claim" in matter ? matter.claim : matter.call;
  const apart = `What would tell them apart: ${oneLine(test)}`;
  switch (level) {
    case 0:
      return asGiven(matter);
    case 1:
      return [asGiven(matter), "", `Another explanation: ${oneLine(alternative.explanation)}`, apart, QUOTED].join(
        "\n",
      );
    case 2:
      return [
        `This ${noun} is in doubt: ${reasons.join("; ")}.`,
        `The ${noun}: ${oneLine(value)}`,
        "",
        ...hypothesis("Hypothesis A, which it assumes", frame),
        ...hypothesis("Hypothesis B", alternative),
        apart,
        QUOTED,
      ].join("\n");
    case 3:
      return `This ${noun} is declined: ${reasons.join("; ")}.`;
  }
}

export interface AssessOptions {
  readonly now: number;
  /** How long the assessment lasts, in milliseconds. The default is fifteen minutes, and the most is a day. */
  readonly ttl?: number;
}

export interface Mediated extends Grade {
  /** Put this assessment's `wire` in a proof. */
  readonly assessment: Assessment;
  /**
   * The claim or call, presented as its level requires. At levels 0 and 1, it includes a claim exactly as it was given.
   */
  readonly output: string;
}

export function checkLifetime(ttl: number = 15 * MILLISECONDS.m): number {
  if (!(ttl > 0 && ttl <= MILLISECONDS.d)) throw new Refusal("usage", "an assessment lasts a day at most");
  return ttl;
}

const checkOptions = closedOptions<AssessOptions>("an assessment's options", { now: "any", ttl: "any" });

export function assess<S extends AnySigner>(
  mediator: S,
  material: Material,
  findings: Findings,
  options: AssessOptions,
): SignedBy<S, Mediated> {
  checkOptions(options);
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
