/** The protocol: tokens, statements and the verifier. It reads no file, clock or network. */

export { LIMITS } from "./base/limits.js";
export {
  attempt,
  caught,
  clip,
  kindOf,
  quote,
  Refusal,
  type RefusalCode,
  type RefusalDetails,
  type RefusalTopic,
  within,
} from "./base/refusal.js";
export { escapeControls, escapeUnits } from "./base/text.js";
export { formatDuration, formatTime, parseDuration, parseTypedTime } from "./base/time.js";
export { toRefusal, usage } from "./base/usage.js";
export type { ArgRule } from "./caveats/arg.js";
export { type DecayTable, describeTable } from "./caveats/decay.js";
export { ACTION_CLASSES, type ActionClass } from "./caveats/definition.js";
export { type Caveat, caveatLines, describeCaveat, entriesOf, isPortable, valuesOfType } from "./caveats/index.js";
export { pathKey } from "./caveats/paths-and-hosts.js";
export { describeRule } from "./caveats/rules/index.js";
export { parseOnlyArgs, readNumber, scalarOf } from "./caveats/rules/parse.js";
export { parseRule, type Rule } from "./caveats/where.js";
export type { AnySigner, Did, Signer } from "./crypto/identity.js";
export { type Signed, type Statement, type StatementType, typeOf } from "./crypto/statement.js";
export { type RootSet, rootsAt } from "./crypto/terms.js";
export { verifierKey } from "./crypto/verifier-key.js";
export { expand } from "./json/compact.js";
export { compare } from "./json/decimal.js";
export { type Document, readDocument, toCompact } from "./json/input.js";
export { splitLines } from "./json/lines.js";
export { parseJson } from "./json/parse.js";
export { anyObject, HEX_32_PATTERN, shaped } from "./json/shape.js";
export { isObject, type Json, type JsonNumber } from "./json/value.js";
export { writeJson } from "./json/write.js";
export { type Denial, FREEZE, type Freeze, type Kernel, kernelHash } from "./kernel/policy.js";
export { passBelief, signBelief } from "./mint/belief.js";
export { type Grant, grantCaveats } from "./mint/grant.js";
export { helperCaveats } from "./mint/helper.js";
export { attenuate, checkAttenuation, delegate, type InvokeOptions, invokeUnder, soleAudience } from "./mint/mint.js";
export { parseDecay, parsePinned, splitPair } from "./mint/typed.js";
export { maskedForShow } from "./secrets/mask.js";
export { APPROVAL, type Approval } from "./statements/approval.js";
export { ASSESSMENT } from "./statements/assessment.js";
export { type Belief, openBelief, signersOf } from "./statements/belief.js";
export { REVOCATION, type Revocation, revokeLink } from "./statements/revocation.js";
export { isSealType } from "./statements/revocation-list.js";
export { caveatsWanted, renewalOf, type Wanted } from "./statements/token-request.js";
export { type Chain, caveatsOf, type Invocation } from "./token/chain.js";
export { nearEnd } from "./token/life.js";
export { helperNamesOf } from "./token/named.js";
export { type Remaining, remainingOf } from "./token/remaining.js";
export { rightsOf } from "./token/rights.js";
export { claimedKind, type Proof } from "./token/wire.js";
export { authenticate, notHolder, openToken } from "./verify/authenticate.js";
export { checkLists, DEFAULT_MAX_AGE } from "./verify/decide.js";
export type { Call } from "./verify/inputs.js";
export { chainIn, underOwnRoot } from "./verify/own-root.js";
export {
  type ChainResult,
  chainResult,
  checkOwnProof,
  type Verdict,
  type VerificationResult,
  verificationResult,
} from "./verify/verify.js";
