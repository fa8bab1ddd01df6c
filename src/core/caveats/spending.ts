/** Limits on what one call costs, and on what all the calls under a link add up to. */
import { add, compare, isSummable } from "../json/decimal.js";
import { amount, count } from "../json/shape.js";
import { isNumber, type JsonNumber } from "../json/value.js";
import { against, type CaveatDefinition, type Fault, type Situation } from "./definition.js";

const exceeds = (limit: JsonNumber, above: JsonNumber): boolean => compare(limit, above) > 0;

function checkCost(limit: JsonNumber, { args }: Situation): Fault | undefined {
  const code = "cost_not_allowed";
  const cost = args.get("cost");
  if (!isNumber(cost) || !isSummable(cost)) {
    return {
      code,
      message: 'the call needs a "cost" argument that is a number',
      hint: "state the cost among the call's arguments",
      topic: "cost_missing",
    };
  }
  return compare(cost, 0) >= 0 && compare(cost, limit) <= 0
    ? undefined
    : { code, message: `cost ${cost} is not between 0 and ${limit}` };
}

const needsLedger = (what: string): Fault => ({
  code: "needs_ledger",
  message: `${what} can only be enforced by a gate that charges it to a ledger`,
  hint: "present the proof to a gate",
});

export const maxCost: CaveatDefinition<JsonNumber> = {
  shape: amount,
  needs: "args",
  check: checkCost,
  widens: against("max_cost", exceeds),
  describe: (limit) => `cost at most ${limit} a call`,
  constrains: () => ["cost"],
};

export const maxUses: CaveatDefinition<JsonNumber> = {
  shape: count,
  needs: "ledger",
  check(limit, { usage }) {
    if (!usage) return needsLedger("a limit on uses");
    return usage.uses < Number(limit)
      ? undefined
      : { code: "uses_exhausted", message: `all ${limit} use(s) are spent` };
  },
  widens: against("max_uses", exceeds),
  describe: (limit) => `${limit} use(s) in all`,
};

export const budget: CaveatDefinition<JsonNumber> = {
  shape: amount,
  needs: "ledger",
  check(limit, situation) {
    const { usage, args } = situation;
    const fault = checkCost(limit, situation);
    if (fault || !usage) return fault ?? needsLedger("a budget");
    const cost = args.get("cost") as JsonNumber;
    const left = add(limit, usage.spent, -1);
    return compare(cost, left) <= 0
      ? undefined
      : { code: "budget_exceeded", message: `cost ${cost} is more than the ${left} left of a budget of ${limit}` };
  },
  widens: against("budget", exceeds),
  describe: (limit) => `a budget of ${limit} in all`,
  constrains: () => ["cost"],
};
