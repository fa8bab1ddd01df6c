/** The words of a shell line that may name files, command by command. */

import { type PossibleCommand, possibleCommandsIn, roughWords, type ShellWord } from "../../core/shell/index.js";

export interface FileWord {
  readonly word: string;
  readonly mayBeGlob: boolean;
  readonly mayBeMade: boolean;
}

const MAKES_FILES = /(?:^|\/)(?:touch|cp|mv|ln|tee|install|dd|mkdir|rsync)$/;

/** A heredoc is plain text, but these would take it as a program or as the names of files. */
const READS_CODE = /(?:^|\/)(?:python[\d.]*|node|perl|ruby|php|xargs)$/;

const withVariables = (text: string): string =>
  text.replace(/\$\{?(\w+)\}?/g, (written, name: string) => process.env[name] ?? written);

const guessed = (text: string, mayBeMade: boolean): FileWord[][] =>
  roughWords(withVariables(text)).map((words) => words.map((word) => ({ word, mayBeGlob: true, mayBeMade })));

function fileWords(word: ShellWord, mayBeMade: boolean): FileWord[] {
  return typeof word === "string" ? [{ word, mayBeGlob: false, mayBeMade }] : guessed(word.written, mayBeMade).flat();
}

const runs = ({ words }: PossibleCommand, programs: RegExp): boolean =>
  typeof words[0] === "string" && programs.test(words[0]);

function wordsOf(command: PossibleCommand): FileWord[][] {
  const { words, others, outputs } = command;
  const [program] = words;
  // A program's bare name is looked for on PATH, and names no file here.
  const isBare = typeof program === "string" && !/\/|^(?:cd|pushd)$/.test(program);
  const makesFiles = runs(command, MAKES_FILES);
  return [
    others.flatMap((word) => fileWords(word, false)),
    outputs.flatMap((word) => fileWords(word, true)),
    words.slice(isBare ? 1 : 0).flatMap((word) => fileWords(word, makesFiles)),
  ];
}

export function shellWordsIn(line: string): FileWord[][] {
  const commands = possibleCommandsIn(line);
  if (!commands) return guessed(line, true);
  const inputs = commands.some((command) => runs(command, READS_CODE)) ? commands.flatMap(({ inputs }) => inputs) : [];
  const code = inputs.flatMap((text) => guessed(typeof text === "string" ? text : text.written, false));
  return [...commands.flatMap(wordsOf), ...code];
}
