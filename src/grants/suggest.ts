/** Writing a grant file that allows some calls and little else, for a person to review. */

import { closedOptions } from "../core/base/options.js";
import { memoize } from "../core/base/recent.js";
import { attempt, clip, quote, Refusal } from "../core/base/refusal.js";
import { escapeControls } from "../core/base/text.js";
import { usage } from "../core/base/usage.js";
import { Arguments } from "../core/caveats/arguments.js";
import { MOST_ENTRIES, MOST_RULES } from "../core/caveats/entries.js";
import { conditionFault } from "../core/caveats/rules/condition.js";
import { readingsOf } from "../core/caveats/rules/readings.js";
import { checkAction } from "../core/caveats/written/traps.js";
import { isList, isObject, type Json, type Scalar } from "../core/json/value.js";
import { fingerprint } from "../core/json/write.js";
import { YAML_BYTES } from "../system/yaml-file.js";
import type { SampleCall } from "./calls.js";
import { acceptedRule, type Guess, guessesFor, isCommandName, patternsFor } from "./guess.js";

export interface SuggestOptions {
  /** Actions that only read. They are allowed with any arguments, whether or not they were seen. */
  readonly read?: readonly string[];
}

/** An argument that fewer calls had may be one that the next call leaves out. */
const CALLS_TO_REQUIRE = 3;

const HEAD = `# Suggested from recorded calls. Every rule is a guess: read each one, then check the file with trustchain grant test.
# An argument that no rule names is free, and a call that should not have been made is allowed like any other.
version: 1
allow:`;

/** Agents chose this text, so it is quoted wherever YAML could read it as anything but text. */
const scalar = (text: string): string =>
  /^[A-Za-z_][\w@/.+<>=*, -]*(?<! )$/.test(text) && !/^(?:true|false|null)$/i.test(text)
    ? text
    : escapeControls(JSON.stringify(text));

const listItem = (name: string): string => (/[, ]/.test(name) ? escapeControls(JSON.stringify(name)) : scalar(name));

const comment = (text: string): string => `# ${escapeControls(text)}`;

function addTo<T>(lists: Map<string, T[]>, key: string, item: T): void {
  const list = lists.get(key) ?? [];
  list.push(item);
  lists.set(key, list);
}

/** Gathers each value in the arguments under its dotted name. */
function gather(value: Json | undefined, name: string, into: Map<string, Scalar[]>): void {
  if (isList(value)) for (const item of value) gather(item, name, into);
  else if (isObject(value))
    for (const [key, inner] of Object.entries(value)) gather(inner, name ? `${name}.${key}` : key, into);
  else if (name && value != null) addTo(into, name, value);
}

/** The strictest form of a rule that every call meets, as the verifier reads it. */
function fitting(name: string, { test, isTarget }: Guess, calls: readonly Arguments[]): string | undefined {
  const forms = [
    ...(isTarget || calls.length >= CALLS_TO_REQUIRE ? [`${name}${test}`] : []),
    `optional ${name}${test}`,
  ];
  return forms.find((text) => {
    const rule = acceptedRule(text);
    return rule?.name === name && differing(calls, name).every((args) => !conditionFault(rule, args));
  });
}

/** One call for each way in which the calls give this argument. */
function differing(calls: readonly Arguments[], name: string): Arguments[] {
  const keyOf = (args: Arguments): string => fingerprint({ ...readingsOf(args, name), isObject: isObject(args.all) });
  return [...new Map(calls.map((args) => [keyOf(args), args])).values()];
}

/** Undefined if no rule can hold a shell line to what was seen, since a free one would allow every command. */
function entryLines(action: string, calls: readonly SampleCall[]): string[] | undefined {
  const seen = new Map<string, Scalar[]>();
  for (const { args } of calls) gather(args, "", seen);
  const all = calls.map(({ args }) => new Arguments(args));
  const [rules, notes]: [string[], string[]] = [[], []];
  const commandsFirst = [...seen].sort(([a], [b]) => Number(isCommandName(b)) - Number(isCommandName(a)));
  for (const [name, values] of seen.size > MOST_RULES / 2 ? commandsFirst : seen) {
    for (const guess of guessesFor(name, values)) {
      const { test, why } = guess;
      const rule = test && rules.length < 2 * MOST_RULES ? fitting(name, guess, all) : undefined;
      if (!rule && guess.isCommand) return undefined;
      if (rule) rules.push(comment(`${clip(name)}: ${why}`), `- ${scalar(rule)}`);
      else notes.push(comment(`${clip(name)} is left free: ${test ? "no rule fits all that was seen" : why}`));
    }
  }
  return [
    `  ${comment(`Seen in ${calls.length} call(s). It counts as a write unless you give it a class.`)}`,
    `  - actions: [${listItem(action)}]`,
    ...[...new Set(notes)].map((note) => `    ${note}`),
    ...(rules.length > 0 ? ["    where:", ...rules.map((line) => `      ${line}`)] : []),
  ];
}

/** The calls, by their commands. Those with none join the first, since an entry of their own would leave it free. */
function byCommand(calls: readonly SampleCall[]): SampleCall[][] {
  const groups = new Map<string, SampleCall[]>();
  for (const call of calls) {
    const seen = new Map<string, Scalar[]>();
    gather(call.args, "", seen);
    const key = fingerprint([...seen].filter(([name]) => isCommandName(name)));
    addTo(groups, key, call);
  }
  const bare = groups.get(fingerprint([])) ?? [];
  const [first = [], ...rest] = [...groups.values()].filter((group) => group !== bare);
  return [[...first, ...bare], ...rest];
}

/** Commands that are too many for one rule are shared between entries. One that is left out gets only a comment. */
function entriesFor(action: string, groups: readonly SampleCall[][]): string[][] {
  const lines = entryLines(action, groups.flat());
  if (lines) return [lines];
  if (groups.length === 1)
    return [[`  ${comment(`A call of ${clip(action)} is left out, because no rule can hold its command.`)}`]];
  const half = Math.ceil(groups.length / 2);
  return [groups.slice(0, half), groups.slice(half)].flatMap((some) => entriesFor(action, some));
}

const hasPatterns = memoize((line: string) => patternsFor(line) !== undefined);

/** One line that `runs` cannot read should not cost the others their rule, so such calls get an entry of their own. */
function hasOddCommand({ args }: SampleCall): boolean {
  return (
    isObject(args) &&
    Object.entries(args).some(
      ([name, value]) => isCommandName(name) && typeof value === "string" && !hasPatterns(value),
    )
  );
}

const isWritable = (action: string): boolean =>
  /^[^,]+$/.test(action) && action === action.trim() && !(attempt(() => checkAction(action)) instanceof Refusal);

const checkOptions = closedOptions<SuggestOptions>("the suggestion's options", { read: "list" });

/** Gives the text of a grant file, with a comment on each guess. */
export function suggestGrant(calls: readonly SampleCall[], options: SuggestOptions = {}): string {
  checkOptions(options);
  const read = [...new Set(options.read)];
  const odd = [...read, ...calls.map(({ action }) => action)].find((action) => !isWritable(action));
  if (odd !== undefined)
    throw usage(`a grant cannot name the action ${quote(odd)}: a name has no wildcard, variable, comma or outer space`);

  const groups = new Map<string, SampleCall[]>();
  for (const call of calls.filter(({ action }) => !read.includes(action))) {
    const key = `${hasOddCommand(call)} ${call.action}`;
    addTo(groups, key, call);
  }
  if (groups.size + read.length === 0) throw usage("there are no calls to learn from, and no actions that only read");
  const entries = [...groups.values()].flatMap((group) =>
    entriesFor((group[0] as SampleCall).action, byCommand(group)),
  );
  if (read.length === 0 && entries.every((lines) => lines.length === 1))
    throw usage("no rule can hold the commands of these calls");
  if (entries.filter((lines) => lines.length > 1).length + Math.min(read.length, 1) > MOST_ENTRIES)
    throw usage(`the calls need more than the ${MOST_ENTRIES} entries that a grant can have`);
  const reading = [
    "  # These only read, so any arguments pass.",
    `  - actions: [${read.map(listItem).join(", ")}]`,
    "    class: read",
  ];
  const text = `${[HEAD, ...(read.length > 0 ? reading : []), ...entries.flat()].join("\n")}\n`;
  if (Buffer.byteLength(text) <= YAML_BYTES) return text;
  throw usage(
    `the calls need more than the ${YAML_BYTES / 2 ** 20} MiB that a grant file can have`,
    "learn from fewer calls",
  );
}
