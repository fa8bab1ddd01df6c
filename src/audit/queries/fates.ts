/** What became of each call that stopped for a human. */

import { clip } from "../../core/base/refusal.js";
import type { Did } from "../../core/crypto/identity.js";
import { parseJson } from "../../core/json/parse.js";
import { maskedForShow } from "../../core/secrets/mask.js";
import { APPROVAL, callId } from "../../core/statements/approval.js";
import { panelsAsked } from "../../core/token/quorums.js";
import { NO_CONSENT } from "../../core/verify/check-caveats.js";
import type { Payload } from "../../ledger/records/kinds.js";
import type { Reviewed } from "../../ledger/records/open.js";
import type { Extent } from "../check/overlap.js";
import { classOf } from "../check/tally.js";
import type { TempStore } from "../check/temp-store.js";
import { objectionTo } from "./rule.js";

/** What the request was for is in its own row: `action` and `args`, with the entry that asks in `rule`. */
export type Fate = {
  /** `waiting` means that too few answers are on record. Its caller may have given up since. */
  readonly state: "approved" | "denied" | "waiting";
  /** Who approved or denied it. While it waits, those who have approved so far. */
  readonly by: readonly Did[];
  /** The reason that one of them gave, masked. */
  readonly reason: string | null;
  /** The record in which the call then went ahead. An approved call with none did not run. */
  readonly ran: number | null;
};

type Turn = { seq: number; what: "ask" | "approve" | "deny" | "ran"; who: string; reason: string | null };

/** Whose answers a request waits for. The root can deny any request. */
type Needs = { root: Did; quorums: { able: Did[]; threshold: number; orRoot?: boolean }[] };

function needsOf(reviewed: Reviewed, { root, action, verdict }: Payload<"action">): Needs {
  const { chain, invocation } = reviewed;
  const asked = chain ? panelsAsked(chain, { action: action ?? "", args: invocation?.args }) : [];
  const quorums: Needs["quorums"] = asked.flatMap(({ type, panel }) =>
    panel ? { able: panel.approvers, threshold: Number(panel.threshold), orRoot: type === "scope_decay" } : [],
  );
  const everyApprover = { ...NO_CONSENT, approvers: new Set(quorums.flatMap(({ able }) => able)) };
  const isOfPanels = verdict === "approval_required" || quorums.some(({ orRoot }) => orRoot);
  const needsRoot = quorums.length === 0 || !isOfPanels || objectionTo(reviewed, everyApprover);
  if (needsRoot) quorums.push({ able: [root as Did], threshold: 1 });
  return { root: root as Did, quorums };
}

function standing({ root, quorums }: Needs, answers: ReadonlyMap<Did, Turn>): Pick<Fate, "state" | "by"> {
  const saying = (what: Turn["what"]): Did[] => [...answers.keys()].filter((key) => answers.get(key)?.what === what);
  const deniers = saying("deny");
  const approvers = saying("approve");
  const open = quorums.filter(({ orRoot }) => !(orRoot && approvers.includes(root)));
  const isOutOfReach = open.some(
    ({ able, threshold, orRoot }) =>
      able.filter((key) => !deniers.includes(key)).length < threshold && !(orRoot && able.length < threshold),
  );
  if (deniers.includes(root) || isOutOfReach) return { state: "denied", by: deniers };
  const isMet = open.every(({ able, threshold }) => able.filter((key) => approvers.includes(key)).length >= threshold);
  return { state: isMet ? "approved" : "waiting", by: approvers };
}

/** Give it each record, and ask it once the audit has said how far each log holds. */
export class Fates {
  constructor(private readonly scratch: TempStore) {
    scratch.exec(`
      CREATE TABLE requests (log INTEGER, seq INTEGER, call TEXT, needs TEXT, PRIMARY KEY (log, seq));
      CREATE TABLE turns (log INTEGER, call TEXT, seq INTEGER, what TEXT, who TEXT, reason TEXT, PRIMARY KEY (log, call, seq))`);
  }

  take(reviewed: Reviewed): void {
    const { log, record } = reviewed;
    const { seq, payload } = record;
    const addTurn = (call: string, what: Turn["what"], who: readonly Did[], reason: string | null = null): void => {
      this.scratch.run("INSERT INTO turns VALUES (?, ?, ?, ?, ?, ?)", log, call, seq, what, who.join(), reason);
    };
    if (payload.kind === "approval") {
      const { signer, payload: said } = APPROVAL.open(parseJson(payload.statement));
      const { message } = maskedForShow(null, said.reason ?? null);
      addTurn(callId(said), said.decision, [signer], message && clip(message, 200));
    }
    if (payload.kind !== "action" || payload.call === undefined) return;
    const { call, approvals = [] } = payload;
    if (classOf(payload.verdict) !== "needs-human") {
      addTurn(call, "ran", [...new Set(approvals.map(({ by }) => by))]);
      return;
    }
    addTurn(call, "ask", []);
    const needs = JSON.stringify(needsOf(reviewed, payload));
    this.scratch.run("INSERT INTO requests VALUES (?, ?, ?, ?)", log, seq, call, needs);
  }

  /** Undefined for a record that is no request. The answer of a key that has no say in the call is passed over. */
  of({ log, seq }: { readonly log: number; readonly seq: number }, logs: Extent): Fate | undefined {
    const { scratch } = this;
    const request = scratch.first<{ call: string; needs: string }>(
      "SELECT * FROM requests WHERE log = ? AND seq = ?",
      log,
      seq,
    );
    if (!request) return undefined;
    const needs: Needs = JSON.parse(request.needs);
    const heard = [needs.root, ...needs.quorums.flatMap(({ able }) => able)];
    const answers = new Map<Did, Turn>();
    const reasonOf = (by: readonly Did[]): string | null =>
      by.map((key) => answers.get(key)?.reason).find(Boolean) ?? null;
    const sql = "SELECT * FROM turns WHERE log = ? AND call = ? AND seq > ? AND seq <= ? ORDER BY seq";
    for (const turn of [...scratch.each<Turn>(sql, log, request.call, seq, logs[log]?.verified ?? 0)]) {
      const by = turn.who.split(",") as Did[];
      if (turn.what === "ran") return { state: "approved", by, reason: reasonOf(by), ran: turn.seq };
      // The same call, asked for after its answer has run out, is a new request.
      if (turn.what === "ask" && standing(needs, answers).state !== "waiting") break;
      if (heard.includes(turn.who as Did)) answers.set(turn.who as Did, turn);
    }
    const { state, by } = standing(needs, answers);
    return { state, by, reason: reasonOf(by), ran: null };
  }
}
