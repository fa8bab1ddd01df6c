import { describe, expect, it } from "vitest";
import { signStatement } from "../../../src/core/crypto/statement.js";
import { revokeKey, revokeLink } from "../../../src/core/statements/revocation.js";
import {
  parseListSoFar,
  parseRevocationList,
  resealList,
  sealList,
} from "../../../src/core/statements/revocation-list.js";
import { openToken } from "../../../src/core/verify/authenticate.js";
import { edited, HOUR, NOW, outcome, proofOf, refusalOf, root, signer, stranger, tokenOf } from "../../support/core.js";

const UNUSABLE = "revocations_unusable";
const token = tokenOf();
const fatal = revokeLink(root, openToken(token), { now: NOW, reason: "lost" });
const [first, second] = ["first", "second"].map((name) => revokeKey(root, signer(name).did, { now: NOW }));

const textOf = (...statements) => statements.map(({ wire }) => `${JSON.stringify(wire)}\n`).join("");
const listOf = (...statements) => parseListSoFar(textOf(...statements), "the revocation list");

describe("reading a list", () => {
  it.each([
    ["joined with cat", textOf(first) + textOf(fatal)],
    ["with CRLF, marks and blank lines", `\uFEFF${textOf(first)}\n \n\uFEFF${textOf(fatal)}`.replaceAll("\n", "\r\n")],
    ["through jq", [first, fatal].map(({ wire }) => JSON.stringify(wire, null, 2)).join("\n")],
    ["with no last newline", textOf(first, fatal).trim()],
  ])("finds each revocation %s", (_, text) => {
    const list = parseRevocationList(text);
    expect(list.revocations.map(({ id }) => id)).toEqual([first.id, fatal.id]);
    expect(outcome(proofOf(token), { lists: [listOf(), list] })).toBe("link_revoked");
  });

  it.each(["", "\n", "\uFEFF \r\n"])("cannot decide when it is only %j", (text) => {
    expect(refusalOf(() => parseRevocationList(text))).toMatchObject({ code: UNUSABLE, kind: "CannotDecide" });
  });

  const changed = (path: string, value: unknown) => JSON.stringify(edited(fatal.wire, path, value));
  const signed = (fields: object, by = root) => textOf(signStatement(by, { ...fatal.payload, ...fields }, NOW));

  it.each([
    ["cut short", textOf(fatal).slice(0, -5), /cut short/],
    ["a comment", "# note", /not valid JSON/],
    ["a token", JSON.stringify(token), /not a valid revocation/],
    ["padded", changed("note", 1), /unknown field/],
    ["altered", changed("statement.payload.subject", first.id), /altered/],
    ["signed in another's name", signed({}, { ...stranger, did: root.did }), /not its signer's/],
    ["of a later type", signed({ type: "revocation/2" }), /type "revocation\/2"/],
    ["of no type", signed({ type: undefined }), /no type/],
    ["signed with an unknown field", signed({ until: 1 }), /unknown field/],
    ["about nothing", signed({ subject: `${first.id}0` }), /subject must be/],
    ["an ill-formed seal", textOf(signStatement(root, { type: "revocation-list/1", ids: [] }, NOW)), /missing field/],
  ])("cannot decide when a line is %s", (_, line, cause) => {
    const refusal = refusalOf(() => parseRevocationList(textOf(first) + line, "list"));
    expect(refusal).toMatchObject({ code: UNUSABLE, kind: "CannotDecide", message: expect.stringMatching(cause) });
    expect(refusal.message).toMatch(/^list, line 2: /);
  });
});

describe("requiring a seal", () => {
  const seal = (covers, { by = root, now = NOW - HOUR, expiresAt = NOW } = {}) =>
    sealList(by, listOf(...covers), { now, expiresAt });
  const code = (lists, options = {}) => outcome(proofOf(token), { lists, requireSealed: true, ...options });
  const sealed = seal([first, second]);
  const good = listOf(second, sealed, first);

  it("takes a complete list, in any order, until the seal expires", () => {
    expect([code([good]), code([good], { now: NOW + 1 })]).toEqual(["ok", UNUSABLE]);
    expect(code([good], { now: NOW + 1, requireSealed: false })).toBe("ok");
  });

  it("notices no list, no seal, and a stranger's seal", () => {
    for (const lists of [[], [listOf()], [listOf(seal([], { by: stranger }))], [good, listOf(first)]]) {
      expect(code(lists)).toBe(UNUSABLE);
    }
    expect(code([good, listOf(seal([], { by: stranger }))])).toBe(UNUSABLE);
  });

  it("notices a cut line, even under a newer seal", () => {
    expect(code([listOf(first, sealed)])).toBe(UNUSABLE);
    expect(code([listOf(first, sealed, seal([first], { now: NOW }))])).toBe(UNUSABLE);
  });

  const reseal = (...lines) => resealList(root, listOf(...lines), { now: NOW - HOUR + lines.length, expiresAt: NOW });

  it("notices the removal of any line that a later seal rests on", () => {
    const lines = [first, seal([first]), second];
    lines.push(reseal(...lines));
    const last = reseal(...lines);
    expect(last.payload).toMatchObject({ type: "revocation-list/2", extends: [lines[3].id], ids: [] });
    for (let kept = 0; kept < 16; kept++) {
      const list = listOf(last, ...lines.filter((_, at) => kept & (1 << at)));
      expect(code([list])).toBe(kept === 15 ? "ok" : UNUSABLE);
    }
  });

  it("covers what two writers sealed at once, and extends only one of many full seals", () => {
    const base = [first, seal([first], { now: NOW - 2 * HOUR }), seal([first])];
    const third = revokeKey(root, stranger.did, { now: NOW });
    const [mine, theirs] = [second, third].map((added) => [added, reseal(...base, added)]);
    expect(mine[1].payload).toMatchObject({ extends: [base[2].id], ids: [second.id] });
    const last = reseal(...base, ...mine, ...theirs);
    expect(code([listOf(...base, ...mine, ...theirs, last)])).toBe("ok");
    for (const half of [mine, theirs]) expect(code([listOf(...base, ...half, last)])).toBe(UNUSABLE);
  });

  it("rests on no other signer's seal", () => {
    expect(reseal(first, seal([first], { by: stranger })).payload.ids).toEqual([first.id]);
  });

  it("applies lines added after the seal, and a revocation outranks a stale seal", () => {
    const lists = [listOf(first, second, sealed, fatal)];
    expect([code(lists), code(lists, { now: NOW + 1 })]).toEqual(["link_revoked", "link_revoked"]);
  });

  it("goes by the newest seal, or the shorter of two made at once, in any order", () => {
    const eitherWay = (now: number) => {
      const seals = [seal([]), seal([], { now, expiresAt: NOW - 1 })];
      return [code([listOf(...seals)]), code([listOf(...seals.toReversed())])];
    };
    expect(eitherWay(NOW - HOUR - 1)).toEqual(["ok", "ok"]);
    expect(eitherWay(NOW - HOUR)).toEqual([UNUSABLE, UNUSABLE]);
    expect(eitherWay(NOW - HOUR + 1)).toEqual([UNUSABLE, UNUSABLE]);
  });

  it("lets no other root vouch for this one, and no stranger spoil a list", () => {
    const roots = [root.did, stranger.did];
    const theirs = seal([], { by: stranger, now: NOW });
    expect([code([listOf(theirs)], { roots }), code([listOf(theirs), good], { roots })]).toEqual([UNUSABLE, "ok"]);
    expect(code([listOf(seal([], { expiresAt: NOW - 1 }), theirs)], { roots })).toBe(UNUSABLE);
    expect(code([listOf(seal([]), seal([first], { by: stranger, expiresAt: 0 }))])).toBe("ok");
  });
});
