/** The keys that a grant's `vouched` rules and its approvers name. People write a key's name there, and a token must sign its DID. */

import { quote } from "../base/refusal.js";
import { usage } from "../base/usage.js";
import { ENTRY_LISTS, type Entries, type GrantEntry } from "../caveats/entries.js";
import { parseCondition } from "../caveats/rules/parse.js";
import type { Rule } from "../caveats/where.js";
import { DID_PATTERN } from "../json/shape.js";

type Ruled = { readonly rules?: readonly Rule[]; readonly entries?: Entries };

type Asking = { readonly entries?: Entries; readonly decayApprovers?: { readonly approvers: readonly string[] } };

function sourceIn(text: string): string[] {
  const rule = parseCondition(text);
  return rule.rule === "vouched" ? [rule.source] : [];
}

const textsIn = (entries: readonly GrantEntry[] = []): string[] => entries.flatMap(({ where = [] }) => where);

/** Each once, as it was written. */
export function sourcesIn({ rules = [], entries = {} }: Ruled): string[] {
  const written = rules.flatMap((rule) => (rule.rule === "written" ? rule.text : []));
  return [...new Set([...written, ...ENTRY_LISTS.flatMap((list) => textsIn(entries[list]))].flatMap(sourceIn))];
}

/** The same grant, with each source replaced by what `dids` has for it. */
export function withSources<G extends Ruled>(grant: G, dids: ReadonlyMap<string, string>): G {
  if (dids.size === 0) return grant;
  const named = (text: string): string => {
    const [source] = sourceIn(text);
    if (source === undefined) return text;
    const at = text.indexOf(source, (/^.*\svouched\s+by\s/s.exec(text) as RegExpExecArray)[0].length);
    return text.slice(0, at) + (dids.get(source) ?? source) + text.slice(at + source.length);
  };
  const inList = (list: readonly GrantEntry[]): GrantEntry[] =>
    list.map((entry) => (entry.where ? { ...entry, where: entry.where.map(named) } : entry));
  return {
    ...grant,
    rules: grant.rules?.map((rule) => (rule.rule === "written" ? { ...rule, text: named(rule.text) } : rule)),
    entries:
      grant.entries &&
      Object.fromEntries(Object.entries(grant.entries).map(([name, list]) => [name, list && inList(list)])),
  };
}

/** Throws for a `vouched` rule that could never do what its writer meant. */
export function checkSources(grant: Ruled): void {
  if (textsIn(grant.entries?.deny).flatMap(sourceIn).length > 0)
    throw usage(
      "a deny entry cannot use vouched by, since an agent could leave the belief out",
      "put the rule on the allow entry",
    );
  const name = sourcesIn(grant).find((source) => !DID_PATTERN.test(source));
  if (name !== undefined) throw usage(`a rule's source must be a DID, and ${quote(name)} is not`);
}

/** The approvers that a grant's `ask` entries and its scope decay name. Each once, as it was written. */
export function approversIn({ entries, decayApprovers }: Asking): string[] {
  return [...new Set([...(entries?.ask ?? []), decayApprovers].flatMap((panel) => panel?.approvers ?? []))];
}

/** The same grant, with each of those replaced by what `dids` has for it. */
export function withApprovers<G extends Asking>(grant: G, dids: ReadonlyMap<string, string>): G {
  const named = <P extends { readonly approvers?: readonly string[] }>(panel: P): P =>
    panel.approvers
      ? { ...panel, approvers: [...new Set(panel.approvers.map((name) => dids.get(name) ?? name))] }
      : panel;
  const { entries, decayApprovers } = grant;
  return {
    ...grant,
    ...(entries?.ask && { entries: { ...entries, ask: entries.ask.map(named) } }),
    ...(decayApprovers && { decayApprovers: named(decayApprovers) }),
  };
}
