/** Every command that a line could run: in its loops, conditions, functions and substitutions, and through the shell itself. */

import type * as Bash from "unbash";
import { commandsIn } from "./literal.js";
import { forLastLine, isQuickToParse, readParsed } from "./parse.js";
import { isLiteral } from "./quoting.js";
import { anyWords, readWord, type ShellWord } from "./words.js";
import { programDiffers } from "./zsh.js";

export interface PossibleCommand {
  /** As it was written. */
  readonly text: string;
  /** Empty where there is no program, as in an assignment or the list of a loop. */
  readonly words: readonly ShellWord[];
  /** The words beside those, such as values that are assigned and files that are read. */
  readonly others: ShellWord[];
  /** The files that its output is sent to. */
  readonly outputs: ShellWord[];
  /** The text of its heredocs and here-strings. */
  readonly inputs: ShellWord[];
}

/** With one of these first, the shell runs the rest of the words as a command. */
const PREFIX = /^(?:command|builtin|exec|time|-|noglob|nocorrect|repeat)$/;
const SHELL = /(?:^|\/)(?:ba|da|z)?sh$/;
const MOST_NESTED = 4;

const commandOf = (text: string, words: readonly ShellWord[] = []): PossibleCommand => ({
  text,
  words,
  others: [],
  outputs: [],
  inputs: [],
});

/** Bash has no meaning for these, or runs text as code, or zsh may. */
function hidesCommands(node: Bash.SyntaxNode): boolean {
  if (node.type === "Script") return Boolean((node as Bash.ParsedScript).errors?.length);
  if (node.type === "Word") return node.text === "}";
  if (node.type === "ParameterExpansion") return /^\$\{[^\w#!@*?$-]/.test(node.text) || node.text.endsWith("@P}");
  if (node.type === "HereDoc") {
    const delimiter = node.delimiter?.value ?? "";
    return node.body.text.split("\n").some((line) => line.trimStart().startsWith(delimiter) && line.includes(")"));
  }
  return "script" in node ? !node.script : node.type === "ExtendedGlob" || node.type === "Unknown";
}

/** The parser works out a node's children only when asked, and `toJSON` asks for all of them. */
function childrenOf(node: object): Bash.SyntaxNode[] {
  const fields = Object.values((node as { toJSON?(): object }).toJSON?.() ?? node).flat();
  return fields.filter((field) => typeof field === "object" && field !== null && "type" in field);
}

function commandsOf(script: Bash.ParsedScript, line: string): PossibleCommand[] | undefined {
  const found: PossibleCommand[] = [];
  let isHidden = false;
  const visit = (node: Bash.SyntaxNode, outer: string, owner: PossibleCommand, isRead = false): void => {
    isHidden ||= hidesCommands(node);
    const source = (node.type === "Script" && node.source) || outer;
    const read = (word: Bash.Word): ShellWord => readWord(word, source.slice(word.end));
    let command = owner;
    let taken: readonly (Bash.SyntaxNode | undefined)[] = [];
    if (node.type === "Command" && node.name) {
      const program = programDiffers(node.name.text) ? anyWords(node.name.text) : read(node.name);
      const operands = node.args.map((word) => (word.type === "Word" ? read(word) : anyWords(word.text)));
      command = commandOf(source.slice(node.pos, node.end), [program, ...operands]);
      taken = [node.name, ...node.args];
    } else if (node.type === "Statement") {
      command = commandOf("");
    } else if (node.type === "HereDoc") {
      owner.inputs.push(
        node.body.parts?.some(({ type }) => type !== "Literal") ? anyWords(node.body.text) : node.body.text,
      );
    } else if ((node.type === "HereString" || node.type === "Redirect") && node.target) {
      const list = node.type === "HereString" ? owner.inputs : node.operator === "<" ? owner.others : owner.outputs;
      list.push(read(node.target));
      taken = [node.target];
    } else if (node.type === "Word") {
      const word = read(node);
      if (!isRead) owner.others.push(word);
      if (typeof word === "string" || isLiteral(node.text)) return;
    }
    if (command !== owner) found.push(command);
    const known = new Set(taken);
    for (const child of childrenOf(node)) visit(child, source, command, known.has(child));
  };
  visit(script, line, commandOf(""));
  return isHidden ? undefined : found;
}

/** What follows a prefix such as `command` or `repeat 3`, and its options. */
function afterPrefixes(words: readonly ShellWord[]): readonly ShellWord[] {
  const is = (at: number, pattern: RegExp): boolean => typeof words[at] === "string" && pattern.test(words[at]);
  let at = 0;
  while (is(at, PREFIX)) {
    // `command -v` only looks a program up.
    if (words[at] === "command" && is(at + 1, /^-[vV]$/)) break;
    at += words[at] === "repeat" ? 2 : 1;
    while (is(at, /^-./)) at += words[at] === "-a" ? 2 : 1;
  }
  return words.slice(at);
}

/** The text that a command hands to a shell as a line. `inputs` may reach it through a pipe. */
function linesRunBy([program, ...rest]: readonly ShellWord[], inputs: readonly ShellWord[]): readonly ShellWord[] {
  if (program === "eval") return [rest.find((word) => typeof word !== "string") ?? rest.join(" ")];
  if (program === "trap") return rest.slice(0, 2);
  if (typeof program !== "string" || !SHELL.test(program)) return [];
  const isOption = (word: ShellWord): boolean => typeof word === "string" && word.startsWith("-");
  const flag = rest.findIndex((word) => typeof word === "string" && /^-[a-z]*c[a-z]*$/.test(word));
  if (flag < 0) return rest.every(isOption) || rest.includes("-s") ? inputs : [];
  return rest
    .slice(flag)
    .filter((word) => !isOption(word))
    .slice(0, 1);
}

/** Words that are literal to Bash cost nothing to look into, however many brackets they hold. */
const isReadable = (line: string): boolean =>
  isQuickToParse(line) || commandsIn(line, { heredocs: false, zsh: false }) !== undefined;

function read(line: string, depth: number): PossibleCommand[] | undefined {
  const literal = line.includes("<<") ? undefined : commandsIn(line);
  const own = literal
    ? literal.map((words) => commandOf(words.join(" "), words))
    : isReadable(line) && readParsed(line, (script) => commandsOf(script, line));
  if (!own) return undefined;
  const all: PossibleCommand[] = [];
  const inputs = own.flatMap((command) => command.inputs);
  const handed = new Set<ShellWord>();
  for (const command of own) {
    const words = afterPrefixes(command.words);
    all.push(command);
    if (words.length < command.words.length) all.push(commandOf(command.text, words));
    for (const text of linesRunBy(words, inputs)) handed.add(text);
  }
  const inner = [...handed].flatMap((text) => {
    const written = typeof text === "string" ? text : text.written;
    const commands = typeof text === "string" && depth < MOST_NESTED ? read(text, depth + 1) : undefined;
    return commands ?? commandOf(written, [anyWords(written)]);
  });
  return all.concat(inner);
}

/** Undefined if the line cannot be read, and so could run anything. */
export const possibleCommandsIn: (line: string) => readonly PossibleCommand[] | undefined = forLastLine((line) =>
  read(line, 0),
);
