/**
 * This folder reads and writes JSON exactly, and checks its shape.
 *
 * JSON values that remember what a signature may depend on: how each number was spelled, and the order of keys.
 */

/** A number whose text is not what JavaScript would print for it, such as `500.0` or `9007199254740993`. */
export class RawNumber {
  constructor(readonly text: string) {}

  toString(): string {
    return this.text;
  }

  /** For `JSON.stringify`, which cannot keep the spelling. `writeJson` can. */
  toJSON(): number {
    return Number(this.text);
  }
}

export type JsonNumber = number | RawNumber;
export type Scalar = null | boolean | string | JsonNumber;
export type Json = Scalar | readonly Json[] | JsonObject;
export type JsonObject = { readonly [key: string]: Json | undefined };

export function isNumber(value: unknown): value is JsonNumber {
  return Number.isFinite(value) || value instanceof RawNumber;
}

export function isList(value: unknown): value is readonly Json[] {
  return Array.isArray(value);
}

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof RawNumber);
}

export function isScalar(value: unknown): value is Scalar {
  return value === null || typeof value === "string" || typeof value === "boolean" || isNumber(value);
}

/** An object's own field: never `constructor` or another inherited name. */
export function field(value: unknown, key: string): Json | undefined {
  return isObject(value) && Object.hasOwn(value, key) ? value[key] : undefined;
}

/** JavaScript lists keys such as "10" and "9" first and in numeric order, so their written order is kept aside. */
const writtenOrder = new WeakMap<JsonObject, readonly string[]>();

export function mayBeReordered(key: string | undefined): boolean {
  return key !== undefined && key.charCodeAt(0) <= 57 && key.charCodeAt(0) >= 48;
}

export function rememberOrder(object: JsonObject, keys: readonly string[]): void {
  writtenOrder.set(object, keys);
}

export function keysAsWritten(object: JsonObject): readonly string[] {
  const keys = Object.keys(object);
  const written = mayBeReordered(keys[0]) ? writtenOrder.get(object) : undefined;
  // A caller may have changed the object since it was read, and a key that it added must not go unseen.
  return written?.length === keys.length && written.every((key) => Object.hasOwn(object, key)) ? written : keys;
}
