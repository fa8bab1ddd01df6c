import { eligible } from "../core/caveats/approval.js";
import { valuesOfType } from "../core/caveats/index.js";
import type { Grant } from "../core/mint/grant.js";
import type { Chain } from "../core/token/chain.js";
import { rightsOf } from "../core/token/rights.js";
/** What the issuer of a new token should know: limits that will not work as they may expect. */
export function warningsFor(chain: Chain, { portable }: Pick<Grant, "portable">): string[] {
  const { actions = [], audiences } = rightsOf(chain);
  const stopped = actions.filter(({ needsHuman }) => needsHuman).map(({ name }) => name);
  const counts = chain.leaf.caveats.some(({ type }) => type === "budget" || type === "max_uses");
  const { caveats, delegate: holder } = chain.leaf;
  return [
    valuesOfType(caveats, "approval").some((quorum) => eligible(quorum, [holder]).length < Number(quorum.threshold)) &&
      "its quorum can never be met, since the holder's own approval does not count",
    stopped.length > 0 &&
      `at hop ${chain.leaf.hop}, scope decay will send each call of ${stopped.join(", ")} to a human`,
    counts &&
      audiences?.length !== 1 &&
      "uses and budgets are counted by each ledger apart; name one --audience so that only one gate can spend them",
    portable && "a portable token has no limit on depth and no scope decay: its holder can pass it on without end",
  ].filter((warning) => typeof warning === "string");
}
