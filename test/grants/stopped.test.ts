/** A suggestion never allows what an ask or deny entry stopped. */
import { expect, test } from "vitest";
import { extendGrant } from "../../src/grants/index.js";
import { parseGrantFile, testGrant } from "../../src/index.js";
import { newProject } from "../setup/project.js";

const GRANT = `version: 1
allow:
  - { actions: [read], class: read, where: path under ./src } # kept
ask:
  - { actions: [read], where: path under ./private }
  - { actions: [shell], where: command runs git push }
deny:
  - { actions: [read], where: path matches **/.env }
`;
const shell = (command: string) => ({ action: "shell", args: { command } });
const read = (path: string) => ({ action: "read", args: { path } });

test("an observed cat .env is not learned, by a new grant or an extended one", async () => {
  const path = ".trustchain/claude-code.yaml";
  const project = newProject("claude-code", { [path]: GRANT, ".env": "A=1" });
  await project.init("--accept-grant");
  project.edit(project.settingsFile, "--timeout", "--observe --timeout");
  const commands = ["cat .env", "git push", "make"];
  for (const command of commands) expect((await project.use("Bash", { command })).status).toBe(0);
  project.write("calls.jsonl", commands.map((command) => `${JSON.stringify(shell(command))}\n`).join(""));
  for (const [flags, push] of [
    ["", "refuse"],
    [`--grant ${path}`, "ask"],
    [`--grant ${path} --calls calls.jsonl`, "ask"],
  ]) {
    await project.run(`grant suggest ${flags} -o new.yaml`);
    expect(project.read("new.yaml")).toMatch(/2 call\(s\) are left out[\s\S]*command runs make\n[\s\S]*deny:/);
    const { results } = await project.desk.json("grant test new.yaml --calls calls.jsonl", { cwd: project.folder });
    expect(results.map(({ verdict }) => verdict)).toEqual(["refuse", push, "allow"]);
  }
});

test("a new entry takes no call from an ask entry, keeps its class, and travels", async () => {
  const options = { project: "/app" };
  const file = await parseGrantFile(GRANT, "g", options);
  const extended = async (...calls: object[]) => extendGrant(file, calls as never, options);
  const next = await parseGrantFile(
    await extended(read("/app/a.md"), shell("make && git push"), shell("ls")),
    "g",
    options,
  );
  const calls = [read("/app/a.md"), read("/app/private/a"), shell("ls"), shell("git push"), shell("make")];
  expect(testGrant(next, calls).results.map(({ verdict }) => verdict)).toEqual([
    "allow",
    "ask",
    "allow",
    "ask",
    "refuse",
  ]);
  expect(next.grant.read).toEqual(["read"]);
  expect(await extended(read("/app/docs/a.md"))).toMatch(/# kept\n[\s\S]*path under \.\/docs\n/);
  await expect(extended(read("/app/src/a"))).rejects.toThrow("allows all of these calls already");
  await expect(extended(read("/app/b/.env"))).rejects.toThrow("nothing to learn");
  await expect(extendGrant(file, [], { read: ["read"] })).rejects.toThrow("an ask entry holds");
});
