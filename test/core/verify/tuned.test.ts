/** No speed-up may change a verdict: each is held to the plain way of doing the same. */
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { attempt, Refusal } from "../../../src/core/base/refusal.js";
import { backend } from "../../../src/core/crypto/signature/index.js";
import { parseJson, parseStepwise } from "../../../src/core/json/parse.js";
import { fingerprint, jsonEqual, writeCanonical, writeJson, writeSorted } from "../../../src/core/json/write.js";
import { authenticate, authenticateValue } from "../../../src/core/verify/authenticate.js";
import { decide } from "../../../src/core/verify/decide.js";
import { HOUR, idOf, NOW, outcome, proofOf, root, seeded, stranger, tokenOf } from "../../support/core.js";

const expires_at = new Date(NOW + HOUR).toISOString();
const token = tokenOf({ action_scope: ["deploy"], expires_at, max_cost: 5 }, { resource: "a/*" });
const ARGS = { resource: "a/b", cost: 1 };

const PIECES = [
  '"',
  "0",
  "1.0",
  "-0",
  "1e400",
  "9007199254740993",
  ",",
  " ",
  "{",
  "}",
  "[",
  "\\ud800",
  "\\u0000",
  "\ufeff",
  '"a":1,',
  '"9":1,',
  '"__proto__":1,',
  ',"proof":{',
  '"delegation":{',
];

/** Text with up to three small edits. */
function edited(text: fc.Arbitrary<string>) {
  const edit = fc.tuple(fc.nat(), fc.nat(3), fc.constantFrom("", ...PIECES));
  return fc
    .tuple(text, fc.array(edit, { maxLength: 3 }))
    .map(([start, edits]) =>
      edits.reduce(
        (now, [at, cut, piece]) => now.slice(0, at % now.length) + piece + now.slice((at % now.length) + cut),
        start,
      ),
    );
}

const settled = (work: () => unknown) => {
  const result = attempt(work);
  return result instanceof Refusal ? result.toJSON() : result;
};

test("the native parser and writer give what ours give", () => {
  fc.assert(
    fc.property(edited(fc.json({ stringUnit: "binary" })), (text) => {
      const [tuned, plain] = [settled(() => parseJson(text)), settled(() => parseStepwise(text))];
      expect(tuned).toEqual(plain);
      if (attempt(() => parseJson(text)) instanceof Refusal) return;
      // A prototype-less wrapper sends the whole value down the plain path.
      const wrapped = Object.assign(Object.create(null), { it: plain });
      expect(writeJson({ it: tuned as never })).toBe(writeJson(wrapped));
      expect(settled(() => writeCanonical({ it: tuned as never }))).toEqual(settled(() => writeCanonical(wrapped)));
    }),
    seeded(3000),
  );
});

test("values are equal exactly when their fingerprints are", () => {
  const { json } = fc.letrec((tie) => ({
    json: fc.oneof(
      { maxDepth: 2 },
      fc.constantFrom("1", "1.0", "2", '"1"', "null", "9007199254740993", "9007199254740992"),
      fc.array(tie("json"), { maxLength: 2 }).map((items) => `[${items}]`),
      fc
        .dictionary(fc.constantFrom("a", "b", "constructor"), tie("json"))
        .map((object) => `{${Object.entries(object).map(([key, text]) => `"${key}":${text}`)}}`),
    ),
  }));
  const value = json.map((text) => parseJson(text as string));
  fc.assert(
    fc.property(value, value, (a, b) => {
      expect(jsonEqual(a, b)).toBe(fingerprint(a) === fingerprint(b));
      expect(jsonEqual(a, parseJson(writeSorted(a)))).toBe(true);
    }),
    seeded(3000),
  );
});

test("a known chain gives the verdict that a plain reading gives, whatever is done to its proof", () => {
  const decoys = [ARGS, { ...ARGS, cost: 9 }, { ...ARGS, delegation: token, proof: {} }, { ...ARGS, gap: "\0" }];
  const texts = decoys.map((args) => writeJson(proofOf(token, { args })));
  const verdict = (open: () => ReturnType<typeof authenticate>, now: number) =>
    settled(() => {
      const proof = open();
      const decision = decide(proof, {}, { roots: [root.did], maxAge: null }, {}, now);
      return decision.ok ? [proof.invocation.id, proof.chain.leaf.id, proof.invocation.args] : decision.error;
    });
  fc.assert(
    fc.property(
      edited(fc.constantFrom(...texts)),
      fc.constantFrom(root.did, root.did, stranger.did),
      fc.constantFrom(NOW, NOW + 2 * HOUR),
      (text, trusted, now) => {
        const plain = verdict(() => authenticateValue(parseStepwise(text), [trusted]), now);
        for (let sighting = 0; sighting < 3; sighting++)
          expect(verdict(() => authenticate(text, [trusted]), now)).toEqual(plain);
      },
    ),
    seeded(500),
  );
});

test("a known chain costs one signature check, is still held to revocation, and cannot be changed by a caller", () => {
  const fresh = () => writeJson(proofOf(token, { args: ARGS }));
  const [, , { chain }] = [fresh(), fresh(), fresh()].map((proof) => authenticate(proof, [root.did]));
  const [proof, check] = [fresh(), vi.spyOn(backend(), "verify")];
  expect([outcome(proof), check.mock.calls.length]).toEqual(["ok", 1]);
  check.mockRestore();
  expect(outcome(proof, { isRevoked: (id) => id === idOf(token) })).toBe("link_revoked");
  expect(() => (chain.links[0].caveats as unknown[]).pop()).toThrow(TypeError);
  expect(outcome(proof.replaceAll('"value":5', '"value":6'))).toBe("bad_signature");
});
