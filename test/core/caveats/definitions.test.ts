/** What each caveat says of itself: its words, the argument that it constrains, and what it would widen. */
import { expect, test } from "vitest";
import { definitionOf, describeCaveat } from "../../../src/core/caveats/index.js";
import { constrainedArguments } from "../../../src/core/token/rights.js";
import { openToken } from "../../../src/core/verify/authenticate.js";
import { caveats, proofOf, tokenOf, verify } from "../../support/core.js";
import { ann, bob, DECAY, quorum } from "../oversight.js";

const arg = (rule: string, fields: object, name = "x") => ({ arg: { rule, name, ...fields } });
const only = (...names: string[]) => ({ arg: { rule: "only", names } });
const decay = (classes: object) => ({ scope_decay: { classes, hops: [] } });

test.each([
  [arg("host", { hosts: ["a.example"] }), "x on host a.example"],
  [arg("range", { min: 1, below: 2 }), "x >= 1 and < 2"],
  [arg("range", {}), "x is a number"],
  [{ max_depth: 0 }, "may not be passed on"],
  [{ max_depth: 2 }, "may be passed on 2 more hop(s)"],
  [
    { scope_decay: { ...DECAY, hops: [["read", "write"], []] } },
    "scope decay: hop 1 read+write, hop 2 nothing, from hop 3 a human; status is read; restart is reversible",
  ],
  [quorum(1, [ann, bob]), `deploy only if approved by 1 of ${ann.did}, ${bob.did}`],
  [{ intent: 'a "table"' }, 'intent "a \\"table\\""'],
])("%j reads as %j", (limits, words) => {
  expect(describeCaveat(caveats(limits)[0])).toBe(words);
});

test.each([
  [{}, "is missing"],
  [{ x: 3 }, "may not be 3"],
  [{ x: "1" }, 'may not be "1", which is text and not a number'],
  [{ x: {} }, "may not be an object"],
  [{ x: [3, 4] }, "may not be [3,4]"],
  [{ x: [3, {}] }, "may not be a list"],
  [{ x: Array(9).fill(3) }, "may not be a list"],
])("a rule says of %j that the argument %s", (args, words) => {
  expect(verify(proofOf(tokenOf(arg("range", { max: 2 })), { args })).error.message).toBe(`argument "x" ${words}`);
});

test.each([
  [arg("equals", { value: 1 }), ["x"]],
  [arg("equals", { value: 1, actions: ["deploy"] }), ["x"]],
  [arg("equals", { value: 1, actions: ["status"] }), []],
  [only("x"), []],
  [{ resource: "a", max_cost: 1, context: { key: "x", value: "a" }, max_uses: 1 }, ["resource", "cost", "x"]],
  [{ resource_in: ["a"], budget: 1, custom: { key: "x", value: 1 } }, ["resource", "cost", "x"]],
])("%j constrains %j", (limits, names) => {
  expect(constrainedArguments(openToken(tokenOf(limits)), "deploy")).toEqual(names);
});

test.each([
  [true, decay({ a: "write", b: "read" }), decay({})],
  [false, decay({}), decay({ a: "read" })],
  [true, { resource: "a*b*" }, { resource: "ab*" }],
  [false, only("x"), arg("equals", { value: 1 })],
  [false, arg("equals", { value: 1 }), only("y")],
  [false, only("x"), { context: { key: "y", value: "a" } }],
  [false, arg("prefix", { prefix: "a" }), arg("prefix", { prefix: "b" }, "y")],
  [false, arg("prefix", { prefix: "a" }), arg("under", { folders: ["/b"] })],
  [false, { context: { key: "x", value: "a" } }, { max_uses: 1 }],
  [false, quorum(1), quorum(2)],
  [false, { intent: "a" }, { intent: "b" }],
])("it is %s that %j widens %j", (widens, limits, above) => {
  const [[own], [parent]] = [caveats(limits), caveats(above)];
  expect(definitionOf(own).widens(own.value, parent)).toBe(widens);
});
