import { expect, it } from "vitest";
import { LIMITS } from "../../../src/core/base/limits.js";
import { LineSplitter, splitLines } from "../../../src/core/json/lines.js";
import { codeFrom } from "../../support/core.js";

const TEXT = '\uFEFF{"a":1}\r\n\n  \n{\r\n  "b": {\n\n  }\n}\r\n\uFEFF {"c":3} \n{"d"';
const ENTRIES = [
  { text: '{"a":1}', line: 1, unfinished: false },
  { text: '{\n  "b": {\n  }\n}\r', line: 4, unfinished: false },
  { text: '{"c":3}', line: 9, unfinished: false },
  { text: '{"d"', line: 10, unfinished: true },
];

it("finds documents among blank lines, marks and indentation", () => expect(splitLines(TEXT, 100)).toEqual(ENTRIES));

it("finds the same ones wherever the text is divided", () => {
  for (let at = 0; at <= TEXT.length; at++) {
    const splitter = new LineSplitter(100);
    expect([...splitter.push(TEXT.slice(0, at)), ...splitter.push(TEXT.slice(at)), ...splitter.end()]).toEqual(ENTRIES);
  }
});

it("hands over an indented document that never closes", () => {
  expect(splitLines('{\n  "a": 1\n', 100)).toEqual([{ text: '{\n  "a": 1', line: 1, unfinished: true }]);
  expect(splitLines('{\n  "a": 1\n}', 100)).toEqual([{ text: '{\n  "a": 1\n}', line: 1, unfinished: false }]);
});

it("names a JSON array, which only the first line can begin", () => {
  const split = (text: string) => codeFrom(() => splitLines(text, 100));
  expect(["[{}]\n", "{}\n[{}]\n"].map(split)).toEqual(["malformed", "ok"]);
});

it("refuses too many lines in one document", () => {
  expect(codeFrom(() => splitLines(`{\n${"1\n".repeat(2 * LIMITS.values)}`, LIMITS.bytes))).toBe("too_large");
});
