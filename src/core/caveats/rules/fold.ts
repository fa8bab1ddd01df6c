/** Spellings that a tool may take to be the same. */
import type { JsonObject } from "../../json/value.js";

/** Gives one text for names that some server treats as one. Go ignores case, and protobuf reads `a_b` as `aB`. */
export function foldName(name: string): string {
  return name
    .normalize("NFKC")
    .toUpperCase()
    .toLowerCase()
    .replace(/[\s\p{Cc}_-]/gu, "");
}

/** Finds two keys that a server may treat as one. A pair is passed over if `distinct` has both of them. */
export function lookalikes(object: JsonObject, distinct: JsonObject = {}): [string, string] | undefined {
  const seen = new Map<string, string>();
  for (const key of Object.keys(object)) {
    const other = seen.get(foldName(key));
    if (other !== undefined && !(Object.hasOwn(distinct, key) && Object.hasOwn(distinct, other))) return [other, key];
    seen.set(foldName(key), key);
  }
  return undefined;
}

/** How a kernel's deny rules compare text: case, outer spaces and Unicode compatibility forms do not count. */
export const foldLoosely = (text: string): string => text.normalize("NFKC").trim().toUpperCase();
