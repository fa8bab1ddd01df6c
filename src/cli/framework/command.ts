/**
 * This folder turns the commands' definitions into a program, with its help and completions.
 *
 * What a command declares. `program.ts` runs these, and help, man pages and completions describe them.
 */
import { caught, Refusal, usage } from "../../core/index.js";
import { FILE } from "../flags/values.js";
import type { Output } from "../io/output.js";
import { type Completes, type Flags, type Given, longName, one, setting, toggle } from "./flag.js";

export interface Operand {
  /** `<token>`, `[log]` or `<proof...>`. */
  readonly syntax: string;
  readonly help: string;
  readonly completes?: Completes;
}

export interface Example {
  readonly does: string;
  /** What follows `trustchain`. */
  readonly line: string;
}

export interface Command<F extends Flags = Flags> {
  /** The words that name it, such as `audit log`. */
  readonly name: string;
  readonly summary: string;
  readonly details?: string;
  readonly operands?: readonly Operand[];
  readonly flags: F;
  readonly examples: readonly Example[];
  /** Besides 2, which is always wrong usage or "cannot decide". */
  readonly exits: Readonly<Record<string, string>>;
  /** The one status for every failure, where the others belong to a program that it runs. */
  readonly failsWith?: number;
  /** Whether all that follows the first operand is an operand too, as a program's own flags are. */
  readonly endsAtOperand?: boolean;
  /** Texts for flags that were not typed. They count for more than settings do. */
  savedFlags?(typed: ReadonlyMap<string, string[]>, operands: string[]): ReadonlyMap<string, string[]>;
  /** Resolves with the exit status, or with nothing for 0. A command with none only groups others. */
  run?(flags: Given<F>, operands: string[], out: Output): Promise<number | undefined>;
}

export function defineCommand<F extends Flags>(command: Command<F>): Command {
  return command as unknown as Command;
}

export const COMMON_FLAGS = {
  json: toggle("print one JSON object on stdout, for failures too"),
  trust: setting(one(FILE, "a trust file: its roots are trusted, and its names work for keys")),
  config: one(FILE, "read settings from this JSON or YAML file"),
};

export function exitsOf({ exits, failsWith }: Command): [string, string][] {
  return Object.entries(failsWith ? exits : { 2: "wrong usage, or it cannot decide", ...exits });
}

/** Signs what the user typed. If that is malformed or too large, the fault is one of usage and no verdict. */
export async function signTyped<T>(work: () => T | Promise<T>): Promise<T> {
  const result = await caught(Promise.resolve().then(work));
  if (!(result instanceof Refusal)) return result;
  throw result.code === "malformed" || result.code === "too_large" ? usage(result.message, result.hint) : result;
}

export function required<F, K extends keyof F & string>(flags: F, name: K): NonNullable<F[K]> {
  const value = flags[name];
  if (value === undefined || value === null) throw usage(`${longName(name)} is required`);
  return value;
}

/** Refuses `name` together with any of `others`. */
export function excludes<F>(flags: F, name: keyof F & string, ...others: (keyof F & string)[]): void {
  const isGiven = (flag: keyof F): boolean => flags[flag] !== undefined && flags[flag] !== false;
  const other = isGiven(name) && others.find(isGiven);
  if (other) throw usage(`${longName(name)} cannot be used with ${longName(other)}`);
}
