/** `runs`: the argument is a shell line in which every command fits one of the listed patterns. */
import * as v from "valibot";
import { commandsIn } from "../../shell/literal.js";
import { readEach, type Scan } from "../arguments.js";
import { fitsPattern, type PatternWord, patternWords } from "./command-pattern.js";
import { aimed, defineRule } from "./definition.js";
import { foldLoosely } from "./fold.js";

const PATTERN_LENGTH = 1024;

const pattern = v.custom<string>(
  (value) => typeof value === "string" && value.length <= PATTERN_LENGTH && patternWords(value) !== undefined,
  `must be one command of at most ${PATTERN_LENGTH} characters, in which * and ** are whole words and any shell syntax is quoted`,
);

const wordsOf = (patterns: readonly string[]): (readonly PatternWord[])[] =>
  patterns.map((text) => patternWords(text) ?? []);

const commands: Scan<(readonly string[])[] | undefined> = (value) => readEach(value, commandsIn)?.flat();

/** Some systems find `RM` when asked for `rm`. */
const baseName = (program: string): string => foldLoosely(program.slice(program.lastIndexOf("/") + 1));

const loosened = (word: PatternWord, at: number): PatternWord =>
  typeof word !== "string" ? { options: true } : at === 0 ? baseName(word) : word;

/** A line as deny rules read it. */
interface Loose {
  readonly commands: readonly string[][];
  readonly words: ReadonlySet<string>;
}

const looseLines = new WeakMap<object, Loose>();

function looseOf(line: readonly (readonly string[])[]): Loose {
  if (!looseLines.has(line)) {
    const distinct = new Map(line.map((words) => [words.join("\0"), words]));
    const commands = [...distinct.values()].map(([program = "", ...rest]) => [baseName(program), ...rest]);
    looseLines.set(line, { commands, words: new Set(commands.flat()) });
  }
  return looseLines.get(line) as Loose;
}

/** Most patterns have a word that the line lacks, and that is quick to see. */
const runsAny = ({ commands, words }: Loose, pattern: readonly PatternWord[]): boolean =>
  pattern.every((word) => typeof word !== "string" || words.has(word)) &&
  commands.some((command) => fitsPattern(pattern, command));

/** A command that the pattern allows, and that only a pattern as wide would. No line can hold a NUL. */
const sampleOf = (words: readonly PatternWord[]): string[] =>
  words.map((word) => (typeof word === "string" ? word : word.options ? "-\0" : "\0"));

export const runsRule = defineRule(v.strictObject({ ...aimed, rule: v.literal("runs"), patterns: v.array(pattern) }), {
  allows({ name, patterns }, args) {
    const allowed = wordsOf(patterns);
    return args.scan(name, commands)?.every((command) => allowed.some((words) => fitsPattern(words, command))) ?? false;
  },
  deniesWhole: true,
  denies({ patterns }) {
    const denied = wordsOf(patterns).map((words) => words.map(loosened));
    return (line) => {
      const read = commandsIn(line);
      return !read || denied.some((words) => runsAny(looseOf(read), words));
    };
  },
  widens: ({ patterns }, { alike }) =>
    alike !== undefined &&
    wordsOf(patterns).some((own) => !wordsOf(alike.patterns).some((words) => fitsPattern(words, sampleOf(own)))),
  describe: ({ name, patterns }) => `${name} runs ${patterns.join(", ")}`,
  cause: (_, value) =>
    typeof value === "string" && !commandsIn(value)
      ? "which is not only simple commands with literal words: it may hold no expansion, unquoted glob, assignment or comment, and no redirection but 2>&1 and to /dev/null"
      : undefined,
});

/** The patterns in which `**` lets a command have any options. */
export function patternsWithOptions(patterns: readonly string[]): string[] {
  return patterns.filter((text) => patternWords(text)?.some((word) => typeof word !== "string" && word.options));
}
