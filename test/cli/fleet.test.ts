import { describe, expect, test } from "vitest";
import { inTurn } from "../support/cli.js";
import { linesOf, newLedger, recordsOf } from "../support/custody.js";
import { hasPostgres, PASSWORD, usePostgres } from "../support/postgres.js";
import { callUnder, tokenWith, writeCalls } from "./fleet-calls.js";
import { deskWithChain, deskWithKeys, expectFailure } from "./story.js";

describe.runIf(hasPostgres())("a fleet", () => {
  const postgres = usePostgres();

  async function fresh() {
    const url = await postgres.database();
    return { url, ledger: await newLedger(url) };
  }

  test("minting, inspecting and revoking use the ledger that a configuration file names", async () => {
    const [desk, { url, ledger }] = [deskWithKeys(), await fresh()];
    const run = (line: string) => desk.run(`${line} --config settings/fleet.yaml`);
    desk.write("settings/fleet.yaml", `ledger: ${url}\n`);
    const steps = [
      "delegate --key root --to coder --reversible deploy --any-resource --depth 1 --max-uses 5 -o coder.token",
      "attenuate coder.token --key coder --to sub -o sub.token",
    ];
    for (const step of steps) await desk.ok(`${step} --config settings/fleet.yaml`);
    await desk.ok("invoke sub.token --key sub --action deploy -o proof.json");
    expect((await run("verify proof.json --root root --record")).stdout).toContain("(record 3)");
    expect((await run("inspect coder.token")).stdout).toMatch(/left +4 use/);
    expect((await run("revoke coder.token --key root")).status).toBe(0);
    expectFailure(await run("verify proof.json --root root"), 1, "revoked");
    expect((await recordsOf(ledger)).map(({ payload }) => payload.kind)).toEqual([
      "grant",
      "grant",
      "action",
      "revocation",
    ]);
    expect((await linesOf(ledger)).join()).not.toContain(PASSWORD);
    expect(desk.exists("home/ledger.db")).toBe(false);
  });

  test("exec and the audit commands work as they do on a file", async () => {
    const [desk, url] = [deskWithChain(), await postgres.database()];
    desk.env.TRUSTCHAIN_LEDGER = url;
    const exec = "exec --proof proof.json --root root --action status -- echo {resource}";
    expectFailure(await desk.run(exec), 125, "there is no ledger");
    const init = await desk.json("audit init");
    expect([init.created, (await desk.json("audit init")).created]).toEqual([true, false]);
    expect(await desk.ok(exec)).toBe("staging/web\n");
    expectFailure(await desk.run(exec), 125, "already used");
    await desk.ok("audit checkpoint -o now.checkpoint", "audit export -o custody.jsonl");
    await desk.ok("audit export --agent sub --evidence -o case.json");
    const answers = await inTurn(
      [
        "audit --root root --checkpoint now.checkpoint",
        "audit verify custody.jsonl --recorder recorder --checkpoint now.checkpoint",
        "audit log --agent sub --verdict allowed",
        "audit verify case.json --recorder recorder",
        "audit show 2",
        "audit exposure coder",
      ],
      (line) => desk.json(line),
    );
    const whole = {
      exit: 0,
      records: 4,
      logs: [{ ledger: init.ledger, checkpoint: 4 }],
      finding_counts: { replay: 1 },
    };
    expect(answers).toMatchObject([whole, whole, { exit: 0, count: 1 }, { exit: 0 }, { exit: 0 }, { exit: 0 }]);
    expect(JSON.stringify([init, answers, desk.read("custody.jsonl"), desk.read("case.json")])).not.toContain(PASSWORD);
  });

  test("a gated command is not given the ledger's password, and keeps one of its own", async () => {
    const [desk, { url }] = [deskWithKeys(), await fresh()];
    const seenBy = async (TRUSTCHAIN_LEDGER: string, PGPASSWORD: string) => {
      const options = { input: callUnder(tokenWith({})), env: { TRUSTCHAIN_LEDGER, PGPASSWORD } };
      const { status, stdout } = await desk.run("exec --proof - --root root --action deploy -- env", options);
      return [status, stdout.includes(PASSWORD), /^PGPASSWORD=(.*)/m.exec(stdout)?.[1]];
    };
    expect(await seenBy(url.replace(`:${PASSWORD}`, ""), PASSWORD)).toEqual([0, false, undefined]);
    expect(await seenBy(url, "its own")).toEqual([0, false, "its own"]);
  });

  test("what was spent or revoked stays so when a ledger moves to PostgreSQL and back", async () => {
    const [desk, token, revoked] = [deskWithKeys(), tokenWith({ budget: 0.3 }), tokenWith({})];
    const places = ["first.db", await postgres.database(), "last.db"];
    const verdicts = async (place: string, ...files: string[]) => {
      const { results } = await desk.json(["verify", ...files, "--record", "--root", "root", "--ledger", place]);
      return results.map(({ error }: { error?: { code: string } }) => error?.code ?? "ok");
    };
    const move = (from: string, to: string) =>
      desk.ok(
        `audit checkpoint --ledger ${from} -o now.checkpoint`,
        `audit export --ledger ${from} -o custody.jsonl`,
        `audit import custody.jsonl --ledger ${to} --recorder recorder`,
        `audit --ledger ${to} --root root --checkpoint now.checkpoint`,
      );
    const [a, b, c, d] = writeCalls(desk, "budget", token, 4);
    const [dead] = writeCalls(desk, "revoked", revoked, 1);
    desk.write("revoked.token", JSON.stringify(revoked));
    await desk.ok("audit init --ledger first.db", "revoke revoked.token --key root --ledger first.db");
    await desk.ok(["audit", "init", "--ledger", places[1]]);

    expect(await verdicts(places[0], a, dead)).toEqual(["ok", "link_revoked"]);
    await move(places[0], places[1]);
    expect(await verdicts(places[1], a, dead, b, c, d)).toEqual([
      "replayed",
      "link_revoked",
      "ok",
      "ok",
      "budget_exceeded",
    ]);
    await move(places[1], places[2]);
    expect(await verdicts(places[2], a, c, dead, d)).toEqual([
      "replayed",
      "replayed",
      "link_revoked",
      "budget_exceeded",
    ]);
    expectFailure(
      await desk.run(`audit import custody.jsonl --ledger ${places[1]} --recorder recorder`),
      2,
      "empty one",
    );
  });

  test("a location that does not work gets its cause, and never its password", async () => {
    const [desk, { url }] = [deskWithChain(), await fresh()];
    const bare = url.replace(`:${PASSWORD}`, "");
    const verifyOn = (location: string, PGPASSWORD?: string) =>
      desk.run(["verify", "proof.json", "--root", "root", "--record", "--ledger", location], {
        env: { PGPASSWORD, PGPASSFILE: desk.path("absent") },
      });
    const failures = [
      [bare, "the server wants a password"],
      [url.replace(PASSWORD, `${PASSWORD}x`), "password authentication failed"],
      [url.replace(PASSWORD, `1/${PASSWORD}`), "postgres://user@host:port/database"],
      [`${url}?sslmode=require`, "does not support SSL"],
      [postgres.url(), "there is no ledger at postgres://admin@127.0.0.1"],
    ];
    for (const [location, cause] of failures) {
      const ran = await verifyOn(location);
      expectFailure(ran, 2, cause);
      expect(ran.stderr).not.toContain(PASSWORD);
    }
    expect((await verifyOn(bare, PASSWORD)).status).toBe(0);
  });
});
