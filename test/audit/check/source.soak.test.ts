import { expect, test } from "vitest";
import { auditLog, smallLog, textOf } from "../../support/custody.js";

test.each([
  ["line", (line: string) => line],
  ["indented record", (line: string) => JSON.stringify(JSON.parse(line), null, 2)],
])("a log cut at any byte of its last %s is torn, and the rest is reported", async (_, save) => {
  const { lines } = await smallLog();
  // The first record alone keeps each audit short; the second holds escapes and characters of several bytes.
  const [start, last] = [Buffer.from(textOf(lines.slice(0, 1))), Buffer.from(save(lines[1]))];
  for (let length = 1; length < last.length; length++) {
    const { records, error } = await auditLog(Buffer.concat([start, last.subarray(0, length)]));
    expect([records, error?.code, error?.record], String(last.subarray(0, length)).slice(-30)).toEqual([1, "torn", 2]);
  }
});
