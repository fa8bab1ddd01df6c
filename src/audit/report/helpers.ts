/** The names of helpers, for a page that shows one key in many places. */

import type { Did } from "../../core/crypto/identity.js";
import { helperNamesOf } from "../../core/token/named.js";
import type { Reviewed } from "../../ledger/records/open.js";

/** Anyone can sign a link that names another's key. So a name counts only if every link to that key gives it. */
export class HelperNames {
  private readonly names = new Map<Did, string | undefined>();

  take({ chain }: Reviewed): void {
    if (!chain) return;
    const given = helperNamesOf(chain);
    for (const did of [chain.root, ...chain.links.map(({ delegate }) => delegate)]) {
      const isAgreed = !this.names.has(did) || this.names.get(did) === given.get(did);
      this.names.set(did, isAgreed ? given.get(did) : undefined);
    }
  }

  /** `known` gives the names of this machine's keys, which come first. */
  besides(known: (did: Did) => string | undefined): (did: Did) => string | undefined {
    return (did) => known(did) ?? this.names.get(did)?.replace(/^[^/]+/, (top) => known(top) ?? top.slice(10, 18));
  }
}
