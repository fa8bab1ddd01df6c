/** Pausing and resuming, and who may do each. */
import { closedOptions } from "../core/base/options.js";
import { type AnySigner, type Did, toDid } from "../core/crypto/identity.js";
import { inForce, PAUSE, type Pause, RESUME } from "../core/statements/pause.js";
import { FACT } from "../ledger/facts/keys.js";
import { FactSheet } from "../ledger/facts/sheet.js";
import type { Ledger } from "../ledger/ledger.js";
import { type Clerk, clerkOf } from "./clerk.js";
import { checkIsRoot, knownRootSet } from "./known-roots.js";
import type { LedgerAccess } from "./recording.js";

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

export interface ResumeOptions extends PauseOptions {
  /** The ids of the pauses to end. If omitted, all of this subject's that the ledger holds. */
  readonly pauses?: readonly string[];
}

const checkPauseOptions = closedOptions<PauseOptions>("a pause's options", { subject: "any", reason: "any" });

/** Signs a pause, to be carried to a gate's ledger. */
export async function signPause(signer: AnySigner, options: PauseOptions = {}): Promise<ReturnType<typeof PAUSE.open>> {
  checkPauseOptions(options);
  return PAUSE.sign(signer, { subject: subjectIn(options), reason: options.reason }, Date.now());
}

const checkResumeOptions = closedOptions<ResumeOptions>("a resume's options", {
  subject: "any",
  reason: "any",
  pauses: "list",
});

/** Signs a resume, to be carried to a gate's ledger. It ends only the pauses that it names. */
export async function signResume(
  root: AnySigner,
  options: PauseOptions & { readonly pauses: readonly string[] },
): Promise<ReturnType<typeof RESUME.open>> {
  checkResumeOptions(options);
  const { pauses, reason } = options;
  return RESUME.sign(root, { subject: subjectIn(options), pauses: [...pauses], reason }, Date.now());
}

/** Stops an agent and those below it. A root may pause, and so may the recorder. */
export async function pauseCalls(
  access: LedgerAccess | Clerk,
  signer: AnySigner,
  options: PauseOptions = {},
): Promise<Recorded<ReturnType<typeof PAUSE.open>>> {
  const statement = await signPause(signer, options);
  return { statement, record: await clerkOf(access).store(statement) };
}

/** The ids of the pauses of exactly this subject that this root has not ended. */
export async function openPauses(ledger: Ledger, root: Did, subject: Did | null): Promise<string[]> {
  return inForce((await new FactSheet(ledger).read(FACT.paused(subject))) ?? [], [root]).map(({ id }) => id);
}

/** Ends the pauses of exactly this subject. Only a root may. Gives undefined if the ledger has none to end. */
export async function resumeCalls(
  access: LedgerAccess | Clerk,
  root: AnySigner,
  options: ResumeOptions = {},
): Promise<Recorded<ReturnType<typeof RESUME.open>> | undefined> {
  checkResumeOptions(options);
  checkIsRoot(root.did, await knownRootSet(access), "only a root may resume");
  await clerkOf(access).check();
  const open = await openPauses(access.ledger, root.did, subjectIn(options));
  const { pauses = open } = options;
  if (!pauses.some((id) => open.includes(id))) return undefined;
  // It is signed outside the ledger's lock, since a signer may wait for a person.
  const statement = await signResume(root, { ...options, pauses });
  return { statement, record: await clerkOf(access).store(statement) };
}

/** The pauses in force. `disputed` says that a gate which has only some of the roots would count more. */
export async function pausesInForce(
  at: Pick<LedgerAccess, "ledger" | "roots" | "terms">,
): Promise<{ pauses: Pause[]; disputed: boolean }> {
  const texts = (await at.ledger.factsUnder(FACT.paused(""))).values();
  const recorded = [...texts].flatMap((text): Pause[] => JSON.parse(text));
  const { roots, terms } = await knownRootSet(at);
  const pauses = inForce(recorded, roots, terms);
  return { pauses, disputed: !terms?.length && roots.some((root) => inForce(recorded, [root]).length > pauses.length) };
}
