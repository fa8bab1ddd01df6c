/**
 * test/fixtures/released holds a home, a ledger with each kind of record, and the files around them, as release 0.1.0
 * wrote them. postgres.sql is a dump of a PostgreSQL ledger into which that release imported the log, and then recorded
 * the call in postgres-spent.json.
 * Every later release must open them unedited. Their keys are public, and guard nothing.
 */
import { chmodSync, cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { newDesk, PROJECT } from "./support/cli.js";
import { hasPostgres, sql, usePostgres } from "./support/postgres.js";

function released() {
  const desk = newDesk();
  cpSync(join(PROJECT, "test/fixtures/released"), desk.folder, { recursive: true });
  for (const name of readdirSync(desk.path("home/keys"))) chmodSync(desk.path(`home/keys/${name}`), 0o600);
  return desk;
}

const SHOP = "--arg resource=shop/a";
const buy = (cost: number, item = "tea") => `--action buy ${SHOP} --arg item=${item} --arg cost=${cost}`;

test.each(["audit", "audit verify custody.jsonl --recorder recorder"])("%s finds all of it", async (command) => {
  const audit = await released().json(`${command} --checkpoint checkpoint`);
  expect(audit).toMatchObject({ exit: 0, records: 19, logs: [{ checkpoint: 19 }] });
  expect(audit.finding_counts).toEqual({ "authority-spoofing": 1, replay: 1, flagged: 1 });
  expect(Object.keys(audit.logs[0].counts.kinds)).toHaveLength(9);
});

test("the ledger exports the same log, and the evidence and the trace hold", async () => {
  const desk = released();
  expect(await desk.ok("audit export")).toBe(desk.read("custody.jsonl"));
  expect(await desk.ok("audit verify case.json --recorder recorder")).toMatch(/^genuine: /);
  expect(await desk.ok("audit trace receipt.txt")).toMatch(/allowed +coder +buy[\s\S]*allowed +sub +buy/);
});

test.each([
  ["the ledger", ""],
  ["its log, imported", "moved.db"],
])("a gate goes on from %s, with all that was spent, revoked, paused and frozen", async (_, moved) => {
  const desk = released();
  if (moved) {
    desk.env.TRUSTCHAIN_LEDGER = moved;
    await desk.ok("audit import custody.jsonl");
  }
  const present = async (proof: string) =>
    (await desk.json(`verify ${proof} --record --max-age 36500d`)).error?.code ?? "allowed";
  const call = async (words: string) => {
    await desk.ok(`invoke ${words} --force -o proof.json`);
    return present("proof.json");
  };
  expect(await present("spent.json")).toBe("replayed");
  expect(await call(`coder.token ${buy(0.26)}`)).toBe("budget_exceeded");
  expect(await call(`coder.token ${buy(0, "gold")}`)).toBe("kernel_denied");
  expect(await call(`sub.token ${buy(0)}`)).toBe("paused");
  expect(await call(`revoked.token --passphrase-file passphrase --action look ${SHOP}`)).toBe("link_revoked");
  expect(await call(`coder.token ${buy(0.25)}`)).toBe("allowed");
  expect(await desk.json("audit --checkpoint checkpoint")).toMatchObject({ exit: 0, records: 25 });
});

test("the sealed list and the statements open with no home", async () => {
  const desk = released();
  desk.env.TRUSTCHAIN_HOME = desk.path("none");
  const verify = (token: string) =>
    desk.json(
      `verify ${token} --token --root home/keys/root.pub --audience shop --revocations revoked.jsonl --require-sealed`,
    );
  expect(await verify("revoked.token")).toMatchObject({ exit: 1, error: { code: "link_revoked" } });
  expect(await verify("sub.token")).toMatchObject({ exit: 0, depth: 2 });
  expect(await desk.ok("inspect approval.json")).toContain("approv");
  expect(await desk.ok("inspect assessment.json")).toContain("level");
});

describe.runIf(hasPostgres())("the PostgreSQL ledger, restored from its dump", () => {
  const postgres = usePostgres();

  test("passes an audit, and a gate goes on from it", async () => {
    const [desk, url] = [released(), await postgres.database()];
    await sql(url, desk.read("postgres.sql"));
    desk.env.TRUSTCHAIN_LEDGER = url;
    const audit = () => desk.json("audit --checkpoint checkpoint");
    expect(await audit()).toMatchObject({ exit: 0, records: 20, logs: [{ checkpoint: 19 }] });

    const present = async (proof: string) =>
      (await desk.json(`verify ${proof} --record --max-age 36500d`)).error?.code ?? "allowed";
    const call = async (words: string) => {
      await desk.ok(`invoke ${words} --force -o proof.json`);
      return present("proof.json");
    };
    expect(await present("postgres-spent.json")).toBe("replayed");
    expect(await call(`coder.token ${buy(0.21)}`)).toBe("budget_exceeded");
    expect(await call(`coder.token ${buy(0, "gold")}`)).toBe("kernel_denied");
    expect(await call(`sub.token ${buy(0)}`)).toBe("paused");
    expect(await call(`coder.token ${buy(0.2)}`)).toBe("allowed");
    expect(await audit()).toMatchObject({ exit: 0, records: 25 });
  });
});

test("calls that the first rules let past a kernel are judged by those rules", async () => {
  const root = "18a4f5e478133ddb2bc664d3f66a165bfa8131a26768a31ddb3e24d2841c0d89";
  const audit = await released().json(`audit verify missed-denials.jsonl --root ${root}`);
  expect(audit).toMatchObject({ exit: 0, findings: [], logs: [{ counts: { calls: { allowed: 3 } } }] });
});

describe("under a trust file", () => {
  /** The root's term ends at `until`. Gives what the gate then says of a call under the next root. */
  async function afterChange(until: string) {
    const desk = released();
    await desk.ok("keygen next");
    const entry = (name: string) => ({ name, key: desk.read(`home/keys/${name}.pub`).trim(), roles: ["root"] });
    desk.write("trust.json", JSON.stringify({ version: 1, keys: [{ ...entry("root"), until }, entry("next")] }));
    const run = (line: string) => desk.json(`${line} --trust trust.json`);
    await run("delegate --key next --to coder --read look --resource shop/a --depth 0 -o next.token");
    await run(`invoke next.token --action look ${SHOP} --audience shop -o proof.json`);
    return { desk, run, code: (await run("verify proof.json --record")).error?.code };
  }

  test("a retired root's freeze, resume and calls stand", async () => {
    const { run, code } = await afterChange("2026-12-26T08:00:00Z");
    expect(code).toBeUndefined();
    expect(await run("audit")).toMatchObject({ exit: 0 });
  });

  test("a leaked root's freeze does not count, nor does its resume once the log is imported", async () => {
    const { desk, run, code } = await afterChange("2026-12-26T07:00:00Z");
    expect(code).toBe("kernel_unusable");
    await desk.ok("audit import custody.jsonl --ledger moved.db");
    expect((await run("pause --list --ledger moved.db")).pauses).toHaveLength(2);
  });
});
