/**
 * This folder writes the completion script for each shell.
 *
 * The command definitions, reduced to what a shell needs in order to complete them.
 */
import { COMMON_FLAGS, type Command, type Operand } from "../command.js";
import { type Completes, type Flags, longName } from "../flag.js";

export interface Choice {
  readonly name: string;
  readonly help: string;
}

export interface ShellFlag extends Choice {
  readonly short?: string;
  readonly repeats?: boolean;
  /** Undefined for a switch. */
  readonly value?: { readonly name: string; readonly completes?: Completes };
}

export interface Node {
  /** The words after `trustchain`; empty for the program itself. */
  readonly path: string;
  readonly commands: readonly Choice[];
  readonly flags: readonly ShellFlag[];
  readonly operands: readonly Operand[];
}

export const GENERATED = "# Generated from the command definitions by `npm run generate`.";

/** A pipeline, in the syntax of all three shells, that prints the name of each key in the home. */
export const KEY_NAMES = "command trustchain key list 2>/dev/null | cut -d ' ' -f 1";

function flagsOf(flags: Flags): ShellFlag[] {
  const own = Object.entries({ ...flags, ...COMMON_FLAGS }).map(([name, { help, short, repeats, value }]) => ({
    ...{ short, repeats, value },
    name: longName(name),
    help: help.replace(/(?:[;:] | \(default).*/, ""),
  }));
  return [...own, { name: "--help", short: "h", help: "show help" }];
}

export function nodesOf(commands: readonly Command[]): Node[] {
  const below = (path: string): Choice[] =>
    commands
      .map(({ name, summary }) => ({ words: name.split(" "), help: summary }))
      .filter(({ words }) => words.slice(0, -1).join(" ") === path)
      .map(({ words, help }) => ({ name: words.at(-1) as string, help }));
  const version = { name: "--version", help: "print the version" };
  return [
    { path: "", commands: below(""), flags: [...flagsOf({}), version], operands: [] },
    ...commands.map(({ name, flags, operands = [] }) => ({
      path: name,
      commands: below(name),
      flags: flagsOf(flags),
      operands,
    })),
  ];
}

export const spellings = ({ name, short }: ShellFlag): string[] => (short ? [`-${short}`, name] : [name]);
