/** `trustchain/verify`: the verifier alone, for any runtime. Nothing that it reaches may use Node. */

export { LIMITS } from "./core/base/limits.js";
export { Refusal, type RefusalCode, type RefusalKind } from "./core/base/refusal.js";
export { type Caveat, describeCaveat } from "./core/caveats/index.js";
export { type Did, didOf } from "./core/crypto/identity.js";
export type { Document } from "./core/json/input.js";
export { parseJson } from "./core/json/parse.js";
export { type Json, type JsonObject, RawNumber } from "./core/json/value.js";
export { writeJson } from "./core/json/write.js";
export type { Kernel } from "./core/kernel/policy.js";
export type { Belief } from "./core/statements/belief.js";
export type { Authenticated } from "./core/statements/proof.js";
export type { Revocation } from "./core/statements/revocation.js";
export { parseRevocationList, type RevocationList } from "./core/statements/revocation-list.js";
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
