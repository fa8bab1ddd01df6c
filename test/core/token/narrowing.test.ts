import { describe, expect, it } from "vitest";
import { attenuate, invoke } from "../../../src/core/mint/mint.js";
import { caveats, codeFrom, coder, NOW, outcome, refusalOf, root, stranger, sub, tokenOf } from "../../support/core.js";

const narrow = (token, limits: object, { by = coder, to = sub } = {}) =>
  attenuate(by, token, { to: to.did, caveats: caveats(limits), now: NOW });

const each = (type: string, ...values: unknown[]) => values.map((value) => ({ [type]: value }));
const rule = (rule: string, fields: object) => ({ arg: { name: "x", rule, ...fields } });
const range = (...bounds: object[]) => bounds.map((fields) => rule("range", fields));
const equals = (value: unknown, fields = {}) => rule("equals", { value, ...fields });
const only = (...names: string[]) => ({ arg: { rule: "only", names } });
const pin = (type: string, value: unknown, key = "x") => ({ [type]: { key, value } });
const decay = (classes: object, ...hops: string[][]) => ({ scope_decay: { classes, hops } });
const noon = (rest: string) => `2030-01-01T12:00:${rest}`;

/** A parent, children that narrow it, and children that widen it. */
const CASES = [
  [{ action_scope: ["a", "b"] }, each("action_scope", ["b"], []), each("action_scope", ["a", "c"])],
  [{ audience: ["a", "b"] }, [{ audience: ["a"] }, { action_scope: ["c"] }], each("audience", ["a", "c"])],
  [{ expires_at: noon("01Z") }, each("expires_at", noon("59+01:00")), each("expires_at", noon("01.001Z"))],
  [{ not_before: noon("01Z") }, each("not_before", noon("00-01:00")), each("not_before", noon("00.999Z"))],
  [{ max_cost: 5 }, each("max_cost", 0), each("max_cost", 5.01)],
  [{ budget: 5 }, each("budget", 4), each("budget", 5.01)],
  [{ max_uses: 5 }, each("max_uses", 4), each("max_uses", 6)],
  [
    { resource: "s/*" },
    [...each("resource", "s/a", "s/a*"), { resource_in: ["s/a", "s/b/*"] }],
    [...each("resource", "s*", "*", "p/a", "s/../p", "s/../*"), { resource_in: ["s/a", "p"] }, { any_resource: true }],
  ],
  [
    { resource_in: ["a", "b*"] },
    each("resource", "a", "bc"),
    [...each("resource", "a*", "ab"), { any_resource: true }],
  ],
  [{ any_resource: true }, each("resource", "*"), []],
  [
    pin("context", "a"),
    [pin("custom", "a"), pin("context", "b", "y"), equals("a"), equals("b", { name: "y" }), only("x")],
    [pin("context", "b"), pin("custom", 1), equals("b"), { any_resource: true }],
  ],
  [pin("custom", 1), range({ max: 5 }), [pin("context", "1"), { any_resource: true }]],
  [
    rule("one_of", { values: ["a", "b"] }),
    [equals("a"), equals("c", { name: "y" }), pin("context", "b"), only("x")],
    [equals("c"), rule("one_of", { values: ["a", "c"] }), pin("context", "c"), { any_resource: true }],
  ],
  [
    equals("a", { actions: ["p"] }),
    [equals("b", { actions: ["q"] })],
    [equals("b"), equals("b", { actions: ["q", "p"] })],
  ],
  [
    rule("range", { min: 1, max: 9 }),
    [...range({ max: 5 }, { above: 1, below: 9 }), equals(9)],
    [...range({ max: 10 }, { min: 0, max: 5 }, { below: 9.5 }, { above: 0 }), equals(10)],
  ],
  [
    rule("range", { above: 1, below: 9 }),
    range({ min: 2 }),
    range({ max: 9 }, { min: 1 }, { below: 10 }, { above: 0 }),
  ],
  [rule("prefix", { prefix: "ab" }), [rule("prefix", { prefix: "abc" })], [rule("prefix", { prefix: "a" })]],
  [
    rule("under", { folders: ["/a/b"] }),
    [rule("under", { folders: ["/a/b/d", "/a/b/c"] }), equals("/a/b/c")],
    [rule("under", { folders: ["/a/b/c", "/a"] }), rule("under", { folders: ["/a/bc"] })],
  ],
  [
    rule("host", { hosts: ["*.a.test", "b.test"] }),
    [rule("host", { hosts: ["b.test", "x.a.test", "*.x.a.test"] })],
    ["a.test", "*.test", "*.b.test"].map((host) => rule("host", { hosts: [host] })),
  ],
  [only("a", "b"), [only("a")], [only("a", "c")]],
  [
    decay({ a: "reversible" }, ["read", "write"], ["read"]),
    [decay({ a: "write" }, ["read"])],
    [
      decay({ a: "read" }),
      decay({ b: "reversible" }),
      decay({}, ["reversible"]),
      decay({}, ["read"], ["read"], ["read"]),
    ],
  ],
];

describe.each(CASES)("under %j", (parent, narrower, wider) => {
  it("signs the same or less, and refuses more from any depth", () => {
    const code = (child: object) => codeFrom(() => narrow(tokenOf(parent, {}), child, { by: sub }));
    for (const child of [parent, {}, ...narrower]) expect(code(child), JSON.stringify(child)).toBe("ok");
    for (const child of wider) expect(code(child), JSON.stringify(child)).toBe("would_widen");
  });
});

it.each([
  [0, sub, {}, "would_widen"],
  [0, coder, { max_depth: 0 }, "ok"],
  [0, coder, { max_depth: 1 }, "would_widen"],
  [2, sub, { max_depth: 1 }, "ok"],
  [2, sub, { max_depth: 2 }, "would_widen"],
])("takes a hop from a depth of %i only for another holder (case %#)", (max_depth, to, limits, code) => {
  expect(codeFrom(() => narrow(tokenOf({ max_depth }), limits, { to }))).toBe(code);
});

it("says what the parent allows, and whom to ask", () => {
  expect(refusalOf(() => narrow(tokenOf({ action_scope: ["a"] }), { action_scope: ["b"] })).details).toMatchObject({
    link: { number: 1 },
    caveat: { type: "action_scope", allows: "actions a" },
    hint: expect.stringContaining(root.did),
  });
});

it("signs for the holder only, and only caveats that it knows", () => {
  expect(codeFrom(() => narrow(tokenOf(), {}, { by: stranger }))).toBe("not_holder");
  expect(codeFrom(() => narrow(tokenOf(), { region: "eu" }))).toBe("unknown_caveat");
  const child = narrow(tokenOf(), {});
  expect(codeFrom(() => invoke(coder, child, { action: "a", now: NOW }))).toBe("not_holder");
  expect(outcome(invoke(sub, child, { action: "a", now: NOW }))).toBe("ok");
});
