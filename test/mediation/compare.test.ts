import { expect, test } from "vitest";
import { challengeAll, compareFindings, materialOf } from "../../src/index.js";
import { AT_LEVEL, findingsOf } from "./findings.js";

test("the worst findings stand in either order, and the first among equals", () => {
  for (const [a, first] of AT_LEVEL.entries()) {
    for (const [b, findings] of AT_LEVEL.entries()) {
      const second = { ...findings };
      expect(compareFindings([first, second]).worst).toBe(b > a ? second : first);
    }
  }
});

test("wording, and the order of categories, are no disagreement", () => {
  const one = findingsOf({ categories: ["persecution", "mental_state"], escalation: ["urgent"] });
  const other = findingsOf({ categories: ["mental_state", "persecution"], escalation: ["a", "b"], test: "ask" });
  expect(compareFindings([one, other]).disagreements).toEqual([]);
});

test("each field that sets the level is compared", () => {
  const harsh = { strength: "strong", harm: "high", otherHarm: "moderate", categories: ["persecution"] };
  expect(compareFindings([findingsOf(), findingsOf({ ...harsh, escalation: ["urgent"] })]).disagreements).toEqual([
    { on: "level", answers: [0, 3] },
    { on: "frame.harm_if_wrong", answers: ["low", "high"] },
    { on: "alternative.strength", answers: ["none", "strong"] },
    { on: "alternative.harm_if_wrong", answers: ["low", "moderate"] },
    { on: "categories", answers: ["none", "persecution"] },
    { on: "escalation", answers: ["none", "some"] },
  ]);
});

test("no findings, findings out of shape and no models are refused", async () => {
  expect(() => compareFindings([])).toThrow("one or more");
  expect(() => compareFindings([AT_LEVEL[3], findingsOf({ level: 0 })])).toThrow('unknown field "level"');
  await expect(challengeAll(materialOf({ claim: "x" }), [])).rejects.toMatchObject({ code: "usage" });
});
