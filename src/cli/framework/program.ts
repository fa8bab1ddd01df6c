/** Turns command definitions into a commander program, and a command line into one command with its flags read. */
import { Command as Commander, CommanderError, Help, type HelpConfiguration, Option } from "commander";
import { usage, within } from "../../core/index.js";
import { loadSettings, userPath } from "../../system/index.js";
import { chooseTrust } from "../config/trust.js";
import { COMMON_FLAGS, type Command, exitsOf } from "./command.js";
import { type Flag, type Flags, longName, syntaxOf } from "./flag.js";

export interface Section {
  readonly title: string;
  readonly commands: readonly Command[];
}

export interface Request {
  /** As much of a command's name as was read, even if the rest was wrong. */
  command?: Command;
  operands?: string[];
  /** The help or the version, if that is what was asked for. */
  answer?: string;
  readonly texts: Map<string, string[]>;
}

export const SUMMARY = "Delegation tokens for AI agents that can only narrow, verified offline, with a custody log";

const OVERVIEW = `Every command takes --json, --config <file> and --trust <file>. See also --version.
Each command's help has examples: trustchain delegate --help
The manual starts at docs/README.md, in the package.`;

/** The first screen is for the commands. */
const HELP: HelpConfiguration = {
  visibleOptions: (command) => (command.parent ? new Help().visibleOptions(command) : []),
  subcommandTerm: (command) => new Help().subcommandTerm(command).replace(" [options]", ""),
};

export function helpOf({ help, repeats }: Flag<unknown>): string {
  return repeats ? `${help} (repeatable)` : help;
}

function addFlags(target: Commander, flags: Flags, { texts }: Request): void {
  for (const [name, flag] of Object.entries({ ...flags, ...COMMON_FLAGS })) {
    const option = new Option(syntaxOf(name, flag), helpOf(flag));
    target.addOption(flag.group ? option.helpGroup(`${flag.group}:`) : option);
    target.on(`option:${option.name()}`, (text = "true") => texts.set(name, [...(texts.get(name) ?? []), text]));
  }
}

function epilogue(command: Command): string {
  const examples = command.examples.map(({ does, line }) => `  # ${does}\n  trustchain ${line}`);
  const exits = exitsOf(command).map(([status, meaning]) => `  ${status.padEnd(5)}${meaning}`);
  return `\nExamples:\n${examples.join("\n\n")}\n\nExit status:\n${exits.join("\n")}`;
}

/** The words of a program that we start are that program's to read. */
function namesFile({ operands = [] }: Command, at: number): boolean {
  const operand = operands[at] ?? operands.at(-1);
  return operand?.completes === "file" && !operand.syntax.includes("command");
}

function addCommand(program: Commander, command: Command, title: string, request: Request): void {
  const [first, second] = command.name.split(" ") as [string, string?];
  const target = second
    ? (program.commands.find((group) => group.name() === first) as Commander).command(second)
    : program.command(first).helpGroup(`${title}:`);
  target.helpCommand(false).passThroughOptions(command.endsAtOperand ?? false);
  target.summary(command.summary).description([command.summary, command.details].filter(Boolean).join(".\n\n"));
  for (const { syntax, help } of command.operands ?? []) target.argument(syntax, help);
  addFlags(target, command.flags, request);
  target.addHelpText("after", () => epilogue(command));
  target.exitOverride((error) => {
    request.command = command;
    throw error;
  });
  if (!command.run) return;
  target.action(() => {
    request.command = command;
    request.operands = target.args.map((text, at) => (namesFile(command, at) ? userPath(text) : text));
  });
}

/** Fills in `request`. It has no operands afterwards if help or the version was asked for. */
export function parseCommandLine(
  argv: string[],
  sections: readonly Section[],
  version: string,
  request: Request,
): void {
  const help: string[] = [];
  const program = new Commander("trustchain")
    .description(SUMMARY)
    .version(version)
    .enablePositionalOptions()
    .exitOverride()
    .configureOutput({
      outputError: () => undefined,
      writeOut: (text) => {
        request.answer = (request.answer ?? "") + text;
      },
      writeErr: (text) => void help.push(text),
    })
    .helpCommand(false)
    .configureHelp(HELP)
    .addHelpText("after", `\n${OVERVIEW}`);
  addFlags(program, {}, request);
  for (const { title, commands } of sections) {
    for (const command of commands) addCommand(program, command, title, request);
  }
  try {
    program.parse(argv[0] === "help" ? [...argv.slice(1), "--help"] : argv, { from: "user" });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode === 0) return;
    process.stderr.write(help.join(""));
    if (help.length > 0) throw usage("name a command");
    const cause = error.message.replace(/^error: /, "").replace("\n(", " (");
    if (error.code === "commander.excessArguments" && request.command?.name === "audit")
      throw usage(cause, "to check a log's file, give it to trustchain audit verify");
    throw usage(cause, `see ${["trustchain", request.command?.name ?? []].flat().join(" ")} --help`);
  }
}

const NEVER = Number.POSITIVE_INFINITY;

/** Each flag's value, from the command line or else from the settings. */
export async function readFlags(
  command: Pick<Command, "name" | "flags">,
  texts: Request["texts"],
): Promise<Record<string, unknown>> {
  const flags: Flags = { ...command.flags, ...COMMON_FLAGS };
  const values: Record<string, unknown> = {};
  for (const [name, given] of texts) {
    const flag = flags[name];
    if (!flag) throw usage(`${command.name} does not take ${longName(name)}`);
    if (flag.value && !flag.repeats && given.length > 1) throw usage(`${longName(name)} may be given only once`);
    // An unset shell variable leaves a flag to swallow the next one, which would then be silently off.
    const swallowed = given.find((text) => Object.keys(flags).some((other) => longName(other) === text));
    if (swallowed) throw usage(`${longName(name)} needs a value, and was followed by ${swallowed}`);
    values[name] = within(longName(name), () => flag.read(given), "usage");
  }
  const open = Object.entries(flags).filter(
    ([name, { isSetting }]) => isSetting && !texts.has(name) && !(name === "root" && texts.has("trust")),
  );
  const settings = await loadSettings(values.config as string | undefined);
  const rankOf = (name: string): number => {
    if (texts.has(name)) return -1;
    const { onlyWith } = flags[name] ?? {};
    return ((name in flags && (!onlyWith || texts.has(onlyWith)) ? settings(name) : undefined) ?? { rank: NEVER }).rank;
  };
  for (const [name, flag] of open) {
    const found = settings(name);
    if (found && rankOf(name) < NEVER && !(flag.yieldsTo && rankOf(flag.yieldsTo) < found.rank))
      values[name] = within(found.place, () => flag.read(found.texts, found.folder), "usage");
  }
  for (const name of texts.keys()) {
    const cause = flags[name]?.idle?.(values);
    if (cause) throw usage(`${longName(name)} ${cause}`);
  }
  if (values.trust) await chooseTrust(values.trust as string, texts.has("root") && !texts.has("trust"));
  return values;
}
