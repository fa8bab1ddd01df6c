/** A record as an OCSF API Activity event, for a SIEM. */

import type { Did } from "../../core/crypto/identity.js";
import { parseJson } from "../../core/json/parse.js";
import { field, type JsonObject } from "../../core/json/value.js";
import { type RecordKind, startsRun } from "../../ledger/records/kinds.js";
import type { CustodyRecord } from "../../ledger/records/record.js";
import { findingFor } from "../check/findings.js";
import type { VerdictClass } from "../check/tally.js";
import { maskedRow, type RecordRow } from "./rows.js";

const SCHEMA = "1.8.0";
const CLASS = { category_uid: 6, category_name: "Application Activity", class_uid: 6003, class_name: "API Activity" };

type Choice = readonly [id: number, name: string];

/** OCSF keeps 99 for what its lists lack, and the name then says what it was. */
const OTHER = 99;
const CREATE: Choice = [1, "Create"];
const UPDATE: Choice = [3, "Update"];
const DELETE: Choice = [4, "Delete"];

const ACTIVITIES: Readonly<Record<RecordKind, Choice>> = {
  action: [OTHER, "Invoke"],
  outcome: [OTHER, "Outcome"],
  grant: CREATE,
  approval: CREATE,
  assessment: CREATE,
  revocation: DELETE,
  pause: UPDATE,
  resume: UPDATE,
  kernel: UPDATE,
  erasure: DELETE,
  prune: DELETE,
  request: CREATE,
  reply: UPDATE,
};

const ALLOWED: Choice = [1, "Allowed"];
const DENIED: Choice = [2, "Denied"];
const OBSERVED: Choice = [3, "Observed"];

const ACTIONS: Readonly<Record<VerdictClass, Choice>> = {
  allowed: ALLOWED,
  refused: DENIED,
  "needs-human": DENIED,
  "cannot-decide": DENIED,
  unauthenticated: OBSERVED,
  observed: OBSERVED,
};

const pair = (name: string, [id, caption]: Choice): JsonObject => ({ [`${name}_id`]: id, [name]: caption });

function severityOf({ payload }: CustodyRecord, { kind, verdict }: RecordRow): Choice {
  const finding = payload.kind === "action" ? findingFor(payload) : undefined;
  if (finding) return finding === "off-limits" ? [4, "High"] : [3, "Medium"];
  return (verdict && verdict !== "allowed") || kind === "revocation" || kind === "pause"
    ? [2, "Low"]
    : [1, "Informational"];
}

const UNKNOWN: Choice = [0, "Unknown"];
const SUCCESS: Choice = [1, "Success"];
const FAILURE: Choice = [2, "Failure"];

const WENT_WELL = /^(?:ok|exit 0|HTTP [123]\d\d)$/;

/** Codex does not tell a hook how a command ended. An MCP tool that asks for input, or starts a task, has yet to end. */
const UNTOLD = ["ended", "input_required", "task"];

/** An outcome's status is the guard's own text. One that is not known here counts as a failure. */
function statusOf({ payload }: CustodyRecord, { verdict }: RecordRow): Choice {
  if (payload.kind !== "outcome") return verdict && ACTIONS[verdict] === DENIED ? FAILURE : SUCCESS;
  if (UNTOLD.includes(payload.status)) return UNKNOWN;
  return WENT_WELL.test(payload.status) ? SUCCESS : FAILURE;
}

/** Whoever signed what the record holds. A name on a proof that did not verify is nobody. */
function actorOf({ payload, recorder }: CustodyRecord, row: RecordRow): Did | null {
  if (payload.kind === "action") return row.agent;
  if (payload.kind === "grant") return payload.delegator;
  if (payload.kind === "outcome") return recorder;
  if (payload.kind === "reply") return payload.by;
  return field(field(parseJson(payload.statement), "statement"), "signer_did") as Did;
}

/** `row` is the record's own, and the only source of its arguments and messages, so redacting it redacts the event. */
export function ocsfOf(record: CustodyRecord, row: RecordRow, nameOf?: (key: Did) => string | undefined): JsonObject {
  const { payload, id, seq, time, recorder } = record;
  const [activity, activityName] = ACTIVITIES[row.kind];
  const actor = actorOf(record, row);
  const call = payload.kind === "action" ? payload : undefined;
  const who = actor ? { uid: actor, name: nameOf?.(actor) } : { name: "unverified" };
  const about = payload.kind === "outcome" ? payload.of : call && seq;
  const { args, detail } = maskedRow(row);
  const { kind, verdict, agent, claimed_agent, delegator, token } = row;
  const own = {
    kind,
    verdict,
    agent,
    claimed_agent,
    delegator,
    token,
    root: call?.root,
    via: call?.gate,
    run: call?.run,
    rule: row.rule,
  };
  return {
    ...CLASS,
    activity_id: activity,
    activity_name: activityName,
    type_uid: CLASS.class_uid * 100 + activity,
    time,
    ...pair("severity", severityOf(record, row)),
    ...pair("status", statusOf(record, row)),
    status_code: (payload.kind === "outcome" ? payload.status : row.code) ?? undefined,
    ...(verdict && pair("action", ACTIONS[verdict])),
    message: detail ?? undefined,
    metadata: {
      version: SCHEMA,
      product: { name: "trustchain", vendor_name: "trustchain" },
      profiles: ["security_control"],
      uid: id,
      log_name: payload.ledger,
      sequence: seq,
      correlation_uid: about && `${payload.ledger}#${about}`,
    },
    actor: { user: who },
    src_endpoint: who,
    dst_endpoint: { uid: recorder, name: nameOf?.(recorder), svc_name: call?.audience ?? undefined },
    api: {
      operation: call ? (row.action ?? (startsRun(call) ? "trustchain.run" : "unknown")) : `trustchain.${kind}`,
      request: call && { uid: call.instruction ?? id, data: args ?? undefined },
    },
    unmapped: Object.fromEntries(Object.entries(own).filter(([, value]) => value !== null)),
  };
}
