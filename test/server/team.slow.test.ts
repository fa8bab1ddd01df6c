/** A root, an agent and a gate in separate homes, as real processes. Public keys and one token are all that they share. */
import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { type Desk, newDesk } from "../support/cli.js";
import { startGate } from "../support/served.js";

function shellOf(desk: Desk) {
  return async (line: string, status = 0) => {
    const ran = await desk.run(line, { process: true });
    expect(ran.status, `${line}\n${ran.stderr}`).toBe(status);
    return ran.stdout + ran.stderr;
  };
}

test("a call, a replay, an approval and its retry, a pause, a resume, a revocation and an audit", async () => {
  const [office, agents, host] = [newDesk(), newDesk(), newDesk()];
  const [root, agent] = [shellOf(office), shellOf(agents)];
  await office.keys("root", "auditor");
  await agents.keys("coder", "helper");
  const publicKey = (desk: Desk, name: string) => desk.read(`home/keys/${name}.pub`).trim();
  const keys = ["root", "auditor"].map((name) => ({ name, key: publicKey(office, name), roles: [name] }));
  host.write("trust.json", JSON.stringify({ version: 1, keys }));
  const gate = await startGate(host, "--trust trust.json", { home: "home" });
  for (const desk of [office, agents]) Object.assign(desk.env, gate.env);

  const rights = "--action status,deploy --any-resource --depth 1 --require-approval deploy --approvers root";
  await root(`delegate --key root --to ${publicKey(agents, "coder")} ${rights} --no-record -o coder.token`);
  agents.write("coder.token", office.read("coder.token"));
  const exec = (action: string, status?: number, token = "coder.token") =>
    agent(`exec --token ${token} --action ${action} -- sh -c 'echo ${action} >> ran'`, status);

  await agents.ok("invoke coder.token --action status -o proof.json");
  expect(await agent("verify proof.json --record")).toContain("status is allowed");
  expect(await agent("verify proof.json --record", 1)).toContain("already used");

  expect(await exec("deploy", 125)).toContain("approv");
  expect(await agent("approve --pending --key coder --yes")).toContain("no call is waiting");
  expect(await root("approve --pending --key root --yes")).toContain("approved, for one use");
  await exec("deploy");
  await exec("deploy", 125);

  await agent("pause --key coder", 1);
  await root("pause --key root");
  expect(await exec("status", 125)).toContain("paused");
  await agent("resume --key coder", 1);
  await root("resume --key root");
  await exec("status");

  await agents.ok("attenuate coder.token --to helper --action status --no-record -o unseen.token");
  await agent("revoke unseen.token --key coder");
  expect(await exec("status", 125, "unseen.token")).toContain("revoked");
  await root("revoke coder.token --key root");
  expect(await exec("status", 125)).toContain("revoked");
  expect(agents.read("ran")).toBe("deploy\nstatus\n");

  for (const key of ["root", "auditor"]) expect(await root(`audit --key ${key} --root root`)).toContain("intact");
  expect(await agent("audit --key coder", 2)).toContain("only a root or an auditor");
  for (const desk of [office, agents]) expect(readdirSync(desk.home)).toEqual(["keys"]);
  expect(readdirSync(host.path("home/keys")).sort()).toEqual(["recorder.key", "recorder.pub"]);
});

test("verify --record needs no key, root or home of its own", async () => {
  const [office, service] = [newDesk(), newDesk()];
  const { root } = await office.keys("root", "coder");
  const gate = await startGate(newDesk(), `--root ${root}`);
  await office.ok("delegate --key root --to coder --action deploy --any-resource -o coder.token");
  for (const env of [{}, { TRUSTCHAIN_HOME: undefined, HOME: service.path("nowhere") }]) {
    const input = await office.ok("invoke coder.token --action deploy");
    const ran = await service.run(`verify - --record ${gate.flags}`, { input, env, process: true });
    expect(ran.status, ran.stderr).toBe(0);
  }
  expect(readdirSync(service.folder)).toEqual([".bin"]);
});
