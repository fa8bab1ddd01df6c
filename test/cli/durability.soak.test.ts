import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { type Desk, finished } from "../support/cli.js";
import { seeded } from "../support/core.js";
import { call, deskWithToken, expectAllOnRecord, MARK, ran } from "./marked-calls.js";

const race = (desk: Desk, line: (n: number) => string) =>
  Promise.all(Array.from({ length: 16 }, (_, n) => desk.json(line(n), { process: true })));
const codes = (results) => results.map(({ error }) => error?.code ?? "ran").sort();

test("16 processes racing one proof run the command once", async () => {
  const desk = await deskWithToken();
  await desk.ok("invoke t --action deploy --arg n=1 -o proof.json");
  const results = await race(desk, () => `exec --proof proof.json --root root --action deploy ${MARK}`);
  expect(codes(results)).toEqual(["ran", ...Array(15).fill("replayed")]);
  expect(ran(desk)).toEqual([1]);
  await expectAllOnRecord(desk);
});

test("16 processes racing under --max-uses 5 run it five times", async () => {
  const desk = await deskWithToken("--max-uses 5");
  expect(codes(await race(desk, call))).toEqual([...Array(5).fill("ran"), ...Array(11).fill("uses_exhausted")]);
  expect(ran(desk)).toHaveLength(5);
  await expectAllOnRecord(desk);
});

test("200 kills at random moments leave every command on record, and the ledger whole", {
  timeout: 600_000,
}, async () => {
  const desk = await deskWithToken();
  // The moment of the kill follows that of the record, so that half land before it on a machine of any speed.
  let [aim, killed] = [100, 0];
  const spreads = fc.sample(fc.integer({ min: 70, max: 130 }), seeded(1000));
  for (let n = 0; killed < 200; n++) {
    const child = desk.start(call(n));
    const ended = finished(child);
    await Promise.race([ended, sleep((aim * spreads[n % 1000]) / 100)]);
    child.kill("SIGKILL");
    if ((await ended).signal === "SIGKILL") killed++;
    aim *= ran(desk).includes(n) ? 0.95 : 1.05;
  }
  expect(ran(desk).length).toBeGreaterThan(10);
  await expectAllOnRecord(desk);
  await desk.ok(call(0));
});
