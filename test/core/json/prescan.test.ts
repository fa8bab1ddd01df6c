import { expect, test } from "vitest";
import { LIMITS } from "../../../src/core/base/limits.js";
import { survey } from "../../../src/core/json/prescan.js";
import { codeFrom } from "../../support/core.js";
import { limitValuesTo } from "./few-values.js";

const VALUES = 300;

test.for([
  ["values in a list", VALUES, (size) => `[${"1,".repeat(size - 2)}"]\\",1"]`],
  ["values in an object", VALUES, (size) => `\uFEFF{${'"k":[],'.repeat(size - 2)} "k" : true }`],
  ["nesting", LIMITS.nesting, (size) => `${"[".repeat(size)}"[["${"]".repeat(size)}`],
  ["a number's length", LIMITS.numberLength, (size) => `[-${"1".repeat(size - 1)}]`],
] as const)("%s: it passes the limit itself, and refuses one more", ([, limit, make]) => {
  limitValuesTo(VALUES);
  expect([limit, limit + 1].map((size) => codeFrom(() => survey(make(size))))).toEqual(["ok", "too_large"]);
});

test.for(['["never closed', "[<", "{}[[[", "]"])("it leaves %j to the parser", (text) => {
  expect(codeFrom(() => survey(text + "[".repeat(200)))).toBe("ok");
});
