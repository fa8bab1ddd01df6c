import {
  type AnySigner,
  type Approval,
  authenticate,
  type Did,
  parseJson,
  Refusal,
  rootsAt,
  toRefusal,
  underOwnRoot,
  usage,
} from "../../core/index.js";
import type { GateHandle } from "../../gate/handle/index.js";
import {
  checkMayAnswer,
  coveredWith,
  newestFirst,
  type Reviewable,
  type ReviewSources,
  reviewProof,
  signAnswer,
  stillNeeded,
  type WaitingCall,
  type WaitingRequest,
  watchCalls,
} from "../../oversight/index.js";
import { planAlways } from "../../setup/index.js";
import { despiteOutage, type Patience } from "../../system/index.js";
import { answeringKey } from "../flags/answer-key.js";
import { GATE_FLAGS } from "../flags/gate.js";
import { consultOptionsOf, kernelNeedsLedger } from "../flags/kernel.js";
import { findRoots } from "../flags/keys.js";
import { hasNoLedger, RECORD_FLAGS, recordMinted, withGateToRead, withGateToRecord } from "../flags/ledger.js";
import { OUTPUT_FLAG, SIGNER_FLAGS, signerOf } from "../flags/signer.js";
import { COUNT, DURATION, text } from "../flags/values.js";
import { listsOf, VERIFIER_FLAGS } from "../flags/verifier.js";
import { defineCommand, excludes } from "../framework/command.js";
import { type Given, needing, one, toggle } from "../framework/flag.js";
import { type Choice, chooseAnswer } from "../io/choose-answer.js";
import { readDocumentWith } from "../io/documents.js";
import { jsonLine, type Output } from "../io/output.js";
import { cancelled } from "../io/prompts.js";
import { deliver } from "../io/save.js";
import { isInteractive } from "../io/terminal.js";
import type { Question } from "../views/question.js";
import { ledgerJson, type Receipt, receiptLines } from "../views/recorded.js";
import { requestJson, requestLines } from "../views/request.js";
import { tokenRequestJson, underRoots } from "../views/token-request.js";
import { answerRequests } from "./approve/tokens.js";

const APPROVE_FLAGS = {
  ...SIGNER_FLAGS,
  pending: toggle("go through the calls that stopped at this ledger's gates; with no terminal and no --yes, list them"),
  watch: toggle("as --pending, then stay and show each call as it stops; with --json, one object a line"),
  request: one(COUNT, "with --pending: only the call or the request in this record"),
  yes: toggle("approve calls without asking; it never signs a token", "y"),
  acceptGrant: needing("request", toggle("with --request: sign the token that it asks for, without asking")),
  deny: toggle("deny without asking"),
  reason: one(text("text"), "why"),
  ttl: one(DURATION, "how long the answer stands (default: 15m; at most 1d)"),
  root: VERIFIER_FLAGS.root,
  revocations: VERIFIER_FLAGS.revocations,
  kernel: VERIFIER_FLAGS.kernel,
  ...OUTPUT_FLAG,
  ...RECORD_FLAGS,
  ...GATE_FLAGS,
};

type ApproveFlags = Given<typeof APPROVE_FLAGS>;

/** A call under a retired root is refused whatever the answer, so it is not offered. */
async function currentRoots(flags: ApproveFlags): Promise<readonly Did[]> {
  const set = await findRoots(flags.root);
  const roots = rootsAt(set, Date.now());
  if (set.roots.length > 0 && roots.length === 0) throw usage("no root of the trust file is current");
  return roots;
}

const record = (flags: ApproveFlags, answer: Approval, { proof }: WaitingCall): Promise<Receipt> =>
  recordMinted(flags, (gate) => gate.store(answer, proof.chain));

/** Says what the answer leaves to be done, and gives the same for `--json`. */
function report(answer: Approval, { stop }: Reviewable, left: Refusal | undefined, out: Output): object {
  const { decision, expires_at } = answer.payload;
  if (left && left.message === stop?.message)
    out.warn(`this key's approval does not count towards what stops the call: ${left.message}`);
  else
    out.note(
      `${decision === "deny" ? "denied" : "approved, for one use"}, until ${expires_at}`,
      ...(left ? [`still to come: ${left.message}`] : []),
    );
  return { decision, approval_id: answer.id, expires_at, still_needed: left?.message ?? null, approval: answer.wire };
}

async function answerProof(
  flags: ApproveFlags,
  path: string,
  gate: GateHandle | undefined,
  out: Output,
): Promise<number> {
  const ledger = gate?.ownLedger;
  const roots = await currentRoots(flags);
  const proof = await readDocumentWith(path, (json) =>
    roots.length > 0 ? authenticate(json, roots) : underOwnRoot(parseJson(json)),
  );
  const signer = await signerOf(flags, proof.chain.root);
  const sources = { ledger, lists: await listsOf(flags) };
  if (flags.kernel && !ledger) throw kernelNeedsLedger();
  const call = await reviewProof(proof, { ...sources, ...(ledger && (await consultOptionsOf(flags))) });
  if (call.stop && call.stop.kind !== "NeedsHuman") return out.fail(call.stop, {}, "no approval could allow this call");
  checkMayAnswer(signer.did, call);
  if (roots.length === 0 && signer.did !== proof.chain.root) out.warn("the chain's root was not checked; give --root");

  const choice = await chooseAnswer([call], flags, out);
  if (choice === "skip") throw cancelled();
  const answer = await signAnswer(signer, call, { ttl: flags.ttl, reason: flags.reason, deny: choice === "deny" });
  if (choice === "deny" && !flags.deny) {
    const receipt = await record(flags, answer, call);
    const status = out.fail(new Refusal("denied", "you denied the call"), receipt);
    out.note(...receiptLines(receipt));
    return status;
  }
  const isFollowed = gate && !flags.noRecord && (await gate.canFollow(proof));
  const receipt = await deliver(flags.output, out, jsonLine(answer.wire), () => record(flags, answer, call));
  const left = await (isFollowed ? gate.stillNeeded(call, answer, sources.lists) : stillNeeded(call, answer, sources));
  out.result({ ...report(answer, call, left, out), ...receipt });
  out.note(...receiptLines(receipt));
  return 0;
}

const unkeptWarning = (records: number[]): string =>
  `record(s) ${records.slice(-10).join(", ")} did not keep their calls; approve those from their proofs`;

interface Answering extends Pick<ReviewSources, "lists"> {
  readonly gate: GateHandle;
  /** With this, an answer is kept until the ledger or the gate is there to take it. */
  readonly patience?: Patience;
}

/** The key that was named. Without one, a local gate's calls are each answered with the home's key for it. */
async function namedSigner(flags: ApproveFlags, gate: GateHandle): Promise<AnySigner | undefined> {
  const isNeeded = flags.key || flags.yes || flags.deny || !gate.ownLedger;
  return isNeeded ? signerOf(flags) : undefined;
}

/** "Always" is on offer to the root, for a question about one call or about one host. */
async function choose(flags: ApproveFlags, calls: Question, signer: AnySigner, out: Output): Promise<Choice> {
  const [first] = calls;
  const mayWiden = signer.did === first.proof.chain.root && !flags.noRecord;
  const choice = await chooseAnswer(calls, flags, out, mayWiden ? () => planAlways(first) : undefined);
  if (typeof choice === "string") return choice;
  await withGateToRecord(flags, (gate) => choice.apply(signer, gate));
  out.note(`added to ${choice.grantFile}, and signed`);
  return "approve";
}

/** Asks one question, and records the answer to each of its calls. Gives those for `--json`. */
async function answerWaiting(
  flags: ApproveFlags,
  calls: Question,
  named: AnySigner | undefined,
  { gate, lists, patience }: Answering,
  out: Output,
): Promise<object[]> {
  const held = named ?? (await answeringKey(calls[0]));
  if (!held) {
    out.warn(`no key in this home may answer record ${calls[0].record}; name one with --key`);
    return [];
  }
  const signer = named ?? (await signerOf(flags, held.did));
  const choice = await choose(flags, calls, signer, out);
  if (choice === "skip") return [];
  const persist = <T>(work: () => Promise<T>): Promise<T | undefined> =>
    patience ? despiteOutage(work, patience) : work();
  const answers: object[] = [];
  for (const call of calls) {
    const answer = await signAnswer(signer, call, { ttl: flags.ttl, reason: flags.reason, deny: choice === "deny" });
    const receipt = await persist(() => record(flags, answer, call));
    if (!receipt) throw new Refusal("ledger_unavailable", `your answer to record ${call.record} may not be on record`);
    const reported = report(answer, call, await persist(() => gate.stillNeeded(call, answer, lists)), out);
    out.note(...receiptLines(receipt), "");
    answers.push({ request: call.record, ...receipt, ...reported });
  }
  return answers;
}

async function answerPending(flags: ApproveFlags, gate: GateHandle, out: Output): Promise<number> {
  const isDecided = flags.yes || flags.deny;
  const signer = await namedSigner(flags, gate);
  const roots = await currentRoots(flags);
  const lists = await listsOf(flags);
  const {
    calls,
    unkept,
    tokens = [],
  } = await gate.waiting({ approver: signer?.did, roots, lists, record: flags.request });
  if (unkept.length > 0) out.warn(unkeptWarning(unkept));
  if (flags.request !== undefined && calls.length + tokens.length === 0)
    throw usage(`no call in record ${flags.request} is waiting for an answer`);
  if (flags.acceptGrant && tokens.length === 0) throw usage(`record ${flags.request} is a call, which takes --yes`);

  const answers: object[] = [];
  if (isDecided || isInteractive()) {
    const questions = isDecided ? calls.map((call): Question => [call]) : newestFirst(calls);
    for (const question of questions)
      answers.push(...(await answerWaiting(flags, question, signer, { gate, lists }, out)));
  } else if (!out.json) {
    for (const call of calls.toReversed()) out.print(...requestLines(call, out.who), "");
  }
  if (signer) answers.push(...(await answerRequests(tokens, { signer, roots }, flags, out)));
  const asked = tokens.map((one) => tokenRequestJson(underRoots(one, [signer?.did as Did, ...roots])));
  const result = { pending: calls.map(requestJson), token_requests: asked, answers, ...ledgerJson(gate.ledger) };
  if (flags.yes && flags.request !== undefined && answers.length === 0 && tokens.length > 0)
    return out.fail(usage("--yes never signs a token", "give --accept-grant in its place"), result);
  out.result(result);
  if (calls.length + tokens.length === 0)
    out.note(`no call is waiting${signer ? ` for ${out.who.short(signer.did)}` : ""}`);
  return 0;
}

async function watch(flags: ApproveFlags, gate: GateHandle, out: Output): Promise<number> {
  const asking = isInteractive();
  const signer = await namedSigner(flags, gate);
  const roots = await currentRoots(flags);
  const lists = await listsOf(flags);
  const stop = new AbortController();
  const onUnkept = (records: number[]): void => out.warn(unkeptWarning(records));
  const patience = { signal: stop.signal, onOutage: ({ message }: Refusal) => out.warn(`${message}; still watching`) };
  process.once("SIGINT", () => stop.abort());
  // Keys that are pressed between questions are dropped, or they would answer a call that nobody has seen.
  if (asking) process.stdin.once("end", () => stop.abort()).resume();
  out.note(`watching the ledger at ${gate.ledger.place}; Ctrl-C ends it`);
  const wanted = { approver: signer?.did, roots, lists };
  const asked = new Set<number | undefined>();
  const ask = async (call: Reviewable): Promise<object[]> => {
    const waiting = await despiteOutage(() => gate.waiting(wanted), patience);
    const calls = coveredWith(call, waiting?.calls.filter(({ record }) => !asked.has(record)) ?? []);
    for (const { record } of calls) asked.add(record);
    return answerWaiting(flags, calls, signer, { gate, lists, patience }, out);
  };
  const onTokenRequest = async (request: WaitingRequest): Promise<void> => {
    const by = { signer: signer as AnySigner, roots };
    const answers = await answerRequests([request], by, flags, out).catch((error: unknown) => {
      if (toRefusal(error).code === "cancelled") throw error;
      out.explain(toRefusal(error));
      return [];
    });
    if (asking) process.stdin.resume();
    const asked = [tokenRequestJson(underRoots(request, [by.signer.did, ...roots]))];
    if (out.json)
      await out.stream(jsonLine({ ok: true, pending: [], token_requests: asked, answers, ...ledgerJson(gate.ledger) }));
  };
  try {
    for await (const call of watchCalls(gate, {
      ...wanted,
      newestFirst: asking,
      onUnkept,
      onTokenRequest,
      ...patience,
    })) {
      const answers = asking && !asked.has(call.record) ? await ask(call) : [];
      if (asking) process.stdin.resume();
      else if (!out.json) out.print(...requestLines(call, out.who));
      const line = { ok: true, pending: [requestJson(call)], answers, ...ledgerJson(gate.ledger) };
      if (out.json || !asking) await out.stream(out.json ? jsonLine(line) : "\n");
    }
  } catch (error) {
    if (toRefusal(error).code !== "cancelled") throw error;
  } finally {
    if (asking) process.stdin.pause();
  }
  return 0;
}

export const approve = defineCommand({
  name: "approve",
  summary: "Answer a call that stopped for a human, or a request for a token",
  details:
    "It verifies the request, shows it, and asks: once, always or no. An approval is for that one call, once. The root's lifts scope decay, and an approver's counts towards a quorum. Always adds a narrow entry to the grant of an agent that init set up here. On a terminal, --key defaults to the home's key that may answer. Once it is in the gate's ledger, the agent's plain retry succeeds; otherwise the agent attaches it with invoke --approval.",
  operands: [{ syntax: "[proof]", help: "the proof that stopped", completes: "file" }],
  flags: APPROVE_FLAGS,
  examples: [
    { does: "approve one request", line: "approve proof.json --key root -o approval.json" },
    { does: "go through what is waiting", line: "approve --pending --key root" },
    { does: "answer calls as they come", line: "approve --watch --key root" },
  ],
  exits: {
    0: "the answer was signed, or you ended --watch",
    1: "the call cannot be approved by this key, or you denied it when asked",
  },
  async run(flags, [path], out) {
    if (Boolean(path) === Boolean(flags.pending || flags.watch)) throw usage("give a proof, or --pending, or --watch");
    if (flags.watch && (flags.yes || flags.deny))
      throw usage(
        "--watch takes no --yes or --deny, which would answer calls that nobody has seen",
        "to answer one call, use --pending with --request",
      );
    excludes(flags, "acceptGrant", "deny");
    excludes(flags, "watch", "output", "noRecord", "request");
    excludes(flags, "pending", "output", "noRecord");
    if (flags.request !== undefined && !flags.pending) throw usage("--request is for --pending");
    const answerAll = flags.watch ? watch : answerPending;
    if (path && hasNoLedger(flags)) return answerProof(flags, path, undefined, out);
    return withGateToRead(flags, (gate) => (path ? answerProof(flags, path, gate, out) : answerAll(flags, gate, out)));
  },
});
