/** Whether the token is kept, and if not, which root signs the next one. */

import { Refusal } from "../core/base/refusal.js";
import { usage } from "../core/base/usage.js";
import { didOf } from "../core/crypto/identity.js";
import type { Chain } from "../core/token/chain.js";
import { rightsOf } from "../core/token/rights.js";
import type { GrantFile } from "../grants/file.js";
import type { KeyReference } from "../keys/find.js";
import { loadSigner } from "../keys/load-signer.js";
import { pathsOf, signingKeyOf } from "../keys/store.js";
import type { TrustFile } from "../keys/trust-file.js";
import { trustedIdentity } from "../keys/trusted-names.js";
import { checkIsRoot } from "../oversight/known-roots.js";
import { exists } from "../system/files.js";
import type { Destination } from "./destination.js";
import { askGate } from "./hook-gate.js";
import type { InstallOptions } from "./options.js";
import type { Project } from "./project.js";
import { isMadeFrom, tokenAt } from "./token.js";

export const ROOT = "root";
export const hasKey = (name: string): boolean => Object.values(pathsOf(name)).some(exists);

export interface Signing {
  /** Whether the project has a token under a root that its ledger or gate knows. */
  readonly isKnown: boolean;
  /** The token in the project, if it is for this set-up's key. */
  readonly held: Chain | undefined;
  readonly isKept: boolean;
  /** Undefined if a root elsewhere must sign. */
  readonly signer: KeyReference | undefined;
  readonly isNewRoot: boolean;
  /** The root's public key, unless it is yet to be made. */
  readonly rootKey: string | undefined;
  /** Whether the trust file lists that root. */
  readonly isListed: boolean;
  /** How the new token's rights compare with the old one's, in words. */
  readonly rights: string;
}

/** A token that this home's holder has is renewed by the root that signed it, and never quietly by another. */
function rootFor(held: Chain | undefined): KeyReference {
  const name = held ? signingKeyOf(held.root) : ROOT;
  if (name && (exists(pathsOf(name).secret) || !hasKey(name))) return { text: name };
  throw usage("the root's secret key is not in the home", "name it with --key");
}

/** A gate has its roots already, so none is made or guessed for it. */
function rootAtGate(known: Chain | undefined): KeyReference | undefined {
  const name = known && signingKeyOf(known.root);
  return name ? { text: name } : undefined;
}

/** A token is kept through the first half of its life, since approvals and helpers' tokens hang on it. */
async function isFresh(chain: Chain, destination: Destination, options: InstallOptions): Promise<boolean> {
  const { expiresAt = 0 } = rightsOf(chain);
  if (Date.now() >= (chain.leaf.issuedAt + expiresAt) / 2) return false;
  return (await askGate(destination, options, async (gate) => !(await gate.whySpent(chain)))) ?? false;
}

export async function signingFor(
  { holder, tokenFile }: Project,
  grant: GrantFile,
  destination: Destination,
  trust: TrustFile | undefined,
  options: InstallOptions,
): Promise<Signing> {
  const found = tokenAt(tokenFile);
  const held = !(found instanceof Refusal) && signingKeyOf(found.leaf.delegate) === holder ? found : undefined;
  const { gate } = destination;
  const isAccepted =
    held && (await askGate(destination, options, (at) => at.acceptsRootOf(held, () => loadSigner(holder))));
  const known = isAccepted === false ? undefined : held;
  const root = options.key ?? (gate ? rootAtGate(known) : rootFor(held));
  const trusted = root && trustedIdentity(trust, root);
  const isNewRoot = root && !options.key && !trusted && !hasKey(root.text);
  const rootKey = !root || isNewRoot ? undefined : (trusted?.publicKey ?? (await options.publicKeyOf(root)));
  const signer = trusted && rootKey ? { text: signingKeyOf(trusted.did) ?? rootKey } : root;
  const isListed = rootKey !== undefined && Boolean(trust?.roots.includes(didOf(rootKey)));
  if (trust && rootKey && isListed) checkIsRoot(didOf(rootKey), trust, "only a current root may sign the token");
  const isSame = held && (await isMadeFrom(held, grant, trust));
  const isSameRoot = !root || (rootKey !== undefined && held?.root === didOf(rootKey));
  const isKept = known && isSame && isSameRoot && (await isFresh(known, destination, options));

  const rights = !held
    ? "the rights above"
    : isSame
      ? "the same rights as before"
      : "the rights above, which DIFFER from the old token's";

  return {
    isKnown: Boolean(known),
    held,
    isKept: Boolean(isKept),
    signer,
    isNewRoot: Boolean(isNewRoot),
    rootKey,
    isListed,
    rights,
  };
}
