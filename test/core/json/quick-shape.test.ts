import * as v from "valibot";
import { expect, it } from "vitest";
import { surelyFits } from "../../../src/core/json/quick-shape.js";

const VALUES = [
  ...[undefined, null, true, 1, "", "a", "ab", [], ["a"], [1], [1, "a"], ["a", 1], {}],
  ...[{ a: "a" }, { a: 1 }, { b: "b" }, { a: "a", b: "b" }, { a: "a", b: 1 }, { a: "a", c: "c" }],
];

it.each([
  ["text", v.string()],
  ["a literal", v.literal("a")],
  ["a custom test", v.custom((value) => value === 1)],
  ["an optional", v.optional(v.string())],
  ["a nullable", v.nullable(v.string())],
  ["a list", v.array(v.string())],
  ["an object", v.strictObject({ a: v.string(), b: v.optional(v.string()) })],
  ["a pipe", v.pipe(v.string(), v.maxLength(1))],
  ["a kind that it leaves to valibot", v.boolean()],
])("agrees with valibot on %s", (_, shape) => {
  expect(VALUES.filter((value) => surelyFits(shape, value))).toEqual(VALUES.filter((value) => v.is(shape, value)));
});

it("takes only an object for one that needs no field", () => {
  expect(VALUES.filter((value) => surelyFits(v.strictObject({}), value))).toEqual([{}]);
});
