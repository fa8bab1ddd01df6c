import { Refusal, within } from "../../core/index.js";
import { artefactIn } from "../../oversight/index.js";
import { nameOf, shellWord } from "../../system/index.js";
import { LEDGER_FLAG, withLedgerIfAny } from "../flags/ledger.js";
import { defineCommand } from "../framework/command.js";
import { readNamed, textOf } from "../io/documents.js";
import { recognise } from "../io/file-kind.js";
import { styled } from "../io/terminal.js";
import { type View, viewOf } from "../views/inspect.js";

const NO_TRUST = "Trust has not been established: anyone can sign a file like this. To check it against a root, use";

export const inspect = defineCommand({
  name: "inspect",
  summary: "Show what a token, a proof or any other file of ours says",
  details:
    "It checks signatures, and establishes no trust. Where there is a ledger, it shows what is left of a token's uses and budget.",
  operands: [{ syntax: "<file>", help: "a file, a compact form, or - for stdin", completes: "file" }],
  flags: LEDGER_FLAG,
  examples: [{ does: "the chain as a tree, and the rights at its end", line: "inspect sub.token" }],
  exits: { 0: "shown", 1: "the file is malformed, or was altered" },
  async run(flags, [path = ""], out) {
    const bytes = await readNamed(path);
    if (recognise(bytes) === "a ledger") {
      throw new Refusal("usage", `${nameOf(path)} is a ledger`, {
        hint: `read it with: trustchain audit --ledger ${shellWord(path)}`,
      });
    }
    const artefact = within(nameOf(path), () => artefactIn(textOf(bytes)));
    const { value, lines, checkedBy }: View = await withLedgerIfAny(flags, (ledger) =>
      viewOf(artefact, ledger, out.who),
    );
    out.result({ kind: artefact.kind, trust_established: false, ...value }, () => [
      ...lines,
      "",
      [styled("yellow", `${NO_TRUST} trustchain ${checkedBy}.`)],
    ]);
    return 0;
  },
});
