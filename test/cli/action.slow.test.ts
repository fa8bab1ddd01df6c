import { readFileSync } from "node:fs";
import { defaultLoadersSync } from "cosmiconfig";
import { expect, test } from "vitest";
import { toCompact } from "../../src/index.js";
import { secretPem } from "../../src/keys/export.js";
import { type Desk, newDesk, PROJECT } from "../support/cli.js";
import { coder, link, proofOf, root, seedOf, sub } from "../support/core.js";
import { startGate } from "../support/served.js";
import { deskWithChain } from "./story.js";

const action = defaultLoadersSync[".yaml"]("action.yml", readFileSync(`${PROJECT}/action.yml`, "utf8"));
const step = action.runs.steps.find(({ id }) => id === "verify");
const USUAL = { proof: "proof.json", root: root.publicKey, action: "status", args: '{"resource":"staging/web"}' };

/** Runs the step as a runner with no home would, from the text of action.yml. */
async function run(desk: Desk, inputs: Record<string, string> = {}) {
  const given = (_: string, name: string) => ({ ...USUAL, ...inputs })[name] ?? action.inputs[name].default ?? "";
  const own = Object.entries(step.env).map(([name, text]) => [name, text.replace(/^\$\{\{ inputs\.(\S+) }}$/, given)]);
  const runner = { GITHUB_ACTION_PATH: PROJECT, GITHUB_OUTPUT: desk.write("outputs", "") };
  const ran = await desk.sh(step.run, { env: { ...Object.fromEntries(own), ...runner, TRUSTCHAIN_HOME: "none" } });
  const outputs = [...desk.read("outputs").matchAll(/^(.*?)=(.*)$/gm)].map(([, name, value]) => [name, value]);
  return { ...ran, outputs: Object.fromEntries(outputs) };
}

test("every input reaches the step through its environment, and none through a script", () => {
  expect(Object.values(step.env)).toEqual(Object.keys(action.inputs).map((name) => `\${{ inputs.${name} }}`));
  for (const { run } of action.runs.steps) expect(run).not.toContain("${{");
});

test("it takes a file, JSON or a compact form, and says what it did not check", async () => {
  const desk = deskWithChain();
  for (const proof of ["proof.json", desk.read("proof.json"), toCompact(desk.read("proof.json"))]) {
    const { status, stdout, outputs } = await run(desk, { proof, root: `${coder.did}\r\n ${root.publicKey}\n` });
    expect([status, outputs.invoker, JSON.parse(outputs.result).action]).toEqual([0, sub.did, "status"]);
    expect(stdout).toContain(`::notice::allowed for ${sub.did}%0Anot checked: replay`);
  }
});

test("it takes a trust file in place of a root", async () => {
  const desk = deskWithChain();
  for (const [until, status] of [
    ["2999-01-01T00:00:00Z", 0],
    ["2020-01-01T00:00:00Z", 1],
  ]) {
    desk.write(
      "trust.yaml",
      `version: 1\nkeys: [{name: chief, key: "${root.publicKey}", roles: [root], until: ${until}}]`,
    );
    expect((await run(desk, { root: "", trust: "trust.yaml" })).status).toBe(status);
  }
});

test.for([
  [{ action: "deploy" }, 1, "the proof is for action"],
  [{ args: "{}" }, 1, "not the ones that were signed"],
  [{ audience: "ci" }, 1, "names no audience"],
  [{ "max-age": "1ms" }, 1, "the limit is 1ms"],
  [{ action: "" }, 2, "the input action is empty"],
  [{ root: "home/keys/root.pub" }, 2, "root must be the public key itself"],
  [{ proof: "--help" }, 2, "cannot read --help"],
  [{ revocations: "no list.jsonl" }, 2, "cannot read no list.jsonl"],
  [{ "require-sealed": "true" }, 2, "no revocation list is sealed"],
  [{ "require-sealed": "yes" }, 2, "must be true or false"],
  [{ ledger: "ledger.db" }, 2, "a ledger needs a recorder"],
  [{ gate: "http://127.0.0.1" }, 2, "the input gate-key is empty"],
  [{ "gate-key": root.publicKey }, 2, "the input gate is empty"],
  [{ gate: "http://127.0.0.1", "gate-key": "gate.pub" }, 2, "gate-key must be the public key itself"],
  [{ gate: "http://127.0.0.1", "gate-key": root.did, ledger: "ledger.db" }, 2, "takes the place of a ledger"],
] as const)("%o fails the job", async ([inputs, expected, cause]) => {
  const { status, stdout, outputs } = await run(deskWithChain(), inputs);
  expect([status, outputs.invoker ?? ""]).toEqual([expected, ""]);
  expect(stdout).toMatch(/^::error::.*\n$/);
  expect(stdout).toContain(cause);
});

test("with a ledger, a proof passes once", async () => {
  const desk = deskWithChain();
  await desk.ok("delegate --key root --to coder --action a --any-resource");
  const inputs = { ledger: "home/ledger.db", recorder: secretPem(seedOf("stranger")) };
  expect((await run(desk, inputs)).status).toBe(0);
  expect(await run(desk, inputs)).toMatchObject({ status: 1, stdout: expect.stringContaining("already used") });
});

test("with a served gate and no root, a proof passes once, and only on that gate's word", async () => {
  const desk = deskWithChain();
  const gate = await startGate(desk, `--root ${root.did}`);
  const inputs = { root: "", gate: gate.url, "gate-key": gate.key };
  const fails = async (others: Record<string, string>, status: number, cause: string) =>
    expect(await run(desk, { ...inputs, ...others })).toMatchObject({ status, stdout: expect.stringContaining(cause) });
  await fails({ root: coder.did }, 1, "not a trusted root");
  const { status, outputs } = await run(desk, inputs);
  expect([status, outputs.invoker, JSON.parse(outputs.result).place]).toEqual([0, sub.did, gate.url]);
  await fails({}, 1, "already used");
  await fails({ "gate-key": coder.did }, 2, "the gate's key is");
  await gate.stop();
  await fails({}, 2, "gave no answer");
  expect(desk.exists("none")).toBe(false);
});

test("revocations may be a gate's URL, and a failed fetch fails the job", async () => {
  const desk = deskWithChain();
  const gate = await startGate(desk, `--root ${root.did}`);
  const inputs = { revocations: `${gate.url}/v1/revocations` };
  expect((await run(desk, inputs)).status).toBe(0);
  await desk.ok(`revoke coder.token --key root ${gate.flags}`);
  expect(await run(desk, inputs)).toMatchObject({ status: 1, stdout: expect.stringContaining("revoked") });
  await gate.stop();
  expect(await run(desk, inputs)).toMatchObject({ status: 2, stdout: expect.stringContaining("gave no answer") });
});

test("text from an input or a proof stays text in the shell, the log and the outputs", async () => {
  const [desk, text] = [deskWithChain(), '"$(touch ran)"\n::warning::x\ninvoker=x'];
  const proof = toCompact(proofOf(link(root, coder), { action: text, now: Date.now() }));
  for (const [name, status, invoker] of [
    [text, 0, coder.did],
    ["other", 1, ""],
  ] as const) {
    const ran = await run(desk, { proof, action: name, args: "{}" });
    expect([ran.status, ran.outputs]).toEqual([status, { invoker, result: expect.stringMatching(/^\{"ok"/) }]);
    expect(ran.stdout.trimEnd()).not.toContain("\n");
  }
  expect(desk.exists("ran")).toBe(false);
});

test("the build installs the bundler even if the job sets NODE_ENV=production", async () => {
  const desk = newDesk();
  desk.write("bundler/package.json", '{"name":"bundler","version":"1.0.0"}');
  const scripts = { "build:cli": "test -e node_modules/bundler" };
  desk.write("package.json", JSON.stringify({ scripts, devDependencies: { bundler: "file:bundler" } }));
  const env = { NODE_ENV: "production", GITHUB_ACTION_PATH: desk.folder, HOME: desk.home, npm_config_offline: "true" };
  const ran = await desk.sh(`npm install --package-lock-only --no-audit && ${action.runs.steps[0].run}`, { env });
  expect(ran.status, ran.stderr).toBe(0);
});

test("the workflow in docs/guides/command-or-ci.md keeps the proof out of the log", async () => {
  const desk = deskWithChain();
  const [, text] = /```yaml\n(on:[^`]*)```/.exec(readFileSync(`${PROJECT}/docs/guides/command-or-ci.md`, "utf8"));
  // A runner prints each step's script, inputs and variables after it has filled in their expressions.
  expect(text).not.toMatch(/\$\{\{[^}]*(?:inputs|event)/);
  const [save, verify] = defaultLoadersSync[".yaml"]("workflow.yml", text).jobs.deploy.steps;
  const proof = await desk.ok("invoke coder.token --action deploy --arg resource=staging/web --audience ci --compact");
  const event = desk.write("event.json", JSON.stringify({ inputs: { proof } }));
  const saved = await desk.sh(save.run, { env: { GITHUB_EVENT_PATH: event, RUNNER_TEMP: desk.folder } });
  const file = verify.with.proof.replace(/\$\{\{ runner.temp }}/, desk.folder);
  const ran = await run(desk, { ...verify.with, proof: file, root: root.publicKey });
  expect([saved.status, ran.status, ran.stderr]).toEqual([0, 0, ""]);
  expect(JSON.stringify([saved, ran])).not.toContain(proof.slice(0, 60));
  expect((await run(desk, { proof })).stderr).toMatch(/^::warning::.*pass a file/);
});

test("the recipe in docs/guides/command-or-ci.md is one command, which passes only the proof for its call", async () => {
  const desk = deskWithChain();
  const recipes = readFileSync(`${PROJECT}/docs/guides/command-or-ci.md`, "utf8").match(/printf %s [^'\n]*/g);
  expect(recipes).toHaveLength(1);
  const sign = (action: string) =>
    desk.ok(`invoke coder.token --action ${action} --arg resource=staging/web --audience ci --compact`);
  const statuses = [];
  for (const PROOF of [await sign("deploy"), await sign("status"), "--help", ""]) {
    statuses.push((await desk.sh(recipes[0], { env: { PROOF, TRUSTCHAIN_ROOT: root.publicKey } })).status);
  }
  expect(statuses).toEqual([0, 1, 1, 1]);
});
