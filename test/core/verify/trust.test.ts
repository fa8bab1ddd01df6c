import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { RULES_VERSION } from "../../../src/core/base/rules-version.js";
import { authenticate } from "../../../src/core/verify/authenticate.js";
import { decide, decideToken, decideUnauthenticated } from "../../../src/core/verify/decide.js";
import { codeFrom, codeOf, NOW, proofOf, root, stranger, tokenOf } from "../../support/core.js";

const proof = authenticate(proofOf(tokenOf()), [root.did]);
const codesUnder = (policy) => [
  codeOf(decide(proof, {}, policy, {}, NOW)),
  codeFrom(() => decideToken(proof.chain, {}, policy, {}, NOW)),
];

test.each([
  ["its root's DID", [stranger.did, root.did], "ok"],
  ["its root's key", [root.publicKey], "ok"],
  ["its root's key in capitals", [root.publicKey.toUpperCase()], "ok"],
  ["another root", [stranger.did, stranger.publicKey], "untrusted_root"],
  ["no root", [], "untrusted_root"],
  ["a name that is no key", ["root"], "untrusted_root"],
])("an authenticated chain, under a policy with %s", (_, roots, code) => {
  expect(codesUnder({ roots })).toEqual([code, code]);
});

test("a root that is given as a key can end a pause", () => {
  const pauses = [{ id: "", subject: null, by: root.did, at: NOW, resumedBy: [root.did] }];
  expect(codeOf(decide(proof, {}, { roots: [root.publicKey] }, { pauses }, NOW))).toBe("ok");
});

test.each([
  [1, "ok"],
  [RULES_VERSION, "ok"],
  [0, "unknown_type"],
  [RULES_VERSION + 1, "unknown_type"],
])("version %i of the rules gives %s", (rules, code) => {
  const policy = { roots: [root.did], rules };
  const unsigned = codeFrom(() => decideUnauthenticated({ action: "deploy" }, policy, {}));
  expect([...codesUnder(policy), unsigned]).toEqual([code, code, code]);
});

test("deciding or recording what the verifier did not produce does not compile", () => {
  const tsc = join(import.meta.dirname, "../../../node_modules/typescript/bin/tsc");
  const { status, stdout } = spawnSync(process.execPath, [tsc, "-p", join(import.meta.dirname, "types")], {
    encoding: "utf8",
  });
  expect({ status, stdout }).toEqual({ status: 0, stdout: "" });
}, 120_000);
