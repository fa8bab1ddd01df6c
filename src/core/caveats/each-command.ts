/** Judges each command of a shell line by itself, and says which one a refusal is about. */

import { clip, quote } from "../base/refusal.js";
import type { Command } from "../shell/index.js";
import type { Arguments } from "./arguments.js";
import type { Fault } from "./definition.js";
import { patternWords } from "./rules/command-pattern.js";
import { conditionFault } from "./rules/condition.js";
import { deniedCommand } from "./rules/denied-commands.js";
import { type Condition, describeRule } from "./rules/index.js";
import { readingsOf } from "./rules/readings.js";
import { allowsCommand, commandsOf, readingFor } from "./rules/runs.js";

type RunsRule = Extract<Condition, { rule: "runs" }>;

const isRuns = (rule: Condition): rule is RunsRule => rule.rule === "runs";

export interface JudgedCommand {
  readonly command: Command;
  /** The first choice that allows it, or -1. */
  readonly choice: number;
}

/**
 * Each choice is a list of rules that must all hold. This gives a list of commands for each argument that a `runs` rule
 * reads, if it is literal. Only that argument's `runs` rules see one command at a time; all others see the whole call.
 */
export function judgeCommands(choices: readonly (readonly Condition[])[], args: Arguments): JudgedCommand[][] {
  const byName = new Map(
    choices
      .flat()
      .filter(isRuns)
      .map((rule) => [rule.name, rule]),
  );
  return [...byName].flatMap(([name, sample]) => {
    const commands = commandsOf(sample, readingsOf(args, name).values.flat(), args.rules);
    if (!commands) return [];
    const isSplit = (rule: Condition): rule is RunsRule => isRuns(rule) && rule.name === name;
    const holdsOtherwise = (rule: Condition): boolean =>
      !conditionFault(isSplit(rule) ? { ...rule, patterns: ["**"] } : rule, args);
    const left = choices.map((rules) => (rules.every(holdsOtherwise) ? rules.filter(isSplit) : undefined));
    const choiceFor = (command: Command): number =>
      left.findIndex((rules) => rules?.every((rule) => allowsCommand(rule, command)));
    const distinct = new Map(commands.map((command) => [command.join("\0"), command]));
    return [[...distinct.values()].map((command) => ({ command, choice: choiceFor(command) }))];
  });
}

export const shownCommand = (command: Command): string => quote(command.join(" "));

/** Names the first command that no pattern fits, and the patterns for its program. Undefined if that is not the cause. */
export function unlistedCommand(choices: readonly (readonly Condition[])[], args: Arguments): Fault | undefined {
  const rules = choices.flat().filter(isRuns);
  // A choice with no such rule would have taken any command, so something else is wrong with the call.
  const takesAny = (choice: readonly Condition[]): boolean =>
    !choice.some(isRuns) && choice.every(({ name }) => readingsOf(args, name).found);
  if (choices.some(takesAny)) return undefined;
  const isUnlisted = ({ command, choice }: JudgedCommand): boolean =>
    choice < 0 && !rules.some((rule) => allowsCommand(rule, command));
  const command = judgeCommands(choices, args).flat().find(isUnlisted)?.command;
  if (!command) return undefined;
  const [program = ""] = command;
  const near = new Set(rules.flatMap(({ patterns }) => patterns).filter((text) => patternWords(text)?.[0] === program));
  return {
    code: "argument_not_allowed",
    message: `the command ${shownCommand(command)} is not allowed`,
    allows: near.size > 0 ? [...near].join(", ") : `no command that starts with ${quote(program)}`,
  };
}

/** For the rules of a deny entry that matches: the command that made it match, and the rules cut down to its pattern. */
export function commandDenial(
  rules: readonly Condition[],
  args: Arguments,
): { subject: string; where: string } | undefined {
  const rule = rules.find(isRuns);
  const lines = rule ? readingsOf(args, rule.name).values : [];
  const found =
    rule && lines.map((line) => deniedCommand(rule.patterns, line, readingFor(rule, args.rules))).find(Boolean);
  if (!found) return undefined;
  const { command, pattern, inDoubt } = found;
  if (command === undefined || pattern === undefined)
    return {
      subject: "the line cannot be read as plain commands, so it may be",
      where: clip(rules.map(describeRule).join(" and ")),
    };
  const where = rules.map((one) => describeRule(one === rule ? { ...rule, patterns: [pattern] } : one)).join(" and ");
  return {
    subject: `the command ${quote(command)} ${inDoubt ? "has a word that is not literal, so it may be" : "is"}`,
    where,
  };
}
