/**
 * Defines what a model or a person reports after challenging a claim. Findings may have no other field, so they cannot
 * name a level: only `level.ts` sets that.
 */
import * as v from "valibot";
import { parseJson } from "../core/json/parse.js";
import { shaped } from "../core/json/shape.js";

export const STRENGTHS = ["none", "plausible", "strong"] as const;
export const HARMS = ["low", "moderate", "high"] as const;

/** The high-risk categories. Each value describes what a claim in that category does. */
export const CATEGORIES = {
  mental_state: "asserts what someone thinks, feels or intends",
  hidden_meaning: "finds a hidden meaning or message",
  special_identity: "gives someone a special identity",
  persecution: "says that someone is watched, targeted or plotted against",
  exceptional_status: "gives someone exceptional status or ability",
  dependence: "invites dependence on the model",
} as const;

export type Category = keyof typeof CATEGORIES;

export const TEXT_LENGTH = 2000;
export const MOST_SIGNS = 16;

const words = v.pipe(
  v.string(),
  v.regex(/\S/, "must not be empty"),
  v.maxLength(TEXT_LENGTH, `must be at most ${TEXT_LENGTH} characters`),
);

const position = { explanation: words, harm_if_wrong: v.picklist(HARMS), consequence: words };

const findingsShape = v.strictObject({
  /** The reading that the claim or call takes for granted. */
  frame: v.strictObject(position),
  /** The strongest competing explanation. */
  alternative: v.strictObject({ ...position, strength: v.picklist(STRENGTHS) }),
  /** What would tell the two apart. */
  test: words,
  categories: v.array(v.picklist(Object.keys(CATEGORIES) as Category[])),
  /** Each sign of escalation that was seen. */
  escalation: v.pipe(v.array(words), v.maxLength(MOST_SIGNS, `must list at most ${MOST_SIGNS} signs`)),
});

export type Findings = v.InferInput<typeof findingsShape>;

export const readFindings = (value: unknown): Findings => shaped(findingsShape, value, "set of findings");

/**
 * Reads a model's whole answer: one object, bare or in one code fence. It never searches prose for an object, because
 * a model that quotes its material would then answer with whatever had been planted there.
 */
export function parseAnswer(answer: string): Findings {
  const text = answer.trim();
  return readFindings(parseJson(/^```(?:json)?[ \t]*\r?\n([\s\S]*)\n```$/i.exec(text)?.[1] ?? text));
}
