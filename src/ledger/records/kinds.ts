/**
 * What each kind of record signs, and what may be attached beside it. Documents signed by others are kept as text,
 * so that no tool which re-saves a log can respell them.
 */
import * as v from "valibot";
import { termShape } from "../../core/crypto/terms.js";
import { did, hex32, text, whole } from "../../core/json/shape.js";
import { levelShape } from "../../core/statements/assessment.js";

export const RUN_ID = /^[\w-]{1,64}$/;

/** The action under which a hook records a call that it could not understand. */
export const UNREAD = "(unread)";

const header = {
  type: v.literal("record/1"),
  ledger: text(/^[!-*,-~]{1,200}$/, "a ledger id"),
  seq: whole,
  prev: v.nullable(hex32),
  /** The hash of the kernel in force. */
  kernel: v.nullable(hex32),
  /** The hash of the attachment. */
  attachment: v.nullable(hex32),
};

/** Who may ask a gate. A record from any other is one that this release cannot decide. */
const GUARDS = ["verify", "exec", "mcp", "function", "hook", "request", "run"] as const;

const action = {
  kind: v.literal("action"),
  /** What the gate does with an allowed call. All but `verify` go on to record an outcome. `run` starts a run. */
  gate: v.picklist(GUARDS),
  /** The run that the call was made in, or that it starts. */
  run: v.optional(text(RUN_ID, "a run's id")),
  /** `claimed`: the names here come from a proof that did not verify. `none`: there were no names to read. */
  identity: v.picklist(["verified", "claimed", "none"]),
  agent: v.nullable(did),
  delegator: v.nullable(did),
  instruction: v.nullable(hex32),
  token: v.nullable(hex32),
  root: v.nullable(did),
  nonce: v.nullable(v.string()),
  action: v.nullable(v.string()),
  /** One of `WENT_AHEAD`, or a refusal's code. */
  verdict: v.string(),
  /** For an observed call: the code with which its token would have refused it. */
  unmet: v.optional(v.string()),
  rules: whole,
  roots: v.array(did),
  /** The terms of those roots that do not always count. */
  terms: v.optional(v.array(termShape)),
  audience: v.nullable(v.string()),
  max_age: whole,
  /** The hash of the revocations that the gate held besides the ledger's own. */
  revocations: v.nullable(hex32),
  charges: v.array(v.strictObject({ link: hex32, cost: text(/^\d{1,400}(?:\.\d{1,500})?$/, "a decimal") })),
  /** The approvals that an allowed call spent. */
  approvals: v.optional(v.array(v.strictObject({ id: hex32, by: did }))),
  /** For a call that needs a human, or that one approved: the id that its answers and retries share. */
  call: v.optional(hex32),
  /** The worst assessment that applied to an allowed call. */
  level: v.optional(levelShape),
  /** For a continuation: the action record that it carries on, and the hash of the state that the tool gave. */
  continues: v.optional(v.strictObject({ of: whole, state: hex32 })),
  /** For a refused call: what was presented. */
  presented: v.optional(v.strictObject({ hash: hex32, bytes: whole })),
  /** For a call that a served gate admitted: the hash of the secret that its outcome must show. */
  ticket: v.optional(hex32),
};

/**
 * The verdicts after which a call is made. Only `allowed` says that it was authorised. An `unauthenticated` call had no
 * proof, and an `observed` one was let through though its token would have refused it.
 */
export const WENT_AHEAD: readonly string[] = ["allowed", "unauthenticated", "observed"];

/** Whether a call with a proof went ahead, and so spent that proof. */
export const spentProof = (verdict: string): boolean => verdict === "allowed" || verdict === "observed";

/** Whether an action record is the start of a run. It is then no call of any of the token's actions. */
export const startsRun = ({ gate }: { readonly gate: string }): boolean => gate === "run";

const grant = { kind: v.literal("grant"), id: hex32, agent: did, delegator: did, token: v.string() };

const outcome = {
  kind: v.literal("outcome"),
  /** The number of the action record. */
  of: whole,
  /** `exit 0`, `signal SIGTERM`, `ok`, `error` and the like. */
  status: v.string(),
  duration_ms: whole,
  output: v.nullable(hex32),
  /** The tool asked for more input, so the same invocation may come once more with this state. */
  awaits: v.optional(v.strictObject({ instruction: hex32, state: hex32 })),
  /** The secret whose hash is in the action record. */
  ticket: v.optional(hex32),
};

const statement = v.string();

/** `file` is where the gate keeps its own copy of the policy. */
const kernel = { kind: v.literal("kernel"), statement, policy: v.string(), file: v.nullable(v.string()) };

const kind = <E extends v.ObjectEntries>(entries: E): v.StrictObjectSchema<typeof header & E, undefined> =>
  v.strictObject({ ...header, ...entries });

export const PAYLOAD_SHAPES = {
  action: kind(action),
  grant: kind(grant),
  outcome: kind(outcome),
  revocation: kind({ kind: v.literal("revocation"), statement }),
  approval: kind({ kind: v.literal("approval"), statement }),
  assessment: kind({ kind: v.literal("assessment"), statement }),
  pause: kind({ kind: v.literal("pause"), statement }),
  resume: kind({ kind: v.literal("resume"), statement }),
  kernel: kind(kernel),
  /** `call` is that of the erased record, which can no longer be shown to an approver. */
  erasure: kind({ kind: v.literal("erasure"), statement, call: v.optional(hex32) }),
  prune: kind({ kind: v.literal("prune"), statement }),
  /** A request for a token. `last` is the id of the last token that a root gave the key. */
  request: kind({ kind: v.literal("request"), agent: did, statement, last: v.nullable(hex32) }),
  /** A root's answer to the request in record `of`: the id of a token on record, or a signed denial. */
  reply: kind({
    kind: v.literal("reply"),
    of: whole,
    agent: did,
    by: did,
    token: v.optional(hex32),
    denial: v.optional(statement),
  }),
};

export type RecordKind = keyof typeof PAYLOAD_SHAPES;
export type Payload<K extends RecordKind = RecordKind> = v.InferInput<(typeof PAYLOAD_SHAPES)[K]>;
/** A record's payload without the header that the recorder adds. */
export type Body<K extends RecordKind = RecordKind> = K extends RecordKind
  ? Omit<Payload<K>, keyof typeof header>
  : never;

export const attachmentShape = v.strictObject({
  /** The invocation's envelope, and the key that it verified under. */
  invocation: v.optional(v.string()),
  invoker_key: v.optional(hex32),
  /** The statements that came with the proof. */
  approvals: v.optional(v.array(statement)),
  assessments: v.optional(v.array(statement)),
  beliefs: v.optional(v.array(v.string())),
  /** What the guard said that the call touches. */
  touches: v.optional(v.string()),
  /** The arguments of a call that had no proof. */
  args: v.optional(v.string()),
  /** A proof that did not verify, as it was presented. */
  proof: v.optional(v.string()),
  message: v.optional(v.string()),
});

export type Attachment = v.InferInput<typeof attachmentShape>;
