import { readdirSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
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

/** Lines that may have a flag, by the start of their file's path. */
const EXCEPTIONS: [string, RegExp][] = [
  // These are the flags of other programs.
  ["keys/wrapping.ts", /docker --env-file/],
  ["ledger/stores/postgres/", /createdb --encoding/],
  ["gate/look/", /\|--chdir/],
  // An incident's next steps are data: each has a `command` for a person to run.
  ["audit/queries/incident/", /[`"]trustchain |--compromised-at/],
  // Only the command line's guards give the number of a waiting record.
  ["gate/advice.ts", /--request \$\{record\}/],
];

test("nothing that the package's entry reaches names a flag", () => {
  const read = (file: string) => readFileSync(join(CORE, "..", file), "utf8");
  const reached = new Set(["index.ts"]);
  for (const file of reached) {
    for (const [, path] of read(file).matchAll(/(?:from |import\(|import )"(\.[^"]+)\.js"/g))
      reached.add(`${posix.join(posix.dirname(file), path)}.ts`);
  }
  const named = [...reached].flatMap((file) =>
    read(file)
      .split("\n")
      .filter((line) => /(?<![\w-])--[a-z]/.test(line) && !/^\s*(?:\/?\*|\/\/)/.test(line))
      .filter((line) => !EXCEPTIONS.some(([start, pattern]) => file.startsWith(start) && pattern.test(line)))
      .map((line) => `${file}: ${line.trim()}`),
  );
  expect(reached).toContain("server/serve.ts");
  expect(named).toEqual([]);
});
