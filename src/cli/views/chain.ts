/**
 * This folder puts the library's results into lines for a person.
 *
 * A chain as a tree, and the call at its end.
 */

import {
  type Caveat,
  type Chain,
  caveatLines,
  clip,
  describeCaveat,
  entriesOf,
  formatTime,
  type Invocation,
  valuesOfType,
  writeJson,
} from "../../core/index.js";
import { columns, type Line, styled } from "../io/terminal.js";
import type { Names } from "./names.js";

function linesOf(caveat: Caveat, who: Names): string[] {
  // A grant's entries are shown whole, in the words that they were written in.
  if (entriesOf(caveat)) return caveatLines(caveat).map(who.within);
  const words = clip(describeCaveat(caveat), 1000);
  return [caveat.type === "approval" || caveat.type === "decay_approvers" ? who.within(words) : words];
}

export function chainLines(chain: Chain, names: Names): Line[] {
  const { root, links } = chain;
  const who = names.in(chain);
  const below = links.flatMap(({ id, number, hop, delegate, issuedAt, caveats }, at): Line[] => {
    const indent = "   ".repeat(at);
    return [
      [`${indent}└─ `, styled("bold", who.full(delegate))],
      [`${indent}   `, styled("dim", `link ${number}, hop ${hop}, signed ${formatTime(issuedAt)}, id ${id}`)],
      ...caveats
        .filter(({ type }) => type !== "intent")
        .flatMap((caveat) => linesOf(caveat, who))
        .map((line) => `${indent}   ${line}`),
    ];
  });
  return [[styled("bold", who.full(root)), ", the root"], ...below];
}

export function linksJson(chain: Chain, names: Names): object[] {
  const who = names.in(chain);
  return chain.links.map(({ number, id, hop, issuer, delegate, issuedAt, caveats }) => ({
    number,
    id,
    hop,
    issuer_did: issuer,
    issuer_name: who.of(issuer) ?? null,
    delegate_did: delegate,
    delegate_name: who.of(delegate) ?? null,
    issued_at: formatTime(issuedAt),
    caveats,
  }));
}

export function intentsJson({ links }: Chain): { link: number; issuer_did: string; intent: string }[] {
  return links.flatMap(({ number, issuer, caveats }) =>
    valuesOfType(caveats, "intent").map((intent) => ({ link: number, issuer_did: issuer, intent })),
  );
}

/** The root's words, each hop's, and the call that came of them, side by side so that a reader can see any drift. */
export function intentLines(chain: Chain, invocation: Invocation | undefined, who: Names): string[] {
  const stated = intentsJson(chain);
  if (stated.length === 0) return [];
  const rows = chain.links.map(({ number, issuer }) => {
    const words = stated.filter(({ link }) => link === number).map(({ intent }) => JSON.stringify(intent));
    return [`${who.short(issuer)} said`, words.join(" ") || "nothing"];
  });
  const call = invocation && [
    `${who.short(invocation.invoker)} called`,
    `${invocation.action} ${clip(writeJson(invocation.args), 300)}`,
  ];
  return [
    "",
    "Intent, in each signer's own words, which nothing enforces:",
    ...columns(call ? [...rows, call] : rows, "  "),
  ];
}

/** The arguments are shown whole, since someone may approve what they see here. */
export function callLines({ invoker, action, args, audience, inputs, signedAt }: Invocation, who: Names): string[] {
  const rows = [
    ["by", who.full(invoker)],
    ["action", action],
    ["arguments", writeJson(args)],
    ...(audience === undefined ? [] : [["audience", audience]]),
    ...inputs.map((hash, at) => [at === 0 ? "relied on" : "", hash]),
    ["signed", formatTime(signedAt)],
  ];
  return columns(rows, "  ");
}

export function callJson({ id, invoker, action, args, audience, inputs, signedAt }: Invocation): object {
  return {
    invocation_id: id,
    invoker_did: invoker,
    action,
    args,
    audience: audience ?? null,
    inputs,
    signed_at: formatTime(signedAt),
  };
}
