import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { revokeLink } from "../../src/core/statements/revocation.js";
import type { Token } from "../../src/core/token/wire.js";
import { openToken } from "../../src/core/verify/authenticate.js";
import { consultProof, consultToken } from "../../src/gate/dry-run.js";
import { codeOf, coder, idOf, link, NOW, proofOf, root, seeded, sub, tokenOf } from "../support/core.js";
import { auditLog, gateOn, lastRecord, linesOf, newLedger, present, recordRevocation } from "../support/custody.js";

const costing = (token: Token, cost: unknown) => proofOf(token, { args: { cost } });
const childOf = (parent: Token, limits = {}) => link(coder, sub, limits, parent);

describe("a budget", () => {
  test.each([
    [0.3, [0.1, 0.1, 0.1, 1e-300, 0], ["ok", "ok", "ok", "budget_exceeded", "ok"]],
    [0.3, [0.1, 0.2], ["ok", "ok"]],
    [1e21, [1, 1e21], ["ok", "budget_exceeded"]],
    [10, [6, 5, 4, 1], ["ok", "budget_exceeded", "ok", "budget_exceeded"]],
    [0, [0, 0.01], ["ok", "cost_not_allowed"]],
    [5, [5, -5, "1", null, undefined, [1], 5], ["ok", ...Array(5).fill("cost_not_allowed"), "budget_exceeded"]],
  ])("of %d meets %j exactly, in one commit or in many", async (budget, costs, verdicts) => {
    const gate = gateOn(await newLedger());
    const [together, apart] = [tokenOf({ budget }), tokenOf({ budget })];
    expect(await present(gate, ...costs.map((cost) => costing(together, cost)))).toEqual(verdicts);
    for (const [at, cost] of costs.entries()) expect(await present(gate, costing(apart, cost))).toEqual([verdicts[at]]);
  });

  test("is charged at every link that has one", async () => {
    const [ledger, parent] = [await newLedger(), tokenOf({ budget: 10 })];
    const child = childOf(parent, { budget: 3 });
    await present(gateOn(ledger), costing(child, 2.5));
    expect((await lastRecord(ledger)).payload.charges).toEqual(
      [parent, child].map((t) => ({ link: idOf(t), cost: "2.5" })),
    );
    const verdicts = await present(gateOn(ledger), costing(child, 1), costing(parent, 7.6), costing(parent, 7.5));
    expect(verdicts).toEqual(["budget_exceeded", "budget_exceeded", "ok"]);
  });

  test("agrees with a model in whole cents, however siblings split it", async () => {
    const cents = fc.integer({ min: 0, max: 100 });
    const calls = fc.array(fc.tuple(fc.integer({ min: 0, max: 2 }), cents), { minLength: 10, maxLength: 20 });
    const property = fc.asyncProperty(calls, async (spends) => {
      const [ledger, parent] = [await newLedger(), tokenOf({ budget: 3.33 })];
      const left = { parent: 333, children: [150, 200, 999] };
      const children = left.children.map((limit) => childOf(parent, { budget: limit / 100 }));
      const expected = spends.map(([child, cost]) => {
        if (cost > Math.min(left.parent, left.children[child])) return "budget_exceeded";
        left.parent -= cost;
        left.children[child] -= cost;
        return "ok";
      });
      const proofs = spends.map(([child, cost]) => costing(children[child], cost / 100));
      expect(await present(gateOn(ledger), ...proofs)).toEqual(expected);
      expect(await auditLog(await linesOf(ledger))).toMatchObject({ ok: true });
    });
    await fc.assert(property, seeded(15));
  });
});

describe("uses", () => {
  test("are shared by a link's holder and all its descendants", async () => {
    const parent = tokenOf({ max_uses: 3 });
    const [first, second] = [childOf(parent, { max_uses: 1 }), childOf(parent, { max_uses: 99 })];
    const proofs = [first, first, second, parent, second, parent, childOf(parent)].map((token) => proofOf(token));
    const spent = "uses_exhausted";
    expect(await present(gateOn(await newLedger()), ...proofs)).toEqual(["ok", spent, "ok", "ok", spent, spent, spent]);
  });

  test("are counted once for a link with a budget too, and not for a replay", async () => {
    const token = tokenOf({ max_uses: 2, budget: 9 });
    const proof = costing(token, 1);
    const verdicts = await present(gateOn(await newLedger()), proof, proof, costing(token, 1), costing(token, 1));
    expect(verdicts).toEqual(["ok", "replayed", "ok", "uses_exhausted"]);
  });

  test("hold across more calls than one commit takes", async () => {
    const token = tokenOf({ max_uses: 280 });
    const verdicts = await present(gateOn(await newLedger()), ...Array.from({ length: 300 }, () => proofOf(token)));
    expect(verdicts).toEqual([...Array(280).fill("ok"), ...Array(20).fill("uses_exhausted")]);
  });
});

describe("a verifier that only consults a ledger", () => {
  const options = { roots: [root.did], now: NOW };

  test("cannot decide a metered call", async () => {
    const proof = proofOf(tokenOf({ max_uses: 1 }));
    expect(codeOf(await consultProof(proof, options, await newLedger()))).toBe("needs_ledger");
  });

  test("honours its revocations, and writes nothing", async () => {
    const [ledger, token] = [await newLedger(), tokenOf()];
    const both = async (source?: typeof ledger) =>
      [await consultProof(proofOf(token), options, source), await consultToken(token, options, source)].map(codeOf);
    expect(await both(ledger)).toEqual(["ok", "ok"]);
    await recordRevocation(ledger, revokeLink(root, openToken(token), { now: NOW }));
    expect([await both(ledger), await both()]).toEqual([Array(2).fill("link_revoked"), ["ok", "ok"]]);
    expect(codeOf(await consultProof("{}", options, ledger))).toBe("malformed");
    expect(await linesOf(ledger)).toHaveLength(1);
  });
});
