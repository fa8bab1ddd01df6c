/** This file is compiled and never run. The compiler fails if a line that is marked as an error is not one. */
import type { AnySigner, AsyncSigner, Signer } from "../../../../src/core/crypto/identity.js";
import { invoke } from "../../../../src/core/mint/mint.js";
import type { Approval } from "../../../../src/core/statements/approval.js";
import type { Authenticated } from "../../../../src/core/statements/proof.js";
import type { Chain } from "../../../../src/core/token/chain.js";
import type { Proof } from "../../../../src/core/token/wire.js";
import { bind, withEnclosures } from "../../../../src/core/verify/authenticate.js";
import { decide, decideToken } from "../../../../src/core/verify/decide.js";
import type { Transaction } from "../../../../src/ledger/recorder.js";
import { addStatement, recordToken } from "../../../../src/ledger/records/entries.js";

declare const proof: Authenticated;
declare const other: Chain;
declare const approval: Approval;
declare const transaction: Transaction;
const policy = { roots: [] };
const { chain, invocation } = proof;

decide(proof, {}, policy, {}, 0);
decide(withEnclosures(proof, { approvals: [approval] }), {}, policy, {}, 0);
addStatement(transaction, "approval", approval);

// @ts-expect-error A copy with another chain was never bound to it.
decide({ ...proof, chain: other }, {}, policy, {}, 0);
// @ts-expect-error Nor was a literal.
decide({ chain, invocation, approvals: [], assessments: [] }, {}, policy, {}, 0);
// @ts-expect-error The chain was edited.
decideToken({ ...chain, root: other.root }, {}, policy, {}, 0);
// @ts-expect-error The invocation was edited.
bind({ ...invocation, action: "drop" }, chain, []);
// @ts-expect-error The approval was edited.
withEnclosures(proof, { approvals: [{ ...approval, signer: other.root }] });
// @ts-expect-error The statement was never opened.
addStatement(transaction, "approval", { wire: approval.wire });
// @ts-expect-error The chain was edited.
recordToken(transaction, { ...chain, leaf: other.leaf });

declare const atOnce: Signer;
declare const later: AsyncSigner;
declare const either: AnySigner;
const call = { action: "deploy", now: 0 };
invoke(atOnce, "", call) satisfies Proof;
invoke(later, "", call) satisfies Promise<Proof>;
(await invoke(either, "", call)) satisfies Proof;
// @ts-expect-error It may be a promise.
invoke(either, "", call) satisfies Proof;
