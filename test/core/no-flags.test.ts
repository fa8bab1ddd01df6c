import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";

const CORE = join(import.meta.dirname, "../../src/core");
/** A flag, or the program's name with a word after it. "trustchain may know it" speaks of the product. */
const FLAG_OR_COMMAND = /(?<![\w-])--[a-z]|\btrustchain (?!may\b)[a-z]|\bmcp (?:guard|sign)\b/;

test("the core names no flag or command", () => {
  const files = readdirSync(CORE, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".ts"));
  const lines = files.flatMap((name) =>
    readFileSync(join(CORE, name), "utf8")
      .split("\n")
      .map((line) => `${name}: ${line}`),
  );
  expect(files).toContain(join("mint", "grant.ts"));
  expect(lines.filter((line) => FLAG_OR_COMMAND.test(line))).toEqual([]);
});
