/** The library names no flags, so the hints that name them are added here. */

import { Refusal, type RefusalCode, type RefusalTopic } from "../../core/index.js";

type Wording = Readonly<Partial<Record<RefusalCode | RefusalTopic, string>>>;

/** For a call that waits in no ledger. Of one that does, the hint is the whole command. */
const ROOT_ANSWERS = "the root can allow this one call, by giving the proof's file to trustchain approve";

const HINTS: Wording = {
  assessment_missing: "have it assessed with trustchain mediate, then give that file to invoke with --assessment",
  assessment_invalid: "have it assessed with trustchain mediate, then give that file to invoke with --assessment",
  doubted: ROOT_ANSWERS,
  scope_decayed: ROOT_ANSWERS,
  approval_required:
    "each approver answers by giving the proof's file to trustchain approve, with their --key and the --root",
  root_approval: ROOT_ANSWERS,
  audience_not_allowed: "both invoke and verify take --audience NAME",
  audience_mismatch: "both invoke and verify take --audience NAME",
  token_expired: "ask the link's issuer for a new token; at a served gate, trustchain request asks a root",
  depth_exceeded: "ask the link's issuer for a token with a greater --depth",
  unfrozen: "a root must freeze it with trustchain kernel freeze, giving the file and their --key",
  recorder_revoked: "make a new key, and name it with --recorder or the recorder setting",
  cannot_approve: "leave out --auto-approve",
  needs_ledger: "use verify --record, exec or mcp guard",
  too_old: "sign a fresh proof; to examine an old one, give verify the time with --at",
  paused: "wait; only a root can end a pause, with trustchain resume",
  unbound_by_command:
    "pass it as '{NAME}', pin the whole call with --args, or accept it as a claim with --declared NAME",
  unbound_by_tool:
    "aim the rule at the tools that take the argument, or start the guard with --declared NAME to accept it as a claim",
  resource_missing: "add --arg resource=NAME",
  cost_missing: "add --arg cost=NUMBER",
  method_closed: "see its --allow-method",
  empty_list:
    "fetch it again; if nothing is revoked yet, have a root seal the empty file with trustchain revoke --seal, giving their --key and the --list",
  unknown_root: "if your gates do trust it, say so with --root",
  recorder_is_parent: "name another --recorder",
  plain_http:
    "if a proxy in front ends TLS, give --behind-tls; otherwise listen on loopback, or give serve --tls-cert and --tls-key",
  seal_unusable:
    "fetch the current list, or have the root seal it with trustchain revoke --seal, giving their --key and the --list",
  token_for_proof: "sign a call with trustchain invoke, or check the token alone with verify --token",
  two_classes: "name it under only one of --action, --read and --reversible",
  erase_archived: "give its folder with --archive, and do so for each copy of it",
  in_archive: "give its folder with --archive",
  too_much_evidence: "narrow it with --since, --until or --action, or hand over the whole log",
  ledger_for_log: "give it with --ledger",
  checkpoint_for_log: "give it with --checkpoint",
  no_actions: "add --action, --read or --reversible",
  no_bounds: "add --resource PATTERN or --where RULE, or choose --any-resource",
};

const MESSAGES: Wording = {
  compromise_to_come: "--compromised-at is in the future",
  bounds_contradict: "--any-resource contradicts --resource",
};

/** The flags with which to follow the hint of an audit's problem, by its code. */
const PROBLEM_FLAGS: Readonly<Record<string, string>> = {
  archived: "--archive",
  record_missing: "--archive",
  redacted: "--allow-redacted",
  checkpoint_unsigned: "--recorder",
  untrusted_recorder: "--recorder or --root",
  snapshot_unsigned: "--archive or --root",
};

export function withFlags<T extends { readonly code: string; readonly hint?: string }>(problem: T): T {
  const flags = PROBLEM_FLAGS[problem.code];
  return flags && problem.hint ? { ...problem, hint: `${problem.hint} (use ${flags})` } : problem;
}

/** For a command that knows a better hint than the one for the refusal's topic. */
export const withHint = ({ code, message, details }: Refusal, hint: string): Refusal =>
  new Refusal(code, message, { ...details, topic: undefined, hint });

/** The refusal in the command line's words. It is looked up by its topic if it has one, and otherwise by its code. */
export function withHints(refusal: Refusal): Refusal {
  const { code, message, details } = refusal;
  const key = details.topic ?? code;
  if (!HINTS[key] && !MESSAGES[key]) return refusal;
  return new Refusal(code, MESSAGES[key] ?? message, { ...details, hint: HINTS[key] ?? details.hint });
}
