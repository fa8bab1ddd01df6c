/** The shell line that an agent's settings run. Words are kept as they were written, quotes and all. */

import { realpathSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, isAbsolute, resolve } from "node:path";
import { type Agent, OR_BLOCK } from "../agents/agent.js";
import { shellWord } from "../core/base/shell-word.js";
import { parseDuration } from "../core/base/time.js";
import { commandsIn } from "../core/shell/index.js";
import { exists } from "../system/files.js";
import { homeFolders } from "../system/home.js";
import { userPath } from "../system/user-path.js";

export interface HookLine {
  /** What comes before `hook AGENT`: variables, and then the program. */
  readonly start: readonly string[];
  readonly flags: readonly string[];
}

const WORD = /(?:[^\s'"\\]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")+/gs;
const HOME_VARIABLE = /^(TRUSTCHAIN_HOME|XDG_DATA_HOME|XDG_CONFIG_HOME|HOME)=(.*)$/s;

/** The user's home, where a shell would expand it at the start of a word. */
const IN_HOME = /^(?:~|("?)\$(?:HOME|\{HOME\}))(?="?\/)/;

function literalOf(word: string): string | undefined {
  const expanded = word.replace(IN_HOME, (_, opening = "") => shellWord(homedir()) + opening);
  return commandsIn(`: ${expanded}`)?.[0]?.[1];
}

/** Undefined unless the command runs our hook for this agent. */
export function readHookLine(command: string, agent: Agent): HookLine | undefined {
  const words: string[] = command.match(WORD) ?? [];
  const at = words.findIndex(
    (word, index) => word === "hook" && words[index + 1] === agent.name && /trustchain/.test(words[index - 1] ?? ""),
  );
  if (at < 0) return undefined;
  const rest = words.slice(at + 2);
  const end = rest.includes("||") ? rest.indexOf("||") : rest.length;
  return { start: words.slice(0, at), flags: rest.slice(0, end) };
}

export const writeHookLine = ({ start, flags }: HookLine, agent: Agent): string =>
  [...start, "hook", agent.name, ...flags].join(" ");

const placeOfFlag = ({ flags }: HookLine, flag: string): number =>
  flags.findIndex((word) => word === flag || word.startsWith(`${flag}=`));

export function flagValue(line: HookLine | undefined, flag: string): string | undefined {
  const at = line ? placeOfFlag(line, flag) : -1;
  const word = line?.flags[at];
  return word && literalOf(word === flag ? (line.flags[at + 1] ?? "") : word.slice(flag.length + 1));
}

/** Gives each flag its value, in the place that it had if it was there. Undefined leaves a flag as it is, and null drops it. */
export function withFlags(line: HookLine, values: Readonly<Record<string, string | null | undefined>>): HookLine {
  const flags = [...line.flags];
  for (const [flag, value] of Object.entries(values)) {
    if (value === undefined) continue;
    const at = placeOfFlag({ ...line, flags }, flag);
    flags.splice(
      at < 0 ? flags.length : at,
      flags[at] === flag ? 2 : 1,
      ...(value === null ? [] : [flag, shellWord(value)]),
    );
  }
  return { ...line, flags };
}

const NAMES_FILE = /^(?:token|grant|sub|trust|kernel|config|ledger|revocations|passphraseFile)$/;
const NAMES_KEY = /^(?:key|root|recorder|gateKey)$/;

/** The values of each flag, by its name in camel case. A relative path starts at `folder`. */
export function flagTexts({ flags }: HookLine, folder: string): Record<string, string[]> {
  const texts: Record<string, string[]> = {};
  const words = flags.map((word) => literalOf(word) ?? word);
  words.forEach((word, at) => {
    const [, long, joined] = /^--([a-z-]+)(?:=(.*))?$/s.exec(word) ?? [];
    if (!long) return;
    const name = long.replace(/-(.)/g, (_, letter: string) => letter.toUpperCase());
    const next = words[at + 1];
    const text = joined ?? (next === undefined || next.startsWith("--") ? "true" : next);
    const isPath = NAMES_FILE.test(name)
      ? !text.includes("://")
      : NAMES_KEY.test(name) && /[/.]/.test(text) && exists(resolve(folder, text));
    texts[name] = [...(texts[name] ?? []), isPath ? resolve(folder, userPath(text)) : text];
  });
  return texts;
}

export const timeoutOf = (line: HookLine | undefined, agent: Agent): number =>
  parseDuration(flagValue(line, "--timeout") ?? "") ?? agent.timeout;

/** The variables that lead to this process's home, whatever else the environment holds. */
function homeVariables(): Record<string, string> {
  const [data = "", config = ""] = homeFolders();
  if (data === config) return { TRUSTCHAIN_HOME: data };
  if (process.platform === "darwin") return { TRUSTCHAIN_HOME: "", HOME: homedir() };
  return { TRUSTCHAIN_HOME: "", XDG_DATA_HOME: dirname(data), XDG_CONFIG_HOME: dirname(config) };
}

/**
 * Inside a run, these words start the run's own script, which ignores the rest of the line. Outside, only `env` is left.
 * There are two expansions because zsh does not split one into words.
 */
const askingRun = ({ name }: Agent): string[] => [
  `\${TRUSTCHAIN_RUN:+"$TRUSTCHAIN_RUN/hook"}`,
  `\${TRUSTCHAIN_RUN:+${name}}`,
  "/usr/bin/env",
];

export const asksRun = (command: string, agent: Agent): boolean => command.startsWith(`${askingRun(agent).join(" ")} `);

/** The start of a line that runs `program` with this home. */
export const startFor = (program: readonly string[], agent: Agent, hasSandbox: boolean): string[] => [
  ...(hasSandbox ? askingRun(agent) : []),
  ...Object.entries(homeVariables()).map(([name, value]) => `${name}=${shellWord(value)}`),
  ...program.map(shellWord),
];

export function homeVariablesIn({ start }: HookLine): Record<string, string> {
  const pairs = start.map((word) => HOME_VARIABLE.exec(word)).filter((found) => found !== null);
  return Object.fromEntries(pairs.map(([, name, value = ""]) => [name, literalOf(value) ?? ""]));
}

/** Whether the command runs `program` and nothing else. A checkout can supply settings, so `doctor` runs no other. */
export function runsOnly(command: string, program: readonly string[], agent: Agent): boolean {
  const outside = asksRun(command, agent) ? command.slice(askingRun(agent).join(" ").length) : command;
  const bare = outside.endsWith(` ${OR_BLOCK}`) ? outside.slice(0, -OR_BLOCK.length) : outside;
  const [words = [], ...others] = commandsIn(`: ${bare}`) ?? [];
  const named = words.slice(1, words.indexOf("hook")).filter((word) => !HOME_VARIABLE.test(word));
  const real = (paths: readonly string[]): string =>
    paths.map((path) => (isAbsolute(path) && exists(path) ? realpathSync(path) : "")).join("\0");
  return others.length === 0 && real(named) === real(program);
}
