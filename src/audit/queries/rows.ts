/** A record as a question shows it, and the filters that choose records. */

import { closedOptions } from "../../core/base/options.js";
import { formatTime } from "../../core/base/time.js";
import { valuesOfType } from "../../core/caveats/index.js";
import type { Did } from "../../core/crypto/identity.js";
import { parseJson } from "../../core/json/parse.js";
import type { Json } from "../../core/json/value.js";
import { FREEZE } from "../../core/kernel/policy.js";
import { maskedForShow } from "../../core/secrets/mask.js";
import { APPROVAL } from "../../core/statements/approval.js";
import { ASSESSMENT } from "../../core/statements/assessment.js";
import { PAUSE, RESUME } from "../../core/statements/pause.js";
import { ERASURE, PRUNE } from "../../core/statements/retention.js";
import { REVOCATION } from "../../core/statements/revocation.js";
import { caveatsWanted, TOKEN_DENIAL, TOKEN_REQUEST } from "../../core/statements/token-request.js";
import { keysOf } from "../../core/token/chain.js";
import { helperNamesOf } from "../../core/token/named.js";
import { type Payload, type RecordKind, startsRun } from "../../ledger/records/kinds.js";
import type { Reviewed } from "../../ledger/records/open.js";
import { agentOf, type CustodyRecord } from "../../ledger/records/record.js";
import { classOf, type VerdictClass } from "../check/tally.js";
import type { Fate } from "./fates.js";
import { ruleOf } from "./rule.js";

export type RecordRow = {
  /** Which of the logs it is from, counting from 0. */
  readonly log: number;
  readonly seq: number;
  readonly time: string;
  readonly kind: RecordKind;
  readonly verdict: VerdictClass | null;
  /** The refusal's code. */
  readonly code: string | null;
  /** Only ever an identity that verified. */
  readonly agent: Did | null;
  /** The agent's name, if its issuer signed one, after that issuer's DID: `did:agent:…/researcher`. */
  readonly helper?: string;
  /** The name on a proof that did not verify. It says nothing about that agent. */
  readonly claimed_agent: Did | null;
  readonly delegator: Did | null;
  /** Null for the start of a run, which is none of the token's actions. */
  readonly action: string | null;
  /** Null where they were redacted or not kept. */
  readonly args: Json;
  readonly token: string | null;
  readonly detail: string | null;
  readonly id: string;
  readonly recorder: Did;
  /** The run that the call was made in, or that the record starts. */
  readonly run?: string;
  /** The entry or rule that stopped the call, or that would have stopped an observed one. */
  readonly rule?: string;
  /** For a call that stopped for a human: what had become of it when the row was made. */
  readonly fate?: Fate;
};

const because = (reason: string | undefined): string => (reason ? `: ${reason}` : "");

const RUN_START = "the start of a run";

/** Stands for it where calls are counted by their action. */
export const RUN_START_NAME = `(${RUN_START})`;

const actionOf = (call: Payload<"action"> | undefined): string | null =>
  call && !startsRun(call) ? call.action : null;

function detailOf({ payload, attachment }: CustodyRecord): string | undefined {
  if (payload.kind === "grant") return `token ${payload.id.slice(0, 12)} from ${payload.delegator}`;
  if (payload.kind === "outcome") return `of record ${payload.of}: ${payload.status}, after ${payload.duration_ms} ms`;
  if (payload.kind === "action") {
    if (startsRun(payload)) return RUN_START + because(attachment?.message);
    if (payload.continues) return `continues record ${payload.continues.of}`;
    return payload.approvals ? `approved by ${payload.approvals.map(({ by }) => by).join(", ")}` : attachment?.message;
  }
  if (payload.kind === "reply") {
    const reason = payload.denial && TOKEN_DENIAL.open(parseJson(payload.denial)).payload.reason;
    return `to record ${payload.of}: ${payload.by} ${payload.token ? `gave token ${payload.token.slice(0, 12)}` : `denied it${because(reason)}`}`;
  }
  const statement = parseJson(payload.statement);
  switch (payload.kind) {
    case "request": {
      const caveats = caveatsWanted(TOKEN_REQUEST.open(statement).payload, 0);
      return `for a token that allows ${valuesOfType(caveats, "action_scope").flat().join(", ")}`;
    }
    case "revocation": {
      const { signer, payload: said } = REVOCATION.open(statement);
      // Not "revoked": whether the signer has standing depends on the chain.
      return `of ${said.subject}, signed by ${signer}${because(said.reason)}`;
    }
    case "approval": {
      const { signer, payload: said } = APPROVAL.open(statement);
      return `${signer} ${said.decision === "deny" ? "denied" : "approved"} ${said.action}${because(said.reason)}`;
    }
    case "assessment": {
      const { signer, payload: said } = ASSESSMENT.open(statement);
      return `${signer} assessed ${said.subject.slice(0, 12)} at level ${said.level}`;
    }
    case "erasure": {
      const { signer, payload: said } = ERASURE.open(statement);
      return `of record ${said.seq}, signed by ${signer}${because(said.reason)}`;
    }
    case "prune": {
      const { signer, payload: said } = PRUNE.open(statement);
      return `of records 1 to ${said.size}, signed by ${signer}`;
    }
    case "kernel": {
      const { signer, payload: said } = FREEZE.open(statement);
      return `${signer} froze kernel ${said.policy.slice(0, 12)}, serial ${said.serial}`;
    }
    default: {
      const { signer, payload: said } = (payload.kind === "pause" ? PAUSE : RESUME).open(statement);
      return `${signer} ${payload.kind}d ${said.subject ?? "every gate"}${because(said.reason)}`;
    }
  }
}

export function rowOf(reviewed: Omit<Reviewed, "chain"> & Partial<Pick<Reviewed, "chain">>): RecordRow {
  const { log, record, chain, invocation } = reviewed;
  const rule = ruleOf(reviewed);
  const { payload, attachment, seq, time, id, recorder } = record;
  const call = payload.kind === "action" ? payload : undefined;
  const grant = payload.kind === "grant" ? payload : undefined;
  const verdict = call ? classOf(call.verdict) : null;
  const agent = agentOf(record);
  const helper = agent && chain ? helperNamesOf(chain).get(agent) : undefined;
  return {
    log,
    seq,
    time: formatTime(time),
    kind: payload.kind,
    verdict,
    code: call && call.verdict !== verdict ? call.verdict : (call?.unmet ?? null),
    agent,
    ...(helper !== undefined && { helper }),
    claimed_agent: call?.identity === "claimed" ? call.agent : null,
    delegator: (call?.identity === "verified" ? call : grant)?.delegator ?? null,
    action: actionOf(call),
    args: invocation ? invocation.args : attachment?.args === undefined ? null : parseJson(attachment.args),
    token: call?.token ?? grant?.id ?? null,
    detail: detailOf(record) ?? null,
    id,
    recorder,
    ...(call?.run !== undefined && { run: call.run }),
    ...(rule !== undefined && { rule }),
  };
}

/** For a row that leaves the log's readers. Other guards, and older releases, record secrets in clear. */
export function maskedRow<R extends Pick<RecordRow, "args" | "detail">>(row: R): R {
  const { args, message } = maskedForShow(row.args, row.detail);
  return { ...row, args, detail: message };
}

/** A record must pass every part that is given. */
export interface Filter {
  readonly agent?: Did;
  /** Take in every record whose chain runs through `agent`. */
  readonly descendants?: boolean;
  readonly actions?: readonly string[];
  /** The start of a link's id. Tokens below that link count too. */
  readonly token?: string;
  /** Classes of verdict, or refusals' codes. */
  readonly verdicts?: readonly string[];
  readonly since?: number;
  readonly until?: number;
}

export const FILTER_FIELDS = {
  agent: "any",
  descendants: "any",
  actions: "list",
  token: "any",
  verdicts: "list",
  since: "any",
  until: "any",
} as const;

export const checkFilter = closedOptions<Filter>("the filter", FILTER_FIELDS);

export function passes(filter: Filter, { record, chain }: Pick<Reviewed, "record" | "chain">): boolean {
  const { agent, descendants, actions, token, verdicts, since = record.time, until = record.time } = filter;
  const call = record.payload.kind === "action" ? record.payload : undefined;
  const isAgent = agentOf(record) === agent || (descendants && chain && keysOf(chain).includes(agent as Did));
  return Boolean(
    record.time >= since &&
      record.time <= until &&
      (agent === undefined || isAgent) &&
      (!actions || actions.some((action) => action === actionOf(call))) &&
      (!verdicts || (call && verdicts.some((verdict) => [call.verdict, classOf(call.verdict)].includes(verdict)))) &&
      (token === undefined || call?.token?.startsWith(token) || chain?.links.some(({ id }) => id.startsWith(token))),
  );
}
