import { describe, expect, test } from "vitest";
import { needs } from "../support/programs.js";
import { hasTerminal, Terminal } from "../support/terminal.js";
import { deskWithChain, expectFailure } from "./story.js";

/** What is typed before Tab, and the last word afterwards. */
const CASES = [
  ["atten", "attenuate"],
  ["--json atten", "attenuate"],
  ["key sho", "show"],
  ["delegate --any-r", "--any-resource"],
  ["verify proof.json --root root --require-s", "--require-sealed"],
  ["key show root --form", "--format"],
  ["delegate --key stra", "stranger"],
  ["delegate --key=stra", "--key=stranger"],
  ["delegate --to out", "outside.pub"],
  ["key show stra", "stranger"],
  ["key show root --format did-d", "did-document"],
  ["audit --root stra", "stranger"],
  ["audit expor", "export"],
  ["audit verify --root root pro", "proof.json"],
  ["audit export --reda", "--redact"],
  ["exec --proof pro", "proof.json"],
  ["completion fi", "fish"],
  ["verify pro", "proof.json"],
  ["invoke sub.token -o my", "my proof $x.json"],
  ["invoke sub.token --action proof.j", "proof.j"],
  ["keygen proof.j", "proof.j"],
];

const ZSH = "PS1='ready> '; bindkey -e; autoload -U compinit";

describe.runIf(hasTerminal()).for([
  ["bash", "bash --rcfile rc -i", "rc", `PS1='ready> '; eval "$(trustchain completion bash)"`],
  ["zsh", "zsh -d -i", ".zshrc", `${ZSH}; compinit -u -D; source <(trustchain completion zsh)`],
  [
    "zsh",
    "zsh -d -i",
    ".zshrc",
    `${ZSH}; trustchain completion zsh > _trustchain; fpath=($PWD $fpath); compinit -u -D`,
  ],
  [
    "fish",
    "fish -N -C 'source rc'",
    "rc",
    "function fish_prompt; printf 'ready> '; end; trustchain completion fish | source",
  ],
])("%s", ([shell, start, file, setup]) => {
  test.runIf(needs(shell))(`completes commands, flags, words, key names and files after: ${setup}`, async () => {
    const desk = deskWithChain();
    for (const name of ["outside.pub", "my proof $x.json"]) desk.write(name, "");
    desk.write(file, setup);
    const terminal = new Terminal(desk, start, { env: { HOME: desk.folder, ZDOTDIR: desk.folder } });
    for (const [at, [typed, word]] of CASES.entries()) {
      await terminal.sees("ready> ");
      // The line is then run as arguments to printf, which shows its words as the shell reads them.
      terminal.type(`trustchain ${typed}\t end${at}\x01printf '<%s>' \r`);
      await terminal.sees(`<end${at}>`);
      expect(terminal.text, typed).toContain(`<${word}><end${at}>`);
    }
    await terminal.answer("ready> ", "exit");
    await terminal.status();
  });
});

test("another shell is wrong usage", async () => {
  expectFailure(await deskWithChain().run("completion csh"), 2, "expected one of bash, zsh, fish");
});
