/** Pausing and resuming, and who may do each. */
import { type AnySigner, type Did, toDid } from "../core/crypto/identity.js";
import { inForce, PAUSE, type Pause, RESUME } from "../core/statements/pause.js";
import { pausesOf } from "../ledger/facts/facts.js";
import { FACT } from "../ledger/facts/keys.js";
import { FactSheet } from "../ledger/facts/sheet.js";
import { checkIsRoot, knownRoots } from "./known-roots.js";
import { checkAccess, type LedgerAccess, storeStatement } from "./recording.js";

export interface PauseOptions {
  /** The agent, as a DID or a hex key. If omitted, every call at every gate of the ledger. */
  readonly subject?: string | null;
  readonly reason?: string;
}

export interface Recorded<T> {
  readonly statement: T;
  readonly record: number;
}

const subjectIn = ({ subject }: PauseOptions): Did | null => (subject == null ? null : toDid(subject));

/** Stops an agent and those below it. A root may pause, and so may the recorder. */
export async function pauseCalls(
  access: LedgerAccess,
  signer: AnySigner,
  options: PauseOptions = {},
): Promise<Recorded<ReturnType<typeof PAUSE.open>>> {
  if (signer.did !== access.recorder.did)
    checkIsRoot(signer.did, await knownRoots(access), "only a root or the recorder may pause");
  const statement = await PAUSE.sign(signer, { subject: subjectIn(options), reason: options.reason }, Date.now());
  return { statement, record: await storeStatement(access, statement) };
}

/** Ends the pauses of exactly this subject. Only a root may. Gives undefined if there is none to end. */
export async function resumeCalls(
  access: LedgerAccess,
  root: AnySigner,
  options: PauseOptions = {},
): Promise<Recorded<ReturnType<typeof RESUME.open>> | undefined> {
  checkIsRoot(root.did, await knownRoots(access), "only a root may resume");
  await checkAccess(access);
  const subject = subjectIn(options);
  const open = inForce(await pausesOf(subject ? [subject] : [], new FactSheet(access.ledger)), [root.did]);
  const pauses = open.filter((pause) => pause.subject === subject).map(({ id }) => id);
  if (pauses.length === 0) return undefined;
  // It is signed outside the ledger's lock, since a signer may wait for a person. It names the pauses that it ends.
  const statement = await RESUME.sign(root, { subject, pauses, reason: options.reason }, Date.now());
  return { statement, record: await storeStatement(access, statement) };
}

/** The pauses in force. `disputed` says that a gate which has only some of the roots would count more. */
export async function pausesInForce(
  at: Pick<LedgerAccess, "ledger" | "roots">,
): Promise<{ pauses: Pause[]; disputed: boolean }> {
  const texts = (await at.ledger.factsUnder(FACT.paused(""))).values();
  const [recorded, roots] = [[...texts].flatMap((text): Pause[] => JSON.parse(text)), await knownRoots(at)];
  const pauses = inForce(recorded, roots);
  return { pauses, disputed: roots.some((root) => inForce(recorded, [root]).length > pauses.length) };
}
