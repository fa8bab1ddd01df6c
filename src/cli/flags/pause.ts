/** What `pause` and `resume` share. */

import { type Did, usage, within } from "../../core/index.js";
import { shellWord } from "../../system/index.js";
import type { Operand } from "../framework/command.js";
import { type Given, one } from "../framework/flag.js";
import { isFile } from "../io/save.js";
import { GATE_FLAGS } from "./gate.js";
import { findIdentity } from "./keys.js";
import { RECORD_FLAGS } from "./ledger.js";
import { SIGNER_FLAGS } from "./signer.js";
import { FILE, KEY, text } from "./values.js";
import { LEDGER_ROOT } from "./verifier.js";

export const AGENT: Operand = {
  syntax: "[agent]",
  help: "the agent's key (default: the whole gate)",
  completes: "key",
};

export const PAUSE_FLAGS = {
  ...SIGNER_FLAGS,
  reason: one(text("text"), "why"),
  root: LEDGER_ROOT,
  output: one(FILE, "also write the signed statement to this file, for audit add at a gate", "o"),
  ...RECORD_FLAGS,
  ...GATE_FLAGS,
};

export async function subjectOf(agent: string | undefined): Promise<Did | null> {
  return agent === undefined ? null : (await findIdentity(within("the agent", () => KEY.parse(agent)))).did;
}

/** A statement that is neither recorded nor written would do nothing. */
export function checkGoesSomewhere({ noRecord, output }: Given<typeof PAUSE_FLAGS>): void {
  if (noRecord && output === undefined) throw usage("--no-record needs -o FILE");
}

export function carryLines({ output }: Given<typeof PAUSE_FLAGS>): string[] {
  if (output === undefined) return [];
  const step = isFile(output)
    ? `run there: trustchain audit add ${shellWord(output)}`
    : "give it to trustchain audit add there";
  return [`for it to count at a gate on another ledger, ${step}`];
}
