/** What people do to a gate: answer a waiting call or a request for a token, revoke, pause, freeze a kernel, erase, prune, and lend a helper a token. */

export {
  checkMayAnswer,
  type Reviewable,
  type ReviewSources,
  reviewProof,
  signAnswer,
  stillNeeded,
} from "./approve.js";
export type { Carried } from "./carry.js";
export { freezeKernel, kernelState, signFreeze } from "./freeze.js";
export { type Artefact, artefactIn, tokenStanding } from "./inspect.js";
export { kernelCopyAt } from "./kernel-copy.js";
export { checkKernelMeant } from "./kernel-file.js";
export { writeStarterKernel } from "./kernel-starter.js";
export { isStrangerTo } from "./known-roots.js";
export { HelperToken, type HelperTokenEnd, narrowerOf } from "./lend.js";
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
export { coveredWith, newestFirst, whoCanAllow } from "./questions.js";
export { parseStatements } from "./recording.js";
export type { WaitingCall } from "./requests.js";
export { type RevocationReach, reachOfRevocation, revokeKeyNow } from "./revoke.js";
export type { WaitingRequest } from "./token-requests.js";
export { warningsFor } from "./token-warnings.js";
export { waitingCalls } from "./waiting-list.js";
export { watchCalls } from "./watch.js";
