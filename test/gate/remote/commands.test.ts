/** The commands that reach a served gate, and the settings that name one. */
import { createInterface } from "node:readline";
import { describe, expect, onTestFinished, test } from "vitest";
import { deskWithKeys, expectFailure } from "../../cli/story.js";
import { ASKS_ALICE, eventually, proofNow, tokenNow } from "../../server/support.js";
import { finished } from "../../support/cli.js";
import { root, stranger } from "../../support/core.js";
import { freePort } from "../../support/postgres.js";
import { startGate } from "../../support/served.js";

async function served(flags = "") {
  const desk = deskWithKeys();
  const gate = await startGate(desk, `--root ${root.did} ${flags}`);
  Object.assign(desk.env, gate.env, { HOME: desk.path("user") });
  const present = async (proof: object, more = "") =>
    (await desk.json(`verify - --record ${more}`, { input: JSON.stringify(proof) })).error?.code ?? "ok";
  const records = async () => (await desk.json("audit log --key root")).records.filter(({ kind }) => kind !== "grant");
  return { desk, gate, present, records };
}

describe("hook", () => {
  async function project() {
    const team = await served();
    const grant = {
      version: 1,
      allow: [{ actions: "shell", where: "command runs npm test" }],
      ask: [{ actions: "shell", where: "command runs git push" }],
    };
    team.desk.write("app/grant.json", JSON.stringify(grant));
    await team.desk.ok("delegate --key root --to coder --grant app/grant.json --no-record -o coder.token");
    const hook = (command: string, hook_event_name = "PreToolUse", flags = "") => {
      const event = { hook_event_name, session_id: "s", tool_use_id: command, cwd: team.desk.path("app") };
      const input = JSON.stringify({ ...event, tool_name: "Bash", tool_input: { command }, tool_response: {} });
      return team.desk.run(`hook claude-code --token coder.token ${flags}`, { input, process: true });
    };
    return { ...team, hook };
  }

  test("records a call, and its outcome from a second process, and blocks when the gate is down", async () => {
    const { desk, gate, hook, records } = await project();
    for (const event of ["PreToolUse", "PostToolUse"])
      expect(await hook("npm test", event)).toMatchObject({ status: 0, stderr: "" });
    expect((await hook("rm x")).status).toBe(2);
    expect(await records()).toMatchObject([
      { verdict: "allowed" },
      { kind: "outcome" },
      { code: "argument_not_allowed" },
    ]);
    await gate.stop();
    expect(await hook("npm test")).toMatchObject({ status: 2, stderr: expect.stringContaining("gave no answer") });
    expect(desk.exists("home/ledger.db")).toBe(false);
  });

  test.for([
    ["--yes", 0],
    ["--deny", 2],
  ] as const)("waits for a human, who answers %s", async ([answer, status]) => {
    const { desk, hook } = await project();
    const waiting = hook("git push", "PreToolUse", "--wait 1m");
    await eventually(async () =>
      expect((await desk.json(`approve --pending --key root ${answer}`)).answers).toHaveLength(1),
    );
    expect((await waiting).status).toBe(status);
  });
});

test("spawn hands its gate down, and revokes the helper's token there", async () => {
  const { desk, gate, records } = await served();
  desk.write("helper.yaml", "version: 1\nallow:\n  - {actions: [look], class: read}\n");
  await desk.ok("delegate --key root --to coder --read look --any-resource --depth 1 --no-record -o parent");
  desk.write("gate.pub", gate.key);
  const helper =
    'cp "$TRUSTCHAIN_TOKEN" kept; cp "$TRUSTCHAIN_KEY" kept.key; cd /; trustchain exec --action look -- echo seen';
  const ran = await desk.run(
    `spawn --gate ${gate.url} --gate-key gate.pub --token parent --grant helper.yaml -- sh -c '${helper}'`,
    {
      env: { TRUSTCHAIN_GATE: undefined, TRUSTCHAIN_GATE_KEY: undefined },
    },
  );
  expect(ran, ran.stderr).toMatchObject({ status: 0, stdout: "seen\n" });
  await desk.run("exec --token kept --key ./kept.key --action look -- true");
  expect(await records()).toMatchObject([
    { verdict: "allowed" },
    { kind: "outcome" },
    { kind: "revocation" },
    { code: "link_revoked" },
  ]);
  expect(desk.exists("home/ledger.db")).toBe(false);
});

test("approve --watch goes on across a restart of the gate", async () => {
  const { desk, gate, present } = await served();
  const ask = (n: number) => present(proofNow(tokenNow(ASKS_ALICE), { args: { n } }));
  await ask(1);
  const child = desk.start("approve --watch --json --key root");
  onTestFinished(() => void child.kill("SIGKILL"));
  const [ended, lines] = [finished(child), createInterface(child.stdout)[Symbol.asyncIterator]()];
  let said = "";
  child.stderr.on("data", (chunk) => (said += chunk));
  const next = async () => JSON.parse((await lines.next()).value).pending[0].call.args.n;
  expect(await next()).toBe(1);
  await gate.stop("SIGKILL");
  await eventually(() => expect(said).toContain("still watching"));
  await gate.restart();
  await ask(2);
  expect(await next()).toBe(2);
  child.kill("SIGINT");
  expect((await ended).status).toBe(0);
});

test("approve answers a proof that was handed over, and audit add brings in what was signed elsewhere", async () => {
  const { desk, present } = await served();
  const proof = proofNow(
    tokenNow({ approval: { actions: ["deploy"], approvers: [root.did, stranger.did], threshold: 2 } }),
  );
  desk.write("proof.json", JSON.stringify(proof));
  const leftAfter = async (key: string) => (await desk.json(`approve proof.json --key ${key} --yes`)).still_needed;
  expect([await leftAfter("root"), await present(proof)]).toEqual([
    expect.stringContaining("approv"),
    "approval_required",
  ]);
  expect(await leftAfter("stranger")).toBeNull();
  await desk.ok("pause --key root --no-record -o pause.json");
  expect((await desk.json("audit add pause.json")).records).toHaveLength(1);
  expect([(await desk.json("audit add pause.json")).records, await present(proof)]).toEqual([[], "paused"]);
  await desk.ok("resume --key root");
  expect(await present(proof)).toBe("ok");
});

test("what an auditor takes from a gate can be checked with no gate", async () => {
  const { desk, gate, present } = await served();
  await present(proofNow(tokenNow()));
  await desk.ok(
    "audit checkpoint --key root -o checkpoint",
    "audit export --key root -o log.jsonl",
    "audit export --key root --evidence --agent coder -o evidence.json",
    "audit report --key root -o report.html",
    "audit --key root --checkpoint checkpoint",
    "audit trace checkpoint --key root",
  );
  expect(desk.read("report.html")).toContain("deploy");
  await gate.stop();
  const env = { TRUSTCHAIN_GATE: undefined, TRUSTCHAIN_GATE_KEY: undefined };
  for (const what of ["log.jsonl --checkpoint checkpoint", "evidence.json"])
    expect(await desk.json(`audit verify ${what} --recorder ${gate.key}`, { env })).toMatchObject({ exit: 0 });
});

test("a client may narrow the audience and the age, and never widen them", async () => {
  const [{ present }, token] = [await served("--audience east --max-age 1m"), tokenNow()];
  const aged = (age: number, audience = "east") => proofNow(token, { audience, now: Date.now() - age });
  expect([
    await present(aged(30_000)),
    await present(aged(30_000), "--max-age 10s"),
    await present(aged(90_000), "--max-age 5m"),
    await present(aged(0, "west"), "--audience west"),
  ]).toEqual(["ok", "too_old", "too_old", "usage"]);
});

describe("settings", () => {
  test("the nearer of a gate and a ledger counts, and a tie is refused", async () => {
    const { desk, gate } = await served();
    await desk.ok("audit init --ledger own.db");
    const none = { TRUSTCHAIN_GATE: undefined, TRUSTCHAIN_GATE_KEY: undefined };
    desk.write("etc/gate.pub", gate.key);
    desk.write("etc/gate.yaml", `gate: ${gate.url}/\ngate_key: gate.pub\n`);
    desk.write("etc/ledger.yaml", "ledger: ../own.db\nrecorder: recorder\n");
    const placeFor = async (flags: string, env = {}) => {
      const input = JSON.stringify(proofNow(tokenNow()));
      const { place, error } = await desk.json(`verify - --record --root root ${flags}`, { input, env });
      return place ?? error.message;
    };
    const [ledger, TRUSTCHAIN_LEDGER] = [desk.path("own.db"), "own.db"];
    expect([
      await placeFor(""),
      await placeFor("--config etc/gate.yaml", none),
      await placeFor("--config etc/ledger.yaml"),
      await placeFor(gate.flags, { ...none, TRUSTCHAIN_LEDGER }),
      await placeFor("--ledger own.db"),
      await placeFor("--config etc/gate.yaml", { ...none, TRUSTCHAIN_LEDGER }),
      await placeFor("", { TRUSTCHAIN_LEDGER }),
      await placeFor(`${gate.flags} --ledger own.db`),
    ]).toEqual([...Array(4).fill(gate.url), ledger, ledger, ...Array(2).fill("give a gate or a ledger, but not both")]);
  });

  test("verify with no --record stays offline, whatever the gate setting", async () => {
    const env = { TRUSTCHAIN_GATE: `http://127.0.0.1:${await freePort()}`, TRUSTCHAIN_GATE_KEY: stranger.publicKey };
    const input = JSON.stringify(proofNow(tokenNow()));
    expect(await deskWithKeys().json("verify - --root root", { input, env })).toMatchObject({ exit: 0 });
  });

  test.for([
    ["verify p --record --root root --gate-key sub", "--gate-key needs --gate"],
    ["pause --key root --gate-key sub", "--gate-key needs --gate"],
    ["audit --root root --key root", "--key needs --gate"],
    ["audit log --root root --passphrase-file p", "--passphrase-file needs --gate"],
    ["kernel check --key root", "--key needs --gate"],
    ["verify p --record --gate URL", "--gate needs --gate-key"],
    ["verify p --root root GATE", "--gate needs --record"],
    ["verify p --record GATE --recorder sub", "--recorder has no effect with --gate"],
    ["verify p --record GATE --kernel k", "--kernel has no effect with --gate"],
    ["approve --pending --key root GATE --kernel k", "--kernel has no effect with --gate"],
    ["kernel check k --key root GATE --recorder sub", "--recorder has no effect with --gate"],
    ["pause --key root GATE --root sub", "--root has no effect with --gate"],
    ["kernel freeze k --key root GATE --root sub", "--root has no effect with --gate"],
    ["audit add p GATE --root sub", "--root has no effect with --gate"],
    ["kernel freeze k --key root --for sub --ledger-id x --serial 1 GATE", "--gate has no effect with --for"],
    ["revoke --seal --list p --key root GATE", "--gate has no effect with --seal"],
    ["audit import p --root root GATE", "unknown option '--gate'"],
    ["mcp guard --root root --key sub --mode optional -- cat", "--key needs --gate"],
    ["mcp guard GATE --key sub -- cat", "a mode that lets calls with no proof through"],
    ["verify p --record --gate-key sub --gate ftp://127.0.0.1", "http:// or https://"],
    ["verify p --record --gate-key sub --gate http://me:secret@127.0.0.1", "no user name or password"],
    ["verify p --record --gate-key sub --gate URL?x", "no query"],
  ])("%s is refused", async ([line, cause]) => {
    const url = `http://127.0.0.1:${await freePort()}`;
    const ran = await deskWithKeys().run(line.replace("GATE", "--gate URL --gate-key sub").replace("URL", url));
    expectFailure(ran, 2, cause);
    expect(ran.stderr).not.toContain("secret");
  });
});
