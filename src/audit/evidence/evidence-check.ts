/** Checking an evidence file with public keys alone. */

import * as v from "valibot";
import { attempt, Refusal, within } from "../../core/base/refusal.js";
import type { RootSet } from "../../core/crypto/terms.js";
import { parseJson } from "../../core/json/parse.js";
import { anyObject, hex32, shaped } from "../../core/json/shape.js";
import { field, type Json } from "../../core/json/value.js";
import { writeJson } from "../../core/json/write.js";
import { FREEZE } from "../../core/kernel/policy.js";
import { REVOCATION } from "../../core/statements/revocation.js";
import type { Chain } from "../../core/token/chain.js";
import { bind, checkRoot, openToken } from "../../core/verify/authenticate.js";
import { checkTrust } from "../../core/verify/decide.js";
import { LASTING } from "../../ledger/pruned.js";
import { namesOf } from "../../ledger/records/action.js";
import { spentProof } from "../../ledger/records/kinds.js";
import { checkStatementsKnown, type OpenedLine, openLine } from "../../ledger/records/open.js";
import { type CustodyRecord, isKind, isRedacted } from "../../ledger/records/record.js";
import { type SignedRecord, UnknownRecord } from "../../ledger/records/unknown.js";
import { type Checkpoint, isSignedBy, parseCheckpoint } from "../../ledger/tree/checkpoint.js";
import { checkInclusion } from "../../ledger/tree/merkle-proofs.js";
import { type AuditOptions, checkAuditOptions } from "../check/audit.js";
import { gravest, type Problem, problem, unopened } from "../check/problem.js";
import { Recorders } from "../check/trust.js";
import { type RecordRow, rowOf } from "../queries/rows.js";
import { EVIDENCE } from "./evidence.js";

const evidenceShape = v.strictObject({
  type: v.literal(EVIDENCE),
  checkpoint: v.string(),
  records: v.array(v.strictObject({ record: anyObject, inclusion: v.array(hex32) })),
  earlier: v.optional(v.array(anyObject)),
});

export type EvidenceResult = {
  readonly ok: boolean;
  readonly error?: Problem;
  readonly ledger: string;
  /** The size of the checkpoint. */
  readonly checkpoint: number;
  /** Empty unless every one of them verifies. */
  readonly records: readonly RecordRow[];
  readonly not_checked: readonly string[];
};

/** Whether the start of a file is that of an evidence file, in whatever order a tool has left its fields. */
export const isEvidence = (text: string): boolean => /^\s*\{\s*"(?:type|checkpoint|records|earlier)"/.test(text);

/** Takes in what a record says that bears on others. */
function learn({ record }: OpenedLine, recorders: Recorders, chains: Map<string, Chain>): void {
  const { payload } = record;
  const time = recorders.noteTime(record);
  if (payload.kind === "action") recorders.noteGateRoots(payload.roots, payload.terms);
  if (payload.kind === "kernel") recorders.noteFreeze(FREEZE.open(parseJson(payload.statement)), time);
  if (payload.kind === "revocation") recorders.noteRevocation(REVOCATION.open(parseJson(payload.statement)), time);
  const chain = payload.kind === "grant" ? openToken(payload.token) : undefined;
  if (chain) chains.set(chain.leaf.id, chain);
}

/** Takes in a record that has no inclusion proof. What it holds has its own author's signature. */
function learnEarlier(line: Json, ledger: string, recorders: Recorders, chains: Map<string, Chain>): CustodyRecord {
  const opened = openLine(writeJson(line));
  const { payload } = opened.record;
  if (payload.ledger !== ledger || !LASTING.includes(payload.kind))
    throw new Refusal("field_mismatch", "it is not a token, a freeze or a revocation of this ledger");
  checkStatementsKnown(opened.record);
  learn(opened, recorders, chains);
  return opened.record;
}

/** That a call on record was signed by its agent, under a token from a trusted root, as far as the file can show. */
function checkAuthority(
  { record, invocation }: OpenedLine,
  chains: Map<string, Chain>,
  { roots, terms }: RootSet,
): void {
  const { payload } = record;
  if (invocation instanceof Refusal) throw invocation;
  if (payload.kind !== "action") return;
  const chain = chains.get(payload.token ?? "");
  const isAllowed = spentProof(payload.verdict);
  // A refusal may have kept neither the call nor its token.
  if (!isAllowed && !invocation && !chain) return;
  if (!chain) throw new Refusal("link_mismatch", "its token is not in the file");
  if (isAllowed && !invocation && !isRedacted(record))
    throw new Refusal("no_proof", "its agent's signature is not on record");
  const trusted = roots.length > 0 ? roots : payload.roots;
  checkRoot(chain, trusted);
  const retired = isAllowed && checkTrust(chain, { roots: trusted, terms }, record.time);
  if (retired) throw retired;
  const { root, leaf } = chain;
  const names = invocation
    ? namesOf(bind(invocation, chain, trusted))
    : { root, agent: leaf.delegate, delegator: leaf.issuer };
  const wrong = Object.entries(names).find(([name, value]) => field(payload, name) !== value);
  if (wrong) throw new Refusal("field_mismatch", `its ${wrong[0]} is not the proof's`);
}

function checkpointProblem(
  own: Checkpoint,
  keys: readonly string[],
  others: readonly Checkpoint[],
): Problem | undefined {
  if (!keys.some((key) => isSignedBy(own, key))) {
    return problem("checkpoint_unsigned", "its checkpoint was altered, or is not signed by a trusted recorder", {
      hint: "name the gate's public key as a recorder",
    });
  }
  const other = others.find(({ text }) => text !== own.text);
  if (!other) return undefined;
  return other.origin === own.origin && other.size !== own.size
    ? problem("unreadable", `it is proved against ${own.size} records, and the checkpoint given is of ${other.size}`, {
        hint: "ask for the evidence to be exported with that checkpoint",
      })
    : problem("history_rewritten", "its checkpoint is not the one given: history was rewritten");
}

export function checkEvidence(text: string, options: AuditOptions): EvidenceResult {
  checkAuditOptions(options);
  const evidence = within("the evidence", () => shaped(evidenceShape, parseJson(text), "evidence file"), "unreadable");
  const checkpoint = parseCheckpoint(evidence.checkpoint);
  const { origin: ledger, size } = checkpoint;
  const recorders = new Recorders(options);
  const chains = new Map<string, Chain>();
  const opened: OpenedLine[] = [];
  const rows: RecordRow[] = [];
  const problems: (Problem | undefined)[] = [];
  /** Every record whose signature holds, whether or not this release can read it. */
  const genuine: (SignedRecord & { seq: number })[] = [];
  let hasUnknown = false;
  const earlier: CustodyRecord[] = [];
  for (const line of evidence.earlier ?? []) {
    const refusal = attempt(() => void earlier.push(learnEarlier(line, ledger, recorders, chains)));
    if (refusal)
      problems.push(unopened(Number(field(field(field(line, "statement"), "payload"), "seq")) || 1, refusal));
  }
  for (const { record: line, inclusion } of evidence.records) {
    const last = genuine.at(-1)?.seq ?? 0;
    const seq = Number(field(field(field(line, "statement"), "payload"), "seq")) || last + 1;
    const place = (record: SignedRecord): void => {
      genuine.push({ id: record.id, recorder: record.recorder, wire: record.wire, seq });
      const inPlace = (field(record.wire.statement.payload, "ledger") ?? ledger) === ledger && seq > last;
      if (inPlace && checkInclusion(record.id, seq, inclusion, checkpoint)) return;
      problems.push(problem("not_included", `record ${seq} is not in the checkpoint at that place`, { record: seq }));
    };
    const refusal = attempt(() => {
      const { record, invocation } = openLine(writeJson(line));
      checkStatementsKnown(record);
      place(record);
      learn({ record, invocation }, recorders, chains);
      const fault = attempt(() => checkAuthority({ record, invocation }, chains, recorders));
      opened.push({ record, invocation });
      if (!fault) rows.push(rowOf({ log: 0, record, invocation: invocation as Exclude<typeof invocation, Refusal> }));
      // The token that a call lacks may be in a record that could not be read.
      else if (!(hasUnknown && isKind(record, "action") && !chains.has(record.payload.token ?? ""))) {
        problems.push(problem("findings", `record ${seq} does not hold: ${fault.message}`, { record: seq }));
      }
    });
    if (refusal instanceof UnknownRecord) {
      hasUnknown = true;
      place(refusal.record);
      recorders.noteStatementIn(refusal.record);
    }
    if (refusal) problems.push(unopened(seq, refusal));
  }
  const keys = recorders.checkpointKeys(
    ledger,
    size,
    genuine.map(({ wire }) => wire.public_key),
  );
  const error = gravest([
    ...problems,
    ...[...earlier, ...genuine].map(({ recorder, seq }) =>
      recorders.doubt(recorder, ledger, { first: seq, last: seq }),
    ),
    checkpointProblem(checkpoint, keys, options.checkpoints ?? []),
  ]);
  const unsigned = opened.filter(
    ({ record: { payload }, invocation }) =>
      payload.kind === "action" && payload.identity === "verified" && !invocation,
  ).length;
  const not_checked = [
    "completeness: evidence shows that these records are in the log, never that no others are",
    "the verdicts: deciding a call again needs every record before it",
    ...(unsigned > 0
      ? [`the agents' own signatures on ${unsigned} redacted call(s), which rest on the recorder's word`]
      : []),
    ...(earlier.length > 0
      ? [`that the log holds the ${earlier.length} token(s), freeze(s) and revocation(s) from before its prune`]
      : []),
    ...(recorders.roots.length > 0 ? [] : ["that the calls descend from a root that you trust (no root was given)"]),
    ...(options.checkpoints?.length
      ? []
      : ["that this is the history which others were shown (no checkpoint was given)"]),
  ];
  return { ok: !error, error, ledger, checkpoint: size, records: error ? [] : rows, not_checked };
}
