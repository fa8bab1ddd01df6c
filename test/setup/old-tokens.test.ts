import { once } from "node:events";
import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { finished } from "../support/cli.js";
import { needs } from "../support/programs.js";
import { newProject, sandboxedProject } from "./project.js";

const [GRANT, TOKEN] = [".trustchain/claude-code.yaml", ".trustchain/claude-code.token"];

test("a changed grant and undo revoke every earlier token, and a renewal revokes none", async () => {
  const project = newProject();
  const { desk } = project;
  const sign = async (name: string) => {
    await project.init();
    desk.write(name, project.read(TOKEN));
  };
  const verdicts = async (...names: string[]) => {
    const codes = [];
    for (const name of names) {
      await desk.ok(`invoke ${name} --action TodoWrite -o proof.json`);
      codes.push((await desk.json("verify proof.json --root root --record")).error?.code ?? "ok");
    }
    return codes;
  };
  await sign("first");
  rmSync(`${project.folder}/${TOKEN}`);
  await sign("renewed");
  expect(await verdicts("first", "renewed")).toEqual(["ok", "ok"]);
  // The ledger alone knows the first token.
  rmSync(`${desk.home}/hooks/issued`, { recursive: true });
  project.edit(GRANT, "fetch, tool", "fetch");
  await project.init("--dry-run");
  expect(await verdicts("renewed")).toEqual(["ok"]);
  await sign("narrow");
  expect(await verdicts("first", "renewed", "narrow")).toEqual(["link_revoked", "link_revoked", "ok"]);
  expect((await project.init()).changes).toEqual([]);
  await project.init("--undo");
  expect(await verdicts("narrow")).toEqual(["link_revoked"]);
  expect((await project.init("--undo")).changes).toEqual([]);
});

test.runIf(needs("bwrap", "socat"))("a run goes on under the narrower token, and ends on undo", async () => {
  const project = sandboxedProject();
  const { desk, folder } = project;
  await project.init();
  const { command } = project.settings().hooks.PreToolUse[0].hooks[0];
  const script = `echo up; while read -r event; do printf %s "$event" | sh -c "$0" >/dev/null 2>&1; echo $?; done`;
  const run = desk.start(["run", "--", "sh", "-c", script, command], { cwd: folder });
  const ended = finished(run);
  const statusOf = async (tool_name: string, tool_input: object) => {
    const event = { hook_event_name: "PreToolUse", session_id: "s", cwd: folder, tool_name, tool_input };
    run.stdin.write(`${JSON.stringify(event)}\n`);
    return Number(await once(run.stdout, "data"));
  };
  await once(run.stdout, "data");
  expect(await statusOf("TodoWrite", {})).toBe(0);
  project.edit(GRANT, "TodoWrite, ", "");
  expect((await project.init()).changes.map(({ verb }) => verb)).toEqual(["update", "revoke"]);
  expect([await statusOf("Bash", { command: "ls" }), await statusOf("TodoWrite", {})]).toEqual([0, 2]);
  await project.init("--undo");
  expect((await ended).stderr).toContain("revoked");
});
