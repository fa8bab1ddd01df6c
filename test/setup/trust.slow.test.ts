import { expect, test } from "vitest";
import { stranger } from "../support/core.js";
import { needs } from "../support/programs.js";
import { startAgent } from "../support/ssh-agent.js";
import { newProject } from "./project.js";

/** The trust file's names for the home's keys `first` and `second` are `old` and `next`. */
async function teamProject() {
  const project = newProject();
  const { desk } = project;
  await desk.ok("keygen first", "keygen second");
  const entry = (name: string, own: string) => ({
    name,
    key: desk.read(`home/keys/${own}.pub`).trim(),
    roles: ["root"],
  });
  const [old, next] = [entry("old", "first"), entry("next", "second")];
  const trust = (...keys: object[]) => desk.write("trust.json", JSON.stringify({ version: 1, keys }));
  const read = () => project.use("Read", { file_path: `${project.folder}/README.md` });
  trust(old, next);
  return { project, old, next, trust, read };
}

test("the hook follows the trust file through a change of root", async () => {
  const { project, old, next, trust, read } = await teamProject();
  await project.init("--trust", "../trust.json", "--key", "old");
  expect((await read()).status).toBe(0);
  trust(next);
  expect(await read()).toMatchObject({ status: 2, stderr: expect.stringContaining("not a trusted root") });
  trust({ ...old, until: new Date().toISOString() }, next);
  expect(await read()).toMatchObject({ status: 2, stderr: expect.stringContaining("is a root only until") });
  await expect(project.init()).rejects.toThrow("only a current root");
  await project.init("--key", "next");
  expect((await read()).status).toBe(0);
  expect((await project.init()).changes).toEqual([]);
});

test("a root that the trust file does not list stays on the hook's line", async () => {
  const { project, read } = await teamProject();
  await project.init("--trust", "../trust.json");
  expect((await read()).status).toBe(0);
});

test("the grant may name an approver from the trust file", async () => {
  const { project } = await teamProject();
  await project.init("--trust", "../trust.json", "--key", "old");
  const file = ".trustchain/claude-code.yaml";
  project.write(file, `${project.read(file)}\nrequire_approval: [fetch]\napprovers: [next]\n`);
  await project.init();
  expect(await project.doctor()).toEqual({ exit: 0, "root key": expect.stringContaining("unencrypted") });
});

test.runIf(needs("ssh-agent"))("doctor warns if ssh-agent holds any root of the trust file", async () => {
  const { project, old, trust } = await teamProject();
  await startAgent(project.desk);
  await project.desk.sh("ssh-keygen -qt ed25519 -N '' -f boss && ssh-add -q boss");
  trust(old, { name: "boss", key: project.desk.read("boss.pub"), roles: ["root"] });
  await project.init("--trust", "../trust.json", "--key", "old");
  expect((await project.doctor())["root key"]).toContain("ssh-agent holds the key of the root boss");
});

test("the recorder may have its name from the trust file, and it also records a renewal", async () => {
  const { project, old, next, trust, read } = await teamProject();
  const { desk } = project;
  const away = { name: "away", key: stranger.publicKey, roles: ["recorder"] };
  trust(old, { ...next, name: "clerk", roles: ["recorder"] }, away);
  const flags = ["--trust", "../trust.json", "--key", "old", "--recorder"];
  await expect(project.init(...flags, "away")).rejects.toThrow("no secret key for the recorder away");
  await project.init(...flags, "clerk");
  expect(project.read(project.settingsFile)).toContain(`--recorder ${desk.path("home/keys/second.key")}`);
  project.edit(".trustchain/claude-code.yaml", "ttl: 7d", "ttl: 1d");
  await project.init();
  expect([(await read()).status, (await project.doctor()).exit]).toEqual([0, 0]);
  expect(desk.exists("home/keys/recorder.pub")).toBe(false);
});
