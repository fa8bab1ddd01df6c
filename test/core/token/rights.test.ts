import { expect, it } from "vitest";
import { formatTime } from "../../../src/core/base/time.js";
import { soleAudience } from "../../../src/core/mint/mint.js";
import { rightsOf } from "../../../src/core/token/rights.js";
import { openToken } from "../../../src/core/verify/authenticate.js";
import { HOUR, NOW, tokenOf } from "../../support/core.js";

const rights = (...links) => rightsOf(openToken(tokenOf(...links)));

it("nothing is limited where no link limits it", () => expect(rights({})).toEqual({ limits: [] }));

it("each right is the least that any link gives", () => {
  const top = { action_scope: ["a", "b"], audience: ["x", "y"], not_before: formatTime(NOW + HOUR), max_depth: 3 };
  const below = { action_scope: ["b", "c"], audience: ["y", "z"], not_before: formatTime(NOW), max_depth: 5 };
  expect(rights(top, below)).toMatchObject({
    actions: [{ name: "b" }],
    audiences: ["y"],
    notBefore: NOW + HOUR,
    depth: 2,
  });
});

it("one table that stops an action is enough to need a human", () => {
  const decay = (hops) => ({ action_scope: ["a"], scope_decay: { classes: {}, hops } });
  expect(rights(decay([["write"], ["write"]]), decay([["write"]])).actions[0].needsHuman).toBe(true);
});

it("a bound is left out only where a later one lies within it", () => {
  const top = { resource: "staging/*", max_cost: 5, max_uses: 2 };
  expect(rights(top, { resource: "staging/web", max_cost: 1 }).limits).toEqual(
    rights({ max_uses: 2, resource: "staging/web", max_cost: 1 }).limits,
  );
  expect(rights(top, { resource: "prod/*", max_cost: 9 }).limits).toHaveLength(5);
});

it("a token has a sole audience only if it names just one", () => {
  const sole = (limits) => soleAudience(openToken(tokenOf(limits)));
  expect([{}, { audience: ["x"] }, { audience: ["x", "y"] }].map(sole)).toEqual([undefined, "x", undefined]);
});
