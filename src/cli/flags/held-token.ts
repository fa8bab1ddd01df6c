/** The token that a process signs under. `spawn` hands one down in the environment, with its key. */
import { type Chain, usage } from "../../core/index.js";
import type { KeyReference } from "../../keys/index.js";
import { narrowerOf } from "../../oversight/index.js";
import { nameOf, pathInVariable } from "../../system/index.js";
import { readToken } from "../io/documents.js";
import { KEY } from "./values.js";

export interface HeldToken {
  readonly path: string;
  readonly chain: Chain;
  readonly key: KeyReference | undefined;
}

/** Whether this process was handed a token, and so need not name one. */
export const wasHandedToken = (): boolean => Boolean(process.env.TRUSTCHAIN_TOKEN);

/** Of the token that was handed down and the one that is named, the narrower one. */
export async function heldToken(named: string | undefined, key: KeyReference | undefined): Promise<HeldToken> {
  const handed = pathInVariable("TRUSTCHAIN_TOKEN");
  const handedKey = process.env.TRUSTCHAIN_KEY;
  const path = named ?? handed;
  if (!path) throw usage("--token is required");
  const own = { path, chain: await readToken(path), key };
  if (!handed || handed === path) return own;
  const chain = await readToken(handed);
  const narrower = narrowerOf(own.chain, chain);
  if (narrower === own.chain) return own;
  if (!narrower)
    throw usage(`this process was given a token in TRUSTCHAIN_TOKEN, which does not descend from ${nameOf(path)}`);
  return { path: handed, chain, key: handedKey ? KEY.parse(handedKey) : key };
}
