import { describe, expect, test } from "vitest";
import { formatTime } from "../../../src/core/base/time.js";
import { DEFAULT_DECAY } from "../../../src/core/caveats/decay.js";
import { kernelHash, readKernel } from "../../../src/core/kernel/policy.js";
import { decideUnauthenticated } from "../../../src/core/verify/decide.js";
import { verifyToken } from "../../../src/core/verify/verify.js";
import {
  codeFrom,
  codeOf,
  coder,
  HOUR,
  link,
  MINUTE,
  NOW,
  outcome,
  proofOf,
  root,
  tokenOf,
} from "../../support/core.js";
import { ann, answer, atHop, DECAY, decided, enclosing, verdict } from "../oversight.js";

const kernelOf = (fields) => readKernel({ version: 1, ...fields });
const under = (fields, token, call = {}) => verdict(proofOf(token, call), { kernel: kernelOf(fields) });
const unsigned = (fields, action, args) =>
  codeFrom(() => decideUnauthenticated({ action, args }, { roots: [] }, { kernel: kernelOf(fields) }));
const tokenUnder = (fields, token, call = {}) =>
  codeOf(verifyToken(token, { roots: [root.did], now: NOW, kernel: kernelOf(fields), ...call }));

describe("a policy", () => {
  test.each([
    { version: 2 },
    { allow: [] },
    { deny: [{}] },
    { deny: [{ actions: [] }] },
    { deny: [{ where: [] }] },
    { deny: [{ actions: ["a"], unless: 1 }] },
    { deny: [{ where: [{ rule: "like", name: "a" }] }] },
    { classes: { a: "safe" } },
    { decay: [["read"], ["write"]] },
    { max_depth: -1 },
    { max_lifetime: "1h" },
    { require_fields: "yes" },
    { mediation: { mediators: ["ann"], actions: [] } },
    { mediation: { mediators: [] } },
  ])("is malformed with %j", (fields) => {
    expect(codeFrom(() => kernelOf(fields))).toBe("malformed");
  });

  test("has a hash that follows its content, not its order", () => {
    expect(kernelHash({ max_depth: 1, version: 1 })).toBe(kernelHash({ version: 1, max_depth: 1 }));
    expect(kernelHash({ version: 1, max_depth: 2 })).not.toBe(kernelHash({ version: 1, max_depth: 1 }));
  });
});

describe("a refusal", () => {
  const RULES = [
    [
      { rule: "equals", value: "prod" },
      ["prod", " PROD ", "ｐｒｏｄ", "%70rod", ["dev", "prod"], [], {}, [["dev"]]],
      ["dev", "product", 1, null, ["dev"]],
    ],
    [{ rule: "equals", value: "permission" }, ["permißion", "permıssıon"], ["permit"]],
    [{ rule: "one_of", values: [1, true, "5%25"] }, [1, "1", "TRUE", "5%25"], [2, false, "5"]],
    [{ rule: "range", min: 10, below: 20 }, [10, 19.5, "3", null, [1, 15]], [9.99, 20, [1, 30]]],
    [{ rule: "prefix", prefix: "rm " }, ["rm -r", "  RM -r", "r%6d -r", 1, null], ["ls", "echo rm "]],
    [
      { rule: "under", folders: ["/etc", "/root"] },
      ["/etc", "/ETC/x", "//etc/./x", "/tmp/../etc", "etc", "/%65tc/x", "/%2565tc", "/.%2fetc", "/root/x", 1],
      ["/etcetera", "/tmp/etc", "/tmp/a%20b"],
    ],
    [
      { rule: "host", hosts: ["a.example", "*.b.example"] },
      ["https://A.example/x", "https://x.b.example", "https://a.example./", "https://c.example@a.example", "a.example"],
      ["https://c.example/a.example", "https://b.example"],
    ],
  ];

  test.each(RULES)("with %j matches whatever might be meant", (rule, refused, allowed) => {
    const policy = { deny: [{ where: [{ name: "x", ...rule }] }] };
    expect(refused.filter((x) => unsigned(policy, "run", { other: 1, x }) !== "kernel_denied")).toEqual([]);
    expect(allowed.filter((x) => unsigned(policy, "run", { x }) !== "ok")).toEqual([]);
  });

  test("compares numbers by value", () => {
    const policy = { deny: [{ where: [{ name: "x", rule: "equals", value: 1 }] }] };
    const text = JSON.stringify(proofOf(tokenOf(), { args: { x: 1 } })).replaceAll('"x":1', '"x":1.0');
    expect(outcome(text, { kernel: kernelOf(policy) })).toBe("kernel_denied");
  });

  const env = { name: "env", rule: "equals", value: "prod" };
  const force = { name: "force", rule: "equals", value: true };
  const policy = {
    deny: [
      { actions: ["wipe", "drop"] },
      { actions: ["deploy"], where: [env, force], reason: "ask first" },
      { where: [{ ...env, actions: ["restart"] }] },
    ],
  };

  test.each([
    ["kernel_denied", "drop", {}],
    ["kernel_denied", " Drop", {}],
    ["kernel_denied", "deploy", { env: "prod", force: true }],
    ["kernel_denied", "deploy", { env: "dev", ENV: "prod", force: true }],
    ["kernel_denied", "deploy", ["prod"]],
    ["kernel_denied", "restart", { env: "prod" }],
    ["ok", "deploy", { env: "prod" }],
    ["ok", "deploy", { other: "prod", force: true }],
    ["ok", "status", { env: "prod", force: true }],
  ])("gives %s for %j with %j, with a proof, a token or neither", (code, action, args) => {
    const [token, call] = [tokenOf(), { action, args }];
    expect([under(policy, token, call), tokenUnder(policy, token, call), unsigned(policy, action, args)]).toEqual([
      code,
      code,
      code,
    ]);
  });

  test("holds a token only to what is known of the call", () => {
    const calls = [{}, { action: "deploy" }, { action: "drop" }];
    expect(calls.map((call) => tokenUnder(policy, tokenOf(), call))).toEqual(["ok", "ok", "kernel_denied"]);
  });

  test("outranks the root's own token and approval, and gives its reason", () => {
    const proof = proofOf(link(root, root), { args: { env: "prod", force: true } });
    expect(decided(enclosing(proof, answer(root, proof)), { kernel: kernelOf(policy) }).error).toMatchObject({
      kind: "KernelDenied",
      message: `this gate's kernel refuses "deploy" with env = "prod" and force = true: ask first`,
    });
  });
});

describe("limits on tokens", () => {
  const at = (offset: number) => formatTime(NOW + offset);

  test("depth is counted in hops", () => {
    const tokens = [atHop(2), atHop(3), link(coder, coder, {}, link(coder, coder, {}, tokenOf()))];
    expect(tokens.map((token) => under({ max_depth: 2 }, token))).toEqual(["ok", "kernel_denied", "ok"]);
    expect(tokenUnder({ max_depth: 0 }, tokenOf())).toBe("kernel_denied");
  });

  const twice = (type, ...offsets) => offsets.map((offset) => ({ type, value: at(offset) }));
  test.each([
    ["ok", "an hour", { expires_at: at(HOUR) }, 0],
    ["kernel_denied", "longer", { expires_at: at(HOUR + 1) }, 0],
    ["kernel_denied", "no end", {}, 0],
    ["kernel_denied", "the last minute of two hours", { expires_at: at(MINUTE) }, -2 * HOUR],
    ["ok", "an hour that began late", { not_before: at(0), expires_at: at(HOUR) }, -HOUR],
    ["ok", "the sooner of two ends", twice("expires_at", HOUR, 9 * HOUR), 0],
    ["ok", "an hour, from a fast clock", { expires_at: at(HOUR + MINUTE) }, MINUTE],
    ["kernel_denied", "an hour, dated far ahead", { expires_at: at(9 * HOUR) }, 8 * HOUR],
  ])("a lifetime of an hour gives %s for %s", (code, _, limits, issued) => {
    const top = link(root, coder, limits, undefined, NOW + issued);
    expect(under({ max_lifetime: HOUR }, link(coder, coder, { expires_at: at(1) }, top))).toBe(code);
  });

  const FIELDS = { action_scope: ["deploy"], any_resource: true, max_depth: 1, expires_at: at(HOUR) };
  test.each(Object.keys(FIELDS))("the root link itself must state %s", (name) => {
    const { [name]: _, ...rest } = FIELDS;
    expect([true, false].map((require_fields) => under({ require_fields }, tokenOf(rest, FIELDS)))).toEqual([
      "kernel_denied",
      "ok",
    ]);
  });

  test("any kind of bound states the resources", () => {
    const { any_resource: _, ...rest } = FIELDS;
    for (const limits of [FIELDS, { ...rest, resource: "a" }, { ...rest, resource_in: ["a"] }]) {
      expect(under({ require_fields: true }, tokenOf(limits), { args: { resource: "a" } })).toBe("ok");
    }
  });
});

describe("decay", () => {
  const policy = { decay: DEFAULT_DECAY, classes: DECAY.classes };
  const ALL = ["read", "reversible", "write"];

  test.each([
    ["deploy", 1],
    ["restart", 2],
    ["status", 3],
  ])("lets %s go as far as hop %d", (action, hop) => {
    for (const check of [under, tokenUnder]) {
      expect([hop, hop + 1].map((far) => check(policy, atHop(far), { action }))).toEqual(["ok", "scope_decayed"]);
    }
    expect(tokenUnder(policy, atHop(hop + 1))).toBe("ok");
  });

  test("gives way to the root link's table, and to no other link's", () => {
    const scope_decay = { classes: { deploy: "read" }, hops: [ALL, ALL, ALL] };
    expect(under(policy, tokenOf({ max_depth: 9, scope_decay }, {}))).toBe("ok");
    expect(under(policy, tokenOf({ max_depth: 9 }, { scope_decay }))).toBe("scope_decayed");
  });

  test("takes the strictest class that the kernel or any link gives", () => {
    const token = atHop(3, { scope_decay: DECAY });
    for (const check of [under, tokenUnder]) {
      expect(check({ classes: { status: "write" } }, token, { action: "status" })).toBe("scope_decayed");
      expect(check({ classes: { deploy: "read" } }, token, { action: "deploy" })).toBe("scope_decayed");
      expect(check({}, token, { action: "status" })).toBe("ok");
    }
    const stricter = tokenOf({}, { scope_decay: { classes: {}, hops: [ALL, ALL] } });
    expect(under(policy, stricter, { action: "status" })).toBe("scope_decayed");
  });

  test("is lifted by the root alone", () => {
    const proof = proofOf(atHop(2));
    const given = (by) => verdict(enclosing(proof, answer(by, proof)), { kernel: kernelOf(policy) });
    expect([given(root), given(ann)]).toEqual(["ok", "scope_decayed"]);
  });
});

test("a token alone is judged by its action's own class, and by the root link's table before the kernel's", () => {
  const token = tokenOf({ scope_decay: { classes: { status: "read" }, hops: [["write"]] } });
  const options = { roots: [root.did], now: NOW, kernel: kernelOf({ decay: [] }) };
  const check = (action) => codeOf(verifyToken(token, { ...options, action }));
  expect(["deploy", "status"].map(check)).toEqual(["ok", "scope_decayed"]);
});
