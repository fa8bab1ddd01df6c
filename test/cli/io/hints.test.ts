import { expect, test } from "vitest";
import { plainFailure } from "../../../src/cli/io/output.js";
import { grantCaveats } from "../../../src/core/mint/grant.js";
import { HOUR, NOW, proofOf, refusalOf, tokenOf, verify } from "../../support/core.js";

const shown = (limits, call = {}) => plainFailure(verify(proofOf(tokenOf(limits), call)).error);

test.each([
  [{ resource: "a" }, {}, "add --arg resource=NAME"],
  [{ resource: "a" }, { args: { resource: "b" } }, undefined],
  [{ max_cost: 1 }, {}, "add --arg cost=NUMBER"],
  [{ max_cost: 1 }, { args: { cost: 2 } }, undefined],
  [{ max_uses: 1 }, {}, "use verify --record, exec or mcp guard"],
  [{ audience: ["shop"] }, {}, "both invoke and verify take --audience NAME"],
  [{}, { now: NOW - HOUR }, "sign a fresh proof; to examine an old one, give verify the time with --at"],
])("under %j, the call %j gets the hint %s", (limits, call, hint) => {
  expect(shown(limits, call).hint).toBe(hint);
  expect(shown(limits, call)).not.toHaveProperty("topic");
});

test.each([
  [{}, { hint: "add --action, --read or --reversible" }],
  [{ actions: ["a"] }, { hint: "add --resource PATTERN or --where RULE, or choose --any-resource" }],
  [{ actions: ["a"], read: ["a"] }, { hint: "name it under only one of --action, --read and --reversible" }],
  [{ actions: ["a"], resources: ["b"], anyResource: true }, { message: "--any-resource contradicts --resource" }],
])("the grant %j is explained in flags", (grant, words) => {
  expect(plainFailure(refusalOf(() => grantCaveats(grant, { now: NOW })))).toMatchObject({ code: "usage", ...words });
});
