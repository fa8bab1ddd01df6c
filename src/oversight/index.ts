/** What the command line may use of this folder. */

export {
  checkMayAnswer,
  type Inbox,
  type Reviewable,
  reviewProof,
  signAnswer,
  stillNeeded,
} from "./approve.js";
export { type Carried, carryIn } from "./carry.js";
export { type Clerk, clerkOf } from "./clerk.js";
export { freezeKernel, kernelState, signFreeze } from "./freeze.js";
export { type Artefact, artefactIn, tokenStanding } from "./inspect.js";
export { kernelCopyAt } from "./kernel-copy.js";
export { checkKernelMeant } from "./kernel-file.js";
export { writeStarterKernel } from "./kernel-starter.js";
export { isStrangerTo } from "./known-roots.js";
export { Loan, type LoanOptions, type Repaid } from "./lend.js";
export { appendToList, sealListFile, watchLists } from "./list-file.js";
export {
  openPauses,
  type PauseOptions,
  pauseCalls,
  pausesInForce,
  resumeCalls,
  signPause,
  signResume,
} from "./pause.js";
export { checkpointNow, type LedgerAccess, parseStatements, storeStatement, storeToken } from "./recording.js";
export type { WaitingCall } from "./requests.js";
export { type RevocationReach, reachOfRevocation, revokeKeyNow } from "./revoke.js";
export { ledgerWarningsFor, warningsFor } from "./token-warnings.js";
export { waitingCalls } from "./waiting-list.js";
export { type Requests, requestsIn, watchCalls } from "./watch.js";
