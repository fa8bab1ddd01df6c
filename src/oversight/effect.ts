/** What a statement achieves at a ledger's gates. This is advice for a person; gates decide for themselves. */

import { CLOCK_SKEW, instant } from "../core/base/time.js";
import type { Did } from "../core/crypto/identity.js";
import type { Signed } from "../core/crypto/statement.js";
import { describeTerm, isRootAt, type RootSet } from "../core/crypto/terms.js";
import { parseJson } from "../core/json/parse.js";
import { readKernel } from "../core/kernel/policy.js";
import { APPROVAL, type Approval, callId } from "../core/statements/approval.js";
import { ASSESSMENT } from "../core/statements/assessment.js";
import { inForce, PAUSE, RESUME } from "../core/statements/pause.js";
import { checkRevocation, isKeyRevoked, mayRevokeLink, REVOCATION } from "../core/statements/revocation.js";
import { whoMayAnswer } from "../core/verify/weigh-approvals.js";
import { revocationsOf, standingOf, stored } from "../ledger/facts/facts.js";
import { FACT, type Frozen } from "../ledger/facts/keys.js";
import { FactSheet } from "../ledger/facts/sheet.js";
import type { Ledger } from "../ledger/ledger.js";
import type { StatementKind } from "../ledger/records/entries.js";
import { StoredTokens } from "./stored-tokens.js";

export interface Effect {
  /** `unknown` means that it depends on a token or a root that the ledger has not met. */
  readonly effect: "in_force" | "none" | "unknown";
  /** Why it is not in force or, if it is, what it leaves undone. */
  readonly why: string | null;
}

interface Known extends RootSet {
  readonly ledger: Ledger;
  readonly sheet: FactSheet;
  readonly tokens: StoredTokens;
}

const IN_FORCE: Effect = { effect: "in_force", why: null };
const none = (why: string): Effect => ({ effect: "none", why });
const unknown = (why: string): Effect => ({ effect: "unknown", why });

/** The effect of what counts only if `key` is a root. */
function asRoot(key: Did, rule: string, { roots, terms }: Known): Effect {
  if (isRootAt({ roots, terms }, key, Date.now())) return IN_FORCE;
  if (roots.includes(key)) return none(`${rule}, and ${key} ${describeTerm(terms, "root", key)}`);
  if (roots.length === 0) return unknown(`${rule}, and this ledger knows no root yet`);
  return none(`${rule}, and ${key} is not a root of this ledger's gates`);
}

/** The answer that counts for this signer and this call. */
export async function latestAnswer({ signer, payload }: Approval, sheet: FactSheet): Promise<Approval | undefined> {
  const text = (await sheet.read(FACT.answers(callId(payload))))?.[signer];
  return text === undefined ? undefined : stored(APPROVAL, text);
}

async function ofRevocation(signed: Signed, known: Known): Promise<Effect> {
  const {
    signer,
    payload: { subject },
  } = REVOCATION.read(signed);
  if (subject === signer) return IN_FORCE;
  if (subject.startsWith("did:")) {
    const rule = "except in the signer's own beliefs, only the key itself or a root may revoke a key";
    const standing = asRoot(signer, rule, known);
    if (standing === IN_FORCE) return standing;
    if (known.roots.includes(signer))
      return { ...IN_FORCE, why: "its signer is not a root now, so it counts only in that key's own chains" };
    if (await known.tokens.hasSource(signer))
      return { ...IN_FORCE, why: "it counts only in the beliefs whose source is its signer" };
    return standing;
  }
  const isRoot = known.roots.includes(signer);
  if (isRoot && known.roots.length === 1) return IN_FORCE;
  const chain = await known.tokens.including(subject);
  const link = chain?.links.find(({ id, peerHash }) => id === subject || peerHash === subject);
  const rule = "only a link's holder, its issuer or an issuer above it may revoke it";
  if (!chain || !link) return isRoot ? IN_FORCE : unknown(`${rule}, and no token in this ledger has that link`);
  return mayRevokeLink(signer, chain, link) ? IN_FORCE : none(`${rule}, and ${signer} is none of those`);
}

async function ofApproval(signed: Signed, known: Known): Promise<Effect> {
  const answer = APPROVAL.read(signed);
  const { sheet, tokens } = known;
  const now = Date.now();
  const {
    id,
    signer,
    signedAt,
    payload: { root, token, action, expires_at },
  } = answer;
  if (now > instant(expires_at)) return none(`it expired at ${expires_at}`);
  if (signedAt > now + CLOCK_SKEW) return none("it is dated in the future, so its signer's clock or this one is off");
  if (await sheet.read(FACT.spent(id))) return none("it was already used");
  if ((await latestAnswer(answer, sheet))?.id !== id) return none("its signer has given a later answer");
  if (isKeyRevoked(signer, root, { revocations: await revocationsOf([signer], sheet) }))
    return none(`its signer, ${signer}, was revoked`);
  const chain = await tokens.endingIn(token);
  if (!chain && signer !== root) return unknown("this ledger does not hold its token, which says who may answer");
  if (chain && !(chain.root === root && whoMayAnswer({ chain, invocation: { action } }).has(signer)))
    return none(`its signer, ${signer}, has no say in this call`);
  const revoked = chain && checkRevocation(chain, await standingOf(chain, sheet));
  return revoked ? none(revoked.message) : asRoot(root, "its token must come from a root", known);
}

async function ofAssessment(signed: Signed, { ledger, sheet, roots }: Known): Promise<Effect> {
  const { signer, payload } = ASSESSMENT.read(signed);
  const freezes = [...(await ledger.factsUnder(FACT.kernel(""))).values()].map((text): Frozen => JSON.parse(text));
  if (!freezes.some(({ policy }) => readKernel(parseJson(policy)).mediation?.mediators.includes(signer)))
    return none(`no kernel in this ledger names ${signer} as a mediator`);
  const revocations = await revocationsOf([signer], sheet);
  if (roots.every((root) => isKeyRevoked(signer, root, { revocations })))
    return none(`its signer, ${signer}, was revoked`);
  // A level on record counts even after the assessment has expired.
  return payload.level > 0 ? IN_FORCE : none("a level of 0 counts only when it is attached to a proof");
}

async function ofPause(signed: Signed, { sheet, roots, terms }: Known): Promise<Effect> {
  const pauses = (await sheet.read(FACT.paused(PAUSE.read(signed).payload.subject))) ?? [];
  return inForce(pauses, roots, terms).some(({ id }) => id === signed.id)
    ? IN_FORCE
    : none("a root has already ended it");
}

async function ofResume(signed: Signed, known: Known): Promise<Effect> {
  const { subject, pauses: named } = RESUME.read(signed).payload;
  const pauses = (await known.sheet.read(FACT.paused(subject))) ?? [];
  const who = subject ?? "the gate as a whole";
  if (!pauses.some(({ id }) => named.includes(id))) return none(`it names no pause of ${who} that this ledger holds`);
  const standing = asRoot(signed.signer, "only a root may resume", known);
  const left = inForce(pauses, known.roots, known.terms).map(({ id }) => id);
  if (standing !== IN_FORCE || left.length === 0) return standing;
  return { ...IN_FORCE, why: `${who} is still paused, by ${left.join(", ")}` };
}

const EFFECTS = {
  revocation: ofRevocation,
  approval: ofApproval,
  assessment: ofAssessment,
  pause: ofPause,
  resume: ofResume,
};

/** Gives a function that weighs statements which have been offered to this ledger. */
export function effectsIn(
  ledger: Ledger,
  { roots, terms }: RootSet,
): (kind: StatementKind, signed: Signed) => Promise<Effect> {
  const sheet = new FactSheet(ledger);
  const known = { ledger, sheet, roots, terms, tokens: new StoredTokens(ledger, sheet) };
  return (kind, signed) => EFFECTS[kind](signed, known);
}
