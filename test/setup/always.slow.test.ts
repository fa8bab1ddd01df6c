/** "Always" adds one narrow entry to a set-up's grant and signs it. */
import { execFileSync } from "node:child_process";
import { afterEach, describe, expect, test, vi } from "vitest";
import { Refusal } from "../../src/core/index.js";
import { closing, type GateHandle, openGate } from "../../src/gate/handle/index.js";
import { loadSigner } from "../../src/keys/load-signer.js";
import { type Always, planAlways } from "../../src/setup/index.js";
import { gitBackend, newSite } from "../guards/sandbox/network-servers.js";
import { needs } from "../support/programs.js";
import { newProject, sandboxedProject } from "./project.js";

const GRANT = ".trustchain/claude-code.yaml";
type Project = ReturnType<typeof newProject>;

const START = process.cwd();

afterEach(() => {
  vi.unstubAllEnvs();
  process.chdir(START);
});

/** Plans for the newest waiting call, with the project's home as this process's own. */
function atNewest<T>({ desk, folder }: Project, work: (plan: Always | Refusal, gate: GateHandle) => Promise<T>) {
  vi.stubEnv("TRUSTCHAIN_HOME", desk.path("home"));
  vi.stubEnv("HOME", desk.path("user"));
  process.chdir(folder);
  const location = { ledger: desk.path("home/ledger.db"), recorder: () => loadSigner("recorder") };
  return closing(openGate(location, { records: {} }), async (gate) =>
    work(await planAlways((await gate.waiting({})).calls.at(-1)), gate),
  );
}

/** Gives the entry that was signed, or the reason why none was. */
const always = (project: Project, { key = "root", meanwhile = () => {} } = {}) =>
  atNewest(project, async (plan, gate) => {
    if (plan instanceof Refusal) throw plan;
    meanwhile();
    await plan.apply(await loadSigner(key), gate);
    return plan.entry;
  }).catch((error) => `refused: ${error.message}`);

describe("with a plain hook", () => {
  test("the same command runs, a like one still asks, and the file keeps its bytes", async () => {
    const project = newProject();
    await project.init();
    project.write(GRANT, `\ufeff${project.read(GRANT).replaceAll("\n", "\r\n")}`);
    const before = project.read(GRANT);
    const bash = async (command: string) => (await project.use("Bash", { command })).status;
    const command = "echo 'a, b *' \"# it's: x\"";
    expect(await bash(command)).toBe(2);
    const entry = await always(project);
    expect(entry).toContain("command=");
    expect(project.read(GRANT).replace(`${entry.replace(/^/gm, "  ").replaceAll("\n", "\r\n")}\r\n`, "")).toBe(before);
    expect(await bash(command)).toBe(0);
    expect(await bash("echo 'a, b c'")).toBe(2);
    expect(await always(project)).toContain("a, b c");
    expect(Object.keys(await project.doctor())).toEqual(["exit", "root key"]);
    expect((await project.init()).changes).toEqual([]);

    project.write(GRANT, before);
    expect((await project.init()).changes).toContainEqual(expect.objectContaining({ verb: "revoke" }));
    expect(await bash(command)).toBe(2);
  });

  test("it signs nothing for another key, an unseen edit, a secret or a line that is not literal", async () => {
    const project = newProject();
    await project.init();
    await project.desk.keys("other");
    const [grant, token] = [GRANT, ".trustchain/claude-code.token"].map(project.read);
    await project.use("Bash", { command: "make" });
    expect(await always(project, { key: "other" })).toContain("only the token's root");
    const edit = () => project.edit(GRANT, "ttl: 7d", "ttl: 70d");
    expect(await always(project, { meanwhile: edit })).toContain("changes that are not signed");
    expect(await always(project)).toContain("changes that are not signed");
    project.write(GRANT, grant);
    await project.use("Bash", { command: "echo 'Authorization: Bearer dummy0123456789abcdef'" });
    expect(await always(project)).toContain("holds a secret");
    await project.use("Bash", { command: "make $TARGET" });
    expect(await always(project)).toContain("not all literal");
    expect([GRANT, ".trustchain/claude-code.token"].map(project.read)).toEqual([grant, token]);
  });
});

test.runIf(needs("bwrap", "socat", "git"))("in a run, it covers that branch, and never a deletion", async () => {
  const project = sandboxedProject("claude-code", { "a.txt": "a" });
  const { desk, git } = project;
  execFileSync("git", ["init", "-q", "--bare", desk.path("served/app.git")]);
  const backend = gitBackend(desk.path("served"), "me:dummy");
  const authorization = `Basic ${btoa("me:dummy")}`;
  const { url } = await (await newSite()).serve("http", (seen, response) =>
    backend({ ...seen, headers: { ...seen.headers, authorization } }, response),
  );
  git("remote", "add", "origin", `${url}/app.git`);
  git("commit", "-q", "--allow-empty", "-m", "first");
  await project.init();
  const push = async (...refs: string[]) => {
    const script = 'for ref; do git push -q origin "$ref" 2>/dev/null; echo $?; done';
    return (await project.run(["run", "--", "sh", "-c", script, "sh", ...refs])).stdout.trim().split("\n");
  };
  expect(await push("HEAD:refs/heads/a,b")).toEqual(["1"]);
  expect(await always(project)).toContain('refs in "refs/heads/a,b"');
  expect(await push("HEAD:refs/heads/a,b", "HEAD:refs/heads/a", ":refs/heads/a,b")).toEqual(["0", "1", "1"]);
  expect(await always(project)).toBe("refused: a deletion is asked about each time");
  expect((await project.doctor()).exit).toBe(0);
});
