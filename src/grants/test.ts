/** Testing a grant on calls. It mints the token under throwaway keys, signs each call, and asks the real verifier. */

import { attempt, caught, Refusal, type RefusalCode } from "../core/base/refusal.js";
import { usage } from "../core/base/usage.js";
import { Arguments } from "../core/caveats/arguments.js";
import type { Usage } from "../core/caveats/definition.js";
import { byCommand, decidingEntry, describeEntry, type EntryList, testsOn } from "../core/caveats/entries.js";
import { sha256 } from "../core/crypto/hash.js";
import { didOf, generateSeed, type Signer, signerFromSeed } from "../core/crypto/identity.js";
import { grantCaveats } from "../core/mint/grant.js";
import { delegate, invokeUnder } from "../core/mint/mint.js";
import { approversIn, sourcesIn, withApprovers, withSources } from "../core/mint/sources.js";
import { ruleWarnings } from "../core/mint/warnings.js";
import { checkTouches } from "../core/statements/touches.js";
import type { Chain } from "../core/token/chain.js";
import { authenticate, openToken, withEnclosures } from "../core/verify/authenticate.js";
import { charged } from "../core/verify/check-caveats.js";
import { decide } from "../core/verify/decide.js";
import { type Identity, type KeyReference, usable } from "../keys/find.js";
import { isKeyName } from "../keys/store.js";
import type { GrantVerdict, SampleCall } from "./calls.js";
import type { GrantFile } from "./file.js";
import { touchesHere } from "./touches.js";

export type TestedCall = Omit<SampleCall, "limits"> & {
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

type Tested = Pick<GrantFile, "grant" | "quorum" | "lines">;

const VERDICT_OF = { allow: "allow", ask: "ask", deny: "refuse" } as const;

/** The token's dates are checked and then left out, since the calls have none. Stand-ins take the place of its keys. */
function mint({ grant, quorum }: Tested, holder: Signer, now: number): Chain {
  const approvers = quorum?.approvers.map((name) => didOf(sha256(name))) ?? [];
  const keys = new Map([...sourcesIn(grant), ...approversIn(grant)].map((name) => [name, didOf(sha256(name))]));
  const timeless = {
    ...withApprovers(withSources(grant, keys), keys),
    expiresAt: undefined,
    notBefore: undefined,
    quorum: quorum && { ...quorum, approvers },
  };
  grantCaveats({ ...timeless, expiresAt: grant.expiresAt, notBefore: grant.notBefore }, { now });
  return openToken(
    delegate(signerFromSeed(generateSeed()), { to: holder.did, caveats: grantCaveats(timeless, { now }), now }),
  );
}

function entryBehind(
  { grant, lines }: Tested,
  { action, args, touches }: SampleCall,
  verdict: GrantVerdict,
): TestedCall["entry"] {
  const decided = decidingEntry(byCommand(grant.entries), action, testsOn(new Arguments(args, undefined, [], touches)));
  if (!decided || VERDICT_OF[decided.list] !== verdict) return null;
  const { list, index, entry } = decided;
  return { list, index, line: lines[list]?.[index] as number, text: describeEntry(list, entry) };
}

/**
 * Decides the calls in order, as one gate would, so that they use up `max_uses` and `budget` between them. A recorded
 * call touches what its guard said. For any other, it looks at the current folder as a guard would.
 */
export function testGrant(file: Tested, calls: readonly SampleCall[]): GrantTest {
  const holder = signerFromSeed(generateSeed());
  const now = Date.now();
  const chain = mint(file, holder, now);
  if (calls.length === 0) throw usage("there are no calls to test", "give some, or check the filters that choose them");
  const policy = { roots: [chain.root], audience: file.grant.audiences?.[0] };
  const used = new Map<string, Usage>();

  const refusalOf = ({ action, args, touches }: SampleCall): Refusal | undefined => {
    if (touches) checkTouches(touches);
    const proof = authenticate(
      invokeUnder(holder, chain, { action, args, audience: policy.audience, now }),
      policy.roots,
    );
    const decision = decide(
      withEnclosures(proof, { touches }),
      {},
      policy,
      { spending: { nonceSpent: false, usage: used } },
      now,
    );
    if (!decision.ok) return decision.error;
    for (const { link, cost } of decision.effects.charges) used.set(link, charged(used.get(link), cost));
    return undefined;
  };
  const results = calls.map(({ limits: _, ...call }): TestedCall => {
    const touches = call.touches ?? (call.record === undefined ? attempt(() => touchesHere(chain, call)) : undefined);
    const judged = touches instanceof Refusal ? call : { ...call, touches };
    const refusal = touches instanceof Refusal ? touches : attempt(() => refusalOf(judged));
    const verdict = !refusal ? "allow" : refusal.kind === "NeedsHuman" ? "ask" : "refuse";
    return {
      verdict,
      ...call,
      entry: entryBehind(file, judged, verdict),
      code: refusal?.code ?? null,
      reason: refusal?.message ?? null,
    };
  });
  const unvouched =
    sourcesIn(file.grant).length > 0 ? ["these calls carry no belief, so no vouched rule holds for them"] : [];
  return { results, warnings: [...ruleWarnings(chain.leaf.caveats), ...unvouched] };
}

/** A key that is given by its name may be only on the root's machine. One that is given in any other way must load. */
export async function keyWarnings(
  { grant, quorum, folder }: GrantFile,
  find: (key: KeyReference) => Promise<Identity>,
): Promise<string[]> {
  const warnings: string[] = [];
  const approvers = new Set<string>();
  for (const text of new Set([...(quorum?.approvers ?? []), ...sourcesIn(grant), ...approversIn(grant)])) {
    const found = await caught(find({ text, folder }).then(usable));
    if (found instanceof Refusal && !isKeyName(text)) throw found;
    if (found instanceof Refusal) warnings.push(`the grant cannot be signed on this machine: ${found.message}`);
    if (quorum?.approvers.includes(text)) approvers.add(found instanceof Refusal ? text : found.did);
  }
  if (quorum && (quorum.threshold ?? 1) > approvers.size)
    throw usage(`the threshold must be from 1 to the number of distinct approvers, which is ${approvers.size}`);
  return warnings;
}
