// Verifying and recording durably, and one agent's query, on a small ledger and a large one.
import { copyFileSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { Recorders } from "../dist/lib/audit/check/trust.js";
import { readByAgent } from "../dist/lib/audit/queries/indexed.js";
import { openLedger } from "../dist/lib/index.js";
import { gateOn, LARGE, ledgerOf, rareAgent } from "./ledgers.js";
import { allowed, medians, ratio } from "./measure.js";
import { BIN, bareSignature, CALL, newChain, proofUnder, recorder } from "./workload.js";

const PLAN = { runs: 1000, warmUp: 1000, turn: 50 };

function bareInsert(path, line) {
  const db = new (createRequire(BIN)("@photostructure/sqlite").DatabaseSync)(path);
  db.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON");
  db.exec("CREATE TABLE IF NOT EXISTS records (seq INTEGER PRIMARY KEY, line TEXT)");
  const insert = db.prepare("INSERT INTO records (line) VALUES (?)");
  // The driver crashes if a statement is run after its database was collected, so the closure holds both.
  return () => db.isOpen && insert.run(line);
}

function calls(ledger) {
  const [gate, chain] = [gateOn(ledger), newChain()];
  const proofs = Array.from({ length: PLAN.runs + PLAN.warmUp }, () => proofUnder(chain));
  return async (run) => allowed(await gate.admit({ proof: proofs[run], call: CALL }));
}

function query(ledger) {
  return async () => {
    let count = 0;
    const recorders = new Recorders({ roots: [], recorders: [recorder.publicKey] });
    const problem = await readByAgent(ledger, rareAgent.did, recorders, async () => count++);
    if (problem || count !== 51) throw new Error(`the query found ${count} records: ${problem?.message}`);
  };
}

export async function gate(folder) {
  const copy = join(folder, "small-copy.db");
  copyFileSync(await ledgerOf(1000, folder), copy);
  const [small, large] = [await openLedger(copy), await openLedger(await ledgerOf(LARGE, folder))];
  const records = LARGE.toLocaleString("en");
  const asked = await medians({ small: query(small), large: query(large) }, { runs: 100, warmUp: 20 });
  const [{ line }] = await small.records(10, 1);
  const works = {
    ...bareSignature(),
    insert: bareInsert(join(folder, "bare.db"), line),
    small: calls(small),
    large: calls(large),
  };
  const time = await medians(works, PLAN);
  ratio("The gate", time.small, "a check, a signature and a durable insert", time.check + time.sign + time.insert, 2);
  ratio(`The gate, on ${records} records`, time.large, "on 1,000", time.small, 1.3);
  ratio(`One agent's 51 records, among ${records}`, asked.large, "among 1,000", asked.small, 1.3);
  await Promise.all([small.close(), large.close()]);
  rmSync(copy);
}
