/** What `pause` and `resume` share. */

import { type Did, within } from "../../core/index.js";
import type { Operand } from "../framework/command.js";
import { one } from "../framework/flag.js";
import { findIdentity } from "./keys.js";
import { RECORDER_FLAGS } from "./ledger.js";
import { SIGNER_FLAGS } from "./signer.js";
import { KEY, text } from "./values.js";
import { VERIFIER_FLAGS } from "./verifier.js";

export const AGENT: Operand = {
  syntax: "[agent]",
  help: "the agent's key (default: the whole gate)",
  completes: "key",
};

export const PAUSE_FLAGS = {
  ...SIGNER_FLAGS,
  reason: one(text("text"), "why"),
  root: VERIFIER_FLAGS.root,
  ...RECORDER_FLAGS,
};

export async function subjectOf(agent: string | undefined): Promise<Did | null> {
  return agent === undefined ? null : (await findIdentity(within("the agent", () => KEY.parse(agent)))).did;
}
