/** Resources and paths, put in forms where "is inside" means "starts with". */
import { utf8 } from "../base/platform.js";
import type { Json } from "../json/value.js";

const DOTS = /(?:^|[/\\?#;])\.\. *(?:$|[/\\?#;])/;
const CONTROL = /\p{Cc}/u;
const ESCAPE = /%[0-9a-f]{2}/i;
const PERCENT = 0x25;

const hexDigit = (byte = 0): number =>
  "0123456789abcdef".indexOf(String.fromCharCode(byte >= 0x41 ? byte | 0x20 : byte));

/** One round, as lenient as a server's: a `%` that starts no escape stays as it is. */
function percentDecode(text: string): string {
  const bytes = utf8(text);
  let length = 0;
  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at] as number;
    const high = byte === PERCENT ? hexDigit(bytes[at + 1]) : -1;
    const low = byte === PERCENT ? hexDigit(bytes[at + 2]) : -1;
    const escaped = high >= 0 && low >= 0;
    bytes[length++] = escaped ? high * 16 + low : byte;
    if (escaped) at += 2;
  }
  return new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes.subarray(0, length));
}

/** The text after three rounds of percent-decoding. */
export function decoded(value: string): string {
  let text = value;
  for (let round = 0; round < 3 && ESCAPE.test(text); round++) text = percentDecode(text);
  return text;
}

/** Whether a value is text that cannot lead out of its prefix, even after three rounds of percent-decoding. */
export function staysInside(value: Json): value is string {
  if (typeof value !== "string") return false;
  const text = decoded(value);
  return !ESCAPE.test(text) && !CONTROL.test(text) && !DOTS.test(text);
}

/** Whether a text has a `..` segment, even a percent-encoded one. */
export const climbs = (text: string): boolean => DOTS.test(decoded(text));

/** The text as a path is read, where each `..` takes back the segment before it. */
export function climbed(text: string): string {
  const segments: string[] = [];
  for (const segment of text.split("/")) {
    if (segment === ".." && segments.at(-1)) segments.pop();
    else if (segment !== ".." && segment !== ".") segments.push(segment);
  }
  return segments.join("/");
}

/** An absolute path with no `.` or empty segment and a closing slash; undefined for any other value. */
export function pathKey(value: Json): string | undefined {
  if (!staysInside(value) || !value.startsWith("/")) return undefined;
  return `${value}/`.replace(/\/\.?(?=\/)/g, "");
}

/** Whether each of `sorted` starts with one of `prefixes`, in time that does not grow with the length of `sorted`. */
export function allStartWith(sorted: readonly string[], prefixes: readonly string[]): boolean {
  let covered = 0;
  for (const prefix of prefixes.toSorted()) {
    if (!sorted[covered]?.startsWith(prefix)) continue;
    let end = sorted.length;
    while (covered < end) {
      const middle = (covered + end) >>> 1;
      if (sorted[middle]?.startsWith(prefix)) covered = middle + 1;
      else end = middle;
    }
  }
  return covered === sorted.length;
}
