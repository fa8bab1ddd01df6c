/** The ways that a value is spelled: as it was written, with its keys sorted, and RFC 8785. All escape strings alike. */
import { LIMITS } from "../base/limits.js";
import { clip, Refusal } from "../base/refusal.js";
import { compare, normalSpelling, survivesDouble } from "./decimal.js";
import { isPlain } from "./native.js";
import {
  isList,
  isNumber,
  isObject,
  type Json,
  type JsonNumber,
  type JsonObject,
  keysAsWritten,
  RawNumber,
} from "./value.js";

type KeyOrder = (object: JsonObject) => readonly string[];
type NumberSpelling = (number: JsonNumber) => string;

const sortedKeys: KeyOrder = (object) => Object.keys(object).sort();

function spell(value: Json, keys: KeyOrder, number: NumberSpelling, depth = 0): string {
  // A caller's value may be deep enough to overflow the stack, or contain itself.
  if (depth > 2 * LIMITS.nesting) throw new Refusal("too_large", `nested more than ${LIMITS.nesting} deep`);
  if (isNumber(value)) return number(value);
  if (value === null || typeof value === "string" || typeof value === "boolean") return JSON.stringify(value);
  if (isList(value)) return `[${Array.from(value, (item) => spell(item, keys, number, depth + 1)).join(",")}]`;
  if (typeof value !== "object" || ![Object.prototype, null].includes(Object.getPrototypeOf(value))) {
    throw new Refusal(
      "malformed",
      "a value is not JSON: only null, booleans, finite numbers, text, arrays and plain objects are",
    );
  }
  let members = "";
  for (const key of keys(value)) {
    const member = value[key];
    if (member !== undefined) members += `,${JSON.stringify(key)}:${spell(member, keys, number, depth + 1)}`;
  }
  return `{${members.slice(1)}}`;
}

/** Compact JSON, with key order and number text as they were read. */
export function writeJson(value: Json): string {
  return isPlain(value) ? JSON.stringify(value) : spell(value, keysAsWritten, String);
}

/** Compact JSON with sorted keys, and numbers as they were read unless `number` says otherwise. */
export function writeSorted(value: Json, number: NumberSpelling = String): string {
  return spell(value, sortedKeys, number);
}

/** RFC 8785. Refuses a number that it would round. */
export function writeCanonical(value: Json): string {
  if (isPlain(value, true)) return JSON.stringify(value);
  return spell(value, sortedKeys, (number) => {
    if (number instanceof RawNumber && !survivesDouble(number)) {
      throw new Refusal("malformed", `the number ${number} cannot be signed without rounding it`, {
        hint: "pass it as a string",
      });
    }
    return String(Number(number));
  });
}

/** Text that is the same for two values exactly when they are equal. Key order does not count, and `1.0` equals `1`. */
export function fingerprint(value: Json): string {
  return spell(value, sortedKeys, normalSpelling);
}

const stated = (object: JsonObject): string[] => Object.keys(object).filter((key) => object[key] !== undefined);

/** Whether two values have one fingerprint, without writing either out. */
export function jsonEqual(a: Json, b: Json): boolean {
  if (a === b) return true;
  if (isNumber(a)) return isNumber(b) && compare(a, b) === 0;
  if (isList(a)) return isList(b) && a.length === b.length && a.every((item, at) => jsonEqual(item, b[at] as Json));
  if (!isObject(a) || !isObject(b)) return false;
  const keys = stated(a);
  return (
    keys.length === stated(b).length &&
    keys.every((key) => Object.hasOwn(b, key) && jsonEqual(a[key] as Json, b[key] as Json))
  );
}

/** A value inside a message. */
export function show(value: Json): string {
  return clip(writeJson(typeof value === "string" ? clip(value) : value));
}
