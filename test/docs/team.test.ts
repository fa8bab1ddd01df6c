/** docs/team.md, followed as a team would. Only its paths, its host and its port are changed. */
import { once } from "node:events";
import { mkdirSync, readdirSync } from "node:fs";
import { describe, expect, onTestFinished, test } from "vitest";
import { finished, newDesk } from "../support/cli.js";
import { blocks, scriptOf } from "../support/docs.js";
import { needs } from "../support/programs.js";
import { startAgent } from "../support/ssh-agent.js";

const PAGE = "docs/team.md";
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

    const calls = runs.filter(({ name }) => name === "agent").slice(1);
    expect(calls.map(({ stdout, stderr }) => stdout || stderr)).toEqual([
      "staging/web is up\n",
      expect.stringContaining("approv"),
      "deployed staging/web\n",
      expect.stringContaining("odd traffic"),
      expect.stringContaining("revoked"),
      expect.stringContaining("only a root or an auditor"),
    ]);
    expect(runs.map(({ stderr }) => stderr).join("")).not.toContain("warning");
    expect(readdirSync(cwd).sort().join(" ")).toBe("coder.pub coder.token gate.crt gate.pub lead.pub trust.yaml");
    expect(readdirSync(agent.home)).toEqual(["keys"]);
    server.kill("SIGTERM");
    expect((await ended).status).toBe(0);
  });
});
