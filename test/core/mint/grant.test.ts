import { describe, expect, it } from "vitest";
import { formatTime } from "../../../src/core/base/time.js";
import { DEFAULT_DECAY } from "../../../src/core/caveats/decay.js";
import { grantCaveats } from "../../../src/core/mint/grant.js";
import { attenuate, delegate } from "../../../src/core/mint/mint.js";
import { rightsOf } from "../../../src/core/token/rights.js";
import { openToken } from "../../../src/core/verify/authenticate.js";
import { codeFrom, coder, HOUR, MINUTE, NOW, root, sub } from "../../support/core.js";

const BASE = { actions: ["deploy"], resources: ["staging/*"] };
const ENV = { rule: "equals", name: "env", value: "staging" };

const byType = ({ caveats }) => Object.fromEntries(caveats.map(({ type, value }) => [type, value]));
const top = (grant: object) =>
  delegate(root, { to: coder.did, caveats: grantCaveats({ ...BASE, ...grant }, { now: NOW }), now: NOW });

function child(token, grant: object, { did: to } = sub, now = NOW) {
  return attenuate(coder, token, {
    to,
    now,
    caveats: grantCaveats(grant, { now, under: { parent: openToken(token), to } }),
  });
}

describe("a root link", () => {
  it("states the protocol's four fields, and decay", () => {
    expect(byType(top({ read: ["status"], reversible: ["restart"] }))).toEqual({
      action_scope: ["deploy", "status", "restart"],
      resource: "staging/*",
      expires_at: formatTime(NOW + HOUR),
      max_depth: 0,
      scope_decay: { classes: { status: "read", restart: "reversible" }, hops: DEFAULT_DECAY },
    });
  });

  it.each([
    [{ resources: ["a", "b", "a"] }, { resource_in: ["a", "b"] }],
    [{ resources: [], anyResource: true }, { any_resource: true }],
    [{ resources: [], rules: [ENV] }, { arg: ENV }],
    [{ notBefore: NOW + HOUR }, { not_before: formatTime(NOW + HOUR), expires_at: formatTime(NOW + 2 * HOUR) }],
    [
      { expiresAt: NOW, depth: 2 },
      { expires_at: formatTime(NOW), max_depth: 2 },
    ],
    [
      { maxCost: 0, maxUses: 0, budget: 0 },
      { max_cost: 0, max_uses: 0, budget: 0 },
    ],
    [
      { audiences: ["ci"], decay: [["read"]] },
      { audience: ["ci"], scope_decay: { hops: [["read"]] } },
    ],
    [{ caveats: [{ type: "context", value: { key: "a", value: "b" } }] }, { context: { key: "a", value: "b" } }],
  ])("signs %j", (grant, expected) => expect(byType(top(grant))).toMatchObject(expected));

  it("leaves decay out when told to", () => expect(byType(top({ decay: false }))).not.toHaveProperty("scope_decay"));

  it.each([
    { actions: [] },
    { actions: ["db_*"] },
    { read: ["deploy"] },
    { resources: [] },
    { resources: ["a/*/b"] },
    { anyResource: true },
    { expiresAt: NOW - 1 },
    { expiresAt: Number.NaN },
    { notBefore: NOW + 2, expiresAt: NOW + 1 },
    { rules: [{ ...ENV, actions: ["deplyo"] }] },
  ])("refuses %j", (grant) => expect(codeFrom(() => top(grant))).toBe("usage"));
});

describe("a portable link", () => {
  it("uses only the types that peers know", () => {
    expect(byType(top({ portable: true, rules: [ENV], maxCost: 5 }))).toEqual({
      action_scope: ["deploy"],
      resource: "staging/*",
      custom: { key: "env", value: "staging" },
      expires_at: formatTime(NOW + HOUR),
      max_cost: 5,
    });
  });

  it.each([
    ...[{ depth: 0 }, { maxUses: 1 }, { budget: 1 }, { audiences: ["ci"] }, { notBefore: NOW }, { decay: [] }],
    ...[{ resources: ["a", "b"] }, { rules: [{ ...ENV, actions: ["deploy"] }] }],
    { rules: [{ rule: "range", name: "n", max: 1 }] },
  ])("refuses %j rather than drop it", (grant) => {
    expect(codeFrom(() => top({ ...grant, portable: true }))).toBe("usage");
  });

  it("needs a portable parent", () => {
    expect(codeFrom(() => child(top({ depth: 1 }), { portable: true }))).toBe("usage");
    expect(codeFrom(() => child(top({ portable: true }), { portable: true }))).toBe("ok");
  });
});

describe("a child", () => {
  const parent = top({ read: ["status"], depth: 2, expiresAt: NOW + 2 * HOUR });

  it("signs only what it adds, and ends within the hour or with its parent", () => {
    expect(byType(child(parent, {}))).toEqual({ expires_at: formatTime(NOW + HOUR), max_depth: 0 });
    expect(byType(child(parent, {}, sub, NOW + 90 * MINUTE)).expires_at).toBe(formatTime(NOW + 2 * HOUR));
    expect(codeFrom(() => child(parent, {}, sub, NOW + 2 * HOUR + 1))).toBe("expired");
  });

  it("keeps its depth when it keeps its holder", () => expect(byType(child(parent, {}, coder)).max_depth).toBe(2));

  it("keeps each action's class, and knows which will need a human", () => {
    expect(rightsOf(openToken(child(parent, { actions: ["deploy", "status"], depth: 1 })))).toMatchObject({
      actions: [
        { name: "deploy", class: "write", needsHuman: true },
        { name: "status", class: "read", needsHuman: false },
      ],
      depth: 1,
      expiresAt: NOW + HOUR,
      limits: ["resource staging/*"],
    });
  });

  it.each([
    ...[{ actions: ["drop"] }, { read: ["deploy"] }, { resources: ["*"] }, { anyResource: true }],
    ...[{ depth: 2 }, { expiresAt: NOW + 3 * HOUR }, { decay: false }, { decay: [["write"], ["write"]] }],
  ])("may not ask for %j", (grant) => expect(codeFrom(() => child(parent, grant))).toBe("would_widen"));
});

describe("a quorum", () => {
  const quorum = { actions: ["deploy"], approvers: [root.publicKey, root.did, sub.did] };

  it("names each approver once", () => {
    const approval = { actions: ["deploy"], approvers: [root.did, sub.did] };
    expect(byType(top({ quorum })).approval).toEqual({ ...approval, threshold: 1 });
    expect(byType(top({ quorum: { ...quorum, threshold: 2 } })).approval).toEqual({ ...approval, threshold: 2 });
  });

  it.each([{ threshold: 0 }, { threshold: 3 }, { actions: ["deploy", "depoly"] }])("is refused with %j", (change) => {
    expect(codeFrom(() => top({ quorum: { ...quorum, ...change } }))).toBe("usage");
  });

  it("may guard an action that is inherited", () => {
    expect(byType(child(top({ depth: 1 }), { quorum })).approval.actions).toEqual(["deploy"]);
  });
});

describe("a link under another", () => {
  it("needs bounds and actions from itself or from above", () => {
    const bare = (caveats) => delegate(root, { to: coder.did, caveats, now: NOW });
    expect(codeFrom(() => child(bare([{ type: "action_scope", value: ["a"] }]), {}))).toBe("usage");
    expect(codeFrom(() => child(bare([{ type: "any_resource", value: true }]), {}))).toBe("usage");
    expect(codeFrom(() => child(bare([{ type: "any_resource", value: true }]), { actions: ["a"] }))).toBe("ok");
  });

  it("states decay again if it gives even one action a stricter class", () => {
    const token = child(top({ read: ["status"], depth: 1 }), { actions: ["deploy"], reversible: ["status"] });
    expect(byType(token).scope_decay.classes).toEqual({ status: "reversible" });
  });

  it("can be made until the instant that its parent ends", () => {
    const at = (now) => codeFrom(() => child(top({ depth: 1 }), {}, sub, now));
    expect([NOW + HOUR, NOW + HOUR + 1].map(at)).toEqual(["ok", "expired"]);
  });
});

it("an issuer's key is written as bytes, or as hex on request", () => {
  const key = (keyEncoding) => delegate(root, { to: coder.did, caveats: [], now: NOW, keyEncoding }).issuer_public_key;
  expect([key(undefined), key("hex")]).toEqual([[...Buffer.from(root.publicKey, "hex")], root.publicKey]);
});

it("a bare wildcard is wider than any prefix", () => {
  expect(codeFrom(() => child(top({ resources: ["S*"], depth: 1 }), { resources: ["*"] }))).toBe("would_widen");
});
