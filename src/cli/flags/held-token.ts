/** The token that a process signs under. `spawn` hands one down in the environment, with its key. */
import { type Chain, usage } from "../../core/index.js";
import type { KeyReference } from "../../keys/index.js";
import { nameOf } from "../../system/index.js";
import { readToken } from "../io/documents.js";
import { KEY } from "./values.js";

export interface HeldToken {
  readonly path: string;
  readonly chain: Chain;
  readonly key: KeyReference | undefined;
}

/**
 * A helper often inherits its parent's command lines, as in a project's hook settings. So where the token that was
 * handed down descends from the one that is named, the narrower one signs.
 */
export async function heldToken(named: string | undefined, key: KeyReference | undefined): Promise<HeldToken> {
  const { TRUSTCHAIN_TOKEN: handed, TRUSTCHAIN_KEY: handedKey } = process.env;
  const path = named ?? handed;
  if (!path) throw usage("--token is required");
  const own = { path, chain: await readToken(path), key };
  if (!handed || handed === path) return own;
  const chain = await readToken(handed);
  if (!chain.links.some(({ id }) => id === own.chain.leaf.id))
    throw usage(`this process was given a token in TRUSTCHAIN_TOKEN, which does not descend from ${nameOf(path)}`);
  return { path: handed, chain, key: handedKey ? KEY.parse(handedKey) : key };
}
