/** Secrets that are known by their own form. The kinds are secretlint's, and its rules load only if a word could be one. */

import { createRequire } from "node:module";
import { after, before, mayBePath, type Span } from "./span.js";

/** The part of secretlint's interface for rules that its scanners use. */
interface Scanner {
  readonly meta: { readonly id: string };
  create(context: object, options: object): { file(source: { content: string }): void };
}

/** These need a file, or report a whole URL, with its host. */
const UNUSED = /-(?:gcp|basicauth|database-connection-string|filter-comments)$/;

let scanners: Scanner[] | undefined;

function reported(content: string): Span[] {
  scanners ??= (
    createRequire(import.meta.url)("@secretlint/secretlint-rule-preset-recommend").rules as Scanner[]
  ).filter(({ meta }) => !UNUSED.test(meta.id));
  const spans: Span[] = [];
  const context = {
    createTranslator: () => () => undefined,
    report: ({ range: [start, end] }: { range: [number, number] }) => spans.push({ start, end }),
  };
  for (const scanner of scanners) scanner.create(context, {}).file({ content });
  return spans;
}

/** An escape such as `\n` or `%20` parts words. No kind is longer, and the bound keeps every rule's work linear. */
const WORD = /\\[nrt]|%[\dA-F]{2}|([\w-][\w.+/=-]{0,2047})/g;

/** Each kind has a long run with digits or capitals, and is no bare hash or UUID. */
const couldHoldToken = (word: string): boolean =>
  word.match(/[\w+-]{20,}/g)?.some((run) => /[\dA-Z]/.test(run) && !/^[\da-f-]+$/.test(run)) ?? false;

/** Kinds that the library lacks: a JSON Web Token, Google's API key and Stripe's secret key. */
const MORE_KINDS =
  /(?<![\w-])(?:eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{16,}|AIza[\w-]{35}(?![\w-])|[sr]k_(?:live|test)_\w{20,})/g;

/** The library knows these by the text around them, and reports that text too. */
const AWS_SECRET = /secret_?access_?key(?:\\?["'])?[ \t]{0,8}[:= ][ \t]{0,8}(?:\\?["'])?([a-z\d+/]{40})(?![\w+/.])/gi;
const SLACK_HOOK = /https:\/\/hooks\.slack\.com\/services\/T\w{1,40}\/B\w{1,40}\/([a-zA-Z\d]{16,40})/g;
const PRIVATE_KEY = /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----([\w+/=\s\\]*)/g;

function* inContext(text: string): Generator<Span> {
  for (const { 0: whole, 1: value = "", index } of [...text.matchAll(AWS_SECRET), ...text.matchAll(SLACK_HOOK)]) {
    const end = index + whole.length;
    if (!mayBePath(value.replace(/^\//, ""))) yield { start: end - value.length, end };
  }
  for (const { 0: whole, 1: body = "", index } of text.matchAll(PRIVATE_KEY)) {
    for (const { 1: line, index: at } of body.matchAll(/\\[nr]|([\w+/=]{40,})/g)) {
      const start = index + whole.length - body.length + at;
      if (line && !mayBePath(line)) yield { start, end: start + line.length };
    }
  }
}

const RUNS_NEXT = "sudo|env|exec|command|nohup|time|xargs|eval|source|ssh|then|do|else|if|while|until|-c";
const PROGRAM_NEXT = new RegExp(
  String.raw`(?:^|[;&|(\x60!]|(?<!\\)\n|\{ |(?<![\w-])(?:${RUNS_NEXT}) )(?:[ \t]|\\\n)*(?:\w+=[^\s=]*[ \t]+)*["'\\]*$`,
);

/** Whether the word is a variable, a part of a path or a host, or a file that a shell redirects to. */
function isPartOfName(text: string, { start, end }: Span): boolean {
  const left = before(text, start, 40);
  const right = after(text, end);
  if (left.endsWith("://") && /^(?:@|:(?!\d))/.test(right)) return false;
  return /(?:[/@$]|\$\{|\.|(?:>|(?<!<)<<?)[ \t"']*)[\w-]*$/.test(left) || /^[\w-]*(?:\/|\.\w)/.test(right);
}

/** With `isCommand`, a word that stands where a program would is left alone. */
export function knownTokensIn(text: string, isCommand: boolean): Span[] {
  if (!couldHoldToken(text)) return [];
  const tokens: Span[] = [];
  for (const { 1: word, index } of text.matchAll(WORD)) {
    if (!word || !couldHoldToken(word)) continue;
    const more = [...word.matchAll(MORE_KINDS)].map(({ 0: found, index: start }) => ({
      start,
      end: start + found.length,
    }));
    for (const { start, end } of [...reported(word), ...more]) {
      if (/secret_?access/i.test(word.slice(start, end))) continue;
      tokens.push({ start: index + start, end: index + end });
    }
  }
  const isProgram = ({ start }: Span): boolean => isCommand && PROGRAM_NEXT.test(before(text, start));
  return [...tokens.filter((span) => !isPartOfName(text, span) && !isProgram(span)), ...inContext(text)];
}
