/**
 * JSON as a server may send it. The value is the one that `JSON.parse` gives, except that numbers keep their text and
 * keys their order. Nothing here recurses, so a value may be of any depth.
 */

import { Refusal } from "../../../core/base/refusal.js";
import { parseNatively } from "../../../core/json/native.js";
import { closingQuote } from "../../../core/json/prescan.js";
import { type Json, type JsonObject, mayBeReordered, RawNumber, rememberOrder } from "../../../core/json/value.js";

/** One token, after any separators. A string is matched by its opening quote alone. */
const TOKEN = /[\s,:]*(?:([[\]{}"])|([^\s,\]}]+))/y;
const WORDS: Readonly<Record<string, Json>> = { true: true, false: false, null: null };

type Unclosed = Json[] | { readonly object: JsonObject; readonly keys: string[]; key?: string };

function literal(text: string): Json {
  if (Object.hasOwn(WORDS, text)) return WORDS[text] as Json;
  return String(Number(text)) === text ? Number(text) : new RawNumber(text);
}

function add(parent: Unclosed, value: Json): void {
  if (Array.isArray(parent)) parent.push(value);
  else if (parent.key === undefined) parent.key = value as string;
  else {
    if (!Object.hasOwn(parent.object, parent.key)) parent.keys.push(parent.key);
    Object.defineProperty(parent.object, parent.key, { value, enumerable: true, writable: true, configurable: true });
    parent.key = undefined;
  }
}

function closed(unclosed: Unclosed): Json {
  if (Array.isArray(unclosed)) return unclosed;
  if (unclosed.keys.some(mayBeReordered)) rememberOrder(unclosed.object, unclosed.keys);
  return unclosed.object;
}

/** Builds the value of text that is known to be JSON. */
function build(text: string): Json {
  const open: Unclosed[] = [];
  for (TOKEN.lastIndex = 0; ; ) {
    const [, mark, word = ""] = TOKEN.exec(text) as RegExpExecArray;
    if (mark === "[" || mark === "{") {
      open.push(mark === "[" ? [] : { object: {}, keys: [] });
      continue;
    }
    const start = TOKEN.lastIndex - 1;
    let value: Json;
    if (mark === '"') {
      TOKEN.lastIndex = closingQuote(text, start) + 1;
      value = JSON.parse(text.slice(start, TOKEN.lastIndex));
    } else value = mark ? closed(open.pop() as Unclosed) : literal(word);
    const parent = open.at(-1);
    if (!parent) return value;
    add(parent, value);
  }
}

export function parseLeniently(text: string): Json {
  const plain = parseNatively(text);
  if (plain !== undefined) return plain;
  try {
    JSON.parse(text);
  } catch {
    throw new Refusal("malformed", "not valid JSON");
  }
  return build(text);
}
