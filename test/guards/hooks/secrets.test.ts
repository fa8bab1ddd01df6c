/** What a hook records of a call that holds a secret, and what is shown of one that is on record in clear. */
import { expect, test } from "vitest";
import { invoke, loadSigner } from "../../../src/index.js";
import { newDesk } from "../../support/cli.js";
import { startGate } from "../../support/served.js";

const TOKEN = `ghp_${"Dummy1".repeat(6)}`;
const curl = (secret, host = "a.example") => `curl -H 'Authorization: Bearer ${secret}' https://${host}/`;

async function guarded(grant, where = "local") {
  const desk = newDesk();
  await desk.keys("root", "coder");
  const gate = where === "served" && (await startGate(desk, "--root home/keys/root.pub --on-request 'cat >> chat'"));
  Object.assign(desk.env, { HOME: desk.path("user") }, gate ? gate.env : {});
  const sign = async (lists) => {
    desk.write("grant.json", JSON.stringify({ version: 1, ...lists }));
    await desk.ok("delegate --key root --to coder --grant grant.json -o coder.token");
  };
  await sign(grant);
  const hook = (tool_name, tool_input) =>
    desk.run("hook claude-code --token coder.token --root root", {
      input: JSON.stringify({ hook_event_name: "PreToolUse", cwd: desk.path("app"), tool_name, tool_input }),
    });
  const own = {
    TRUSTCHAIN_HOME: desk.path(gate ? "gate" : "home"),
    TRUSTCHAIN_GATE: undefined,
    TRUSTCHAIN_GATE_KEY: undefined,
  };
  const audit = async (line) => (await desk.run(`audit ${line}`, { env: own })).stdout;
  const calls = async () =>
    JSON.parse(await audit("log --json --root home/keys/root.pub")).records.filter(({ kind }) => kind === "action");
  return { desk, gate, sign, hook, audit, calls, shell: async (command) => (await hook("Bash", { command })).status };
}

test.for(["local", "served"])("at a %s gate no secret is recorded, and deny rules see the real call", async (where) => {
  const deny = [{ actions: "tool", where: "input.key prefix ghp_Du" }];
  const allow = [{ actions: "shell", where: "command runs curl **" }, { actions: ["tool", "fetch"] }];
  const { desk, hook, shell, audit, calls } = await guarded({ allow, deny }, where);
  const kernel = { version: 1, deny: [{ actions: "fetch", where: "url prefix https://a.example/?token=Du" }] };
  desk.write("kernel.json", JSON.stringify(kernel));
  await desk.ok("kernel freeze kernel.json --key root");
  await shell(curl("Dummy1"));
  await shell(`${"rm x; ".repeat(16)}rm ${TOKEN} https://me:Dummy1@a.example`);
  await hook("Other", { deep: [{ headers: { Authorization: "Basic Dummy1" }, note: TOKEN }] });
  await hook("Other", { key: TOKEN });
  await hook("WebFetch", { url: "https://a.example/?token=Dummy1" });
  expect((await calls()).map(({ code }) => code)).toEqual([
    null,
    "argument_not_allowed",
    null,
    "argument_not_allowed",
    "kernel_denied",
  ]);
  const log = await audit("export");
  expect(log).toMatch(/Bearer masked_[\da-f]{32}/);
  expect(log).not.toContain("Dummy1");
  expect(JSON.parse(await audit("--json --root home/keys/root.pub")).ok).toBe(true);
});

test("an approval is for one secret, and neither another nor an imitation of its mask can use it", async () => {
  const { desk, shell, calls } = await guarded({ ask: [{ actions: "shell" }] });
  expect(await shell(curl("first"))).toBe(2);
  const [{ args }] = await calls();
  await desk.ok("approve --pending --key root --yes");
  expect([await shell(curl("second")), await shell(args.command), await shell(curl("first"))]).toEqual([2, 2, 0]);
});

test("a rule that names a mask allows nothing, and one that spells the secret out still allows it", async () => {
  const { shell, calls, sign } = await guarded({ ask: [{ actions: "shell" }] });
  await shell(curl("first"));
  const [{ args }] = await calls();
  await sign({
    allow: [args.command, curl("second")].map((line) => ({ actions: "shell", where: `command = "${line}"` })),
  });
  expect([await shell(curl("first")), await shell(args.command), await shell(curl("second"))]).toEqual([2, 2, 0]);
});

test("the report, SIEM events and notices mask what another guard recorded in clear", async () => {
  const ask = [{ actions: "deploy", where: "env = prod" }];
  const { desk, gate, audit } = await guarded({ ask }, "served");
  const coder = await loadSigner(desk.path("home/keys/coder.key"));
  for (const env of ["prod", `${"x ".repeat(48)}${TOKEN}`]) {
    const call = { action: "deploy", args: { env, a: curl("Dummy1") }, now: Date.now() };
    desk.write("proof", JSON.stringify(invoke(coder, desk.read("coder.token"), call)));
    await desk.run("verify proof --record");
  }
  await gate.stop();
  expect(await audit("export")).toContain(TOKEN);
  await audit("report --root home/keys/root.pub -o report.html");
  const events = await audit("log --format ocsf --root home/keys/root.pub");
  for (const shown of [desk.read("chat"), desk.read("report.html"), events]) {
    expect(shown).toContain("Bearer masked_secret");
    expect(shown).not.toContain("Dummy1");
  }
});
