/**
 * The hook's refusals of what is off limits. An audit makes a finding of the code `off_limits`, so a command that only
 * mentions one of the guard's files gets another.
 */

import { attempt, quote, Refusal } from "../../core/base/refusal.js";
import { possibleCommandsIn, type ShellWord } from "../../core/shell/index.js";
import type { NamedFile } from "../../gate/look/named-files.js";
import { fromFolder } from "../../gate/look/names.js";
import { shellWordsIn } from "../../gate/look/shell-words.js";
import { changedWords, textOf } from "./changed-words.js";
import type { OffLimitsFiles } from "./off-limits.js";
import type { HookRun } from "./surroundings.js";

type Named = Pick<NamedFile, "word" | "path">;

/** In a run, no more of a line's words are looked at. */
const MOST_WORDS = 200;

export function firstOffLimits(
  named: readonly Named[],
  use: "read" | "write" | "move",
  offLimits: OffLimitsFiles,
): Refusal | undefined {
  for (const { word, path } of named) {
    const what = offLimits.objection(path, use);
    if (!what) continue;
    const hint = "no token allows this; do it yourself, outside the agent";
    return new Refusal("off_limits", `${quote(word)} ${what}`, { hint });
  }
  return undefined;
}

const spellingsOf = (word: ShellWord): string[] =>
  typeof word === "string"
    ? [word]
    : shellWordsIn(`: ${word.written}`).flatMap((words) => words.map(({ word }) => word));

/** With no sandbox, nothing bounds a command, so it may not even name such a file. */
export function objectionToLine(line: string, named: readonly Named[], offLimits: OffLimitsFiles): Refusal | undefined {
  const mention = firstOffLimits(named, "move", offLimits);
  if (!mention) return undefined;
  const changed = new Set(possibleCommandsIn(line)?.flatMap(changedWords).flatMap(spellingsOf));
  const targets = named.filter(({ word }) => changed.has(word));
  return (
    firstOffLimits(named, "read", offLimits) ??
    firstOffLimits(targets, "move", offLimits) ??
    new Refusal("argument_unsafe", `${mention.message}, so no command may name it`, mention.details)
  );
}

/**
 * A sandbox keeps these files from a command whatever its words are. A line that plainly goes for one would fail there
 * unseen, so it is refused on record. Globs and variables are not expanded, since the hook is outside.
 */
export function objectionInRun(
  line: string,
  cwd: string,
  run: HookRun,
  offLimits: OffLimitsFiles,
): Refusal | undefined {
  const filesOf = (words: readonly ShellWord[]): Named[] =>
    [...new Set(words.map(textOf))].slice(0, MOST_WORDS).flatMap((word) => {
      const name = word.replaceAll('"', "").replace(/^\$(?:HOME|\{HOME\})(?=\/)/, "~");
      const path = name.length < 4096 && !/[\0\n]/.test(name) ? attempt(() => fromFolder(cwd, name, run.home)) : null;
      return typeof path === "string" ? { word, path } : [];
    });
  const commands = possibleCommandsIn(line) ?? [];
  const named = filesOf(commands.flatMap(({ words, others, outputs }) => [...words.slice(1), ...others, ...outputs]));
  const targets = filesOf(commands.flatMap(changedWords)).filter(({ path }) => run.kindOf(path, "write") !== "private");
  return firstOffLimits(named, "read", offLimits) ?? firstOffLimits(targets, "write", offLimits);
}
