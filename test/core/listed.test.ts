import fc from "fast-check";
import { expect, test } from "vitest";
import { REVOCATION } from "../../src/core/statements/revocation.js";
import { sealList } from "../../src/core/statements/revocation-list.js";
import { authenticate } from "../../src/core/verify/authenticate.js";
import { decide } from "../../src/core/verify/decide.js";
import { codeOf, holderAt, MINUTE, NOW, proofOf, root, seeded, stranger, tokenOf } from "../support/core.js";

const proof = authenticate(proofOf(tokenOf([], [])), [root.did]);
const signers = [root, holderAt(1), holderAt(2), stranger];
const subjects = [
  ...proof.chain.links.flatMap(({ id, peerHash }) => [id, peerHash]),
  ...signers.map(({ did }) => did),
  "0".repeat(64),
];
const all = signers.flatMap((signer) => subjects.map((subject) => REVOCATION.sign(signer, { subject }, NOW)));
const listOf = (revocations, seals = []) => ({ name: "list", revocations, seals });
const verdict = (facts, policy = {}) => decide(proof, {}, { roots: [root.did], ...policy }, facts, NOW);

test("revocations in indexed lists give the verdict that they give one by one", () => {
  const some = fc.array(fc.constantFrom(...all), { maxLength: 2 });
  const seen = new Set();
  fc.assert(
    fc.property(some, some, some, (own, east, west) => {
      const [listed, plain] = [
        verdict({ revocations: own, lists: [listOf(east), listOf(west)] }),
        verdict({ revocations: [...own, ...east, ...west] }),
      ];
      seen.add(codeOf(plain));
      expect([codeOf(listed), listed.error?.details.link]).toEqual([codeOf(plain), plain.error?.details.link]);
    }),
    seeded(500),
  );
  expect(seen).toEqual(new Set(["ok", "link_revoked", "key_revoked"]));
});

test("a list that changes after it was first used is read again, and so are its seals", () => {
  const harmless = all.at(-1);
  const list = listOf([harmless]);
  list.seals.push(sealList(root, list, { now: NOW, expiresAt: NOW + MINUTE }));
  const code = () => codeOf(verdict({ lists: [list] }, { requireSealed: true }));
  expect(code()).toBe("ok");
  list.revocations.pop();
  expect(code()).toBe("revocations_unusable");
  list.revocations.push(harmless, all[0]);
  expect(code()).toBe("link_revoked");
});
