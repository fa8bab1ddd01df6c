/** Servers are killed under load. Every call that ran is on record, none ran twice, and no budget is overspent. */
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { secretPem } from "../../src/keys/export.js";
import { deskWithKeys } from "../cli/story.js";
import { type Desk, finished, PROJECT } from "../support/cli.js";
import { root, seedOf } from "../support/core.js";
import { newLedger, recordsOf } from "../support/custody.js";
import { hasPostgres, usePostgres } from "../support/postgres.js";
import { type ServedGate, startGate } from "../support/served.js";
import { eventually, proofNow, tokenNow } from "./support.js";

const [CALLS, BUDGET, KILLS] = [1200, 900, 6];

/** It presents every proof, four at a time, and tries the next gate until one decides. Its work is to note the call. */
const CLIENT = `
import { appendFileSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { guardFunction, RemoteGate } from ${JSON.stringify(`${PROJECT}dist/lib/index.js`)};
const [file, ...gates] = process.argv.slice(2);
const guarded = gates.map((gate) =>
  guardFunction(new RemoteGate(JSON.parse(gate)), "deploy", ({ n }) => appendFileSync("ran", n + "\\n"), () => {}),
);
const proofs = readFileSync(file, "utf8").split("\\n");
let [turn, lost] = [0, 0];
await Promise.all([1, 2, 3, 4].map(async () => {
  for (let proof; (proof = proofs.shift()); )
    for (; (await guarded[turn++ % guarded.length](proof)).error?.kind === "CannotDecide"; lost++) await sleep(20);
}));
console.log(lost);
`;

async function killUnderLoad(desk: Desk, location: string, recorders: string[]) {
  const [ledger, token] = [await newLedger(location), tokenNow({ budget: BUDGET })];
  const gates: ServedGate[] = [];
  for (const name of recorders) {
    desk.write(`${name}/keys/recorder.key`, secretPem(seedOf(name)));
    gates.push(await startGate(desk, `--root ${root.did} --ledger ${location}`, { home: name }));
  }
  const proofs = Array.from({ length: CALLS }, (_, n) => JSON.stringify(proofNow(token, { args: { n, cost: 1 } })));
  desk.write("client.mjs", CLIENT);
  desk.write("ran", "");
  const reach = gates.map(({ url, key }) => JSON.stringify({ url, gateKey: key }));
  // Every tenth proof goes to all the clients.
  const clients = [0, 1, 2].map((at) => {
    const file = desk.write(`${at}.jsonl`, proofs.filter((_, n) => n % 3 === at || n % 10 === 0).join("\n"));
    return finished(desk.spawn(process.execPath, ["client.mjs", file, ...reach]));
  });
  const ran = () => desk.read("ran").split("\n").filter(Boolean).map(Number);
  for (let kill = 0; kill < KILLS; kill++) {
    await eventually(() => expect(ran().length).toBeGreaterThan(50 + kill * 100));
    await sleep(kill * 3);
    const doomed = gates.splice(0, kill % 3 === 2 ? gates.length : 1);
    await Promise.all(doomed.map((gate) => gate.stop("SIGKILL")));
    gates.push(...(await Promise.all(doomed.map((gate) => gate.restart()))));
  }
  for (const { status, stdout, stderr } of await Promise.all(clients)) {
    expect(status, stderr).toBe(0);
    expect(Number(stdout)).toBeGreaterThan(0);
  }

  const allowed = (await recordsOf(ledger))
    .filter(({ payload }) => "verdict" in payload && payload.verdict === "allowed")
    .map(({ attachment }) => JSON.parse(attachment?.invocation as string).payload.args.n);
  expect([allowed.length, new Set(allowed).size]).toEqual([BUDGET, BUDGET]);
  expect(ran().filter((n) => !allowed.includes(n))).toEqual([]);
  expect(new Set(ran()).size).toBe(ran().length);
  // A kill can lose only the answers that were under way.
  expect(ran().length).toBeGreaterThanOrEqual(BUDGET - KILLS * 12);
  const trusted = gates.map(({ key }) => `--recorder ${key}`).join(" ");
  expect(await desk.json(`audit --key root --root root ${gates[0].flags} ${trusted}`)).toMatchObject({ exit: 0 });
}

test("one server on SQLite", async () => {
  const desk = deskWithKeys();
  await killUnderLoad(desk, desk.path("ledger.db"), ["east"]);
});

describe.runIf(hasPostgres())("on PostgreSQL", () => {
  const postgres = usePostgres();

  test("two servers that share one ledger", async () => {
    await killUnderLoad(deskWithKeys(), await postgres.database(), ["east", "west"]);
  });
});
