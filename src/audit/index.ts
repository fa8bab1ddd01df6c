/**
 * Checks custody logs with public keys alone, and answers questions about them. `check/` verifies the records and
 * decides each allowed call again, `queries/` says who did what, and `evidence/` hands records to someone else.
 */

export { withArchives } from "./check/archives.js";
export { Audit, type AuditOptions, type AuditResult, prunedGaps } from "./check/audit.js";
export { FINDINGS, type FindingType } from "./check/findings.js";
export type { LogSummary } from "./check/log-audit.js";
export { type LogFiles, openLogs } from "./check/log-file.js";
export { patientLedger } from "./check/patient-ledger.js";
export { ROLES } from "./check/reliance.js";
export { SnapshotFolder } from "./check/snapshot-folder.js";
export { ledgerSource } from "./check/source.js";
export { VERDICT_CLASSES } from "./check/tally.js";
export { checkEvidence, type EvidenceResult } from "./evidence/evidence-check.js";
export { exportEvidence } from "./evidence/export.js";
export { exportLog, importLog } from "./evidence/transfer.js";
export { Cursor } from "./queries/cursor.js";
export { type Exposure, exposureOf, type Reach } from "./queries/exposure.js";
export type { Fate } from "./queries/fates.js";
export { type Headline, headlineOf } from "./queries/incident/headline.js";
export type { ActionCalls, Incident } from "./queries/incident/incident.js";
export { isIndexed, type Listed, type ListOptions, listIndexed, listRecords } from "./queries/listing.js";
export { type RecordDetail, recordDetailOf } from "./queries/record-detail.js";
export { type Filter, type RecordRow, rowOf } from "./queries/rows.js";
export { type Run, runsOf } from "./queries/runs.js";
export type { Selection } from "./queries/selection.js";
export { type ListedToken, tokensOf } from "./queries/tokens.js";
export { type Step, traceOf } from "./queries/trace.js";
