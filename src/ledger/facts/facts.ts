/**
 * This folder keeps what a gate must know of its records, such as what is spent, revoked or paused.
 *
 * What a ledger knows about one chain or one proof, in the form that `decide` takes.
 */

import { within } from "../../core/base/refusal.js";
import type { Did } from "../../core/crypto/identity.js";
import type { StatementType } from "../../core/crypto/statement.js";
import { parseJson } from "../../core/json/parse.js";
import type { Kernel } from "../../core/kernel/policy.js";
import { APPROVAL, callId, termsOf } from "../../core/statements/approval.js";
import { callSubject } from "../../core/statements/assessment.js";
import { signersOf } from "../../core/statements/belief.js";
import type { Pause } from "../../core/statements/pause.js";
import type { Authenticated } from "../../core/statements/proof.js";
import { REVOCATION, type Revocation } from "../../core/statements/revocation.js";
import { type Chain, keysOf } from "../../core/token/chain.js";
import { approversOf } from "../../core/token/named.js";
import { UNUSED } from "../../core/verify/check-caveats.js";
import { meteredLinks } from "../../core/verify/decide.js";
import type { Facts, Spending } from "../../core/verify/inputs.js";
import type { Verdict } from "../../core/verify/verify.js";
import { FACT } from "./keys.js";
import type { FactKey, FactSheet } from "./sheet.js";

/** Opens a statement that a fact holds as text. */
export function stored<P>(type: StatementType<P>, text: string): ReturnType<StatementType<P>["open"]> {
  return within("the ledger is damaged", () => type.open(parseJson(text)), "ledger_unavailable");
}

/** The revocations on record that name any of these links or keys. */
export async function revocationsOf(subjects: readonly string[], sheet: FactSheet): Promise<Revocation[]> {
  const keys = [...new Set(subjects)].map(FACT.revoked);
  await sheet.load(keys);
  return sheet.joined(keys).map((text) => stored(REVOCATION, text));
}

export function subjectsOf(chain: Chain): string[] {
  return [...chain.links.flatMap((link) => [link.id, link.peerHash]), ...keysOf(chain)];
}

export async function usageOf(chain: Chain, sheet: FactSheet): Promise<Spending["usage"]> {
  const links = meteredLinks(chain).map(({ id }) => id);
  await sheet.load(links.map(FACT.usage));
  return new Map(links.map((id) => [id, sheet.get(FACT.usage(id)) ?? UNUSED]));
}

/** The pauses on record for the whole ledger, and for any of these keys. */
export async function pausesOf(keys: readonly Did[], sheet: FactSheet): Promise<Pause[]> {
  const facts = [null, ...new Set(keys)].map(FACT.paused);
  await sheet.load(facts);
  return sheet.joined(facts);
}

interface ChainFacts {
  readonly revoked: readonly FactKey<string[]>[];
  readonly paused: readonly FactKey<Pause[]>[];
  /** Those, and every other fact that depends on the chain alone. */
  readonly all: readonly string[];
}

/** One chain comes with call after call. */
const chainFacts = new WeakMap<Chain, ChainFacts>();

function factsAbout(chain: Chain): ChainFacts {
  const known = chainFacts.get(chain);
  if (known) return known;
  const revoked = [...new Set([...subjectsOf(chain), ...approversOf(chain)])].map(FACT.revoked);
  const paused = [null, ...new Set(keysOf(chain))].map(FACT.paused);
  const all = [
    ...revoked,
    ...paused,
    FACT.grant(chain.leaf.id),
    ...meteredLinks(chain).map(({ id }) => FACT.usage(id)),
  ];
  chainFacts.set(chain, { revoked, paused, all });
  return { revoked, paused, all };
}

/** What stands against a chain, whatever the call. */
export async function standingOf(chain: Chain, sheet: FactSheet, kernel?: Kernel): Promise<Facts> {
  const { revoked, paused, all } = factsAbout(chain);
  await sheet.load(all);
  const revocations = sheet.joined(revoked).map((text) => stored(REVOCATION, text));
  const mediators = kernel?.mediation ? await revocationsOf(kernel.mediation.mediators, sheet) : [];
  return { kernel, revocations: revocations.concat(mediators), pauses: sheet.joined(paused) };
}

/** What humans have said of this call. A continuation still has the approvals that its own invocation spent. */
export async function answersOf(proof: Authenticated, sheet: FactSheet): Promise<Facts> {
  const texts = Object.values((await sheet.read(FACT.answers(callId(termsOf(proof))))) ?? {});
  const answers = texts.map((text) => stored(APPROVAL, text));
  const ids = [...proof.approvals, ...answers].map(({ id }) => id);
  await sheet.load(ids.map(FACT.spent));
  const spent = ids.filter((id) => (sheet.get(FACT.spent(id)) ?? proof.invocation.id) !== proof.invocation.id);
  return { answers, spentApprovals: new Set(spent) };
}

/** What deciding nearly any call reads, so that a store can fetch it in one round trip. */
export function usualFacts({ chain, invocation }: Authenticated): string[] {
  return [FACT.nonce(invocation.invoker, invocation.nonce), ...factsAbout(chain).all];
}

/** `resumes` is the hash of the state that a continuation carries. Returns the record that it would carry on. */
export async function continuedBy(
  { invocation }: Authenticated,
  resumes: string | undefined,
  sheet: FactSheet,
): Promise<number | undefined> {
  if (resumes === undefined || (await sheet.read(FACT.nonce(invocation.invoker, invocation.nonce))) === undefined)
    return undefined;
  return sheet.read(FACT.awaits(invocation.id, resumes));
}

/** For a verifier that will record its verdict, or is checking a recorded one. */
export async function spendingOf(
  { chain, invocation }: Authenticated,
  sheet: FactSheet,
  continues = false,
): Promise<Spending> {
  const nonceSpent = (await sheet.read(FACT.nonce(invocation.invoker, invocation.nonce))) !== undefined;
  return { nonceSpent, usage: await usageOf(chain, sheet), continues };
}

/** Runs `judge` on what a ledger knows of a proof. Few calls need a human, so only those have their answers read. */
export async function judgeOn<T extends Verdict<object>>(
  proof: Authenticated,
  sheet: FactSheet,
  kernel: Kernel | undefined,
  judge: (facts: Facts) => T,
): Promise<T> {
  const { action, args } = proof.invocation;
  const standing = await standingOf(proof.chain, sheet, kernel);
  const ofBeliefs = proof.beliefs.length > 0 ? await revocationsOf(proof.beliefs.flatMap(signersOf), sheet) : [];
  const revocations = standing.revocations?.concat(ofBeliefs);
  const { pauses } = standing;
  const assessed = kernel?.mediation && (await sheet.read(FACT.assessed(callSubject(action, args))));
  const facts = { kernel, revocations, pauses, assessed };
  const first = proof.approvals.length === 0 ? judge(facts) : undefined;
  if (first && (first.ok || first.error.kind !== "NeedsHuman")) return first;
  return judge({ ...facts, ...(await answersOf(proof, sheet)) });
}
