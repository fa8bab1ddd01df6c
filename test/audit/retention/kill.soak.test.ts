/** Prunes are killed at every stage while a gate works. No record is lost, no proof is spent twice, and a last run finishes. */
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { secretPem } from "../../../src/keys/export.js";
import { FACT } from "../../../src/ledger/facts/keys.js";
import { prunedTo } from "../../../src/ledger/pruned.js";
import { proofNow, tokenNow } from "../../server/support.js";
import { type Desk, finished, newDesk } from "../../support/cli.js";
import { seedOf } from "../../support/core.js";
import { gateOn, linesOf, newLedger, present } from "../../support/custody.js";
import { hasPostgres, usePostgres } from "../../support/postgres.js";

const [ROUNDS, CALLS] = [16, 600];

async function killPrunes(desk: Desk, location: string) {
  for (const name of ["root", "recorder"]) desk.write(`home/keys/${name}.key`, secretPem(seedOf(name)));
  desk.env.TRUSTCHAIN_LEDGER = location;
  const [ledger, token, words] = [
    await newLedger(location),
    tokenNow(),
    "audit prune --before now --archive old --key root",
  ];
  const gate = gateOn(ledger, { clock: Date.now, maxAge: 3_600_000 });
  const [spent, stages] = [[], new Set<string>()];
  const allow = async (count: number) => {
    const proofs = Array.from({ length: count }, () => proofNow(token));
    expect(new Set(await present(gate, ...proofs))).toEqual(new Set(["ok"]));
    spent.push(...proofs);
  };
  const isUnswept = async () => (await ledger.facts([FACT.unswept])).size > 0;
  await allow(CALLS);
  const start = performance.now();
  await desk.run(words, { process: true });
  const whole = performance.now() - start;

  for (let round = 0; round < ROUNDS; round++) {
    await allow(CALLS);
    const [from, child] = [await prunedTo(ledger), desk.start(words)];
    const [ended, due] = [finished(child), performance.now() + (whole * (round + 4)) / (ROUNDS + 4)];
    // Every other kill waits for the root's word to be on record, since removing takes a small part of the time.
    const isDue = async () => (round % 2 ? (await prunedTo(ledger)) > from : performance.now() > due);
    while (child.exitCode === null && !(await isDue())) await Promise.all([allow(1), sleep(5)]);
    child.kill("SIGKILL");
    const { status, stderr } = await ended;
    expect(status ?? 0, stderr).toBe(0);
    stages.add((await prunedTo(ledger)) === from ? "before" : (await isUnswept()) ? "removing" : "done");
    expect(await desk.json("audit --root root")).toMatchObject({ exit: 0 });
    const history = await desk.json("audit --root root --archive old");
    expect(history).toMatchObject({ exit: 0, logs: [{ counts: { calls: { allowed: spent.length } } }] });
  }
  expect([...stages]).toEqual(expect.arrayContaining(["before", "removing"]));
  await desk.ok(words);
  expect([await isUnswept(), (await linesOf(ledger)).length]).toEqual([false, 2]);
  expect((await desk.sh("ls -A old | grep -c tmp")).stdout).toBe("0\n");
  expect(new Set(await present(gate, ...spent))).toEqual(new Set(["replayed"]));
}

test("on SQLite", { timeout: 600_000 }, async () => {
  const desk = newDesk();
  await killPrunes(desk, desk.path("ledger.db"));
});

describe.runIf(hasPostgres())("on PostgreSQL", () => {
  const postgres = usePostgres();

  test("too", { timeout: 600_000 }, async () => killPrunes(newDesk(), await postgres.database()));
});
