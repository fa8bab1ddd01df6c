/** Asking a served gate's roots for a set-up's token, on a machine that has no root's key. */

import { caught, clip, Refusal } from "../core/base/refusal.js";
import { writeJson } from "../core/json/write.js";
import { GateConnection } from "../gate/remote/connection.js";
import { requestToken } from "../gate/remote/token-requests.js";
import { ttlOf } from "../grants/file.js";
import { loadSigner } from "../keys/load-signer.js";
import { trustLine } from "../keys/trust-file.js";
import { saveText } from "./change.js";
import type { Draft } from "./draft.js";
import { initCommand } from "./project.js";

/** Saves the token if a root has signed it. Otherwise it gives the steps that are left. */
export async function askForToken({ project, destination, grant, caveats, signing }: Draft): Promise<string[]> {
  const key = await loadSigner(project.holder);
  const connection = new GateConnection({ ...(destination.gate as GateConnection).options, reader: async () => key });
  const state = await caught(
    requestToken(connection, key, { caveats, ttl: ttlOf(grant) }, { held: signing.held?.leaf.id }),
  );
  const again = `Then run ${initCommand(project)} again`;
  if (state instanceof Refusal) {
    if (state.details.topic !== "may_not_ask") throw state;
    return [
      "The gate does not know this project's key yet. Have this line added to the keys of its trust file:",
      `  ${trustLine(project.holder, key)}`,
      `${again}, which asks a root for the token. If you are a root, give it your key with --key instead.`,
    ];
  }
  const { record, token, deniedBefore } = state;
  if (token) {
    await saveText(project.tokenFile, `${writeJson(token.leaf.token)}\n`);
    return [];
  }
  return [
    ...(deniedBefore === undefined
      ? []
      : [`A root denied the last such request${deniedBefore && `: ${clip(deniedBefore)}`}`]),
    `The request for the token waits at the gate, in record ${record}. A root answers it with: trustchain approve --pending`,
    `${again}, which collects the token, and revokes any earlier one that has other rights.`,
  ];
}
