import { expect, test } from "vitest";
import { wordsOf } from "../support/cli.js";
import { startGate } from "../support/served.js";
import { newProject } from "./project.js";

const [GRANT, TOKEN] = [".trustchain/claude-code.yaml", ".trustchain/claude-code.token"];

/** The gate and its root, `boss`, each have a home of their own. */
async function teamProject() {
  const project = newProject();
  const { desk, folder } = project;
  const asBoss = async (words: string) => {
    const ran = await desk.run(words, { cwd: `${folder}/.trustchain`, env: { TRUSTCHAIN_HOME: desk.path("boss") } });
    expect(ran.status, ran.stderr).toBe(0);
    return ran.stdout;
  };
  project.write(".trustchain/.gitignore", "*.token\n");
  const trust = `version: 1\nkeys:\n  - { name: boss, key: "${(await asBoss("keygen boss")).trim()}", roles: [root] }\n`;
  const gate = await startGate(desk, ["--trust", desk.write("trust.yaml", trust)]);
  const flags = [...wordsOf(gate.flags)];
  const tryInit = (...more: string[]) => desk.json(["init", "claude-code", "--no-sandbox", ...more], { cwd: folder });
  /** Runs init, does what it says, and runs it again. */
  const askBoss = async (...more: string[]) => {
    const first = await tryInit(...more);
    const line = first.steps.find((step) => step.includes("- { name:"));
    if (line) desk.write("trust.yaml", `${trust}${line}\n`);
    const { exit, steps } = line ? await tryInit() : first;
    expect(exit).toBe(3);
    await asBoss(
      `approve --pending --key boss ${gate.flags} --request ${/record (\d+)/.exec(steps.join())[1]} --accept-grant`,
    );
    expect(await tryInit()).toMatchObject({ exit: 0, warnings: [] });
  };
  const read = () => project.use("Read", { file_path: `${folder}/README.md` });
  return { project, desk, gate, flags, asBoss, tryInit, askBoss, read, bossKey: desk.path("boss/keys/boss.key") };
}

test("with no root's key, init asks for a token, keeps it, and asks again once it is revoked", async () => {
  const { project, desk, gate, flags, asBoss, tryInit, askBoss, read } = await teamProject();
  expect(await tryInit(...flags)).toMatchObject({ exit: 3, ok: false, warnings: [expect.stringContaining("blocks")] });
  expect([(await read()).status, (await project.doctor()).exit]).toEqual([2, 1]);
  await askBoss();
  expect((await read()).status).toBe(0);
  expect(await project.doctor()).toEqual({ exit: 0 });
  expect((await project.init()).changes).toEqual([]);
  const made = ["ledger.db", "keys/root.pub", "keys/recorder.pub"].filter((name) => desk.exists(`home/${name}`));
  expect(made).toEqual([]);
  await asBoss(`revoke claude-code.token --key boss ${gate.flags}`);
  expect(await project.doctor()).toMatchObject({ exit: 1, token: expect.stringContaining("revoked") });
  await askBoss();
  expect((await read()).status).toBe(0);
});

test("init takes the gate from the settings and signs with its root, and doctor spends nothing", async () => {
  const { project, desk, gate, read, bossKey } = await teamProject();
  project.write(GRANT, "version: 1\nttl: 1h\nmax_uses: 1\nallow: [{actions: [read]}]");
  Object.assign(desk.env, gate.env);
  await project.init("--accept-grant", "--key", bossKey);
  expect(project.read(project.settingsFile)).toContain(gate.flags);
  expect(await project.doctor()).toEqual({ exit: 0 });
  expect([(await read()).status, (await read()).status]).toEqual([0, 2]);
});

test("doctor follows a hook that has its gate from the settings, and names each fault", async () => {
  const { project, desk, gate, flags, asBoss, bossKey } = await teamProject();
  await project.init(...flags, "--key", bossKey);
  project.edit(project.settingsFile, ` ${gate.flags}`, "");
  const setKey = (key: string) => desk.write("home/config.json", JSON.stringify({ gate: gate.url, gate_key: key }));
  setKey(gate.key);
  expect(await project.doctor()).toEqual({ exit: 0 });
  await asBoss(`pause --key boss ${gate.flags}`);
  expect(await project.doctor()).toEqual({ exit: 1, blocks: expect.stringContaining("paused") });
  setKey((await desk.ok("keygen other")).trim());
  expect(await project.doctor()).toMatchObject({ exit: 1, gate: expect.stringContaining("the gate's key is") });
  await gate.stop();
  expect(await project.doctor()).toMatchObject({ exit: 1, gate: expect.stringContaining("gave no answer") });
});

test("a hook moves from a ledger to a gate, which does not trust the old root, and no setting moves it back", async () => {
  const { project, desk, flags, tryInit, askBoss, read } = await teamProject();
  await desk.ok("audit init");
  await project.init("--ledger", desk.path("home/ledger.db"), "--recorder", "recorder");
  await expect(project.init(...flags, "--key", "root")).rejects.toThrow("not a trusted root");
  expect((await tryInit(...flags)).exit).toBe(3);
  expect(await project.doctor()).toMatchObject({ exit: 1, gate: expect.stringContaining("not a trusted root") });
  await askBoss();
  expect((await read()).status).toBe(0);
  desk.env.TRUSTCHAIN_LEDGER = desk.path("home/ledger.db");
  await expect(project.init()).rejects.toThrow("takes no ledger");
  expect((await project.init(...flags)).changes).toEqual([]);
});

test("init changes nothing unless the gate answers with its key", async () => {
  const { project, desk, gate, flags } = await teamProject();
  await expect(project.init("--gate", gate.url)).rejects.toThrow("needs --gate-key");
  await desk.ok("keygen other");
  await expect(project.init("--gate", gate.url, "--gate-key", "other")).rejects.toThrow("the gate's key is");
  await gate.stop();
  await expect(project.init(...flags)).rejects.toThrow("gave no answer");
  expect([GRANT, TOKEN, project.settingsFile].filter((file) => desk.exists(`project/${file}`))).toEqual([]);
});

test("with a root elsewhere, the wider token is revoked at the gate once its successor is there, and undo revokes that", async () => {
  const { project, desk, gate, flags, askBoss, read } = await teamProject();
  const verdictOn = async (token: string) => {
    const current = desk.exists(`project/${TOKEN}`) ? project.read(TOKEN) : "";
    project.write(TOKEN, token);
    const { status, stderr } = await read();
    project.write(TOKEN, current);
    return status === 0 ? "ok" : stderr;
  };
  await askBoss(...flags);
  const wide = project.read(TOKEN);
  project.edit(GRANT, "fetch, tool", "fetch");
  await askBoss();
  expect([await verdictOn(wide), (await read()).status]).toEqual([expect.stringContaining("revoked"), 0]);
  const [narrow, settings] = [project.read(TOKEN), project.read(project.settingsFile)];
  await project.init("--undo");
  project.write(project.settingsFile, settings);
  project.write(GRANT, "");
  expect(await verdictOn(narrow)).toContain("revoked");
  await gate.stop();
});

test("undo says so if the gate is away, and tries again the next time", async () => {
  const { project, desk, gate, flags, tryInit, bossKey } = await teamProject();
  await project.init(...flags, "--key", bossKey);
  await gate.stop();
  for (const _ of [1, 2])
    expect(await tryInit("--undo")).toMatchObject({
      exit: 2,
      error: { message: expect.stringContaining("NOT revoked") },
    });
  expect(desk.exists(`project/${project.settingsFile}`)).toBe(false);
});
