/**
 * Reads a shell line, and never runs it. There are two questions: exactly which commands a line runs, for a rule that
 * allows, and which commands it could run, for a rule that denies and for a guard that looks for the names of files.
 */

export { type Command, commandsIn, type Reading } from "./literal.js";
export { type PossibleCommand, possibleCommandsIn } from "./possible.js";
export { couldBe, type OpenWord, roughWords, type ShellWord } from "./words.js";
