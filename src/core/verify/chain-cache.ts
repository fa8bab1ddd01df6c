/**
 * Chains whose shapes and signatures have been checked, known again by the whole text of their token. That is all that
 * a hit saves: the root, the time, revocation, caveats and limits are checked on every call.
 */

import { recent } from "../base/recent.js";
import { parseNatively } from "../json/native.js";
import { field, type Json } from "../json/value.js";
import type { Chain } from "../token/chain.js";

const CHAINS_KEPT = 512;
const LONGEST_PROOF = 32_768;

/** Takes the token's place while the rest of a proof is parsed. */
const GAP = "\u0000";
const GAP_ESCAPE = "\\u0000";

/** The key is the end of a token's text, which is short and holds its last signature. An empty entry was seen only once. */
const chains = recent<string, { readonly text?: string; readonly chain?: Chain }>(CHAINS_KEPT);

export interface Recognised {
  /** The proof. If `chain` is set, its token is that chain's. */
  readonly value: Json;
  readonly chain: Chain | undefined;
  /** Call it with the chain that the token turned out to be. */
  remember(chain: Chain): void;
}

/** Every caller gets the same chain, so none may be able to change it. */
function freeze(value: unknown): void {
  if (typeof value !== "object" || value === null || Object.isFrozen(value)) return;
  for (const member of Object.values(Object.freeze(value))) freeze(member);
}

/** Reads a compact proof without parsing a token that is known. Undefined for any other text, which `parseJson` must read. */
export function recognise(proof: string): Recognised | undefined {
  const start = proof.indexOf('"delegation":{');
  const end = proof.lastIndexOf(',"proof":{');
  if (proof.length > LONGEST_PROOF || start < 0 || end < start || proof.includes(GAP_ESCAPE)) return undefined;
  const from = start + '"delegation":'.length;
  const value = parseNatively(`${proof.slice(0, from)}"${GAP_ESCAPE}"${proof.slice(end)}`);
  const invocation = field(value, "invocation");
  // The gap is nowhere else in the text, so this shows that what was cut out is the token and nothing more.
  if (value === undefined || field(invocation, "delegation") !== GAP) return undefined;
  const text = proof.slice(from, end);
  const name = text.slice(-160);
  const kept = chains.get(name);
  const chain = kept?.text === text ? kept.chain : undefined;
  const delegation = chain?.leaf.token ?? parseNatively(text, 3);
  if (delegation === undefined) return undefined;
  Object.assign(invocation as object, { delegation });
  // Most tokens that are seen once are never seen again, and keeping them would only load the collector.
  const remember = (opened: Chain): void => {
    if (kept !== undefined) freeze(opened);
    chains.set(name, kept === undefined ? {} : { text, chain: opened });
  };
  return { value, chain, remember };
}
