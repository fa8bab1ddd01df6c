/** Finds the cases in which JavaScript's own JSON gives the same result as our reader and writer, and can replace them. */
import { LIMITS } from "../base/limits.js";
import { type Json, mayBeReordered } from "./value.js";

/** Too short to pass the limit on values, and to cost much when the attempt fails. */
const SHORT = 65_536;

/** Whether `JSON.stringify` writes the value as it was read and, if `sorted` is asked for, as RFC 8785 does. */
export function isPlain(value: unknown, sorted = false, depth = 1): boolean {
  if (typeof value !== "object")
    return typeof value === "string" || typeof value === "boolean" || Number.isFinite(value);
  if (value === null) return true;
  if (depth > LIMITS.nesting) return false;
  if (Array.isArray(value)) {
    for (const item of value) if (!isPlain(item, sorted, depth + 1)) return false;
    return Object.getPrototypeOf(value) === Array.prototype;
  }
  if (Object.getPrototypeOf(value) !== Object.prototype) return false;
  let previous: string | undefined;
  for (const key in value) {
    if (previous === undefined ? mayBeReordered(key) : sorted && key < previous) return false;
    const member = (value as Record<string, unknown>)[key];
    if (member !== undefined && !isPlain(member, sorted, depth + 1)) return false;
    previous = key;
  }
  return true;
}

const isSimple = (text: string): boolean => text.length <= SHORT && !text.includes("\\ud");

/** Whether `parseNatively` would read the value back once it was written. */
export function readsBackNatively(value: unknown): boolean {
  return isPlain(value) && isSimple(JSON.stringify(value));
}

/**
 * The value of text that writes back to itself, which proves that it has no duplicate key and no number that was
 * rounded or respelled. A lone surrogate writes back too, as an escape. Undefined for any other text.
 * `depth` is how deep it lies in its document.
 */
export function parseNatively(text: string, depth = 1): Json | undefined {
  if (!isSimple(text)) return undefined;
  try {
    const value = JSON.parse(text);
    return isPlain(value, false, depth) && JSON.stringify(value) === text.trim() ? value : undefined;
  } catch {
    return undefined;
  }
}
