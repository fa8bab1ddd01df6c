/**
 * Reads JSON so that two readers cannot see two values: duplicate keys and lone surrogates are refused, no number is
 * rounded, and the limits hold while reading. A message gives a position, never the text there, which may be secret.
 */

import { LIMITS } from "../base/limits.js";
import { utf8Length } from "../base/platform.js";
import { quote, Refusal } from "../base/refusal.js";
import { parseNatively } from "./native.js";
import { closingQuote, survey, tooDeep, tooLong, tooMany } from "./prescan.js";
import { type Json, mayBeReordered, RawNumber, rememberOrder } from "./value.js";

const NUMBER = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/y;
const SPACE = /[ \t\r\n]*/y;
const WORDS = [true, false, null];

/** What people type where JSON wants something else. */
const SLIPS: readonly [pattern: RegExp, cause: string][] = [
  [/^\s/, "a no-break or other unusual space stands where only a plain one may"],
  [/^[“”„‘’]/, "it has curly quotes, and needs straight double ones"],
  [/^``/, "it has a Markdown code fence"],
  [/^'/, "it has single quotes, and needs double ones"],
  [/^(?:\/[/*]|#)/, "it may not have comments"],
];

export function tooLarge(bytes: number): Refusal {
  return new Refusal("too_large", `larger than the limit of ${bytes / 2 ** 20} MiB`);
}

export function parseJson(text: string, maxBytes: number = LIMITS.bytes): Json {
  if (text.length * 3 > maxBytes && utf8Length(text) > maxBytes) throw tooLarge(maxBytes);
  if (text.length > LIMITS.values) survey(text);
  return parseNatively(text) ?? parseStepwise(text);
}

/** What `parseJson` means. The native parser stands in for it only where it provably gives the same. */
export function parseStepwise(text: string): Json {
  return new Reader(text).document();
}

class Reader {
  private at = 0;
  private values = 0;

  constructor(private readonly text: string) {}

  document(): Json {
    if (this.text.startsWith("\uFEFF")) this.at = 1;
    if (this.peek() === undefined) throw new Refusal("malformed", "empty, where JSON was expected");
    const value = this.value(1);
    if (this.peek() !== undefined) throw this.fault("more text follows the JSON value");
    return value;
  }

  private value(depth: number): Json {
    if (++this.values > LIMITS.values) throw tooMany();
    const first = this.peek();
    if (first === '"') return this.string();
    if (first !== "{" && first !== "[") return this.literal();
    if (depth > LIMITS.nesting) throw tooDeep();
    this.at++;
    return first === "{" ? this.object(depth) : this.array(depth);
  }

  private object(depth: number): Json {
    const object: Record<string, Json> = {};
    if (this.take("}")) return object;
    const keys: string[] = [];
    do {
      if (this.peek() !== '"') throw this.unexpected();
      const key = this.string();
      if (Object.hasOwn(object, key)) throw this.fault(`duplicate key ${quote(key)}`);
      this.expect(":");
      const value = this.value(depth + 1);
      if (key !== "__proto__") object[key] = value;
      else Object.defineProperty(object, key, { value, enumerable: true, writable: true, configurable: true });
      keys.push(key);
    } while (this.take(","));
    this.expect("}");
    if (keys.length > 1 && keys.some(mayBeReordered)) rememberOrder(object, keys);
    return object;
  }

  private array(depth: number): Json {
    const array: Json[] = [];
    if (this.take("]")) return array;
    do array.push(this.value(depth + 1));
    while (this.take(","));
    this.expect("]");
    return array;
  }

  private string(): string {
    const end = this.closingQuote();
    let value: string;
    try {
      value = JSON.parse(this.text.slice(this.at, end + 1));
    } catch {
      throw this.fault("not valid JSON: a string holds a bad escape or a control character");
    }
    if (!value.isWellFormed()) throw this.fault("a string holds a lone surrogate");
    this.at = end + 1;
    return value;
  }

  private closingQuote(): number {
    const end = closingQuote(this.text, this.at);
    if (end !== -1) return end;
    this.at = this.text.length;
    throw this.unexpected();
  }

  private literal(): Json {
    NUMBER.lastIndex = this.at;
    const text = NUMBER.exec(this.text)?.[0];
    if (text === undefined) return this.word();
    if (text.length > LIMITS.numberLength) throw tooLong();
    this.at += text.length;
    return String(Number(text)) === text ? Number(text) : new RawNumber(text);
  }

  private word(): Json {
    const word = WORDS.find((candidate) => this.text.startsWith(String(candidate), this.at));
    if (word === undefined) throw this.unexpected();
    this.at += String(word).length;
    return word;
  }

  private peek(): string | undefined {
    if (this.text.charCodeAt(this.at) <= 32) {
      SPACE.lastIndex = this.at;
      SPACE.test(this.text);
      this.at = SPACE.lastIndex;
    }
    return this.text[this.at];
  }

  private take(character: string): boolean {
    if (this.peek() !== character) return false;
    this.at++;
    return true;
  }

  private expect(character: string): void {
    if (!this.take(character)) throw this.unexpected();
  }

  private unexpected(): Refusal {
    if (this.at >= this.text.length) {
      const { code, message } = this.fault("not valid JSON: it is cut short");
      return new Refusal(code, message, { topic: "cut_short" });
    }
    const before = this.text.slice(0, this.at).trimEnd();
    const next = this.text.slice(this.at, this.at + 2);
    if (before.endsWith(",") && /^[\]}]/.test(next))
      return this.fault("not valid JSON: a comma follows the last item", before.length - 1);
    const [, cause] = SLIPS.find(([pattern]) => pattern.test(next)) ?? [];
    return this.fault(cause ? `not valid JSON: ${cause}` : "not valid JSON");
  }

  private fault(cause: string, at = this.at): Refusal {
    return new Refusal("malformed", `${cause} (at ${placeIn(this.text, at)})`);
  }
}

function placeIn(text: string, at: number): string {
  if (!text.trimEnd().includes("\n")) return `character ${at + 1}`;
  let line = 1;
  let start = 0;
  for (let end = text.indexOf("\n"); end !== -1 && end < at; end = text.indexOf("\n", start)) {
    line++;
    start = end + 1;
  }
  return `line ${line}, column ${at - start + 1}`;
}
