/** The library's public names. The manual shows each one, and a name that a release's manual shows keeps working. */

export { withArchives } from "./audit/check/archives.js";
export { Audit, type AuditOptions, type AuditResult } from "./audit/check/audit.js";
export type { Finding, FindingType } from "./audit/check/findings.js";
export { openLogs } from "./audit/check/log-file.js";
export { ledgerSource, logSource, type Source } from "./audit/check/source.js";
export { checkEvidence, type EvidenceResult } from "./audit/evidence/evidence-check.js";
export { exportEvidence } from "./audit/evidence/export.js";
export { Cursor } from "./audit/queries/cursor.js";
export { type Exposure, exposureOf } from "./audit/queries/exposure.js";
export { type Headline, headlineOf } from "./audit/queries/incident/headline.js";
export { type ListOptions, listRecords } from "./audit/queries/listing.js";
export { type RecordDetail, recordDetailOf } from "./audit/queries/record-detail.js";
export type { RecordRow } from "./audit/queries/rows.js";
export { traceOf } from "./audit/queries/trace.js";
export { type EraseOptions, eraseRecord } from "./audit/retention/erase.js";
export { type PruneOptions, pruneLedger } from "./audit/retention/prune.js";
export { LIMITS } from "./core/base/limits.js";
export { Refusal, type RefusalCode, type RefusalKind } from "./core/base/refusal.js";
export type { DecayTable } from "./core/caveats/decay.js";
export type { ActionClass } from "./core/caveats/definition.js";
export { type Caveat, describeCaveat } from "./core/caveats/index.js";
export { parseRule, type Rule } from "./core/caveats/where.js";
export {
  type AnySigner,
  type AsyncSigner,
  type Did,
  didOf,
  generateSeed,
  type Signer,
  signerFromSeed,
} from "./core/crypto/identity.js";
export { verifierKey } from "./core/crypto/verifier-key.js";
export { type Document, toCompact } from "./core/json/input.js";
export { parseJson } from "./core/json/parse.js";
export { type Json, type JsonObject, RawNumber } from "./core/json/value.js";
export { writeJson } from "./core/json/write.js";
export type { Kernel } from "./core/kernel/policy.js";
export { type BeliefOptions, passBelief, signBelief } from "./core/mint/belief.js";
export { type Grant, grantCaveats } from "./core/mint/grant.js";
export { attenuate, delegate, type InvokeOptions, invoke, type LinkOptions } from "./core/mint/mint.js";
export { type AnswerOptions, type Approval, signApproval } from "./core/statements/approval.js";
export type { Assessment } from "./core/statements/assessment.js";
export type { Belief, BeliefWire } from "./core/statements/belief.js";
export type { Authenticated } from "./core/statements/proof.js";
export { type Revocation, revokeKey, revokeLink } from "./core/statements/revocation.js";
export { parseRevocationList, type RevocationList, sealList } from "./core/statements/revocation-list.js";
export type { Chain, Invocation, Link } from "./core/token/chain.js";
export { type Rights, rightsOf } from "./core/token/rights.js";
export type { Proof, Token } from "./core/token/wire.js";
export { authenticate, openToken } from "./core/verify/authenticate.js";
export { type BeliefPolicy, verifyBelief } from "./core/verify/belief.js";
export { type Decision, decide } from "./core/verify/decide.js";
export type { Call, Facts, Policy } from "./core/verify/inputs.js";
export {
  type Verdict,
  type VerificationResult,
  type VerifyOptions,
  verifyProof,
  verifyToken,
} from "./core/verify/verify.js";
export { Gate } from "./gate/gate.js";
export type { Admission, Attempt, Gatekeeper, Outcome } from "./gate/gatekeeper.js";
export { remoteClerk, remoteRequests } from "./gate/handle/served.js";
export type { GateOptions } from "./gate/options.js";
export { type ConnectionOptions, GateConnection } from "./gate/remote/connection.js";
export { RemoteGate, type RemoteGateOptions } from "./gate/remote/gate.js";
export { remoteLedger } from "./gate/remote/ledger.js";
export type { Guarded } from "./gate/step.js";
export { recordedCalls, type SampleCall } from "./grants/calls.js";
export { type GrantFile, grantFrom, parseGrantFile, readGrantFile } from "./grants/file.js";
export { suggestGrant } from "./grants/suggest.js";
export { type TestedCall, testGrant } from "./grants/test.js";
export { guardFunction } from "./guards/function.js";
export { type McpAuthMode, parseAuthMode } from "./guards/mcp/guard/modes.js";
export {
  type McpAuthOutcome,
  type McpToolCallOptions,
  type McpVerifyOptions,
  verifyMcpCall,
  verifyMcpToolCall,
} from "./guards/mcp/guard/verify.js";
export { createMcpProof, extractProof, injectProof, PROOF_META } from "./guards/mcp/protocol/proof.js";
export { REFUSAL_META } from "./guards/mcp/protocol/refusals.js";
export {
  type McpTransport,
  type SigningOptions,
  signingTransport,
  VERIFIED_META,
  verifyingTransport,
} from "./guards/mcp/sdk.js";
export { createKey } from "./keys/create.js";
export { type Identity, type KeyOptions, loadIdentity } from "./keys/find.js";
export { loadRecorder, loadSigner } from "./keys/load-signer.js";
export { commandSigner } from "./keys/signers/command.js";
export { sshAgentSigner } from "./keys/signers/ssh-agent.js";
export { parseTrustFile, type TrustFile, watchTrust } from "./keys/trust-file.js";
export type { Ledger } from "./ledger/ledger.js";
export { createLedger, openLedger } from "./ledger/stores/index.js";
export { type Checkpoint, parseCheckpoint, signCheckpoint, treeHeadOf } from "./ledger/tree/checkpoint.js";
export {
  checkConsistency,
  checkInclusion,
  proveConsistency,
  proveInclusion,
  type TreeHead,
} from "./ledger/tree/merkle-proofs.js";
export { type AssessOptions, assess, type Mediated } from "./mediation/assess.js";
export { type Comparison, compareFindings } from "./mediation/compare.js";
export type { Findings } from "./mediation/findings.js";
export { type Material, materialOf, type Question } from "./mediation/material.js";
export { challenge, challengeAll, type Model } from "./mediation/model.js";
export { promptFor } from "./mediation/prompt.js";
export { answerCall, type Reviewable, reviewProof, signAnswer } from "./oversight/approve.js";
export { carryIn } from "./oversight/carry.js";
export type { Clerk } from "./oversight/clerk.js";
export { freezeKernel } from "./oversight/freeze.js";
export { kernelCopyAt } from "./oversight/kernel-copy.js";
export { parseKernelFile } from "./oversight/kernel-file.js";
export { sealListFile, watchLists } from "./oversight/list-file.js";
export { pauseCalls, pausesInForce, resumeCalls } from "./oversight/pause.js";
export { type LedgerAccess, storeStatement, storeToken } from "./oversight/recording.js";
export { waitingCalls } from "./oversight/waiting-list.js";
export { type Served, type ServeOptions, serveGate } from "./server/serve.js";
