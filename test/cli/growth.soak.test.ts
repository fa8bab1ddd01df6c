import { statSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { revokeKey } from "../../src/index.js";
import { proofOf, root, stranger, tokenOf } from "../support/core.js";
import { gateOn, newLedger, present, recorder, textOf } from "../support/custody.js";
import { hasPostgres, usePostgres } from "../support/postgres.js";
import { deskWithChain, deskWithKeys } from "./story.js";

const PEAK = 'process.on("exit", () => console.error("peak " + process.resourceUsage().maxRSS));';

test("10,000 revocations are sealed once, and each later seal is small", async () => {
  const desk = deskWithChain();
  const lines = Array.from({ length: 10_000 }, (_, now) => JSON.stringify(revokeKey(root, stranger.did, { now }).wire));
  const path = desk.write("l", textOf(lines));
  await desk.ok("revoke --seal --key root --list l");
  for (let round = 0; round < 3; round++) {
    const before = statSync(path).size;
    await desk.ok("revoke --seal --key root --list l");
    expect(statSync(path).size - before).toBeLessThan(700);
  }
  await desk.ok("verify proof.json --root root --revocations l --require-sealed");
});

/** Records 250 calls with 1 MB of arguments each. Gives a function that runs a command and holds it to 400 MB. */
async function withLargeCalls(location?: string) {
  const desk = deskWithKeys();
  const place = location ?? desk.path("large.db");
  const [gate, token] = [gateOn(await newLedger(place)), tokenOf()];
  for (let call = 0; call < 250; call++)
    expect(await present(gate, proofOf(token, { args: { text: `${call}`.padEnd(1e6, "x") } }))).toEqual(["ok"]);
  const env = { NODE_OPTIONS: `--require ${desk.write("peak.cjs", PEAK)}`, TRUSTCHAIN_LEDGER: place };
  return async (command: string) => {
    const { status, stderr } = await desk.run(command, { env });
    expect(status, stderr).toBe(0);
    expect.soft(Number(/peak (\d+)/.exec(stderr)?.[1]) * 1024, command).toBeLessThan(400e6);
  };
}

const TRUST = `--root root --recorder ${recorder.publicKey}`;

test("large calls are audited within 400 MB, from SQLite and from a log", async () => {
  const small = await withLargeCalls();
  await small(`audit ${TRUST}`);
  await small(`audit report ${TRUST} -o report.html`);
  await small("audit export -o log");
  await small(`audit verify log ${TRUST}`);
  await small(`audit import log ${TRUST} --ledger copy.db`);
}, 300_000);

describe.runIf(hasPostgres())("on PostgreSQL", () => {
  const postgres = usePostgres();

  test("large calls are audited within 400 MB", async () => {
    await (await withLargeCalls(await postgres.database()))(`audit ${TRUST}`);
  }, 300_000);
});
