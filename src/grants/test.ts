/** Testing a grant on calls. It mints the token under throwaway keys, signs each call, and asks the real verifier. */

import { attempt, type Refusal, type RefusalCode } from "../core/base/refusal.js";
import { Arguments } from "../core/caveats/arguments.js";
import type { Usage } from "../core/caveats/definition.js";
import { decidingEntry, describeEntry, type EntryList, testsOn } from "../core/caveats/entries.js";
import { sha256 } from "../core/crypto/hash.js";
import { didOf, generateSeed, type Signer, signerFromSeed } from "../core/crypto/identity.js";
import { grantCaveats } from "../core/mint/grant.js";
import { delegate, invokeUnder } from "../core/mint/mint.js";
import { sourcesIn, withSources } from "../core/mint/sources.js";
import { ruleWarnings } from "../core/mint/warnings.js";
import type { Chain } from "../core/token/chain.js";
import { authenticate, openToken } from "../core/verify/authenticate.js";
import { charged } from "../core/verify/check-caveats.js";
import { decide } from "../core/verify/decide.js";
import type { GrantVerdict, SampleCall } from "./calls.js";
import type { GrantFile } from "./file.js";

export type TestedCall = SampleCall & {
  readonly verdict: GrantVerdict;
  /** The entry that decided. Null if the call matched none, or another limit decided. */
  readonly entry: {
    readonly list: EntryList;
    readonly index: number;
    readonly line: number;
    readonly text: string;
  } | null;
  /** The refusal's code and message, unless the call is allowed. */
  readonly code: RefusalCode | null;
  readonly reason: string | null;
};

export interface GrantTest {
  readonly results: TestedCall[];
  readonly warnings: string[];
}

const VERDICT_OF = { allow: "allow", ask: "ask", deny: "refuse" } as const;

/** The token's dates are left out, since the calls have none, and its approvers are stood in for, since none answers. */
function mint({ grant, quorum }: GrantFile, holder: Signer, now: number): Chain {
  const approvers = quorum?.approvers.map((name) => didOf(sha256(name))) ?? [];
  const sources = new Map(sourcesIn(grant).map((name) => [name, didOf(sha256(name))]));
  const timeless = {
    ...withSources(grant, sources),
    expiresAt: undefined,
    notBefore: undefined,
    quorum: quorum && { ...quorum, approvers },
  };
  return openToken(
    delegate(signerFromSeed(generateSeed()), { to: holder.did, caveats: grantCaveats(timeless, { now }), now }),
  );
}

function entryBehind(
  { grant, lines }: GrantFile,
  { action, args }: SampleCall,
  verdict: GrantVerdict,
): TestedCall["entry"] {
  const decided = decidingEntry(grant.entries, action, testsOn(new Arguments(args)));
  if (!decided || VERDICT_OF[decided.list] !== verdict) return null;
  const { list, index, entry } = decided;
  return { list, index, line: lines[list]?.[index] as number, text: describeEntry(list, entry) };
}

/** Decides the calls in order, as one gate would, so that they use up `max_uses` and `budget` between them. */
export function testGrant(file: GrantFile, calls: readonly SampleCall[]): GrantTest {
  const [holder, now] = [signerFromSeed(generateSeed()), Date.now()];
  const chain = mint(file, holder, now);
  const policy = { roots: [chain.root], audience: file.grant.audiences?.[0] };
  const usage = new Map<string, Usage>();

  const refusalOf = ({ action, args }: SampleCall): Refusal | undefined => {
    const proof = authenticate(
      invokeUnder(holder, chain, { action, args, audience: policy.audience, now }),
      policy.roots,
    );
    const decision = decide(proof, {}, policy, { spending: { nonceSpent: false, usage } }, now);
    if (!decision.ok) return decision.error;
    for (const { link, cost } of decision.effects.charges) usage.set(link, charged(usage.get(link), cost));
    return undefined;
  };
  const results = calls.map((call): TestedCall => {
    const refusal = attempt(() => refusalOf(call));
    const verdict = !refusal ? "allow" : refusal.kind === "NeedsHuman" ? "ask" : "refuse";
    return {
      verdict,
      ...call,
      entry: entryBehind(file, call, verdict),
      code: refusal?.code ?? null,
      reason: refusal?.message ?? null,
    };
  });
  const unvouched =
    sourcesIn(file.grant).length > 0 ? ["these calls carry no belief, so no vouched rule holds for them"] : [];
  return { results, warnings: [...ruleWarnings(chain.leaf.caveats), ...unvouched] };
}
