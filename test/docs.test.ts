import { existsSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { transformSync } from "esbuild";
import { expect, test } from "vitest";
import { FINDINGS } from "../src/audit/check/findings.js";
import { newDesk, PROJECT } from "./support/cli.js";
import { blocks, commands, read, scriptOf } from "./support/docs.js";
import { needs } from "./support/programs.js";

const PAGES = [
  "README.md",
  "CONTRIBUTING.md",
  ...readdirSync(join(PROJECT, "docs"))
    .filter((name) => !name.endsWith(".png"))
    .map((name) => `docs/${name}`),
];

test.each(["revocation", "gates", "oversight", "audit", "tracing", "formats", "retention", "beliefs"])(
  "the README's commands, and then those of docs/%s.md, run as written",
  async (name) => {
    const [desk, page] = [newDesk(), `docs/${name}.md`];
    desk.write("deploy.sh", '#!/bin/sh\necho "deployed $1"\n', 0o755);
    desk.write("kernel.yaml", blocks(page, "yaml").join("\n"));
    // The README ends by revoking a token, which only the audit's page wants.
    const start = blocks("README.md", "sh").slice(0, name === "audit" ? undefined : -1);
    const ran = await desk.sh(`set -ex\n${scriptOf([...start, ...blocks(page, "sh")])}`);
    expect(ran.status, ran.stderr).toBe(0);
    expect(ran.stdout).toContain("deploying staging/web");
  },
);

test("the README's npm commands are the ones that CI runs", () => {
  const [demo, tests, install] = blocks("README.md", "console").flatMap(commands);
  const { scripts, version } = JSON.parse(read("package.json"));
  expect([demo.split("#")[0].trim(), scripts.demo]).toEqual(["npm ci && npm run demo", "bash examples/demo.sh"]);
  expect(read(".ci/run")).toContain(tests);
  expect(install).toBe(`npm pack && npm install -g ./trustchain-${version}.tgz`);
});

test("the library's examples print what their comments say", async () => {
  const [desk, page] = [newDesk(), "docs/library.md"];
  const code = blocks(page, "ts").join("\n");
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
  for (const [, code, kind] of codes) expect(read("docs/formats.md")).toMatch(new RegExp(`\`${kind}\`.*\`${code}\``));
  for (const finding of Object.keys(FINDINGS)) expect(read("docs/audit.md")).toContain(`| \`${finding}\``);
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

test("the commands of docs/grants.md run as written", async () => {
  const [desk, page] = [newDesk(), "docs/grants.md"];
  desk.write("coder.yaml", blocks(page, "yaml").join("\n"));
  desk.write("calls.jsonl", blocks(page, "jsonl").join("\n"));
  const ran = await desk.sh(`set -ex\n${scriptOf([...blocks("README.md", "sh").slice(0, 2), ...blocks(page, "sh")])}`);
  expect(ran.status, ran.stderr).toBe(0);
  expect(desk.read("learned.yaml")).toContain("resource=staging/web");
});

test.runIf(needs("bwrap", "socat"))("the commands of docs/coding-agents.md run as written", async () => {
  const [desk, page] = [newDesk(), "docs/coding-agents.md"];
  desk.write("project/reviewer.yaml", blocks(page, "yaml").join("\n"));
  const env = { HOME: desk.path("user"), CLAUDE_CONFIG_DIR: undefined };
  const ran = await desk.sh(`set -ex\n${scriptOf(blocks(page, "sh"))}`, { cwd: desk.path("project"), env });
  expect(ran.status, ran.stderr).toBe(0);
  expect(readdirSync(desk.path("project"))).toEqual(["reviewer.yaml"]);
});

test("the commands of docs/trust.md run as written", async () => {
  const ran = await newDesk().sh(`set -ex\n${scriptOf(blocks("docs/trust.md", "sh"))}`);
  expect(ran.status, ran.stderr).toBe(0);
  expect(ran.stdout.match(/staging\/web is up/g)).toHaveLength(4);
  expect(ran.stderr).toContain("is a root only until");
});
