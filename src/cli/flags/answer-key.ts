/** The key in this home with which a waiting call can be allowed. */

import { caught, type Did, Refusal } from "../../core/index.js";
import { loadSigner, signingKeyOf } from "../../keys/index.js";
import { type Reviewable, whoCanAllow } from "../../oversight/index.js";
import { agentKeyOf } from "./signer.js";

export interface HeldKey {
  readonly did: Did;
  readonly name: string;
}

async function inSshAgent(did: Did): Promise<string | undefined> {
  const name = agentKeyOf(did);
  return name && !((await caught(loadSigner(name))) instanceof Refusal) ? name : undefined;
}

/** It unlocks nothing. `answered` are keys that have had their say. */
export async function answeringKey(call: Reviewable, answered: readonly Did[] = []): Promise<HeldKey | undefined> {
  for (const did of whoCanAllow(call).filter((one) => !answered.includes(one))) {
    const name = signingKeyOf(did) ?? (await inSshAgent(did));
    if (name) return { did, name };
  }
  return undefined;
}
