import { parseJson } from "../json/parse.js";
import type { Json } from "../json/value.js";
import type { Authenticated } from "../statements/proof.js";
import type { Chain } from "../token/chain.js";
import { claimedKind, readLinks, readProof } from "../token/wire.js";
import { authenticateValue, openToken } from "./authenticate.js";
/** Authenticates a proof under the root that it names itself. That shows it is whole, and establishes no trust. */
export function underOwnRoot(proof: Json): Authenticated {
  const [top] = readLinks(readProof(proof).invocation.delegation);
  return authenticateValue(proof, top ? [top.issuer_did] : []);
}

/** The chain of a token, or of the token that a proof was made under. */
export function chainIn(document: string): Chain {
  const value = parseJson(document);
  return openToken(claimedKind(value) === "proof" ? readProof(value).invocation.delegation : document);
}
