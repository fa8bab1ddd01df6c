/** One token gives one verdict on one call, whichever guard asks, and wherever it is decided. */
import { symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { createLedger, Gate, guardFunction, openLedger } from "../../src/index.js";
import { type Desk, newDesk } from "../support/cli.js";
import { codeOf, NOW, proofOf, root, signer, tokenOf } from "../support/core.js";
import { startGate } from "../support/served.js";
import { connected, guard, node, packaged, refusalIn, sign, transportTo } from "./mcp/support.js";

const LINKS = { same: "plain", out: "../outside", env: ".env", asks: "../review/draft", banned: "vault/key" };

const CODES = {
  plain: null,
  same: null,
  out: "argument_not_allowed",
  env: "argument_not_allowed",
  asks: "approval_required",
  banned: "kernel_denied",
};

function files(desk: Desk) {
  for (const name of ["app/plain", "app/.env", "app/vault/key", "outside", "review/draft"]) desk.write(name, "text");
  for (const [name, target] of Object.entries(LINKS)) symlinkSync(target, desk.path(`app/${name}`));
}

async function project() {
  const desk = newDesk();
  desk.env.HOME = desk.path("user");
  await desk.keys("root", "coder");
  files(desk);
  const actions = "actions: [read, read_text_file]";
  desk.write(
    "grant.yaml",
    `version: 1
allow:
  - {${actions}, where: path under ${desk.path("app")}}
  - {actions: shell}
ask:
  - {${actions}, where: "path under ${desk.path("app")}, ${desk.path("review")}"}
deny:
  - {${actions}, where: "path matches **/.env, **/*.key"}
`,
  );
  desk.write("kernel.yaml", `version: 1\ndeny:\n  - {${actions}, where: path under ${desk.path("app/vault")}}\n`);
  await desk.ok("delegate --key root --to coder --grant grant.yaml -o coder.token", "audit init");
  const hook = (tool_name: string, tool_input: object, flags = "") =>
    desk.run(`hook claude-code --token coder.token --root root ${flags}`, {
      input: JSON.stringify({ hook_event_name: "PreToolUse", cwd: desk.path("app"), tool_name, tool_input }),
    });
  const exec = (path: string, flags = "") =>
    desk.json(
      `exec --token coder.token --key coder --root root --action read --arg path=${path} ${flags} -- true {path}`,
    );
  const paths = Object.keys(CODES).map((name) => desk.path(`app/${name}`));
  return { desk, hook, exec, paths };
}

test("a link gets one verdict from the hook, exec and an MCP guard, and an audit agrees", async () => {
  const { desk, hook, exec, paths } = await project();
  await desk.ok("kernel freeze kernel.yaml --key root");
  const client = await connected(transportTo(desk, sign(guard(node(packaged("server-filesystem"), desk.folder)))));
  for (const [at, code] of Object.values(CODES).entries()) {
    const path = paths[at];
    expect((await hook("Read", { file_path: path })).status, path).toBe(code ? 2 : 0);
    expect((await desk.json("audit log --root root")).records.at(-1).code, path).toBe(code);
    expect((await exec(path)).error?.code ?? null, path).toBe(code);
    expect(refusalIn(await client.callTool({ name: "read_text_file", arguments: { path } })) ?? null, path).toBe(code);
  }
  await desk.ok("approve --pending --key root --yes");
  expect((await exec(desk.path("app/asks"))).exit).toBe(0);
  expect((await exec(desk.path("app/asks"))).error.code).toBe("approval_required");
  expect((await desk.json("audit --root root")).error).toBeUndefined();
}, 60_000);

test("a served gate gives those verdicts too", async () => {
  const { desk, hook, exec, paths } = await project();
  await desk.ok("kernel freeze kernel.yaml --key root");
  const { flags } = await startGate(desk, "--root root", { home: "home" });
  const codes = [];
  for (const path of paths) codes.push((await exec(path, flags)).error?.code ?? null);
  expect(codes).toEqual(Object.values(CODES));
  expect((await hook("Bash", { command: "cat .env" }, flags)).stderr).toContain("may not be read");
  expect((await hook("Bash", { command: "cat banned" }, flags)).stderr).toContain("kernel refuses");
  expect((await hook("Read", { file_path: `${desk.home}/keys/root.key` }, flags)).status).toBe(2);
  expect((await hook("Bash", { command: `cat ${desk.home}/keys` }, flags)).stderr).toContain("outside the agent");
}, 60_000);

test("grant test looks at the current folder, and goes by the record for a recorded call", async () => {
  const { desk, hook, paths } = await project();
  const lines = { "cat .env": 2, "cat env": 2, "grep -rn event.key .": 0, "touch a.key": 2, "echo > a.key": 2 };
  for (const [command, status] of Object.entries(lines))
    expect((await hook("Bash", { command })).status, command).toBe(status);
  for (const file_path of paths) await hook("Read", { file_path });
  const calls = [
    ...Object.keys(lines).map((command) => ({ action: "shell", args: { command } })),
    ...paths.map((path) => ({ action: "read", args: { path } })),
  ];
  desk.write("calls.jsonl", calls.map((call) => JSON.stringify(call)).join("\n"));
  const verdicts = async (words: string, cwd: string) =>
    (await desk.json(`grant test ../grant.yaml ${words}`, { cwd: desk.path(cwd) })).results.map(
      ({ verdict }) => verdict,
    );
  const expected = "refuse refuse allow refuse refuse allow allow refuse refuse ask allow".split(" ");
  expect(await verdicts("--calls ../calls.jsonl", "app")).toEqual(expected);
  await desk.sh("rm -r app");
  expect(await verdicts("--root root", "review")).toEqual(expected);
  desk.write(".env", "text");
  const shell =
    "exec --token coder.token --key coder --root root --action shell --arg 'command=cat .env' -- true {command}";
  expect((await desk.json(shell)).error.message).toContain("may not be read");
}, 60_000);

test("a guarded function does not follow a link out of its folder", async () => {
  const desk = newDesk();
  files(desk);
  await createLedger(desk.path("ledger.db"));
  const ledger = await openLedger(desk.path("ledger.db"));
  const gate = new Gate({ ledger, recorder: signer("gate"), roots: [root.did], clock: () => NOW });
  const read = guardFunction(gate, "read", () => "text");
  const token = tokenOf({ arg: { rule: "under", name: "path", folders: [desk.path("app")] } });
  const codeAt = async (name: string) =>
    codeOf(await read(proofOf(token, { action: "read", args: { path: desk.path(`app/${name}`) } })));
  expect([await codeAt("same"), await codeAt("out")]).toEqual(["ok", "argument_not_allowed"]);
  await ledger.close();
});
