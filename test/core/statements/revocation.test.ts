import { describe, expect, it } from "vitest";
import { REVOCATION, revokeKey, revokeLink, revokesChain } from "../../../src/core/statements/revocation.js";
import { openToken } from "../../../src/core/verify/authenticate.js";
import {
  codeFrom,
  coder,
  HOUR,
  holderAt,
  link,
  NOW,
  outcome,
  proofOf,
  root,
  stranger,
  sub,
  tokenOf,
} from "../../support/core.js";

const token = tokenOf({ max_depth: 9 }, {}, {});
const chain = openToken(token);
const KEYS = [root, coder, sub, holderAt(3), stranger];

const against = (held, by, subject: string, options = {}) =>
  outcome(proofOf(held), { revocations: [REVOCATION.sign(by, { subject }, NOW)], ...options });

describe.each([
  [1, [true, true, false, false, false]],
  [2, [true, true, true, false, false]],
  [3, [true, true, true, true, false]],
])("link %i", (number, standing) => {
  it("answers to its holder and the issuers down to it, and takes its descendants with it", () => {
    const codes = KEYS.map((by) => against(token, by, chain.links[number - 1].id));
    expect(codes).toEqual(standing.map((may) => (may ? "link_revoked" : "ok")));
  });

  it("is not signed away by anyone else", () => {
    const codes = KEYS.map((by) => codeFrom(() => revokeLink(by, chain, { now: NOW, link: number })));
    expect(codes).toEqual(standing.map((may) => (may ? "ok" : "not_authorised")));
  });

  it("falls at the verifier's own word", () => {
    expect(outcome(proofOf(token), { isRevoked: (id) => id === chain.links[number - 1].id })).toBe("link_revoked");
    expect(outcome(proofOf(token), { isRevoked: () => false })).toBe("ok");
  });
});

it("revokes the last link unless told otherwise, and spares its parent and siblings", () => {
  const revocation = revokeLink(root, chain, { now: NOW });
  const tokens = [token, token.parent_proof, link(sub, holderAt(3), {}, token.parent_proof)];
  expect(tokens.map((held) => revokesChain(revocation, openToken(held)))).toEqual([true, false, false]);
  for (const link of [0, 4]) expect(codeFrom(() => revokeLink(root, chain, { now: NOW, link }))).toBe("usage");
});

it("lets a key be revoked by itself or by the chain's root", () => {
  for (const key of KEYS) {
    const expected = KEYS.map((by) => (key !== stranger && (by === key || by === root) ? "key_revoked" : "ok"));
    expect(KEYS.map((by) => against(token, by, key.did))).toEqual(expected);
  }
});

it("gives another trusted root no say in this chain", () => {
  expect(against(token, stranger, coder.did, { roots: [root.did, stranger.did] })).toBe("ok");
});

it("is not masked by an earlier revocation that has no standing", () => {
  const both = (subject: string) => [stranger, root].map((by) => REVOCATION.sign(by, { subject }, NOW));
  expect(outcome(proofOf(token), { revocations: both(chain.leaf.id) })).toBe("link_revoked");
  expect(outcome(proofOf(token), { revocations: both(sub.did) })).toBe("key_revoked");
});

it("counts whatever its dates say", () => {
  const revocation = revokeKey(root, coder.publicKey, { now: NOW + HOUR, compromisedAt: NOW + HOUR });
  expect(outcome(proofOf(token), { revocations: [revocation] })).toBe("key_revoked");
});

it("signs when a key was lost, and from which record a recorder's falls", () => {
  const recordsFrom = { ledger: "main", seq: 7 };
  const { payload } = revokeKey(root, coder.did, { now: NOW, compromisedAt: NOW - HOUR, recordsFrom });
  expect(payload).toMatchObject({ compromised_at: "2030-01-01T11:00:00.000Z", records_from: recordsFrom });
  expect(codeFrom(() => revokeKey(root, coder.did, { now: NOW, recordsFrom: {} }))).toBe("malformed");
});
