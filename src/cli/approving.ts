/** What `approve` does: show a request, get an answer, sign it and record it. */

import { attempt, Refusal } from "../core/base/refusal.js";
import type { Did, Signer } from "../core/crypto/identity.js";
import { parseJson } from "../core/json/parse.js";
import { type Approval, signApproval } from "../core/statements/approval.js";
import { authenticate, checkRoot, withEnclosures } from "../core/verify/authenticate.js";
import { consultedKernel } from "../gate/dry-run.js";
import { FactSheet } from "../ledger/facts/sheet.js";
import type { Ledger } from "../ledger/ledger.js";
import { addStatement } from "../ledger/records/entries.js";
import {
  hasAnswered,
  type InboxContext,
  mayAnswer,
  objectionTo,
  stoppedCalls,
  type WaitingCall,
} from "../oversight/requests.js";
import { consultOptionsOf } from "./flags/kernel.js";
import { RECORD_FLAGS, recordMinted } from "./flags/ledger.js";
import { OUTPUT_FLAG, SIGNER_FLAGS, signerOf } from "./flags/signer.js";
import { COUNT, DURATION, parsed, text } from "./flags/values.js";
import { findDids, listsOf, VERIFIER_FLAGS } from "./flags/verifier.js";
import { usage } from "./framework/command.js";
import { type Given, one, toggle } from "./framework/flag.js";
import { readDocumentWith, underOwnRoot } from "./io/documents.js";
import { jsonLine, type Output } from "./io/output.js";
import { askFor, cancelled } from "./io/prompts.js";
import { deliver } from "./io/save.js";
import { isInteractive } from "./io/terminal.js";
import { requestJson, requestLines } from "./views/request.js";

export const APPROVE_FLAGS = {
  ...SIGNER_FLAGS,
  pending: toggle("go through the calls that stopped at this ledger's gates; with no terminal and no --yes, list them"),
  request: one(COUNT, "with --pending: only the call that stopped in this record"),
  yes: toggle("approve without asking", "y"),
  deny: toggle("deny without asking"),
  reason: one(text("text"), "why"),
  ttl: one(DURATION, "how long the answer stands (default: 15m; at most 1d)"),
  root: VERIFIER_FLAGS.root,
  revocations: VERIFIER_FLAGS.revocations,
  kernel: VERIFIER_FLAGS.kernel,
  ...OUTPUT_FLAG,
  ...RECORD_FLAGS,
};

type ApproveFlags = Given<typeof APPROVE_FLAGS>;
type Choice = "approve" | "deny" | "skip";

const CHOICES: Readonly<Record<string, Choice>> = {
  y: "approve",
  yes: "approve",
  n: "deny",
  no: "deny",
  s: "skip",
  skip: "skip",
};
const CHOICE = parsed("answer", "y, n or s", (word) =>
  Object.hasOwn(CHOICES, word.toLowerCase()) ? CHOICES[word.toLowerCase()] : undefined,
);

async function choose({ yes, deny }: ApproveFlags): Promise<Choice> {
  if (yes || deny) return deny ? "deny" : "approve";
  if (!isInteractive()) throw usage("there is no terminal to ask on", "give --yes to approve, or --deny");
  return (await askFor("Approve this one call? (y approves, n denies, empty skips)", CHOICE)) ?? "skip";
}

async function hearingOf(flags: ApproveFlags, ledger: Ledger | undefined): Promise<InboxContext> {
  const sheet = new FactSheet(ledger ?? { facts: async () => new Map() });
  return { sheet, lists: (await listsOf(flags.revocations))(), now: Date.now() };
}

function sign(signer: Signer, { proof }: WaitingCall, choice: Choice, { ttl, reason }: ApproveFlags): Approval {
  return signApproval(signer, proof, { now: Date.now(), ttl, reason, deny: choice === "deny" });
}

const record = (flags: ApproveFlags, answer: Approval): Promise<number | null> =>
  recordMinted(flags, (transaction) => addStatement(transaction, "approval", answer));

/** Says what the answer leaves to be done, and gives the same for `--json`. */
async function report(answer: Approval, request: WaitingCall, hearing: InboxContext, out: Output): Promise<object> {
  const { decision, expires_at } = answer.payload;
  const proof = withEnclosures(request.proof, { approvals: [...request.proof.approvals, answer] });
  const left =
    decision === "deny" ? undefined : await objectionTo({ ...request, proof }, { ...hearing, now: Date.now() }, true);
  out.note(
    `${decision === "deny" ? "denied" : "approved, for one use"}, until ${expires_at}`,
    ...(left ? [`still to come: ${left.message}`] : []),
  );
  return { decision, approval_id: answer.id, expires_at, still_needed: left?.message ?? null, approval: answer.wire };
}

export async function answerProof(
  flags: ApproveFlags,
  path: string,
  ledger: Ledger | undefined,
  out: Output,
): Promise<number> {
  const roots = await findDids(flags.root);
  const proof = await readDocumentWith(path, (json) =>
    roots.length > 0 ? authenticate(json, roots) : underOwnRoot(parseJson(json)),
  );
  const [signer, hearing] = [await signerOf(flags, proof.chain.root), await hearingOf(flags, ledger)];
  const request = { proof, kernel: ledger && (await consultedKernel(hearing.sheet, await consultOptionsOf(flags))) };
  const stop = await objectionTo(request, hearing, false);
  if (stop && stop.kind !== "NeedsHuman") return out.fail(stop, {}, "no approval could allow this call");
  if (!mayAnswer(signer.did, proof)) {
    throw new Refusal("not_authorised", `${signer.did} may not answer this call`, {
      hint: "the chain's root may, and so may a listed approver who does not hold the token",
    });
  }
  if (!out.json || isInteractive()) out.say(...requestLines(request, stop, out.who));
  if (roots.length === 0 && signer.did !== proof.chain.root) out.warn("the chain's root was not checked; give --root");
  const choice = await choose(flags);
  if (choice === "skip") throw cancelled();
  const answer = sign(signer, request, choice, flags);
  if (choice === "deny" && !flags.deny)
    return out.fail(new Refusal("denied", "you denied the call"), { record: await record(flags, answer) });
  const seq = await deliver(flags.output, out, jsonLine(answer.wire), () => record(flags, answer));
  out.result({ ...(await report(answer, request, hearing, out)), record: seq });
  return 0;
}

async function waitingFor(
  key: Did | undefined,
  flags: ApproveFlags,
  ledger: Ledger,
  out: Output,
): Promise<[WaitingCall, Refusal][]> {
  const [roots, hearing, { requests, unkept }] = [
    await findDids(flags.root),
    await hearingOf(flags, ledger),
    await stoppedCalls(ledger),
  ];
  const waiting: [WaitingCall, Refusal][] = [];
  for (const request of requests.filter(({ record: seq }) => (flags.request ?? seq) === seq)) {
    if (roots.length > 0 && attempt(() => checkRoot(request.proof.chain, roots))) continue;
    if (key && (!mayAnswer(key, request.proof) || (await hasAnswered(key, request, hearing)))) continue;
    const stop = await objectionTo(request, hearing, true);
    if (stop?.kind === "NeedsHuman") waiting.push([request, stop]);
  }
  if (unkept.length > 0)
    out.warn(`record(s) ${unkept.slice(-10).join(", ")} did not keep their calls; approve those from their proofs`);
  if (flags.request !== undefined && waiting.length === 0)
    throw usage(`no call in record ${flags.request} is waiting for an answer`);
  return waiting;
}

export async function answerPending(flags: ApproveFlags, ledger: Ledger, out: Output): Promise<number> {
  const answering = flags.yes || flags.deny || isInteractive();
  const signer = answering || flags.key ? await signerOf(flags) : undefined;
  const [waiting, answers] = [await waitingFor(signer?.did, flags, ledger, out), [] as object[]];
  for (const [request, stop] of waiting) {
    const lines = [...requestLines(request, stop, out.who), ""];
    if (!answering && !out.json) out.print(...lines);
    if (!answering || !signer) continue;
    if (!out.json || isInteractive()) out.say(...lines);
    const choice = await choose(flags);
    if (choice === "skip") continue;
    const answer = sign(signer, request, choice, flags);
    const seq = await record(flags, answer);
    answers.push({
      request: request.record,
      record: seq,
      ...(await report(answer, request, await hearingOf(flags, ledger), out)),
    });
  }
  out.result({ pending: waiting.map(([request, stop]) => requestJson(request, stop)), answers });
  if (waiting.length === 0) out.note(`no call is waiting${signer ? ` for ${out.who.short(signer.did)}` : ""}`);
  return 0;
}
