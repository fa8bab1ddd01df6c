/** The manual's commands, run as they are written. */
import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { newDesk } from "../support/cli.js";
import { blocks, follow } from "../support/docs.js";
import { needs } from "../support/programs.js";

const GUIDE = blocks("docs/guides/command-or-ci.md", "sh");

test("the guide to a command runs as written", async () => {
  const { stdout } = await follow(newDesk(), GUIDE);
  expect(stdout).toMatch(/deploying staging\/web.*replay/s);
});

test("the guide to an incident runs as written", async () => {
  const desk = newDesk();
  const { stdout } = await follow(desk, blocks("docs/guides/incident.md", "sh"));
  expect(stdout).toMatch(/ship the login fix.*coder's key leaked: 2 calls were allowed/s);
  expect(desk.read("report.html")).toContain("intruder");
});

test.each([
  ...["revocation", "gates", "oversight", "audit", "formats", "grants"].map((name) => `docs/reference/${name}.md`),
  ...["retention", "beliefs"].map((name) => `docs/advanced/${name}.md`),
])("the commands of %s run as written, with the guide's keys and tokens", async (page) => {
  const desk = newDesk();
  desk.write("deploy.sh", '#!/bin/sh\necho "deployed $1"\n', 0o755);
  for (const name of ["kernel.yaml", "coder.yaml"]) desk.write(name, blocks(page, "yaml").join("\n"));
  desk.write("calls.jsonl", blocks(page, "jsonl").join("\n"));
  expect(blocks(page, "sh")).not.toEqual([]);
  await follow(desk, [...GUIDE.slice(0, 2), ...blocks(page, "sh")]);
});

test.runIf(needs("bwrap", "socat"))("the guide to a coding agent runs as written", async () => {
  const [desk, page] = [newDesk(), "docs/guides/coding-agent.md"];
  const [first, ...rest] = blocks(page, "sh");
  const options = { cwd: desk.path("project"), env: { HOME: desk.path("user"), CLAUDE_CONFIG_DIR: undefined } };
  desk.write("user/notes/today.md", "");
  desk.write("project/app.js", "");
  await follow(desk, [first], options);
  const grant = "project/.trustchain/claude-code.yaml";
  desk.write(grant, desk.read(grant).replace(/^allow:\n/m, `${blocks(page, "yaml")[0]}\n`));
  rest.splice(1, 0, "trustchain run -- touch made.js");
  const { stdout } = await follow(desk, rest, options);
  expect(stdout).toContain(desk.path("user/notes"));
  const [head, start] = stdout.slice(stdout.indexOf("RECORD ")).split("\n");
  expect(start.slice(head.indexOf("DETAIL"))).toBe("touch made.js (the start of a run)");
  expect(desk.read("run.html")).toContain("touch made.js");
  expect(readdirSync(desk.path("project/.trustchain"))).not.toContain("claude-code.token");
});

test("the commands that change a root and a recorder run as written", async () => {
  const all = blocks("docs/advanced/managing-keys.md", "sh");
  const ran = await follow(newDesk(), all.slice(all.findIndex((text) => text.includes("keygen old"))));
  expect(ran.stdout.match(/staging\/web is up/g)).toHaveLength(4);
  expect(ran.stderr).toContain("is a root only until");
});
