/** Writes messages, and hashes replies. Both take a value of any depth, since a server may send one. */

import { LIMITS } from "../../../core/base/limits.js";
import { sha256 } from "../../../core/crypto/hash.js";
import { normalSpelling } from "../../../core/json/decimal.js";
import { isPlain } from "../../../core/json/native.js";
import {
  isList,
  isNumber,
  isScalar,
  type Json,
  type JsonNumber,
  type JsonObject,
  keysAsWritten,
} from "../../../core/json/value.js";
import type { Reply } from "./rpc.js";

interface Unfinished {
  readonly items: readonly (Json | undefined)[];
  /** An object has a key for each item. */
  readonly keys?: readonly string[];
  at: number;
}

function spell(
  root: Json,
  keysOf: (object: JsonObject) => readonly string[],
  number: (n: JsonNumber) => string,
): string {
  const open: Unfinished[] = [];
  const parts: string[] = [];
  const begin = (value: Json): number => {
    if (isScalar(value)) return parts.push(isNumber(value) ? number(value) : JSON.stringify(value));
    if (isList(value)) open.push({ items: value, at: 0 });
    else {
      const keys = keysOf(value).filter((key) => value[key] !== undefined);
      open.push({ items: keys.map((key) => value[key]), keys, at: 0 });
    }
    return parts.push(isList(value) ? "[" : "{");
  };
  begin(root);
  for (let last = open.at(-1); last; last = open.at(-1)) {
    const { items, keys, at } = last;
    if (at === items.length) {
      parts.push(keys ? "}" : "]");
      open.pop();
      continue;
    }
    if (at > 0) parts.push(",");
    if (keys) parts.push(`${JSON.stringify(keys[at])}:`);
    begin(items[last.at++] ?? null);
  }
  return parts.join("");
}

/** Compact JSON, with key order and number text as they were read. */
export function writeMessage(message: Json): string {
  return isPlain(message) ? JSON.stringify(message) : spell(message, keysAsWritten, String);
}

/** Finding the normal spelling of a very long number takes too long. */
const hashedNumber = (number: JsonNumber): string =>
  String(number).length > LIMITS.numberLength ? String(number) : normalSpelling(number);

/**
 * Hashes a reply in its RFC 8785 form, which docs/reference/mcp-proxies.md extends to every reply. The guard records this as a call's
 * output, and the signer cites it as an input.
 */
export function replyHash({ result, error }: Reply): string {
  return sha256(spell(result ?? error ?? null, (object) => Object.keys(object).sort(), hashedNumber));
}
