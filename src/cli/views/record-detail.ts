/** One record, and the chain of authority behind it. */

import { type RecordDetail, rowOf } from "../../audit/index.js";
import { writeJson } from "../../core/index.js";
import { beliefsOf, isRedacted } from "../../ledger/index.js";
import { columns, type Line, styled } from "../io/terminal.js";
import { attachedLines, beliefJson } from "./belief.js";
import { chainLines, intentLines, intentsJson, linksJson } from "./chain.js";
import { fateText } from "./fate.js";
import type { Names } from "./names.js";

export function detailJson(about: RecordDetail, who: Names): object {
  const { record, chain, invocation, outcome, findings } = about;
  const call = record.payload.kind === "action" ? record.payload : undefined;
  return {
    record: { ...rowOf(about), fate: about.fate },
    root_did: chain?.root ?? null,
    links: chain ? linksJson(chain, who) : [],
    intents: chain ? intentsJson(chain) : [],
    inputs: invocation?.inputs ?? [],
    beliefs: beliefsOf(record.attachment, invocation?.inputs).map(beliefJson),
    approved_by: call?.approvals?.map(({ by }) => by) ?? [],
    level: call?.level ?? null,
    outcome: outcome
      ? { record: outcome.seq, status: outcome.status, duration_ms: outcome.duration_ms, output: outcome.output }
      : null,
    findings,
    payload: record.payload,
  };
}

export function detailLines(about: RecordDetail, names: Names): Line[] {
  const { record, chain, invocation, outcome, findings } = about;
  const who = names.in(chain);
  const { seq, time, kind, verdict, code, agent, claimed_agent: claimed, action, args, detail, rule } = rowOf(about);
  const call = record.payload.kind === "action" ? record.payload : undefined;
  const dropped = findings.some(({ type }) => type === "erased") ? "erased" : "redacted";
  const missing = isRedacted(record) ? dropped : "not kept";
  const isBlocked = verdict === "refused" || verdict === "cannot-decide";
  const rows = [
    ["time", time],
    ["agent", agent ? who.full(agent) : claimed && `claims to be ${who.full(claimed)}, which did not verify`],
    ["action", action],
    ["arguments", call && (args === null && !invocation ? missing : writeJson(args))],
    ...(invocation?.inputs ?? []).map((hash, at) => [at === 0 ? "relied on" : "", hash]),
    ["approved by", call?.approvals?.map(({ by }) => who.full(by)).join(", ")],
    ["assessed", call?.level !== undefined && `at level ${call.level}, which is a mediator's opinion`],
    [code ? "cause" : "detail", !call?.approvals && detail && who.within(detail)],
    ["rule", rule && who.within(rule)],
    ["fate", about.fate && fateText(about.fate, who.full)],
    ["outcome", outcome && `${outcome.status}, after ${outcome.duration_ms} ms (record ${outcome.seq})`],
    ["output", outcome?.output],
    ["gate", call && `${call.gate}${call.audience === null ? "" : `, named ${call.audience}`}`],
    ["run", call?.run],
    ["kernel", record.payload.kernel],
    ["recorded by", who.full(record.recorder)],
  ];
  return [
    [
      styled("bold", `record ${seq}: ${verdict ?? kind}`),
      code ? ` (${code})` : "",
      isBlocked ? ", and blocked before it ran" : "",
    ],
    ...columns(
      rows.filter((row): row is string[] => Boolean(row[1])),
      "  ",
    ),
    ...findings.map(({ type, message }) => [styled("yellow", `  ${type}: `), who.within(message)]),
    ...(chain
      ? [
          "",
          verdict === "allowed" && action !== null ? "Authorised by:" : "Under this chain:",
          ...chainLines(chain, who),
          ...intentLines(chain, invocation, who),
        ]
      : []),
    ...attachedLines(beliefsOf(record.attachment, invocation?.inputs), who),
  ];
}
