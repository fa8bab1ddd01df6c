import { existsSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { transformSync } from "esbuild";
import { expect, test } from "vitest";
import { FINDINGS } from "../src/audit/check/findings.js";
import { newDesk, PROJECT } from "./support/cli.js";
import { blocks, commands, follow, read, scriptOf } from "./support/docs.js";

const PAGES = [
  "README.md",
  "CHANGELOG.md",
  "CONTRIBUTING.md",
  "TESTING.md",
  ...readdirSync(join(PROJECT, "docs"), { recursive: true })
    .filter((name) => /\.(?:md|yaml)$/.test(name))
    .map((name) => `docs/${name}`),
];

test("the README's commands run as written", async () => {
  const { stdout } = await follow(newDesk(), blocks("README.md", "sh"));
  expect(stdout).toContain("coder's key leaked: 1 call was allowed");
});

test("the grant in the concepts does what its page says", async () => {
  const desk = newDesk();
  desk.write("grant.yaml", blocks("docs/concepts.md", "yaml")[0]);
  const calls = ["staging/web", "prod/web", "prod/db"].map((resource) => ({ action: "deploy", args: { resource } }));
  desk.write("calls.jsonl", calls.map((call) => JSON.stringify(call)).join("\n"));
  const { results } = await desk.json("grant test grant.yaml --calls calls.jsonl");
  expect(results.map(({ verdict }) => verdict)).toEqual(["allow", "ask", "refuse"]);
});

test("the README's npm commands are the ones that CI runs", () => {
  const [demo, tests, install] = blocks("README.md", "console").flatMap(commands);
  const { scripts, version } = JSON.parse(read("package.json"));
  expect([demo.split("#")[0].trim(), scripts.demo]).toEqual(["npm ci && npm run demo", "bash examples/demo.sh"]);
  expect(read(".ci/run")).toContain(tests);
  expect(install.split("#")[0].trim()).toBe(`npm pack && npm install -g ./trustchain-${version}.tgz`);
  expect(read("CHANGELOG.md")).toContain(`\n## ${version}\n`);
});

test("the library's examples print what their comments say", async () => {
  const [desk, page] = [newDesk(), "docs/guides/agents-in-code.md"];
  const code = [...blocks(page, "ts"), ...blocks("docs/reference/library.md", "ts")].join("\n");
  mkdirSync(desk.path("node_modules"));
  symlinkSync(PROJECT, desk.path("node_modules/trustchain"));
  for (const name of ["ai", "@openai", "langchain", "zod"])
    symlinkSync(join(PROJECT, "node_modules", name), desk.path(`node_modules/${name}`));
  desk.write("lead.yaml", blocks(page, "yaml").join("\n"));
  desk.write("example.mjs", transformSync(code, { loader: "ts" }).code);
  const { stdout, stderr } = await desk.sh(`set -e\n{ ${scriptOf(blocks(page, "sh"))}\n} >&2\nnode example.mjs`);
  expect(stdout, stderr).toBe([...code.matchAll(/^console\.log.* \/\/ (.*\n?)/gm)].map(([, said]) => said).join(""));
  expect(stdout).toContain("replayed");
});

test("every error code and finding is in the manual", () => {
  const source = read("src/core/base/refusal.ts") + read("src/audit/check/problem.ts");
  const codes = [...source.matchAll(/^ {2}(\w+): "(\w+)",$/gm)];
  expect(codes.length).toBeGreaterThan(60);
  for (const [, code, kind] of codes)
    expect(read("docs/reference/formats.md")).toMatch(new RegExp(`\`${kind}\`.*\`${code}\``));
  for (const finding of Object.keys(FINDINGS)) expect(read("docs/reference/audit.md")).toContain(`| \`${finding}\``);
});

test("every link leads to a page and a heading, and every page has a link to it", () => {
  const anchor = (title: string) =>
    title
      .toLowerCase()
      .replaceAll(/[^\w -]/g, "")
      .replaceAll(" ", "-");
  const reached = new Set(["README.md"]);
  for (const page of PAGES) {
    for (const [link, file, heading] of read(page).matchAll(/\]\((?!https:)([^)#]*)(?:#([^)]+))?\)/g)) {
      const target = file ? join(dirname(page), file) : page;
      expect(existsSync(join(PROJECT, target)), `${page}: ${link}`).toBe(true);
      const headings = [...read(target).matchAll(/^#+ (.*)/gm)].map(([, title]) => anchor(title));
      if (heading) expect(headings, `${page}: ${link}`).toContain(heading);
      reached.add(target);
    }
  }
  expect(PAGES.filter((page) => !reached.has(page))).toEqual([]);
});
