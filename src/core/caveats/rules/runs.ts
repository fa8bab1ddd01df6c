/**
 * `runs`: the argument is a shell line in which every command fits one of the listed patterns.
 *
 * In a `shell_entries` or `shell_where` caveat the rule is `byCommand`: a quoted heredoc is plain text, the commands of a
 * line may be allowed by different entries, and a deny looks inside a line that is not literal. In the older caveats and
 * in a kernel it is not, since what was signed must not come to allow more.
 */
import * as v from "valibot";
import type { Json } from "../../json/value.js";
import { type Command, commandsIn, type Reading } from "../../shell/index.js";
import { readEach, type Scan } from "../arguments.js";
import { fitsPattern, type PatternWord, patternWords } from "./command-pattern.js";
import { aimed, defineRule } from "./definition.js";
import { deniedCommand } from "./denied-commands.js";

const PATTERN_LENGTH = 1024;

const pattern = v.custom<string>(
  (value) => typeof value === "string" && value.length <= PATTERN_LENGTH && patternWords(value) !== undefined,
  `must be one command of at most ${PATTERN_LENGTH} characters, in which * and ** are whole words and any shell syntax is quoted`,
);

const wordsOf = (patterns: readonly string[]): (readonly PatternWord[])[] =>
  patterns.map((text) => patternWords(text) ?? []);

interface Runs {
  readonly patterns: readonly string[];
  readonly byCommand?: true;
}

export const readingFor = ({ byCommand }: Runs, rules: number): Reading => ({
  heredocs: byCommand === true,
  zsh: rules >= 3,
});

/** The commands of a line, or of a list of lines. Undefined unless each is literal. */
export function commandsOf(rule: Runs, value: Json, rules: number): Command[] | undefined {
  return readEach(value, (line) => commandsIn(line, readingFor(rule, rules)))?.flat();
}

export const allowsCommand = ({ patterns }: Runs, command: Command): boolean =>
  patterns.some((text) => fitsPattern(patternWords(text) ?? [], command));

const scanWhole: Scan<Command[] | undefined> = (value, rules) => commandsOf({ patterns: [] }, value, rules);
const scanByCommand: Scan<Command[] | undefined> = (value, rules) =>
  commandsOf({ patterns: [], byCommand: true }, value, rules);

function whyUnread(rule: Runs, line: string, rules: number): string | undefined {
  if (commandsIn(line, readingFor(rule, rules))) return undefined;
  if (commandsIn(line, { ...readingFor(rule, rules), zsh: false }))
    return "which zsh would run differently from Bash: put its odd words in single quotes, and give cd one folder";
  if (commandsIn(line))
    return "which holds a heredoc, and this token was signed before those counted as text: ask for a new token";
  return "which is not only simple commands with literal words: it may hold no expansion, unquoted glob, assignment or comment, and no redirection but 2>&1, to /dev/null and a quoted heredoc";
}

/** A command that the pattern allows, and that only a pattern as wide would. No line can hold a NUL. */
const sampleOf = (words: readonly PatternWord[]): string[] =>
  words.map((word) => (typeof word === "string" ? word : word.options ? "-\0" : "\0"));

export const runsRule = defineRule(v.strictObject({ ...aimed, rule: v.literal("runs"), patterns: v.array(pattern) }), {
  allows(rule: Runs & { name: string }, args) {
    const allowed = wordsOf(rule.patterns);
    const commands = args.scan(rule.name, rule.byCommand ? scanByCommand : scanWhole);
    return commands?.every((command) => allowed.some((words) => fitsPattern(words, command))) ?? false;
  },
  deniesWhole: true,
  denies: (rule, rules) => (line) => deniedCommand(rule.patterns, line, readingFor(rule, rules)) !== undefined,
  widens: ({ patterns }, { alike }) =>
    alike !== undefined &&
    wordsOf(patterns).some((own) => !wordsOf(alike.patterns).some((words) => fitsPattern(words, sampleOf(own)))),
  describe: ({ name, patterns }) => `${name} runs ${patterns.join(", ")}`,
  cause: (rule, value, args) => (typeof value === "string" ? whyUnread(rule, value, args.rules) : undefined),
});

/** The patterns in which `**` lets a command have any options. */
export function patternsWithOptions(patterns: readonly string[]): string[] {
  return patterns.filter((text) => patternWords(text)?.some((word) => typeof word !== "string" && word.options));
}
