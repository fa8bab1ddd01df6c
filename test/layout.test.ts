/** The order of the source's folders, which CONTRIBUTING.md explains. */
import { readdirSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { expect, test } from "vitest";
import { PROJECT } from "./support/cli.js";

const CORE = [
  "base",
  "json",
  "crypto",
  "shell",
  "caveats",
  "token",
  "statements",
  "kernel",
  "verify",
  "mint",
  "secrets",
].map((name) => `core/${name}`);
const GUARD = ["core", "system", "gate"];

/** What each place may import besides itself. */
const MAY_IMPORT: Record<string, string[]> = {
  ...Object.fromEntries(CORE.map((folder, at) => [folder, CORE.slice(0, at)])),
  "core/index.ts": CORE,
  system: ["core/base", "core/json"],
  keys: ["core", "system"],
  ledger: ["core"],
  "gate/handle": ["core", "system", "keys", "ledger", "gate", "oversight"],
  "gate/remote": ["core", "system", "ledger", "gate", "oversight"],
  gate: ["core", "system", "ledger"],
  oversight: ["core", "system", "keys", "ledger"],
  server: ["core", "system", "ledger", "gate", "oversight"],
  "audit/retention": ["core", "system", "ledger", "oversight", "audit"],
  audit: ["core", "system", "ledger"],
  grants: ["core", "system", "keys", "ledger", "gate", "audit", "agents"],
  mediation: ["core", "system"],
  agents: ["core", "system"],
  "guards/function.ts": GUARD,
  "guards/exec": GUARD,
  "guards/hooks": [...GUARD, "agents"],
  "guards/sandbox": [...GUARD, "agents"],
  "guards/mcp": GUARD,
  sdk: ["core", "system", "keys", "ledger", "gate", "oversight", "grants", "guards/sandbox/inside"],
  "verify.ts": ["core"],
  setup: ["agents", "core", "system", "keys", "ledger", "gate", "oversight", "audit", "grants", "mediation", "guards"],
  cli: [
    "agents",
    "setup",
    "server",
    "core",
    "system",
    "keys",
    "ledger",
    "gate",
    "oversight",
    "audit",
    "grants",
    "mediation",
    "guards",
  ],
  "index.ts": [
    "server",
    "core",
    "system",
    "keys",
    "ledger",
    "gate",
    "oversight",
    "audit",
    "grants",
    "mediation",
    "guards",
  ],
};

const sources = new Map(
  readdirSync(join(PROJECT, "src"), { recursive: true, encoding: "utf8" })
    .filter((file) => file.endsWith(".ts"))
    .map((file) => [file, readFileSync(join(PROJECT, "src", file), "utf8")]),
);

/** Static, dynamic and type imports alike. */
const importsOf = (file: string) =>
  [...sources.get(file).matchAll(/(?:from |import\(|import )"(\.[^"]+)\.js"/g)].map(
    ([, path]) => `${posix.join(posix.dirname(file), path)}.ts`,
  );
const edges = [...sources.keys()].flatMap((file) => importsOf(file).map((target) => [file, target]));
const isIn = (file: string, place: string) => file === place || file.startsWith(`${place}/`);
const placeOf = (file: string) => Object.keys(MAY_IMPORT).find((place) => isIn(file, place));
const filesWith = (pattern: RegExp) => [...sources].filter(([, text]) => pattern.test(text)).map(([file]) => file);

test("every file has a place, and imports only what that place may", () => {
  expect(edges.length).toBeGreaterThan(1000);
  expect([...sources.keys()].filter((file) => !placeOf(file))).toEqual([]);
  const allowed = ([file, target]: string[]) =>
    [placeOf(file), ...MAY_IMPORT[placeOf(file)]].some((place) => isIn(target, place));
  expect(edges.filter((edge) => !allowed(edge))).toEqual([]);
});

test("there is no circle of imports, types included", () => {
  const [cleared, circles] = [new Set<string>(), [] as string[]];
  const visit = (file: string, path: string[]) => {
    if (path.includes(file)) circles.push([...path.slice(path.indexOf(file)), file].join(" → "));
    else if (!cleared.has(file)) {
      for (const target of importsOf(file)) visit(target, [...path, file]);
      cleared.add(file);
    }
  };
  for (const file of sources.keys()) visit(file, []);
  expect(circles).toEqual([]);
});

test("the command line uses a folder only through its index, and keeps out of facts and records", () => {
  const outward = edges.filter(([file, target]) => isIn(file, "cli") && !isIn(target, "cli"));
  expect(outward.filter(([, target]) => !target.endsWith("/index.ts"))).toEqual([]);
  // The bundler can leave a module uninitialised if it is reached only through `export *`.
  expect(filesWith(/^export \*/m)).toEqual([]);
  const inside = /\bFACT\b|\bFactSheet\b|\bnew Recorder\b|\bfactsUnder\b|\btransact\b/;
  expect(filesWith(inside).filter((file) => isIn(file, "cli"))).toEqual([]);
});

test("one module starts programs, and the core reads no file, clock or network", () => {
  expect(filesWith(/^import (?!type ).*"node:child_process"/m)).toEqual(["system/process/child.ts"]);
  const outside = /"node:(?:fs|net|http|https|os)\b|\bDate\.now\(\)(?!["`])/;
  expect(filesWith(outside).filter((file) => isIn(file, "core"))).toEqual([]);
});

test('each folder says what it is for: its index opens with that, or one file\'s opening comment has "This folder"', () => {
  const openingOf = (file: string) => /^\/\*\*.*?\*\//s.exec(sources.get(file) ?? "")?.[0] ?? "";
  const files = [...sources.keys()];
  const explained = files.filter((file) =>
    file.endsWith("index.ts")
      ? /^(?!.*may use of this folder)./s.test(openingOf(file))
      : /This folder/.test(openingOf(file)),
  );
  const folders = new Set(files.map(posix.dirname));
  for (const file of explained) folders.delete(posix.dirname(file));
  expect([...folders]).toEqual([]);
});
