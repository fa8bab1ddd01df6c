/** What an audit says first: the gravest thing that it found. The terminal and the report both lead with this. */
import { closedOptions } from "../../../core/base/options.js";
import type { Audit, AuditResult } from "../../check/audit.js";
import type { Observer } from "../../check/log-audit.js";
import { gravest, type Problem } from "../../check/problem.js";
import { Calls } from "./calls.js";
import { BY_GRAVITY, findingIncident } from "./from-findings.js";
import { pauseIncidents, revocationIncidents } from "./from-keys.js";
import { counted, countedWere, figure, type HeadlineOptions, type Incident } from "./incident.js";
import type { Audited } from "./key-state.js";

export type Headline = {
  /** `broken` and `incomplete` are about a log itself. With `grave` and `review`, the text is the first incident's. */
  readonly level: "broken" | "incomplete" | "grave" | "review" | "quiet";
  readonly text: string;
  /** How far the logs can be believed. */
  readonly integrity: string;
  /** What the verified records show, the gravest first. */
  readonly incidents: readonly Incident[];
};

/** A finding that fails the audit must not hide that a log could not be read. */
const faultOf = ({ error, logs }: AuditResult): Problem | undefined =>
  error?.kind === "Findings" ? gravest(logs.map(({ problem }) => problem ?? undefined)) : error;

function faultText({ logs }: AuditResult, { code, kind }: Problem): string {
  const log = logs.length > 1 ? "A log" : "The log";
  if (code === "untrusted_recorder") return `${log} is signed by a key that is not trusted`;
  return kind === "Tampered" ? `${log} was tampered with` : `${log} could not be fully checked`;
}

function integrityOf({ logs, records }: AuditResult, fault: Problem | undefined): string {
  const verified = counted(records, "record");
  const [cut] = logs.flatMap(({ pruned }) => pruned?.to ?? []);
  const rest =
    cut === undefined
      ? ""
      : ` ${logs.length > 1 ? "Pruned records" : `Records 1 to ${cut} were pruned, and`} were not read.`;
  if (!fault) return `${logs.length > 1 ? "The logs are" : "The log is"} intact: ${verified} verified.${rest}`;
  if (records === 0) return "No record could be verified.";
  if (logs.some(({ problem }) => problem))
    return `This audit covers only the ${verified} that verified. It says nothing of any other.`;
  return fault.kind === "Tampered"
    ? "The records are correctly signed, but may not be the true history."
    : `${verified} verified, but not every call could be decided again.`;
}

function quietText({ result, calls }: Audited): string {
  if (result.records === 0) return "All quiet: there are no records yet";
  const allowed = calls.count("allowed");
  const refused = calls.count("refused");
  const went = allowed > 0 ? countedWere(allowed, "call") : "no call was";
  const since = result.logs.some(({ pruned }) => pruned) ? " since the prune" : "";
  return `All quiet${since}: ${went} allowed${refused > 0 ? ` and ${figure(refused)} refused` : ""}, with no findings`;
}

async function incidentsOf(audited: Audited): Promise<Incident[]> {
  const counts = audited.result.finding_counts;
  const revoked = audited.result.records > 0 ? await revocationIncidents(audited) : [];
  const damaging = revoked.filter(({ grave }) => grave);
  const found = BY_GRAVITY.flatMap((type) => {
    const count = counts[type] ?? 0;
    if (count === 0) return [];
    if (type !== "after-compromise") return findingIncident(type, count, audited.calls);
    const isTold = damaging.reduce((sum, leak) => sum + leak.count, 0) >= count;
    return isTold ? damaging : [...damaging, findingIncident(type, count, audited.calls)];
  });
  const paused = (await pauseIncidents(audited)).filter((pause) => revoked.every(({ key }) => key !== pause.key));
  return [
    ...found.filter(({ grave }) => grave),
    ...revoked.filter(({ grave, type }) => !grave && type === "leak"),
    ...paused,
    ...revoked.filter(({ type }) => type === "revocation"),
    ...found.filter(({ grave }) => !grave),
  ];
}

const checkOptions = closedOptions<HeadlineOptions>("the headline's options", { nameOf: "any", now: "any" });

/** Runs the audit. `onRecord` is for a caller that gathers more in the same run. */
export async function headlineOf(
  audit: Audit,
  options: HeadlineOptions,
  onRecord?: Observer["onRecord"],
): Promise<{ result: AuditResult; headline: Headline }> {
  const audited = await auditedOf(audit, options, onRecord);
  return { result: audited.result, headline: await headlineFrom(audited) };
}

/** Runs the audit, and keeps what a headline is made from. */
export async function auditedOf(
  audit: Audit,
  options: HeadlineOptions,
  onRecord?: Observer["onRecord"],
): Promise<Audited> {
  checkOptions(options);
  const { nameOf, now } = options;
  audit.rewind();
  const calls = new Calls(audit.scratch);
  const result = await audit.run({
    onRecord(reviewed) {
      calls.take(reviewed);
      onRecord?.(reviewed);
    },
    tables: onRecord ? undefined : ["callers"],
  });
  calls.settle(result.logs);
  return { audit, result, calls, nameOf, now };
}

export async function headlineFrom(audited: Audited): Promise<Headline> {
  const { result } = audited;
  const fault = faultOf(result);
  const incidents = await incidentsOf(audited);
  const [first] = incidents;
  const lead: Pick<Headline, "level" | "text"> = fault
    ? { level: fault.kind === "Tampered" ? "broken" : "incomplete", text: faultText(result, fault) }
    : first
      ? { level: first.grave ? "grave" : "review", text: first.text }
      : { level: "quiet", text: quietText(audited) };
  return { ...lead, integrity: integrityOf(result, fault), incidents };
}
