/** The parts of a grant that differ from one machine to the next. A grant file asks for them by name. */

import type { Entries, GrantEntry } from "../core/caveats/entries.js";
import { type GrantFile, parseGrantFile } from "./file.js";

type Fields = Record<string, unknown>;

const listIn = (value: unknown): unknown[] => (value ? [value].flat() : []);

/** An action has the strictest class that any entry gives it, so these leave the file's own classes as they are. */
const classOf = ({ actions }: GrantEntry): string => (actions.includes("write") ? "reversible" : "read");

/** Whether the file means something else on another machine, or in another folder. */
const travels = ({ machine, resolved }: GrantFile): boolean => machine.length > 0 || resolved.size > 0;

/** The text of a grant that means the same anywhere: its paths in full, and `added` in place of `machine`. */
async function settledText(file: GrantFile, added: Entries): Promise<string> {
  const yaml = await import("yaml");
  const withPaths = ({ where, ...rest }: Fields): Fields => ({
    ...rest,
    ...(where ? { where: listIn(where).map((rule) => file.resolved.get(String(rule).trim()) ?? rule) } : {}),
  });
  // In this schema every value is text, so `007` and `1.10` keep their digits.
  const { machine: _, ...fields } = withPaths(yaml.parse(file.text, { schema: "failsafe" }));
  const own = (list: keyof Entries): Fields[] =>
    file.grant.entries[list] ? listIn(fields[list]).map((entry) => withPaths(entry as Fields)) : [];
  const allow = [...own("allow"), ...(added.allow ?? []).map((entry) => ({ ...entry, class: classOf(entry) }))];
  const deny = [...own("deny"), ...(added.deny ?? [])];
  return yaml.stringify({ ...fields, allow, ask: own("ask"), deny }, { lineWidth: 0, aliasDuplicateObjects: false });
}

/** The grant as it is signed on this machine. */
export async function settled(file: GrantFile, added: Entries): Promise<GrantFile> {
  if (!travels(file)) return file;
  return { ...(await parseGrantFile(await settledText(file, added))), folder: file.folder };
}
