// Every generated file, by its path.
import { readFileSync } from "node:fs";
import { scriptFor } from "../../src/cli/commands/completion.js";
import { SECTIONS } from "../../src/cli/commands/index.js";
import { commandPage, overviewPage, pageName } from "./commands.js";
import { formatsPage } from "./formats.js";

const commands = SECTIONS.flatMap((section) => section.commands);

export const files = {
  "completions/trustchain.bash": scriptFor("bash", commands),
  "completions/_trustchain": scriptFor("zsh", commands),
  "completions/trustchain.fish": scriptFor("fish", commands),
  "man/trustchain.1": overviewPage(SECTIONS),
  "man/trustchain-formats.5": formatsPage(readFileSync("docs/reference/formats.md", "utf8")),
  ...Object.fromEntries(commands.map((command) => [`man/${pageName(command)}.1`, commandPage(command, commands)])),
};
