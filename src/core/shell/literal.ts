/** The commands of a line, if the shell would run exactly those words. All the text between the words is checked too. */

import type * as Bash from "unbash";
import type { Json } from "../json/value.js";
import { forLastLine, isQuickToParse, LINE_LENGTH, readParsed } from "./parse.js";
import { heredocWord, isLiteral, isQuotedHeredoc, withoutQuoted } from "./quoting.js";
import { commandDiffers, programDiffers, wordDiffers } from "./zsh.js";

/** A command's words, with quotes removed. */
export type Command = readonly string[];

/** What counts as literal. Signed tokens and recorded verdicts each keep the reading that they had. */
export interface Reading {
  /** Whether a heredoc with a quoted delimiter is plain text. */
  readonly heredocs: boolean;
  /** Whether zsh must run the line as Bash does. */
  readonly zsh: boolean;
}

interface LiteralLine {
  readonly commands: Command[];
  hasHeredoc: boolean;
  differsInZsh: boolean;
}

const HARMLESS = /^(?:2>&1|[12&]?>>?[ \t]*\/dev\/null)$/;

/** What may stand between the words of a line. */
const GAP = /^(?:[ \t]\\\n|[ \t\n;|]|&&)*$/;

type Piece = Bash.Word | Bash.Command["suffix"][number];

/** The pieces of each simple command in a node, or undefined if it holds any other construct. */
function simpleCommands(node: Bash.Statement | Bash.Statement["command"]): (Piece[] | undefined)[] {
  if (node.type === "Statement") return simpleCommands(node.command);
  if (node.type === "AndOr" || node.type === "Pipeline") return node.commands.flatMap(simpleCommands);
  return [node.type === "Command" && node.name ? [...node.prefix, node.name, ...node.suffix] : undefined];
}

/** Whether only separators stand between the pieces, and the text of each heredoc starts on the next line. */
function hasOnlyGaps(line: string, pieces: readonly Piece[]): boolean {
  let waiting: Bash.HereDoc[] = [];
  let read = 0;
  for (const piece of [...pieces, undefined]) {
    for (const { body, closing } of waiting) {
      if (piece && piece.pos < body.pos) break;
      if (!closing || !/^(?:[ \t]\\\n|[ \t;|]|&&)*\n$/.test(line.slice(read, body.pos))) return false;
      read = closing.end;
      waiting = waiting.slice(1);
    }
    const gap = line.slice(read, piece?.pos);
    if (!GAP.test(gap) || (piece && piece.pos < read)) return false;
    // Shells differ over where the text starts if a word runs over several lines.
    if (waiting.length > 0 && /(?<!\\)\n/.test(line.slice(read, piece?.end))) return false;
    if (piece?.type === "HereDoc") waiting.push(piece);
    read = piece?.end ?? read;
  }
  return true;
}

/** Adds one command to what was found. False if it is not literal. */
function addCommand(found: LiteralLine, line: string, pieces: readonly Piece[]): boolean {
  const words: string[] = [];
  for (const piece of pieces) {
    const written = line.slice(piece.pos, piece.end);
    if (piece.type === "HereDoc" && isQuotedHeredoc(piece, line)) {
      found.hasHeredoc = true;
    } else if (piece.type === "Redirect") {
      // To other shells `&>` ends a command, and any word after it would start another.
      if (!HARMLESS.test(written) || (written.startsWith("&") && piece !== pieces.at(-1))) return false;
    } else if (piece.type !== "Word") {
      return false;
    } else if (isLiteral(written)) {
      found.differsInZsh ||= wordDiffers(written, line.slice(piece.end));
      found.differsInZsh ||= words.length === 0 && programDiffers(written);
      words.push(piece.value);
    } else {
      const text = heredocWord(written);
      if (text === undefined) return false;
      found.hasHeredoc = true;
      words.push(text);
    }
  }
  found.differsInZsh ||= commandDiffers(words);
  found.commands.push(words);
  return true;
}

const literalLine = forLastLine((line): LiteralLine | undefined => {
  // Without a heredoc no literal line has any nesting, so most others need no parsing.
  const isFlat = !/["$`(<]|(?<![^\s;&|])#/.test(withoutQuoted(line));
  if (!isFlat && !(line.includes("<<") && isQuickToParse(line))) return undefined;
  return readParsed(line, (script) => {
    const commands = script.commands.flatMap(simpleCommands);
    if (commands.length === 0 || !commands.every((pieces) => pieces !== undefined)) return undefined;
    const found: LiteralLine = { commands: [], hasHeredoc: false, differsInZsh: false };
    if (!commands.every((pieces) => addCommand(found, line, pieces))) return undefined;
    return (isFlat || found.hasHeredoc) && hasOnlyGaps(line, commands.flat()) ? found : undefined;
  });
});

const CURRENT: Reading = { heredocs: true, zsh: true };

/** Undefined unless the line is one or more literal, simple commands. */
export function commandsIn(line: Json, { heredocs, zsh }: Reading = CURRENT): readonly Command[] | undefined {
  const found = typeof line === "string" && line.length <= LINE_LENGTH ? literalLine(line) : undefined;
  if (!found || (found.hasHeredoc && !heredocs) || (found.differsInZsh && zsh)) return undefined;
  return found.commands;
}
