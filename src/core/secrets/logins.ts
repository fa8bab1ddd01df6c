/** Secrets that are known by where they stand: in an authorisation header, or as a password in a URL. */

import { after, before, looksRandom, mayBeHost, mayBePath, type Span } from "./span.js";

const NAMES =
  "(?:proxy-)?authori[sz]ation|(?:x-(?:goog-)?)?api-key|x-(?:auth|access|vault)-token|(?:private|job)-token";
const GAP = String.raw`(?:\\?[ \t]){0,16}`;
/** A quote may be escaped, also as a shell does it inside single quotes. */
const QUOTE = String.raw`(?:'\\''|'"'"'|\\{0,3}["'])`;
const VALUE = String.raw`[\w+/.][\w+/.=%:-]*`;

export const HEADER_NAME: RegExp = new RegExp(`^(?:${NAMES})$`, "i");

const HEADER = new RegExp(
  `(?:${NAMES})(?:(?:${QUOTE})?${GAP}:|${QUOTE},(?=${GAP}${QUOTE})|=(?=${QUOTE}))${GAP}(?<quote>${QUOTE})?` +
    String.raw`(?<scheme>[a-z][\w-]{1,24}(?:\\?[ \t]){1,16}(?=[\w+/.$\x60]))?(?<value>${VALUE})?`,
  "gi",
);

/** A quote that opens a word, the start of a line, or an option that takes a header. */
const OPENS = /(?:^|(?<!\\)\n|\\n|header=|(?:^|[\s=({[,:]|-H)(?:'\\''|'"'"'|\\{0,3}["'`]))$/i;
const CLOSES = /^(?:$|[\r\n…]|\\[rn"']|'"'|["'`](?![\w$"'`]))/;

/**
 * In `x=Authorization: rm` or `cat Authorization: Bearer notes`, the last word is a program or a file. So a value that
 * could be a name counts only where the header is plainly one piece of text.
 */
function isHeaderValue(text: string, match: RegExpExecArray, value: string): boolean {
  const { quote, scheme } = match.groups as Record<string, string | undefined>;
  if (mayBePath(value) || mayBeHost(value)) return false;
  if (looksRandom(value)) return true;
  const rest = after(text, match.index + match[0].length);
  const isUnusual = value.length >= 8 && /\d|[a-z][A-Z]/.test(value);
  if (quote) return CLOSES.test(rest) && (scheme !== undefined || isUnusual);
  if (!/(?<!\\)[ \t]/.test(match[0])) return scheme !== undefined || isUnusual;
  return OPENS.test(before(text, match.index, 12)) && (CLOSES.test(rest) || (isUnusual && /^[$`]/.test(rest)));
}

const SCHEME_ALONE = /^(?:bearer|basic|token|digest)$/i;

/** Schemes such as Digest, OAuth and AWS's have named parts. */
const PART = /[ ,](?:response|signature|oauth_token|oauth_signature|token)=(?:\\?")?([\w+][\w+/=%-]{15,})/gi;

function* inHeaders(text: string): Generator<Span> {
  let hasParts = false;
  for (const match of text.matchAll(HEADER)) {
    const value = match.groups?.value;
    const end = match.index + match[0].length;
    hasParts ||= value?.includes("=") ?? false;
    if (value && !SCHEME_ALONE.test(value) && isHeaderValue(text, match, value))
      yield { start: end - value.length, end };
  }
  if (hasParts) yield* endsOf(text, PART);
}

/** The first group of each match, with which the match ends. */
function* endsOf(text: string, pattern: RegExp): Generator<Span> {
  for (const { 0: whole, 1: value = "", index } of text.matchAll(pattern)) {
    const end = index + whole.length;
    if (!mayBePath(value) && !mayBeHost(value)) yield { start: end - value.length, end };
  }
}

/** A header's value with no name before it, as in `{name: "Authorization", value: "Bearer …"}`. */
const BARE_VALUE = /^(?:bearer|basic) {1,4}(?=.*(?:\d|=|[_.-]))([\w+][\w+/.=%:-]{5,})$/gi;

const USER_INFO = /:\/\/[^\s/\\?#:"'`]{0,256}:([^\s/\\?#"']+)@/g;
const CURL_USER = /\s(?:-u ?|--(?:proxy-)?user[ =])["'\\]{0,5}[\w.@+%-]{0,256}:([^\s/\\"']+)/g;
const IN_CURL = /\bcurl\b[^;&|]*$/;

/** The plain runs of a password, up to where a shell could take over. What follows an `@` is the host to some parsers. */
function* inPassword(password: string, start: number): Generator<Span> {
  const plain = /^[^$`;&|<>(){},]*/.exec(password)?.[0] as string;
  // It is the port of a URL that ends there.
  if (plain !== password && /^\d+$/.test(plain)) return;
  for (const { 0: run, index } of plain.matchAll(/[\w.+=%-]+/g)) {
    if (plain[index - 1] === "@" && run.includes(".")) continue;
    yield { start: start + index, end: start + index + run.length };
  }
}

const QUERY = /\?[^\s"'`]+/g;
const PARAMETER =
  /[?&](?:pass(?:word|wd)?|pwd|(?:access_|private_|refresh_|auth_|id_)?token|api[_-]?key|client_secret)=([\w.+=%-]+)/gi;

function* inUrls(text: string): Generator<Span> {
  for (const { 0: whole, 1: password = "", index } of text.matchAll(USER_INFO))
    yield* inPassword(password, index + whole.length - password.length - 1);
  for (const { 0: whole, 1: password = "", index } of text.matchAll(CURL_USER))
    if (IN_CURL.test(before(text, index, 400))) yield* inPassword(password, index + whole.length - password.length);
  for (const { 0: query, index } of text.matchAll(QUERY))
    for (const { start, end } of endsOf(query, PARAMETER)) yield { start: index + start, end: index + end };
}

export function loginsIn(text: string): Span[] {
  return [...inHeaders(text), ...endsOf(text, BARE_VALUE), ...inUrls(text)];
}
