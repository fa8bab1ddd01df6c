import { eligible } from "../core/caveats/approval.js";
import type { Grant } from "../core/mint/grant.js";
import { ruleWarnings } from "../core/mint/warnings.js";
import { checkPauses } from "../core/statements/pause.js";
import { checkRevocation, isKeyRevoked } from "../core/statements/revocation.js";
import { type Chain, keysOf } from "../core/token/chain.js";
import { approversOf, panelsIn } from "../core/token/named.js";
import { rightsOf } from "../core/token/rights.js";
import { standingOf } from "../ledger/facts/facts.js";
import { FactSheet } from "../ledger/facts/sheet.js";
import type { Ledger } from "../ledger/ledger.js";

/** What the issuer of a new token should know: limits that will not work as they may expect. */
export function warningsFor(chain: Chain, { portable }: Pick<Grant, "portable">): string[] {
  const { actions = [], audiences } = rightsOf(chain);
  const stopped = actions.filter(({ needsHuman }) => needsHuman).map(({ name }) => name);
  const counts = chain.leaf.caveats.some(({ type }) => type === "budget" || type === "max_uses");
  const { caveats, delegate: holder } = chain.leaf;
  return [
    ...ruleWarnings(caveats),
    panelsIn(caveats).some((quorum) => eligible(quorum, [holder]).length < Number(quorum.threshold)) &&
      "its quorum can never be met, since the holder's own approval does not count",
    stopped.length > 0 &&
      `at hop ${chain.leaf.hop}, scope decay will send each call of ${stopped.join(", ")} to a human`,
    counts &&
      audiences?.length !== 1 &&
      "uses and budgets are counted by each ledger apart; name one audience so that only one gate can spend them",
    portable && "a portable token has no limit on depth and no scope decay: its holder can pass it on without end",
  ].filter((warning) => typeof warning === "string");
}

function refusalWarning(chain: Chain, standing: Awaited<ReturnType<typeof standingOf>>): string | undefined {
  const refusal = checkRevocation(chain, standing) ?? checkPauses(standing.pauses ?? [], keysOf(chain), [chain.root]);
  return refusal && `this ledger's gates will refuse the token: ${refusal.message}`;
}

/** Says so if a revocation or a pause in the ledger stops the token. */
export async function ledgerRefusalOf(chain: Chain, ledger: Ledger): Promise<string | undefined> {
  return refusalWarning(chain, await standingOf(chain, new FactSheet(ledger)));
}

/** What a ledger already holds against a new token: a revoked key or link, a revoked approver, or a pause. */
export async function ledgerWarningsFor(chain: Chain, ledger: Ledger): Promise<string[]> {
  const standing = await standingOf(chain, new FactSheet(ledger));
  const refusal = refusalWarning(chain, standing);
  const approvers = new Set(approversOf(chain));
  return [
    ...(refusal ? [refusal] : []),
    ...[...approvers]
      .filter((approver) => isKeyRevoked(approver, chain.root, standing))
      .map((approver) => `approver ${approver} is revoked, so its approvals will not count`),
  ];
}
