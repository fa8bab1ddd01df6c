// The pages of section 1: one for each command, and one for the program.
import { COMMON_FLAGS, exitsOf } from "../../src/cli/framework/command.js";
import { spell, syntaxOf } from "../../src/cli/framework/flag.js";
import { helpOf, SUMMARY } from "../../src/cli/framework/program.js";
import { bold, escaped, heading, italic, page, paragraph, tagged, verbatim } from "./roff.js";

export const pageName = ({ name }) => `trustchain-${name.replaceAll(" ", "-")}`;

const reference = (name, section = 1) => `${bold(name)}(${section})`;
const section = (title, blocks) => (blocks.length > 0 ? [heading(title), blocks] : []);
const listed = (command) => tagged(reference(pageName(command)), escaped(command.summary));
const statuses = (pairs) => pairs.map(([status, meaning]) => tagged(bold(status), escaped(meaning)));

function options(flags) {
  return Object.entries({ ...flags, ...COMMON_FLAGS }).map(([name, flag]) => {
    const setting = `Also ${bold(`TRUSTCHAIN_${spell(name, "_").toUpperCase()}`)}, or ${bold(spell(name, "_"))} in a configuration file.`;
    return tagged(bold(syntaxOf(name, flag)), escaped(helpOf(flag)), ...(flag.isSetting ? [setting] : []));
  });
}

/** A long command is continued before a flag, as it would be in a script. */
function example({ does, line }) {
  const rows = [""];
  for (const piece of `trustchain ${line}`.match(/(?:'[^']*'|"[^"]*"|.)+?(?= -|$)/g)) {
    if (rows.at(-1).length + piece.length > 64 && rows.at(-1)) rows.push(`   ${piece}`);
    else rows[rows.length - 1] += piece;
  }
  return [paragraph(escaped(`${does[0].toUpperCase()}${does.slice(1)}:`)), verbatim(rows.join(" \\\n"))];
}

export function commandPage(command, all) {
  const { name, summary, details, operands = [], flags, examples, run } = command;
  const members = all.filter((other) => other.name.startsWith(`${name} `));
  const forms = [
    ...(run ? [["[options]", ...operands.map(({ syntax }) => syntax)].join(" ")] : []),
    ...(members.length > 0 ? ["<command> [options]"] : []),
  ];
  return page(pageName(command), 1, summary, [
    section(
      "SYNOPSIS",
      forms.map((form) => paragraph(`${bold(`trustchain ${name}`)} ${italic(form)}`)),
    ),
    section(
      "DESCRIPTION",
      [`${summary}.`, ...(details?.split("\n\n") ?? [])].map((text) => paragraph(escaped(text))),
    ),
    section("COMMANDS", members.map(listed)),
    section(
      "ARGUMENTS",
      operands.map(({ syntax, help }) => tagged(italic(syntax), escaped(help))),
    ),
    section("OPTIONS", options(flags)),
    section("EXIT STATUS", statuses(exitsOf(command))),
    section("EXAMPLES", examples.map(example)),
    section("SEE ALSO", paragraph(`${reference("trustchain")}, ${reference("trustchain-formats", 5)}`)),
  ]);
}

const DESCRIPTION =
  "A root gives an agent a token. The agent may narrow it and pass it on, and signs each call under it as a proof. A verifier needs only the root's public key. Results go to stdout and messages to stderr; a file named - is stdin.";

const ENVIRONMENT = {
  TRUSTCHAIN_HOME:
    "the folder of keys, the ledger and config.json or config.yaml (default: the platform's usual folders)",
  TRUSTCHAIN_CONFIG: "a configuration file, as --config; none is ever read from the working directory",
  "TRUSTCHAIN_*": "a flag's value, where the command's page says so; a flag wins over these, and these over a file",
  NO_COLOR: "turns colour off",
};

const STATUSES = {
  0: "allowed, intact or done",
  1: "refused or tampered with",
  2: "wrong usage, or it cannot decide",
  3: "the call needs a human",
};

export function overviewPage(sections) {
  const groups = sections.map(({ title, commands }) => [heading(title, "SS"), commands.map(listed)]);
  return page("trustchain", 1, SUMMARY, [
    section("SYNOPSIS", paragraph(`${bold("trustchain")} ${italic("<command> [options]")}`)),
    section("DESCRIPTION", paragraph(escaped(DESCRIPTION))),
    section("COMMANDS", groups),
    section("OPTIONS", [...options({}), tagged(bold("--version"), "print the version")]),
    section("ENVIRONMENT", statuses(Object.entries(ENVIRONMENT))),
    section("EXIT STATUS", statuses(Object.entries(STATUSES))),
    section(
      "EXAMPLES",
      sections[0].commands.flatMap(({ name, examples }) => (name.includes(" ") ? [] : [example(examples[0])])),
    ),
    section("SEE ALSO", paragraph(reference("trustchain-formats", 5))),
  ]);
}
