/** The command that lists a run's records, with the flags that find the gate that the run used. */

import type { Did } from "../../core/index.js";
import type { GateHandle } from "../../gate/handle/index.js";
import { type KeyReference, signingKeyOf } from "../../keys/index.js";
import { shellWord } from "../../system/index.js";
import { shortRunId } from "../views/runs.js";
import type { GateFlags } from "./gate.js";
import { findIdentity } from "./keys.js";

/** Keys are named by their DIDs, since one that was typed may be a secret key's own text. */
export async function runLogCommand(
  flags: GateFlags & { readonly recorder?: KeyReference },
  { ledger, ownRecorder }: GateHandle,
  root: Did,
): Promise<(id: string) => string> {
  const words: string[] = [];
  if (flags.gate && flags.gateKey) {
    words.push("--gate", flags.gate, "--gate-key", (await findIdentity(flags.gateKey)).did);
    const reader = signingKeyOf(root);
    if (reader) words.push("--key", reader);
  } else {
    if (flags.ledger) words.push("--ledger", ledger.place);
    if (flags.recorder && ownRecorder) words.push("--recorder", ownRecorder.did);
  }
  return (id) => ["trustchain", "audit", "log", "--run", shortRunId(id), ...words].map(shellWord).join(" ");
}
