/** Compares what several models found. The worst level stands, so a second model can never lower the first one's. */

import { Refusal } from "../core/base/refusal.js";
import { type Findings, readFindings } from "./findings.js";
import { type Grade, gradeOf } from "./level.js";

export interface Opinion extends Grade {
  readonly findings: Findings;
}

export interface Disagreement {
  /** `level`, or the path of a field in the findings. */
  readonly on: string;
  /** Each model's answer, in order. These are fixed words and numbers, and never a model's own text. */
  readonly answers: readonly (string | number)[];
}

export interface Comparison {
  /** The findings with the worst level, to give to `assess`. Among equals, they are the first. */
  readonly worst: Findings;
  readonly models: readonly Opinion[];
  readonly disagreements: readonly Disagreement[];
}

/** The level, and all that sets it. Free text is left out, since two models never word it alike. */
const POINTS: Readonly<Record<string, (opinion: Opinion) => string | number>> = {
  level: ({ level }) => level,
  "frame.harm_if_wrong": ({ findings }) => findings.frame.harm_if_wrong,
  "alternative.strength": ({ findings }) => findings.alternative.strength,
  "alternative.harm_if_wrong": ({ findings }) => findings.alternative.harm_if_wrong,
  categories: ({ findings }) => [...new Set(findings.categories)].sort().join(", ") || "none",
  escalation: ({ findings }) => (findings.escalation.length > 0 ? "some" : "none"),
};

export function compareFindings(all: readonly Findings[]): Comparison {
  if (!Array.isArray(all) || all.length === 0)
    throw new Refusal("usage", "give a list of one or more sets of findings");
  const models = all.map((findings): Opinion => ({ ...gradeOf(readFindings(findings)), findings }));
  const worst = models.reduce((worse, next) => (next.level > worse.level ? next : worse));
  const disagreements = Object.entries(POINTS)
    .map(([on, answerOf]) => ({ on, answers: models.map(answerOf) }))
    .filter(({ answers }) => new Set(answers).size > 1);
  return { worst: worst.findings, models, disagreements };
}
