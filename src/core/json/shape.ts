/** The pieces that shapes are built from, and the one way that a shape is checked. */
import * as v from "valibot";
import { clip, quote, Refusal } from "../base/refusal.js";
import { instant } from "../base/time.js";
import { compare, isSummable } from "./decimal.js";
import { isNumber, isObject, type Json, type JsonNumber, type JsonObject } from "./value.js";

export function text(pattern: RegExp, what: string): v.GenericSchema<string> {
  return v.custom<string>((value) => typeof value === "string" && pattern.test(value), `must be ${what}`);
}

export const DID_PATTERN = /^did:agent:[0-9a-f]{32}$/;
export const HEX_32_PATTERN = /^[0-9a-f]{64}$/;

export const did = text(DID_PATTERN, "a did:agent: identifier");
export const hex32 = text(HEX_32_PATTERN, "64 lowercase hex digits");
export const time = v.custom<string>(
  (value) => typeof value === "string" && value.length < 64 && !Number.isNaN(instant(value)),
  "must be an RFC 3339 time",
);
export const names = v.array(v.string());
export const anyJson = v.custom<Json>(() => true);
export const anyObject = v.custom<JsonObject>(isObject, "must be an object");
export const number = v.custom<JsonNumber>(isNumber, "must be a number");
export const amount = v.custom<JsonNumber>(
  (value) => isNumber(value) && compare(value, 0) >= 0 && isSummable(value),
  "must be a number, 0 or more",
);
export const fraction = v.custom<JsonNumber>(
  (value) => isNumber(value) && compare(value, 0) >= 0 && compare(value, 1) <= 0,
  "must be a number from 0 to 1",
);
export const count = v.custom<JsonNumber>(
  (value) =>
    isNumber(value) && Number.isSafeInteger(Number(value)) && Number(value) >= 0 && compare(value, Number(value)) === 0,
  "must be a whole number, 0 or more",
);
/** A count in one of our own statements, which are always signed in their canonical spelling. */
export const whole = v.custom<number>(
  (value) => Number.isSafeInteger(value) && Number(value) >= 0,
  "must be a whole number, 0 or more",
);

/** An object with any keys. Valibot's own `record` passes over keys such as `constructor` without checking them. */
export function mapOf<T>(schema: v.GenericSchema<T>, what: string): v.GenericSchema<{ readonly [key: string]: T }> {
  return v.custom(
    (value) => isObject(value) && Object.values(value).every((item) => v.is(schema, item)),
    `must map names to ${what}`,
  );
}

function explain(issue: v.BaseIssue<unknown>): string {
  const path = (issue.path ?? []).map((step) => clip(String(step.key), 40));
  if (issue.path?.at(-1)?.origin === "key") {
    const key = quote(path.pop() ?? "");
    return `${issue.expected === "never" ? "unknown" : "missing"} field ${key}${path.length ? ` in ${path.join(".")}` : ""}`;
  }
  // Valibot's own messages repeat the input, which may be secret or huge.
  const rule = issue.message.startsWith("must ") ? issue.message : `must be ${issue.expected ?? "valid"}`;
  return `${path.join(".") || "it"} ${rule}`;
}

const FIRST_ISSUE = { abortEarly: true };

/** Returns `value` itself, typed, or refuses it as malformed. */
export function shaped<S extends v.GenericSchema>(schema: S, value: unknown, what: string): v.InferInput<S> {
  const { issues } = v.safeParse(schema, value, FIRST_ISSUE);
  if (issues) throw new Refusal("malformed", `not a valid ${what}: ${explain(issues[0])}`, { topic: "shape" });
  return value as v.InferInput<S>;
}
