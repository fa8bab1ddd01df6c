/** Keys that leaked, were revoked or are paused, as incidents. */
import { formatTime, instant } from "../../../core/base/time.js";
import type { Did } from "../../../core/crypto/identity.js";
import { inForce, type Pause } from "../../../core/statements/pause.js";
import type { Revocation } from "../../../core/statements/revocation.js";
import { FACT } from "../../../ledger/facts/keys.js";
import { FactSheet } from "../../../ledger/facts/sheet.js";
import { ROLES, type Role } from "../../check/reliance.js";
import { namingsOf } from "../named.js";
import type { Under } from "./calls.js";
import { listCommand } from "./from-findings.js";
import { BLANK, counted, countedWere, type Incident, moment, nameIn } from "./incident.js";
import { type Audited, keyWord, stateOf } from "./key-state.js";

/** Of each kind of incident about a key, no more than this many are told. */
const KEYS_TOLD = 5;

const leakTime = ({ payload: { compromised_at: at }, signedAt }: Revocation): number =>
  at === undefined ? Number.POSITIVE_INFINITY : Math.min(instant(at), signedAt + 1);

/** Whether a root signed it. With no roots given, the root of any recorded chain through the key counts. */
function isByRoot({ audit, result }: Audited, { signer, payload }: Revocation): boolean {
  const { roots } = audit.recorders;
  if (roots.length > 0 && !roots.includes(signer)) return false;
  // A leak is worth telling even if the key has no token on record. A recorder's routine replacement is not.
  if (audit.recorders.rootSet.roots.includes(signer) && payload.compromised_at !== undefined) return true;
  const relied = "SELECT DISTINCT token FROM relied WHERE key = ?";
  for (const { token } of audit.scratch.each<{ token: string }>(relied, payload.subject))
    if (audit.scratch.chain(token)?.root === signer) return true;
  for (const { chain, log, seq } of audit.scratch.tokensThrough(payload.subject)) {
    if (chain.root === signer && seq <= (result.logs[log]?.verified ?? 0)) return true;
  }
  return false;
}

/** For each key that a root revoked, the revocation that dates its leak earliest, or else the first one. */
function revokedKeys(audited: Audited): Revocation[] {
  const chosen = new Map<Did, Revocation>();
  for (const revocation of audited.audit.revocations.values()) {
    const { subject } = revocation.payload;
    if (!subject.startsWith("did:") || !isByRoot(audited, revocation)) continue;
    const other = chosen.get(subject);
    if (!other || leakTime(revocation) < leakTime(other)) chosen.set(subject, revocation);
  }
  return [...chosen.values()].sort((a, b) => b.signedAt - a.signedAt);
}

/** Says what the key did for calls outside its own chains, since it leaked. */
function roleText({ audit }: Audited, { key, since }: Under): string {
  const sql =
    "SELECT role, count(DISTINCT log || ' ' || seq) AS calls FROM reliance WHERE key = ? AND time >= ? GROUP BY role";
  const roles = [...audit.scratch.each<{ role: Role; calls: number }>(sql, key, since)];
  const told = roles.map(({ role, calls }) => `${ROLES[role]} ${counted(calls, "call")}`);
  return told.length > 0 ? ` Since the leak, it ${told.join(" and ")} that went ahead.` : "";
}

/** An erased or redacted call no longer shows who assessed it or vouched for it. */
function mayBeHidden({ audit, result }: Audited, key: Did): boolean {
  if (!result.logs.some(({ counts }) => counts?.erased || counts?.redacted)) return false;
  return namingsOf(audit, result, key).some(({ role }) => role === "mediator" || role === "belief");
}

async function leak(audited: Audited, revocation: Revocation): Promise<Incident> {
  const under = { key: revocation.payload.subject, since: leakTime(revocation) };
  const calls = audited.calls.withFinding("after-compromise", under);
  const refused = audited.calls.count("refused", under);
  const { state, next } = await stateOf(audited, revocation);
  const name = nameIn(audited, under.key);
  const word = keyWord(audited, under.key);
  const leakedAt = formatTime(under.since);
  const verified = audited.result.logs.some(({ problem }) => problem) ? "verified call" : "call";
  const isCut = audited.result.logs.some(({ pruned, counts }) => pruned && !(counts?.from && counts.from < leakedAt));
  const isHidden = mayBeHidden(audited, under.key);
  const damage =
    calls.count > 0
      ? `${isCut || isHidden ? "at least " : ""}${countedWere(calls.count, verified)} allowed after ${moment(under.since)}`
      : isCut
        ? `any call allowed after ${moment(under.since)} is in an archive`
        : isHidden
          ? `an erased or redacted call may have relied on it after ${moment(under.since)}`
          : `no ${verified} under it was allowed after ${moment(under.since)}`;
  const archives = {
    does: "The leak began before the prune, so audit the archives too, by giving their folder to the audit",
    command: null,
  };
  const tries = refused > 0 ? ` Since the leak, ${countedWere(refused, "call")} refused.` : "";
  const undo = { does: "List the calls, and undo what they did", command: listCommand("after-compromise") };
  return {
    ...(calls.count > 0 ? { ...BLANK, ...calls, grave: true } : BLANK),
    type: "leak",
    text: `${name}'s key leaked: ${damage}`,
    key: under.key,
    state: { ...state, text: state.text + tries + roleText(audited, under) },
    leaked_at: leakedAt,
    revoked_at: formatTime(revocation.signedAt),
    next: [
      ...next,
      ...(isCut ? [archives] : []),
      ...(calls.count > 0 ? [undo] : []),
      { does: "See whom the key delegated to", command: `trustchain audit exposure ${word} --since ${leakedAt}` },
      { does: `Replace ${name}'s key, and give the revocation to every other verifier`, command: null },
    ],
  };
}

const dating = (audited: Audited, key: Did, root: Did | undefined): string =>
  `trustchain revoke --subject ${keyWord(audited, key)} --key ${root ? keyWord(audited, root) : "root"} --compromised-at TIME --list revoked.jsonl`;

async function undated(audited: Audited, revocation: Revocation): Promise<Incident> {
  const { signer, signedAt, payload } = revocation;
  const { state, next } = await stateOf(audited, revocation);
  const does = "If it leaked, say since when, and the audit will list the calls to undo";
  return {
    ...BLANK,
    type: "revocation",
    text: `${nameIn(audited, payload.subject)}'s key was revoked at ${moment(signedAt)}`,
    key: payload.subject,
    state,
    revoked_at: formatTime(signedAt),
    next: [...next, { does, command: dating(audited, payload.subject, signer) }],
  };
}

/** The leaks that let the most calls through come first. */
export async function revocationIncidents(audited: Audited): Promise<Incident[]> {
  const revoked = revokedKeys(audited);
  const leaks = revoked
    .filter(({ payload }) => payload.compromised_at !== undefined)
    .map((one) => ({ one, calls: audited.calls.count("allowed", { key: one.payload.subject, since: leakTime(one) }) }))
    .sort((a, b) => b.calls - a.calls);
  const others = revoked.filter(({ payload }) => payload.compromised_at === undefined);
  return Promise.all([
    ...leaks.slice(0, KEYS_TOLD).map(({ one }) => leak(audited, one)),
    ...others.slice(0, KEYS_TOLD).map((one) => undated(audited, one)),
  ]);
}

function paused(audited: Audited, { subject, by, at }: Pause, root: Did | undefined, isEverywhere: boolean): Incident {
  const extent = isEverywhere ? "The pause holds until a root ends it." : "Not every ledger here holds the pause.";
  const text = `${nameIn(audited, by)} paused it at ${moment(at)}. ${extent}`;
  const review = (key: Did): Incident["next"] => [
    { does: "See what the key did", command: `trustchain audit exposure ${keyWord(audited, key)}` },
    { does: "If it leaked, end it and say since when", command: dating(audited, key, root) },
  ];
  return {
    ...BLANK,
    type: "pause",
    text: `${subject ? nameIn(audited, subject) : "Every gate"} has been paused since ${moment(at)}`,
    key: subject,
    state: { stopped: isEverywhere ? "yes" : "unknown", text },
    next: [
      ...(subject ? review(subject) : []),
      { does: "If all is well, have a root end the pause with trustchain resume", command: null },
    ],
  };
}

/** The pauses that are in force at the end of each ledger. A log that does not verify to its end cannot show those. */
export async function pauseIncidents(audited: Audited): Promise<Incident[]> {
  const { scratch, recorders } = audited.audit;
  const { logs } = audited.result;
  const found = new Map<Did | null, { pause: Pause; root: Did | undefined; ledgers: Set<string | null> }>();
  for (const [log, { ledger, records, problem }] of logs.entries()) {
    if (problem || logs.some((other) => other.ledger === ledger && other.records > records)) continue;
    const sheet = new FactSheet(scratch.factsOf(log));
    const roots = recorders.roots.length > 0 ? recorders.roots : ((await sheet.read(FACT.roots)) ?? []);
    const sql = "SELECT value FROM facts WHERE log = ? AND key GLOB ?";
    for (const { value } of scratch.each<{ value: string }>(sql, log, FACT.paused("*"))) {
      const [pause] = inForce(JSON.parse(value), roots, recorders.terms);
      if (!pause) continue;
      const known = found.get(pause.subject) ?? { pause, root: roots[0], ledgers: new Set() };
      known.ledgers.add(ledger);
      found.set(pause.subject, known);
    }
  }
  return [...found.values()].slice(0, KEYS_TOLD).map(({ pause, root, ledgers }) =>
    paused(
      audited,
      pause,
      root,
      logs.every(({ ledger }) => ledgers.has(ledger)),
    ),
  );
}
