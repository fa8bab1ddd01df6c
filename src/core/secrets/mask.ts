/**
 * This folder finds secrets in a text and masks them.
 *
 * Masks the secrets in a call. Only a run of plain characters is ever replaced, and by plain characters, so a shell line
 * keeps its commands and its words, and a URL keeps its host.
 */

import { isList, isObject, type Json } from "../json/value.js";
import { knownTokensIn } from "./known-tokens.js";
import { HEADER_NAME, loginsIn } from "./logins.js";
import type { Span } from "./span.js";

/** What is put in a secret's place, and in that of the text between secrets. */
export interface Masks {
  secret(secret: string): string;
  between?(text: string): string;
}

/** Arguments whose first word is a program, a path or a host. */
const STARTS_WITH_NAME = /^(?:command|cmd|script|program|(?:file_?)?path|file|cwd|host(?:name)?)$/i;

/** In order, with overlapping ones joined. `name` is that of the argument that holds the text. */
function secretsIn(text: string, name: string): Span[] {
  const lead = HEADER_NAME.test(name) ? `${name}: ` : "";
  const logins = loginsIn(lead + text).map(({ start, end }) => ({
    start: start - lead.length,
    end: end - lead.length,
  }));
  const found = [...logins, ...knownTokensIn(text, STARTS_WITH_NAME.test(name))].sort((a, b) => a.start - b.start);
  const spans: Span[] = [];
  for (const span of found) {
    const last = spans.at(-1);
    if (!last || span.start >= last.end) spans.push(span);
    else spans[spans.length - 1] = { start: last.start, end: Math.max(last.end, span.end) };
  }
  return spans;
}

function maskText(text: string, masks: Masks, name: string): string {
  const { secret, between = (plain: string): string => plain } = masks;
  let masked = "";
  let read = 0;
  for (const { start, end } of secretsIn(text, name)) {
    masked += between(text.slice(read, start)) + secret(text.slice(start, end));
    read = end;
  }
  return masked + between(text.slice(read));
}

/** The same value with each secret replaced, at any depth, in keys too. */
export function maskSecrets<T extends Json>(value: T, masks: Masks, name = ""): T {
  if (typeof value === "string") return maskText(value, masks, name) as T;
  if (isList(value)) {
    // Only the first of a command's words is its program, and a pair may be a header's name and its value.
    const nameAt = (at: number): string => {
      const previous = value[at - 1];
      if (typeof previous === "string" && HEADER_NAME.test(previous)) return previous;
      return at > 0 && /^(?:command|cmd)$/i.test(name) && !/^-\w*c$/.test(String(previous)) ? "" : name;
    };
    return value.map((item, at) => maskSecrets(item, masks, nameAt(at))) as Json as T;
  }
  if (!isObject(value)) return value;
  const entries = Object.entries(value).map(([key, item]) => [
    maskText(key, masks, ""),
    item === undefined ? item : maskSecrets(item, masks, key),
  ]);
  return Object.fromEntries(entries);
}

const KINDS = "(?:gh[opusr]_|github_pat_|glpat-|npm_|xox[a-z]-|sk-|[sr]k_|hf_)";
const KIND = new RegExp(`^${KINDS}`);

/** A record may keep a message and not the arguments that it quotes. */
const CUT_TOKEN = new RegExp(`(?<![\\w-])${KINDS}[\\w-]{8,}(?=…)`, "g");

/** Shorter ones would be found in ordinary words. */
const SHORTEST_QUOTED = 6;

/** Masks a message that may quote these secrets, whole or cut short with an ellipsis. */
export function maskMessage(message: string, secrets: Iterable<string>, mask: Masks["secret"]): string {
  let masked = message;
  for (const secret of secrets) {
    if (secret.length < SHORTEST_QUOTED || !masked.includes(secret.slice(0, SHORTEST_QUOTED))) continue;
    masked = masked.replace(/[\w+/.=%:-]+…?/g, (word) => {
      const at = word.indexOf(secret.slice(0, SHORTEST_QUOTED));
      const isCut = at >= 0 && word.endsWith("…") && secret.startsWith(word.slice(at, -1));
      return isCut ? `${word.slice(0, at)}${mask(secret)}…` : word.replaceAll(secret, () => mask(secret));
    });
  }
  const once = (found: string): string => (isMasked(found) ? found : mask(found));
  return maskSecrets(masked, { secret: once }).replace(CUT_TOKEN, once);
}

/** A token's mask keeps the letters that say what kind it is. */
export const kindOfSecret = (secret: string): string => (secret.length >= 30 && KIND.exec(secret)?.[0]) || "";

const isMasked = (text: string): boolean => /^(?:[a-z_]{2,10}[_-])?masked_(?:[\da-f]{1,32}|secret)$/.test(text);

/** Whether a text has a mask in it, or what was marked as looking like one. No rule should be made from it. */
export const holdsMask = (text: string): boolean => /masked_(?:not_)*(?:[\da-f]{32}|secret)/.test(text);

const unkeyed = (secret: string): string => (isMasked(secret) ? secret : `${kindOfSecret(secret)}masked_secret`);

/** For showing a call that may be on record in clear, with a message about it. Masks that it has already are kept. */
export function maskedForShow<T extends string | null>(args: Json, message: T): { args: Json; message: T } {
  const secrets = new Set<string>();
  const secret = (found: string): string => {
    if (!isMasked(found)) secrets.add(found);
    return unkeyed(found);
  };
  const masked = maskSecrets(args, { secret });
  return { args: masked, message: (message && maskMessage(message, secrets, unkeyed)) as T };
}
