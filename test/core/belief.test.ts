import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { BELIEF_LINK, openBelief } from "../../src/core/statements/belief.js";
import {
  attenuate,
  grantCaveats,
  invoke,
  openToken,
  parseRule,
  passBelief,
  revokeKey,
  signBelief,
  verifyBelief,
  verifyProof,
} from "../../src/index.js";
import {
  codeOf,
  edited,
  holderAt,
  MINUTE,
  NOW,
  pathsIn,
  root,
  seeded,
  signer,
  stranger,
  tokenOf,
  valueAt,
} from "../support/core.js";

const [bank, reader, holder] = [signer("bank"), signer("reader"), holderAt(1)];
const said = (claim = "A", confidence = 0.9, by = bank, more = {}) =>
  signBelief(by, claim, { confidence, now: NOW, ...more });
const passed = (belief, confidence = 0.6, more = {}) => passBelief(reader, belief, { confidence, now: NOW, ...more });
const check = (belief, policy = {}) => codeOf(verifyBelief(belief, { sources: [bank.publicKey], now: NOW, ...policy }));
const revoking = (by, key) => ({ revocations: [revokeKey(by, key.did, { now: NOW })] });

/** A link that the library would not sign. */
const forced = (belief, fields) => ({
  belief: [
    ...belief.belief,
    BELIEF_LINK.sign(
      reader,
      { parent: openBelief(belief).id, confidence: 0.1, expires_at: "2100-01-01T00:00:00.000Z", ...fields },
      NOW,
    ).wire,
  ],
});

describe("a belief", () => {
  test("verifies exactly when its confidence never rises, and ends at or above the least", () => {
    const figure = fc.constantFrom(0, 0.1, 0.5, 0.50001, 1);
    fc.assert(
      fc.property(figure, figure, figure, (first, second, minConfidence) => {
        const expected = second > first ? "would_widen" : second < minConfidence ? "confidence_too_low" : "ok";
        expect(check(forced(said("A", first), { confidence: second }), { minConfidence })).toBe(expected);
        if (second > first) expect(() => passed(said("A", first), second)).toThrow(/link 2 claims/);
      }),
      seeded(150),
    );
  });

  test("does not survive a change to any of its values", () => {
    const belief = passed(said("A", 0.9, bank, { note: "n", inputs: ["a".repeat(64)] }));
    const leaves = pathsIn(belief).filter((path) => typeof valueAt(belief, path) !== "object");
    expect(leaves.length).toBeGreaterThan(18);
    for (const path of leaves) {
      const old = valueAt(belief, path);
      const value = typeof old === "number" ? old / 2 : old.replace(/.$/, (last) => (last === "1" ? "2" : "1"));
      expect(check(edited(belief, path, value)), path.join(".")).not.toBe("ok");
    }
  });

  test("cannot be reworded, reordered, grafted or cut from the front, and may be cut from the end", () => {
    const [first, second] = passed(said()).belief;
    for (const belief of [
      [second],
      [second, first],
      [said("B").belief[0], second],
      [first, first],
      [first, second, second],
      [],
    ])
      expect(check({ belief })).toBe("link_mismatch");
    expect(check(forced(said(), { claim: "B" }))).toBe("link_mismatch");
    expect(check({ belief: [first] }, { minConfidence: 0.9 })).toBe("ok");
    expect(check(said("A", 1, reader))).toBe("untrusted_root");
  });

  test("ends at its earliest expiry", () => {
    const belief = said("A", 0.9, bank, { expiresAt: NOW + MINUTE });
    for (const each of [belief, passed(belief), forced(belief, {})])
      expect([check(each, { now: NOW + MINUTE }), check(each, { now: NOW + MINUTE + 1 })]).toEqual(["ok", "expired"]);
    expect(() => passed(belief, 0.5, { expiresAt: NOW + MINUTE + 1 })).toThrow(/outlast/);
    expect(() => passed(belief, 0.5, { now: NOW + 2 * MINUTE })).toThrow(/expired/);
  });

  test("falls with a key that was revoked by itself, the source or a root, and by nobody else", () => {
    const belief = passed(said());
    for (const [by, key] of [
      [reader, reader],
      [bank, bank],
      [bank, reader],
      [root, bank],
      [root, reader],
    ])
      expect(check(belief, { ...revoking(by, key), roots: [root.did] })).toBe("key_revoked");
    for (const [by, key] of [
      [stranger, reader],
      [reader, bank],
      [root, bank],
    ])
      expect(check(belief, revoking(by, key))).toBe("ok");
  });

  test("has at most 32 links, and a confidence from 0 to 1", () => {
    let belief = said();
    for (let links = 1; links < 32; links++) belief = passed(belief);
    expect([check(belief), check(forced(belief, {}))]).toEqual(["ok", "too_large"]);
    expect(() => passed(belief)).toThrow(/more than 32 links/);
    for (const confidence of [-0.1, 1.1, Number.NaN, "0.5", null])
      expect(() => said("A", confidence)).toThrow(/from 0 to 1/);
    for (const policy of [{ minConfidence: Number.NaN }, { minConfidense: 1 }, { sources: [] }, { now: undefined }])
      expect(check(said(), policy)).toBe("usage");
  });
});

describe("a vouched rule", () => {
  const RULE = `to vouched by ${bank.did}`;
  const under = (rule) => tokenOf([{ type: "where", value: rule }]);
  const call = (rule, args, beliefs) => invoke(holder, under(rule), { action: "pay", args, beliefs, now: NOW });
  const verdict = (proof, options = {}) => verifyProof(proof, { roots: [root.did], now: NOW, ...options });

  test.each([
    ["the claim", RULE, { to: "A" }, [passed(said())], true],
    ["no belief", RULE, { to: "A" }, [], false],
    ["no argument", RULE, {}, [said()], false],
    ["no argument, if it is optional", `optional ${RULE}`, {}, [], true],
    ["another value", RULE, { to: "B" }, [said()], false],
    ["another case", RULE, { to: "a" }, [said()], false],
    ["a space more", RULE, { to: "A " }, [said()], false],
    ["a number", RULE, { to: 1 }, [said("1")], false],
    ["another source", RULE, { to: "A" }, [said("A", 1, reader)], false],
    ["the source as a later hop", `to vouched by ${reader.did}`, { to: "A" }, [passed(said())], false],
    ["the source of one belief and the claim of another", RULE, { to: "B" }, [said(), said("B", 1, reader)], false],
    ["the least confidence", `${RULE} >= 0.6`, { to: "A" }, [passed(said())], true],
    ["less than that", `${RULE} at least 0.61`, { to: "A" }, [passed(said())], false],
    ["one sure belief of two", `${RULE}>=0.8`, { to: "A" }, [passed(said()), said()], true],
    ["a list, all vouched for", RULE, { to: ["A", "B"] }, [said(), said("B")], true],
    ["a list, in part", RULE, { to: ["A", "B"] }, [said()], false],
    ["an empty list", RULE, { to: [] }, [said()], false],
    ["a nested name", `order.${RULE}`, { order: { to: "A" } }, [said()], true],
    ["one reading of two", `order.${RULE}`, { order: { to: "A" }, "order.to": "B" }, [said()], false],
  ])("with %s", (_name, rule, args, beliefs, holds) => {
    expect(codeOf(verdict(call(rule, args, beliefs)))).toBe(holds ? "ok" : "argument_not_allowed");
  });

  test("says why a belief counts no longer", () => {
    const proof = call(RULE, { to: "A" }, [passed(said("A", 0.9, bank, { expiresAt: NOW + MINUTE }))]);
    expect(verdict(proof, { now: NOW + 2 * MINUTE }).error.message).toMatch(/since the belief expired/);
    expect(verdict(proof, revoking(root, reader)).error.message).toMatch(/since the belief holds a revoked key/);
    expect(codeOf(verdict(proof, revoking(stranger, reader)))).toBe("ok");
  });

  test("counts only a belief that the invoker signed for", () => {
    const belief = said();
    expect(codeOf(verdict({ ...call(RULE, { to: "A" }, []), beliefs: [belief] }))).toBe("link_mismatch");
    expect(codeOf(verdict({ ...call(`${RULE} >= 0.8`, { to: "A" }, [passed(belief)]), beliefs: [belief] }))).toBe(
      "link_mismatch",
    );
  });

  test("lets a child pin the value or ask for more confidence, and not for less", () => {
    const parent = under(`${RULE} >= 0.5`);
    const child = (rule) => {
      const caveats = grantCaveats(
        { actions: ["pay"], rules: [parseRule(rule)] },
        { now: NOW, under: { parent: openToken(parent), to: reader.did } },
      );
      return attenuate(holder, parent, { to: reader.did, caveats, now: NOW });
    };
    expect(() => child(`${RULE} >= 0.4`)).toThrow(expect.objectContaining({ code: "would_widen" }));
    for (const token of [child("to=A"), child(`${RULE} >= 0.6`)]) {
      const codes = [[said()], []].map((beliefs) =>
        codeOf(verdict(invoke(reader, token, { action: "pay", args: { to: "A" }, beliefs, now: NOW }))),
      );
      expect(codes).toEqual(["ok", "argument_not_allowed"]);
    }
  });

  test("is not signed where it could not work", () => {
    const mint = (grant) => () => grantCaveats({ actions: ["pay"], ...grant }, { now: NOW });
    expect(mint({ rules: [parseRule("to vouched by bank")] })).toThrow(/must be a DID/);
    expect(mint({ entries: { deny: [{ actions: ["pay"], where: [RULE] }] } })).toThrow(/deny entry cannot/);
    for (const rest of [">= 1.1", ">= -1", ">= 80%", "> 0.5", "0.5", ", other"])
      expect(() => parseRule(`${RULE} ${rest}`), rest).toThrow();
  });
});
