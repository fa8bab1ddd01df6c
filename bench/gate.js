// Verifying and recording durably, and one agent's query, on a small ledger and a large one.
import { copyFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { Recorders } from "../dist/lib/audit/check/trust.js";
import { readByAgent } from "../dist/lib/audit/queries/indexed.js";
import { REVOCATION } from "../dist/lib/core/statements/revocation.js";
import { Gate, openLedger } from "../dist/lib/index.js";
import { watchLists } from "../dist/lib/oversight/list-file.js";
import { LARGE, ledgerOf, rareAgent } from "./ledgers.js";
import { allowed, medians, ratio } from "./measure.js";
import { BIN, bareSignature, CALL, newChain, proofUnder, recorder, root } from "./workload.js";

const PLAN = { runs: 1000, warmUp: 1000, turn: 50 };

function bareInsert(path, line) {
  const db = new (createRequire(BIN)("@photostructure/sqlite").DatabaseSync)(path);
  db.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON");
  db.exec("CREATE TABLE IF NOT EXISTS records (seq INTEGER PRIMARY KEY, line TEXT)");
  const insert = db.prepare("INSERT INTO records (line) VALUES (?)");
  // The driver crashes if a statement is run after its database was collected, so the closure holds both.
  return () => db.isOpen && insert.run(line);
}

/** A file of 10,000 revocations of other links, read as a gate reads `--revocations`. */
function longList(path) {
  const revocation = (_, n) => REVOCATION.sign(root, { subject: n.toString(16).padStart(64, "0") }, Date.now());
  writeFileSync(
    path,
    Array.from({ length: 10_000 }, revocation)
      .map(({ wire }) => `${JSON.stringify(wire)}\n`)
      .join(""),
  );
  return watchLists([path]);
}

function calls(ledger, lists) {
  const [gate, chain] = [new Gate({ ledger, recorder, roots: [root.publicKey], lists }), newChain()];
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
    listed: calls(small, await longList(join(folder, "revoked.jsonl"))),
    large: calls(large),
  };
  const time = await medians(works, PLAN);
  ratio("The gate", time.small, "a check, a signature and a durable insert", time.check + time.sign + time.insert, 2);
  ratio("The gate, with 10,000 revocations in a list", time.listed, "with none", time.small, 1.1);
  ratio(`The gate, on ${records} records`, time.large, "on 1,000", time.small, 1.3);
  ratio(`One agent's 51 records, among ${records}`, asked.large, "among 1,000", asked.small, 1.3);
  await Promise.all([small.close(), large.close()]);
  rmSync(copy);
}
