import { describe, expect, test, vi } from "vitest";
import { ledgerSource } from "../../../src/audit/check/source.js";
import { proofOf, tokenOf } from "../../support/core.js";
import { auditSources, gateOn, newLedger, opened, present } from "../../support/custody.js";
import { hasPostgres, usePostgres } from "../../support/postgres.js";

describe.runIf(hasPostgres())("a PostgreSQL server", () => {
  const postgres = usePostgres();

  test("killed amid calls, gates refuse; once it is back they go on, and no admitted call is missing", async () => {
    const url = await postgres.database();
    const ledger = await newLedger(url);
    const gates = [gateOn(ledger), gateOn(await opened(url)), gateOn(await opened(url))];
    const token = tokenOf();
    const admitted: object[] = [];
    const untilRefused = async (gate: (typeof gates)[0]) => {
      for (;;) {
        const proof = proofOf(token);
        const [verdict] = await present(gate, proof);
        if (verdict !== "ok") return verdict;
        admitted.push(proof);
      }
    };
    const callEach = async () => (await Promise.all(gates.map((gate) => present(gate, proofOf(token))))).flat();
    const calling = Promise.all(gates.map(untilRefused));
    await vi.waitUntil(() => admitted.length >= 20, { timeout: 60_000 });
    await postgres.kill();
    expect([...(await calling), ...(await callEach())]).toEqual(Array(6).fill("ledger_unavailable"));
    await postgres.start();
    expect(await callEach()).toEqual(["ok", "ok", "ok"]);
    expect(await present(gates[0], ...admitted)).toEqual(admitted.map(() => "replayed"));
    expect(await auditSources([ledgerSource(ledger)])).toMatchObject({ ok: true });
  });
});
