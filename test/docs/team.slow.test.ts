/** docs/guides/team.md, followed as a team would. Only its paths, its host and its port are changed. */
import { once } from "node:events";
import { mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { describe, expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { finished, newDesk, PROJECT } from "../support/cli.js";
import { blocks, scriptOf } from "../support/docs.js";
import { needs } from "../support/programs.js";
import { startAgent } from "../support/ssh-agent.js";

const PAGE = "docs/guides/team.md";
const [UNIT] = blocks(PAGE, "ini");

const settingOf = (name: string) => UNIT.replaceAll("\\\n", "").match(new RegExp(`^${name}=(.*)`, "m"))?.[1];

test.runIf(needs("systemd-analyze"))("systemd accepts the unit, and rates its exposure as low", async () => {
  const desk = newDesk();
  desk.write("trustchain.service", `${UNIT}\n`, 0o644);
  const verified = await desk.sh("systemd-analyze verify --recursive-errors=no ./trustchain.service");
  // An unknown setting is only a warning.
  expect(verified).toMatchObject({ status: 0, stdout: "", stderr: "" });
  const rated = await desk.sh("systemd-analyze security --offline=true --threshold=25 ./trustchain.service");
  expect(rated.status, rated.stdout + rated.stderr).toBe(0);
});

describe.runIf(needs("ssh-agent", "ssh-keygen", "ssh-add", "openssl"))("three machines", () => {
  test("the commands run as written, with the unit's command as the gate", async () => {
    const [laptop, agent, gate, shared] = [newDesk(), newDesk(), newDesk(), newDesk()];
    const machines = Object.entries({ laptop, agent, gate });
    const cwd = shared.path("team");
    mkdirSync(cwd);
    for (const [, desk] of machines) Object.assign(desk.env, { HOME: desk.folder, SSH_AUTH_SOCK: undefined });
    await startAgent(laptop);
    mkdirSync(laptop.path(".ssh"));
    const SSH_ASKPASS = laptop.write("passphrase.sh", "#!/bin/sh\necho correct horse\n", 0o755);
    Object.assign(laptop.env, { SSH_ASKPASS, SSH_ASKPASS_REQUIRE: "force" });

    laptop.write("bot/approver.mjs", blocks(PAGE, "js")[0]);
    mkdirSync(laptop.path("bot/node_modules"));
    symlinkSync(PROJECT, laptop.path("bot/node_modules/trustchain"));

    let url = "";
    const here = (text: string) =>
      text
        .replaceAll(/\/(?:etc|var\/lib)\/trustchain/g, gate.path("$&"))
        .replace("DNS:gate.example", "IP:127.0.0.1")
        .replace("0.0.0.0:8710", "127.0.0.1:0")
        .replace("https://gate.example:8710", url);
    const follow = async (steps: string[]) => {
      const runs = [];
      for (const step of steps) {
        const named = machines.filter(([name]) => step.split("\n")[0].includes(name));
        expect(named, step).not.toEqual([]);
        for (const [name, desk] of named) {
          // Each machine keeps its variables from one block to the next.
          const script = `touch ~/exports; . ~/exports; set -e\n${scriptOf([here(step)])}\nexport -p > ~/exports`;
          const ran = await desk.sh(script, { cwd });
          expect(ran.status, `${step}\n${ran.stderr}`).toBe(0);
          runs.push({ name, ...ran });
        }
      }
      return runs;
    };

    const steps = blocks(PAGE, "sh");
    const start = steps.findIndex((step) => step.includes("TRUSTCHAIN_GATE="));
    await follow(steps.slice(0, start));
    const server = gate.spawn("sh", ["-c", here(`export ${settingOf("Environment")}; exec ${settingOf("ExecStart")}`)]);
    onTestFinished(() => void server.kill("SIGKILL"));
    const ended = finished(server);
    url = String(await Promise.race([once(server.stdout, "data"), ended.then(({ stderr }) => stderr)])).trim();
    expect(url).toMatch(/^https:\/\/127\.0\.0\.1:\d+$/);
    const runs = await follow(steps.slice(start));

    const said = (machine: string) => runs.map(({ name, stdout }) => (name === machine ? stdout : "")).join("");
    expect(said("agent")).toBe("staging/web is up\ndeployed staging/web\ndeployed staging/api\n");
    expect(said("laptop")).toMatch(/Gained:\n.*answered by 1 of lead, ops/);
    expect(said("laptop")).toMatch(/TOKEN +HOLDER[\s\S]*coder +lead[\s\S]*revoked[\s\S]*intact/);
    const messages = runs.map(({ stderr }) => stderr).join("");
    expect(messages).toContain("odd traffic");
    expect(messages).not.toContain("warning");
    expect(readdirSync(cwd).sort().join(" ")).toBe("coder.pub coder.yaml gate.crt gate.pub lead.pub trust.yaml");
    expect(readdirSync(agent.home)).toEqual(["keys"]);
    server.kill("SIGTERM");
    expect((await ended).status).toBe(0);
  });
});

test.runIf(needs("git"))("the check on a pull request fails only for a grant that widens", async () => {
  const desk = newDesk();
  const { run } = parse(blocks(PAGE, "yaml")[0]).jobs.grant.steps.at(-1);
  const grant = (ttl: string) => desk.write("coder.yaml", `{ version: 1, ttl: ${ttl}, allow: [{ actions: [a] }] }`);
  grant("8h");
  const env = { HOME: desk.folder, GITHUB_BASE_REF: "main" };
  const commit = "git -c user.name=a -c user.email=a@example.com commit -qm a";
  await desk.sh(`git init -q; git add coder.yaml; ${commit}; git update-ref refs/remotes/origin/main HEAD`, { env });
  const statuses = [];
  for (const ttl of ["8h", "1h", "365d"]) {
    grant(ttl);
    statuses.push((await desk.sh(run, { env })).status);
  }
  expect(statuses).toEqual([0, 0, 1]);
});
