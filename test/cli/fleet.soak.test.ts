/** Several gates on one PostgreSQL ledger, as they race and as the server is killed. */
import { once } from "node:events";
import { describe, expect, test, vi } from "vitest";
import { ledgerSource } from "../../src/audit/check/source.js";
import { secretPem } from "../../src/keys/export.js";
import { type Desk, finished } from "../support/cli.js";
import { root, seedOf, signer } from "../support/core.js";
import { auditSources, newLedger, recordsOf } from "../support/custody.js";
import { hasPostgres, PASSWORD, usePostgres } from "../support/postgres.js";
import { callUnder, tokenWith, writeCalls } from "./fleet-calls.js";
import { deskWithKeys } from "./story.js";

const GATES = ["gate1", "gate2", "gate3", "gate4"];
const recorders = GATES.map((name) => signer(name).did);

const count = (text: string, pattern: RegExp) => text.match(pattern)?.length ?? 0;
const allowedIn = (stdout: string) => [...stdout.matchAll(/\(record (\d+)\)/g)].map(([, seq]) => Number(seq));

/** A gate with a home and a recorder of its own. It takes the files in order, and at `-` waits for its stdin. */
function startGate(desk: Desk, url: string, name: string, files: string[]) {
  const key = desk.write(`${name}.key`, secretPem(seedOf(name)));
  const env = { TRUSTCHAIN_HOME: desk.path(name), TRUSTCHAIN_LEDGER: url };
  const child = desk.start(["verify", ...files, "--record", "--root", root.did, "--recorder", key], { env });
  return { child, started: once(child.stdout, "data"), ended: finished(child) };
}

describe.runIf(hasPostgres())("a fleet", () => {
  const postgres = usePostgres();

  async function fresh() {
    const url = await postgres.database();
    return { url, ledger: await newLedger(url) };
  }

  test("four gates racing on one budget spend all of it and no more", async () => {
    const [desk, { url, ledger }, token] = [deskWithKeys(), await fresh(), tokenWith({ budget: 6 })];
    const gates = GATES.map((name) =>
      startGate(desk, url, name, writeCalls(desk, name, token, 30).toSpliced(1, 0, "-")),
    );
    await Promise.all(gates.map(({ started }) => started));
    const shared = callUnder(token);
    for (const { child } of gates) child.stdin.end(shared);
    const ran = await Promise.all(gates.map(({ ended }) => ended));

    const allowed = ran.flatMap(({ stdout }) => allowedIn(stdout));
    expect([allowed.length, new Set(allowed).size]).toEqual([60, 60]);
    const verdicts = (await recordsOf(ledger))
      .map(({ payload }) => ("verdict" in payload ? payload.verdict : ""))
      .join();
    expect([/allowed/g, /replayed/g, /budget_exceeded/g].map((word) => count(verdicts, word))).toEqual([60, 3, 61]);
    const audit = await auditSources([ledgerSource(ledger)], { recorders });
    expect(audit).toMatchObject({ ok: true, records: 125 });
    expect(audit.logs[0].recorders.toSorted()).toEqual(recorders.toSorted());
  });

  test("gates refuse once the server is killed, and the same processes go on when it returns", async () => {
    const [desk, { url, ledger }, token] = [deskWithKeys(), await fresh(), tokenWith({ budget: 1000 })];
    const calls = GATES.map((name) => writeCalls(desk, name, token, 300));
    const gates = GATES.map((name, at) => startGate(desk, url, name, [...calls[at], "-", calls[at][0]]));
    let said = "";
    for (const { child } of gates) {
      for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (said += chunk));
    }
    await Promise.all(gates.map(({ started }) => started));
    await postgres.kill();
    await vi.waitUntil(() => count(said, /(?:ok|error): \//g) === 1200, { timeout: 90_000 });
    expect(said).toContain("is unavailable: ");
    await postgres.start();
    for (const { child } of gates) child.stdin.end(callUnder(token));
    const ran = await Promise.all(gates.map(({ ended }) => ended));

    const records = await recordsOf(ledger);
    for (const [at, { stdout, stderr }] of ran.entries()) {
      expect(stdout).toMatch(/ok: stdin: deploy is allowed/);
      expect(stderr).toContain("already used");
      for (const seq of allowedIn(stdout)) {
        expect(records[seq - 1]).toMatchObject({ recorder: recorders[at], payload: { verdict: "allowed" } });
      }
    }
    expect(await auditSources([ledgerSource(ledger)], { recorders })).toMatchObject({ ok: true });
    expect(said).not.toContain(PASSWORD);
  });
});
