/** The limits, as the reader and the writers keep them. */
import { expect, it } from "vitest";
import { LIMITS } from "../../../src/core/base/limits.js";
import { splitLines } from "../../../src/core/json/lines.js";
import { parseNatively } from "../../../src/core/json/native.js";
import { parseJson, parseStepwise } from "../../../src/core/json/parse.js";
import { writeCanonical, writeJson } from "../../../src/core/json/write.js";
import { codeFrom } from "../../support/core.js";
import { limitValuesTo } from "./few-values.js";

const lists = (depth: number) => "[".repeat(depth) + "]".repeat(depth);
const objects = (depth: number) => `${'{"a":'.repeat(depth)}1${"}".repeat(depth)}`;

it("are the documented ones", () => {
  expect(LIMITS).toMatchObject({ bytes: 33_554_432, values: 1_000_000, nesting: 128, numberLength: 100 });
});

it.each([
  ["nested lists", 128, lists],
  ["nested objects", 128, objects],
  ["a number's length", 100, (length: number) => "1".repeat(length)],
])("on %s let %d through, and no more", (_, limit, make) => {
  for (const parse of [parseJson, parseStepwise]) {
    expect([limit, limit + 1].map((size) => codeFrom(() => parse(make(size))))).toEqual(["ok", "too_large"]);
  }
});

it("count bytes, not characters", () => {
  const text = `"${"€".repeat(10)}"`;
  expect([32, 31].map((limit) => codeFrom(() => parseJson(text, limit)))).toEqual(["ok", "too_large"]);
});

it("stop a writer at a value that contains itself", () => {
  const [list, object] = [[], {}];
  list.push(list);
  object.self = object;
  for (const write of [writeJson, writeCanonical]) {
    expect([list, object].map((value) => codeFrom(() => write(value)))).toEqual(["too_large", "too_large"]);
  }
});

it("on values and on lines let the limit through, and no more", () => {
  limitValuesTo(50);
  const codes = (read) => [50, 51].map((size) => codeFrom(() => read(size)));
  expect(codes((size) => parseStepwise(`[${"1,".repeat(size - 2)}1]`))).toEqual(["ok", "too_large"]);
  expect(codes((size) => parseJson(`[${"1,".repeat(size - 2)}1]`))).toEqual(["ok", "too_large"]);
  expect(codes((size) => splitLines("1\n".repeat(size), 100))).toEqual(["ok", "too_large"]);
});

it("cannot be passed by the native parser, which reads only short text", () => {
  expect(parseNatively(`[${"1,".repeat(40_000)}1]`)).toBeUndefined();
});

it("hold no more than so much of one document in a list", () => {
  const split = (text: string) => codeFrom(() => splitLines(text, 10));
  expect(["x".repeat(10), "x".repeat(11)].map(split)).toEqual(["ok", "too_large"]);
  expect(["{\n1234\n1234", "{\n1234\n123456"].map(split)).toEqual(["ok", "too_large"]);
});
