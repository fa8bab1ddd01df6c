import { describe, expect, it } from "vitest";
import { authenticate } from "../../../src/core/verify/authenticate.js";
import { decide } from "../../../src/core/verify/decide.js";
import { callUnder, codeOf, idOf, NOW, proofOf, root, tokenOf } from "../../support/core.js";

/** Decides a call as a gate would, with this usage charged to the token's root link. */
function charged(token, cost?: unknown, uses = 0, spent = "0") {
  const proof = authenticate(proofOf(token, { args: { cost } }), [root.did]);
  const usage = new Map([[proof.chain.links[0].id, { uses, spent }]]);
  return decide(proof, {}, { roots: [root.did] }, { spending: { nonceSpent: false, usage } }, NOW);
}

describe.each(["max_cost", "budget"])("%s", (type) => {
  const code = (cost: unknown, limit = 5) => codeOf(charged(tokenOf({ [type]: limit }), cost));

  it("allows a cost from 0 to it", () => expect([code(0), code(5), code(0, 0)]).toEqual(["ok", "ok", "ok"]));

  it.each([[5.000000000000001], [-1e-300], ["1"], [null], [true], [[1]], [undefined]])("refuses the cost %j", (cost) =>
    expect(code(cost)).toBe("cost_not_allowed"),
  );
});

it("cannot decide uses or a budget without a ledger, unless the cost alone is refused", () => {
  expect(callUnder({ max_uses: 5 })).toBe("needs_ledger");
  expect(callUnder({ budget: 5 }, { cost: 0 })).toBe("needs_ledger");
  expect(callUnder({ budget: 5 }, { cost: 6 })).toBe("cost_not_allowed");
  expect(callUnder({ max_cost: 5 }, { cost: 5 })).toBe("ok");
});

it("counts a descendant's calls against the uses of the link above", () => {
  const token = tokenOf({ max_uses: 2 }, { max_uses: 9 });
  expect([1, 2, 3].map((uses) => codeOf(charged(token, 0, uses)))).toEqual(["ok", "uses_exhausted", "uses_exhausted"]);
  expect(codeOf(charged(tokenOf({ max_uses: 0 })))).toBe("uses_exhausted");
});

it("spends a budget to the last digit", () => {
  const token = tokenOf({ budget: 0.3 }, {});
  expect(codeOf(charged(token, 0.2, 1, "0.1"))).toBe("ok");
  expect(codeOf(charged(token, 0.2, 1, "0.10000000000000000001"))).toBe("budget_exceeded");
  expect(codeOf(charged(token, 0, 9, "0.3"))).toBe("ok");
});

it("charges each link that counts, and no other", () => {
  const token = tokenOf({ budget: 5, max_cost: 1 }, { max_cost: 1 }, { max_uses: 1 });
  expect(charged(token, 1e-7).effects.charges).toEqual([
    { link: idOf(token.parent_proof.parent_proof), cost: "0.0000001" },
    { link: idOf(token), cost: "0" },
  ]);
});
