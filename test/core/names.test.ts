/** Names that are signed or hashed into stored files, and so can never change. */
import { createHash } from "node:crypto";
import { expect, it } from "vitest";
import { FREEZE } from "../../src/core/kernel/policy.js";
import { ASSESSMENT, callSubject, claimSubject } from "../../src/core/statements/assessment.js";

const hash = (text) => createHash("sha256").update(text).digest("hex");

it("statements keep their types", () => expect([ASSESSMENT.type, FREEZE.type]).toEqual(["assessment/1", "kernel/1"]));

it("an assessment's subject says whether it is a call or a claim", () => {
  expect(callSubject("a", {})).toBe(hash(`["call","a","${hash("{}")}"]`));
  expect(claimSubject("a")).toBe(hash('["claim","a"]'));
});
