import { choice } from "../flags/values.js";
import { type Command, defineCommand } from "../framework/command.js";
import { bash } from "../framework/completion/bash.js";
import { fish } from "../framework/completion/fish.js";
import { nodesOf } from "../framework/completion/tree.js";
import { zsh } from "../framework/completion/zsh.js";

const SHELLS = { bash, zsh, fish };
const SHELL = choice("shell", ["bash", "zsh", "fish"]);

export function scriptFor(shell: string, commands: readonly Command[]): string {
  return SHELLS[SHELL.parse(shell)](nodesOf(commands));
}

/** It describes every command, itself included, so it is handed a way to list them. */
export const completion = (everyCommand: () => readonly Command[]): Command =>
  defineCommand({
    name: "completion",
    summary: "Print the completion script for a shell",
    details: "It completes commands, flags, the names of keys in the home, and files.",
    operands: [{ syntax: "<shell>", help: "bash, zsh or fish", completes: SHELL.completes }],
    flags: {},
    examples: [
      { does: "for bash", line: "completion bash > ~/.local/share/bash-completion/completions/trustchain" },
      { does: "for zsh, into a folder on $fpath", line: "completion zsh > ~/.zfunc/_trustchain" },
      { does: "for fish", line: "completion fish > ~/.config/fish/completions/trustchain.fish" },
    ],
    exits: { 0: "done" },
    async run(_flags, [shell = ""], out) {
      const script = scriptFor(shell, everyCommand());
      out.result({ script }, () => script.trimEnd().split("\n"));
      return 0;
    },
  });
