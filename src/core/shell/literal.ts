/**
 * Reads a Bash command line, and never runs it. It gives the commands only if Bash would run exactly those words. The
 * parser is tolerant, so each word is checked again as it was written, and so is all the text between the words.
 */

import { createRequire } from "node:module";
import type * as Bash from "unbash";
import type { Json } from "../json/value.js";

/** Linux passes no longer text to a shell as one argument. */
const LINE_LENGTH = 128 * 1024;

let parser: typeof Bash | undefined;

const QUOTED = /\\[^\n]|'[^']*'|"(?:[^"\\$`]|\\[^\n]|\$(?=[" ]))*"/gs;

/** Whether a word, as it was written, is the same whatever the files and variables. */
function isLiteral(written: string): boolean {
  const bare = written.replace(QUOTED, "_");
  if (/[\s'"\\$`*?()<>|&;]|^[#~]|[=:]~|^=./.test(bare)) return false;
  // A lone bracket is no glob, and braces with no comma or range between them are not expanded.
  return !/^[^[]*\[.*\]/.test(bare) && !(bare.includes("{") && /,|\.\./.test(written));
}

const HARMLESS = /^(?:2>&1|[12&]?>>?[ \t]*\/dev\/null)$/;

/** What may stand between the words of a line. */
const GAP = /^(?:[ \t]\\\n|[ \t\n;|]|&&)*$/;

type Piece = Bash.Word | Bash.Command["suffix"][number];

/** The pieces of each simple command in a node, or undefined if it holds any other construct. */
function simpleCommands(
  node: Bash.ParsedScript["commands"][number] | Bash.Statement["command"],
): (Piece[] | undefined)[] {
  if (node.type === "Statement") return simpleCommands(node.command);
  if (node.type === "AndOr" || node.type === "Pipeline") return node.commands.flatMap(simpleCommands);
  return [node.type === "Command" && node.name ? [...node.prefix, node.name, ...node.suffix] : undefined];
}

function read(line: string): string[][] | undefined {
  // The parser is slow on deep nesting, and no literal line has any.
  if (/["$`(<]|(?<![^\s;&|])#/.test(line.replace(QUOTED, "_"))) return undefined;
  parser ??= createRequire(import.meta.url)("unbash") as typeof Bash;
  const script = parser.parse(line);
  const commands: string[][] = [];
  let read = 0;
  for (const pieces of script.commands.flatMap(simpleCommands)) {
    if (!pieces) return undefined;
    for (const piece of pieces) {
      const written = line.slice(piece.pos, piece.end);
      // To other shells `&>` ends a command, and any word after it would start another.
      const isHarmless = HARMLESS.test(written) && (!written.startsWith("&") || piece === pieces.at(-1));
      const passes = piece.type === "Word" ? isLiteral(written) : piece.type === "Redirect" && isHarmless;
      if (!passes || !GAP.test(line.slice(read, piece.pos))) return undefined;
      read = piece.end;
    }
    commands.push(pieces.flatMap((piece) => (piece.type === "Word" ? piece.value : [])));
  }
  return commands.length > 0 && !script.errors?.length && GAP.test(line.slice(read)) ? commands : undefined;
}

type Commands = readonly (readonly string[])[];

/** Every entry of a token and a kernel asks about the same line. */
let last: { readonly line: string; readonly commands: Commands | undefined } | undefined;

/** The words of each command, with quotes removed. Undefined unless the line is one or more literal, simple commands. */
export function commandsIn(line: Json): Commands | undefined {
  if (typeof line !== "string" || line.length > LINE_LENGTH) return undefined;
  if (last?.line !== line) last = { line, commands: readSafely(line) };
  return last.commands;
}

function readSafely(line: string): Commands | undefined {
  if (/[^\P{Cc}\t\n]/u.test(line)) return undefined;
  try {
    return read(line);
  } catch (error) {
    // A line that is nested deeply enough to exhaust the stack is no simple command.
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}
