/** Writing a grant file that allows some calls and little else, or adding them to one, for a person to review. */

import { closedOptions } from "../core/base/options.js";
import { quote } from "../core/base/refusal.js";
import { usage } from "../core/base/usage.js";
import { type GrantEntry, MOST_ENTRIES } from "../core/caveats/entries.js";
import { fingerprint } from "../core/json/write.js";
import { YAML_BYTES } from "../system/yaml-file.js";
import type { SampleCall } from "./calls.js";
import { withAllowed } from "./extend.js";
import { classIn, type GrantFile, type GrantFileOptions, parseGrantFile } from "./file.js";
import { checkActions, comment, type Learning, learnedEntries, listItem, scalar } from "./learn.js";
import { fromProject, projectOf } from "./places.js";
import { decidingList, mayOverride, stoppedBy, stoppedOnRecord } from "./stopped.js";

export interface SuggestOptions {
  /** Actions that only read. They are allowed with any arguments, whether or not they were seen. */
  readonly read?: readonly string[];
}

const HEAD = `# Suggested from recorded calls. Every rule is a guess: read each one, then check the file with trustchain grant test.
# An argument that no rule names is free, and a call that should not have been made is allowed like any other.
version: 1
allow:`;

const allowsAny = (entry: GrantEntry, calls: readonly SampleCall[]): boolean =>
  calls.some((call) => decidingList({ allow: [entry] }, call));

/** The items of an `allow` list. `stopped` are the calls that must not be learned. */
function allowLines(
  calls: readonly SampleCall[],
  stopped: ReadonlySet<SampleCall>,
  read: readonly string[],
  learning: Learning,
): string[] {
  const learnable = calls.filter((call) => !stopped.has(call) && !read.includes(call.action));
  const leftOut = `${stopped.size} call(s) are left out, because an ask or deny entry stops them`;
  if (learnable.length + read.length === 0)
    throw usage(
      stopped.size > 0
        ? `there is nothing to learn: ${leftOut}`
        : "there are no calls to learn from, and no actions that only read",
    );
  const asked = read.find((action) => !learning.isSafe({ actions: [action] }));
  if (asked !== undefined)
    throw usage(`an ask entry holds calls of ${quote(asked)}, so it cannot be allowed with any arguments`);
  const entries = learnedEntries(learnable, learning);
  if (read.length === 0 && entries.every((lines) => lines.length === 1))
    throw usage("no rule can hold the commands of these calls, or keep them apart from those that must ask");
  if (entries.filter((lines) => lines.length > 1).length + Math.min(read.length, 1) > MOST_ENTRIES)
    throw usage(`the calls need more than the ${MOST_ENTRIES} entries that a grant can have`);
  const reading = [
    "# These only read, so any arguments pass.",
    `- actions: [${read.map(listItem).join(", ")}]`,
    "  class: read",
  ];
  return [
    ...(stopped.size > 0 ? [comment(`${leftOut}.`)] : []),
    ...(read.length > 0 ? reading : []),
    ...entries.flat(),
  ];
}

const denyEntriesOf = (calls: readonly SampleCall[]): GrantEntry[] => {
  const all = [...new Set(calls.flatMap(({ limits = [] }) => limits))].flatMap(({ deny = [] }) => deny);
  return [...new Map(all.map((entry) => [fingerprint(entry), entry])).values()];
};

function denyLines(deny: readonly GrantEntry[]): string[] {
  const lines = deny.flatMap(({ actions, where = [] }) => [
    `  - actions: [${actions.map(listItem).join(", ")}]`,
    ...(where.length > 0 ? ["    where:", ...where.map((rule) => `      - ${scalar(rule)}`)] : []),
  ]);
  return lines.length > 0 ? ["# Kept from the tokens of these calls.", "deny:", ...lines] : [];
}

function checkSize(text: string): void {
  if (Buffer.byteLength(text) > YAML_BYTES)
    throw usage(
      `the calls need more than the ${YAML_BYTES / 2 ** 20} MiB that a grant file can have`,
      "learn from fewer calls",
    );
}

const checkOptions = closedOptions<SuggestOptions>("the suggestion's options", { read: "list" });

/** Gives the text of a grant file, with a comment on each guess. */
export function suggestGrant(calls: readonly SampleCall[], options: SuggestOptions = {}): string {
  checkOptions(options);
  const read = [...new Set(options.read)];
  checkActions([...read, ...calls.map(({ action }) => action)]);
  const stopped = new Set(stoppedOnRecord(calls));
  const deny = denyEntriesOf(calls);
  const denied = new Set(stoppedBy({ deny }, [...stopped]));
  const asked = [...stopped].filter((call) => !denied.has(call));
  const allow = allowLines(calls, stopped, read, { isSafe: (entry) => !allowsAny(entry, asked) });
  const text = `${[HEAD, ...allow.map((line) => `  ${line}`), ...denyLines(deny)].join("\n")}\n`;
  checkSize(text);
  return text;
}

/** Gives the file's text with `allow` entries for the calls that none of its entries is about. */
export async function extendGrant(
  file: GrantFile,
  calls: readonly SampleCall[],
  options: SuggestOptions & GrantFileOptions,
): Promise<string> {
  const { entries } = file.grant;
  const read = [...new Set(options.read)];
  checkActions([...read, ...calls.map(({ action }) => action)]);
  // What a token allowed beyond its file came from the machine's parts.
  const isAllowed = (call: SampleCall): boolean =>
    decidingList(entries, call) === "allow" || (file.machine.length > 0 && call.was === "allowed");
  const fresh = calls.filter((call) => !isAllowed(call));
  if (calls.length > 0 && fresh.length + read.length === 0) throw usage("the grant allows all of these calls already");
  const stopped = new Set([...stoppedBy(entries, fresh), ...stoppedOnRecord(fresh)]);
  const project = options.project ?? projectOf(file.folder);
  const lines = allowLines(fresh, stopped, read, {
    isSafe: (entry) => !mayOverride(entry, entries.ask ?? []),
    classOf: (action) => classIn(file, action),
    spelled: (rule) => (file.resolved.size > 0 ? fromProject(rule, project) : rule),
  });
  const text = await withAllowed(file.text, lines);
  checkSize(text);
  await parseGrantFile(text, "the extended grant", { project: options.project });
  return text;
}
