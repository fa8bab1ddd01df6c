/** The `allow` entries that hold some calls and little else, as lines of YAML with a comment on each guess. */

import { memoize } from "../core/base/memoize.js";
import { attempt, clip, quote, Refusal } from "../core/base/refusal.js";
import { escapeControls } from "../core/base/text.js";
import { usage } from "../core/base/usage.js";
import { Arguments } from "../core/caveats/arguments.js";
import { type GrantEntry, MOST_RULES } from "../core/caveats/entries.js";
import { conditionFault } from "../core/caveats/rules/condition.js";
import { signedSpelling } from "../core/caveats/rules/parse.js";
import { readingsOf } from "../core/caveats/rules/readings.js";
import { checkAction } from "../core/caveats/written/traps.js";
import { isList, isObject, type Json, type Scalar } from "../core/json/value.js";
import { fingerprint } from "../core/json/write.js";
import type { SampleCall } from "./calls.js";
import { acceptedRule, exactGuessesFor, type Guess, guessesFor, isCommandName, patternsFor } from "./guess.js";

export interface Learning {
  /** Whether this `allow` entry leaves alone the calls that must ask. */
  isSafe(entry: GrantEntry): boolean;
  /** The class that an action has already. */
  classOf?(action: string): string | undefined;
  /** How a rule is written in the file. */
  spelled?(rule: string): string;
}

/** An argument that fewer calls had may be one that the next call leaves out. */
const CALLS_TO_REQUIRE = 3;

/** Agents chose this text, so it is quoted wherever YAML could read it as anything but text. */
export const scalar = (text: string): string =>
  /^[A-Za-z_][\w@/.+<>=*, -]*(?<! )$/.test(text) && !/^(?:true|false|null)$/i.test(text)
    ? text
    : escapeControls(JSON.stringify(text));

export const listItem = (name: string): string =>
  /[, ]/.test(name) ? escapeControls(JSON.stringify(name)) : scalar(name);

export const comment = (text: string): string => `# ${escapeControls(text)}`;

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
function entryLines(
  action: string,
  calls: readonly SampleCall[],
  { isSafe, classOf, spelled = String }: Learning,
  guesses: typeof guessesFor,
): string[] | undefined {
  const seen = new Map<string, Scalar[]>();
  for (const { args } of calls) gather(args, "", seen);
  const all = calls.map(({ args }) => new Arguments(args));
  const rules: { rule: string; why: string }[] = [];
  const notes = new Set<string>();
  const commandsFirst = [...seen].sort(([a], [b]) => Number(isCommandName(b)) - Number(isCommandName(a)));
  for (const [name, values] of seen.size > MOST_RULES / 2 ? commandsFirst : seen) {
    for (const guess of guesses(name, values)) {
      const { test, why } = guess;
      const rule = test && rules.length < MOST_RULES ? fitting(name, guess, all) : undefined;
      if (!rule && guess.isCommand) return undefined;
      if (rule) rules.push({ rule, why: `${clip(name)}: ${why}` });
      else notes.add(`${clip(name)} is left free: ${test ? "no rule fits all that was seen" : why}`);
    }
  }
  if (!isSafe({ actions: [action], where: rules.map(({ rule }) => signedSpelling(rule)) })) return undefined;
  const kind = classOf?.(action);
  const where = rules.flatMap(({ rule, why }) => [comment(why), `- ${scalar(spelled(rule))}`]);
  return [
    comment(`Seen in ${calls.length} call(s).${kind ? "" : " It counts as a write unless you give it a class."}`),
    `- actions: [${listItem(action)}]`,
    ...(kind ? [`  class: ${kind}`] : []),
    ...[...notes].map((note) => `  ${comment(note)}`),
    ...(where.length > 0 ? ["  where:", ...where.map((line) => `    ${line}`)] : []),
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
function entriesFor(action: string, groups: readonly SampleCall[][], learning: Learning): string[][] {
  const calls = groups.flat();
  const lines = entryLines(action, calls, learning, guessesFor) ?? entryLines(action, calls, learning, exactGuessesFor);
  if (lines) return [lines];
  if (groups.length === 1)
    return [
      [
        comment(
          `A call of ${clip(action)} is left out, because no rule can hold its command, or keep it from one that must ask.`,
        ),
      ],
    ];
  const half = Math.ceil(groups.length / 2);
  return [groups.slice(0, half), groups.slice(half)].flatMap((some) => entriesFor(action, some, learning));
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

export function checkActions(actions: readonly string[]): void {
  const odd = actions.find((action) => !isWritable(action));
  if (odd !== undefined)
    throw usage(`a grant cannot name the action ${quote(odd)}: a name has no wildcard, variable, comma or outer space`);
}

/** The lines of each entry, as items of a YAML list. Calls that are left out get one line, which is a comment. */
export function learnedEntries(calls: readonly SampleCall[], learning: Learning): string[][] {
  const groups = new Map<string, SampleCall[]>();
  for (const call of calls) addTo(groups, `${hasOddCommand(call)} ${call.action}`, call);
  return [...groups.values()].flatMap((group) =>
    entriesFor((group[0] as SampleCall).action, byCommand(group), learning),
  );
}
