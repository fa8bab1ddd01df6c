/** What `pause` and `resume` share. */

import { within } from "../../core/base/refusal.js";
import type { Did } from "../../core/crypto/identity.js";
import { findIdentity } from "../../keys/find.js";
import type { Operand } from "../framework/command.js";
import { one } from "../framework/flag.js";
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
