/** A sub-agent's own key and token, so that its calls show as a further hop. */

import { sha256 } from "../../core/crypto/hash.js";
import { type AnySigner, generateSeed, signerFromSeed } from "../../core/crypto/identity.js";
import { writeJson } from "../../core/json/write.js";
import type { Grant } from "../../core/mint/grant.js";
import { helperCaveats } from "../../core/mint/helper.js";
import { attenuate } from "../../core/mint/mint.js";
import type { Chain } from "../../core/token/chain.js";
import { openToken } from "../../core/verify/authenticate.js";
import type { Memories } from "./memory.js";

export interface Holder {
  readonly signer: AnySigner;
  readonly chain: Chain;
}

export interface SubGrant {
  /** Changes whenever the grant does. */
  readonly id: string;
  grantAt(now: number): Promise<Grant>;
}

/**
 * Each sub-agent keeps one token for as long as its parent's and its grant stay the same, so that its uses add up, and an
 * approval fits its retry.
 */
export async function subAgentOf(
  parent: Holder,
  name: string,
  { id, grantAt }: SubGrant,
  { subAgents: memory }: Memories,
): Promise<Holder> {
  const key = sha256(JSON.stringify([parent.chain.leaf.id, id, name]));
  let kept = memory.get(key);
  if (!kept) {
    const seed = generateSeed();
    const now = Date.now();
    const to = signerFromSeed(seed).did;
    const caveats = helperCaveats(parent.chain, await grantAt(now), now, to);
    const token = await attenuate(parent.signer, parent.chain.leaf.token, { to, caveats, now });
    memory.forgetOld();
    kept = memory.add(key, { seed: Buffer.from(seed).toString("hex"), token: writeJson(token) });
  }
  return { signer: signerFromSeed(Buffer.from(kept.seed, "hex")), chain: openToken(kept.token) };
}
