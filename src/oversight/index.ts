/** What the command line may use of this folder. */

export {
  checkMayAnswer,
  type Inbox,
  type Reviewable,
  reviewProof,
  signAnswer,
  stillNeeded,
  waitingCalls,
} from "./approve.js";
export { freezeKernel, kernelState, signFreeze } from "./freeze.js";
export { type Artefact, artefactIn, tokenStanding } from "./inspect.js";
export { kernelCopyAt } from "./kernel-copy.js";
export { writeStarterKernel } from "./kernel-starter.js";
export { isStrangerTo } from "./known-roots.js";
export { appendToList, sealListFile, watchLists } from "./list-file.js";
export { pauseCalls, pausesInForce, type Recorded, resumeCalls } from "./pause.js";
export {
  checkpointNow,
  type LedgerAccess,
  parseStatements,
  storeStatement,
  storeStatements,
  storeToken,
} from "./recording.js";
export type { WaitingCall } from "./requests.js";
export { reachOfRevocation, revokeKeyNow } from "./revoke.js";
export { warningsFor } from "./token-warnings.js";
