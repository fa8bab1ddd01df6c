/** Where the native parser and writer must stand aside. */
import { expect, it } from "vitest";
import { parseJson } from "../../../src/core/json/parse.js";
import { jsonEqual, writeCanonical, writeJson } from "../../../src/core/json/write.js";
import { codeFrom } from "../../support/core.js";

it.each([Number.NaN, 1n, new Date(0), new Map(), () => 1])("%s is not JSON, wherever it stands", (value) => {
  for (const write of [writeJson, writeCanonical]) {
    const codes = [value, [1, value], { a: 1, b: value }].map((whole) => codeFrom(() => write(whole)));
    expect(codes).toEqual(["malformed", "malformed", "malformed"]);
  }
});

it("a list cannot choose how it is written", () => {
  class Masked extends Array {
    toJSON = () => "other";
  }
  expect(writeJson(Masked.of(1))).toBe("[1]");
});

it("keys are sorted at every level for signing", () => {
  expect(writeCanonical({ a: [{ c: 1, b: 2 }] })).toBe('{"a":[{"b":2,"c":1}]}');
  expect(writeCanonical({ a: { b: 1, d: 2, c: 3 } })).toBe('{"a":{"b":1,"c":3,"d":2}}');
});

it.each(['{"b":1,"0":2}', '{"b":1,"9":2}', '{"2":1,"1":2}'])("%s keeps its order", (text) => {
  expect(writeJson(parseJson(text))).toBe(text);
});

it.each([
  [[1], [1, 2]],
  [
    [1, 2],
    [1, 3],
  ],
  [["a"], "a"],
  [[], { length: 0 }],
  [{}, 1],
  [{}, ""],
  [1, [1]],
  [{ a: 1 }, { a: 1, b: 2 }],
  [
    { a: 1, b: 2 },
    { a: 1, b: 3 },
  ],
  [parseJson('{"__proto__":{}}'), { a: {} }],
])("%j and %j differ, either way round", (a, b) => {
  expect([jsonEqual(a, b), jsonEqual(b, a)]).toEqual([false, false]);
});
