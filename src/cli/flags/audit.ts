/** The flags that say what an audit trusts, and which records a question is about. */

import { FINDINGS, type Filter, type FindingType, type Selection, VERDICT_CLASSES } from "../../audit/index.js";
import { kindOf, usage } from "../../core/index.js";
import { RUN_ID } from "../../ledger/index.js";
import type { Operand } from "../framework/command.js";
import { type Given, many, one, setting, toggle, type Value } from "../framework/flag.js";
import { readToken } from "../io/documents.js";
import { READER_FLAGS } from "./gate.js";
import { NAMES } from "./grant.js";
import { findIdentity } from "./keys.js";
import { LEDGER_FLAG } from "./ledger.js";
import { choice, FILE, KEY, listOf, PAST, parsed } from "./values.js";
import { VERIFIER_FLAGS } from "./verifier.js";

export const LOGS: Operand = {
  syntax: "[log...]",
  help: "custody logs, gzipped or not, or - for stdin (default: the ledger)",
  completes: "file",
};

export const LOG: Operand = { ...LOGS, syntax: "[log]", help: "a custody log, or - for stdin (default: the ledger)" };

export const FOLDER: Value<string> = { ...FILE, name: "dir" };

/** Those of a command that can use no served gate. */
export const OWN_AUDIT_FLAGS = {
  root: setting(many(KEY, "a root to trust; it vouches for each recorder whose kernel it froze")),
  recorder: setting(many(KEY, "a recorder to trust (for a ledger, the home's own is trusted too)")),
  checkpoint: many(FILE, "a checkpoint that the log must match"),
  audited: many(FILE, "a checkpoint that an earlier audit passed: go on from there, to save time"),
  revocations: {
    ...VERIFIER_FLAGS.revocations,
    help: "a revocation list, for what was learned elsewhere: a file, or a URL",
  },
  archive: one(FOLDER, "the folder of a pruned ledger's archives: read its whole history"),
  allowRedacted: toggle("accept allowed calls whose arguments were dropped"),
  ...LEDGER_FLAG,
};

export const AUDIT_FLAGS = { ...OWN_AUDIT_FLAGS, ...READER_FLAGS };

export const FINDING_TYPES = Object.keys(FINDINGS) as FindingType[];

export const FAIL_ON_FLAG = {
  failOn: many<FindingType | "any" | "none">(
    listOf(choice("finding", [...FINDING_TYPES, "any", "none"])),
    `findings that fail the audit: any, none, or some of ${FINDING_TYPES.join(", ")} (default: wrongly-allowed)`,
  ),
};

/** `signedNow` is a checkpoint that the command has just got from a served gate. */
export type AuditFlags = Given<typeof AUDIT_FLAGS & typeof FAIL_ON_FLAG> & { readonly signedNow?: string };

/** Naming findings adds to the default, so that asking for more never checks less. */
export function failingFindings({ failOn = [] }: AuditFlags): FindingType[] {
  if (failOn.includes("none") && failOn.length > 1) throw usage("--fail-on none cannot be given with other findings");
  if (failOn.includes("none")) return [];
  return FINDING_TYPES.filter((type) => type === "wrongly-allowed" || failOn.includes("any") || failOn.includes(type));
}

const VERDICT: Value<string> = {
  ...parsed("verdict", `one of ${VERDICT_CLASSES.join(", ")}, or a refusal's code`, (word) =>
    VERDICT_CLASSES.some((name) => name === word) || kindOf(word) ? word : undefined,
  ),
  completes: VERDICT_CLASSES,
};

const RUN: Value<string> = parsed("id", "a run's id, the start of one, or last", (word) =>
  RUN_ID.test(word) ? word : undefined,
);

/** These choose a part of a log. */
export const SELECTION_FLAGS = {
  run: one(RUN, "only this run: its id, the start of its id, or last"),
  agent: one(KEY, "only this agent's calls and tokens"),
  since: one(PAST, "only records from this time on: a time, a date, or how long ago"),
};

export async function selectionOf({ run, agent, since }: Given<typeof SELECTION_FLAGS>): Promise<Selection> {
  return { run, agent: agent && (await findIdentity(agent)).did, since };
}

export const FILTER_FLAGS = {
  agent: SELECTION_FLAGS.agent,
  descendants: toggle("with --agent: those of every agent below it too"),
  action: many<string>(NAMES, "only calls of these actions"),
  token: one({ ...FILE, name: "token" }, "only this token and those below it: a file, or 8 or more digits of its id"),
  verdict: many<string>(
    listOf(VERDICT),
    `only calls that were ${VERDICT_CLASSES.join(", ")}, or had this refusal code`,
  ),
  since: SELECTION_FLAGS.since,
  until: one(PAST, "only records up to this time"),
};

export async function filterOf(flags: Given<typeof FILTER_FLAGS>): Promise<Filter> {
  const { agent, descendants, action: actions, token, verdict: verdicts, since, until } = flags;
  if (descendants && !agent) throw usage("--descendants needs --agent");
  if (since !== undefined && until !== undefined && since > until) throw usage("--since is after --until");
  const id = token && (/^[0-9a-f]{8,64}$/i.test(token) ? token.toLowerCase() : (await readToken(token)).leaf.id);
  return { agent: agent && (await findIdentity(agent)).did, descendants, actions, token: id, verdicts, since, until };
}
