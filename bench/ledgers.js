// Ledgers of a given size, filled through the gate. In a kept folder, each is made once.
import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createLedger, Gate, openLedger, signCheckpoint, treeHeadOf } from "../dist/lib/index.js";
import { allowed } from "./measure.js";
import { key, newChain, proofUnder, recorder, root } from "./workload.js";

export const LARGE = Number(process.env.BENCH_RECORDS ?? 100_000);

/** It has one token and 50 calls in a ledger of any size. */
export const rareAgent = key(6);

export const gateOn = (ledger) => new Gate({ ledger, recorder, roots: [root.publicKey] });

async function fill(ledger, size, path) {
  const gate = gateOn(ledger);
  const agents = Array.from({ length: 20 }, (_, number) => key(10 + number));
  const admit = async (chain, holder, count) => {
    const calls = Array.from({ length: count }, () => gate.admit({ proof: proofUnder(chain, holder) }));
    (await Promise.all(calls)).forEach(allowed);
  };
  const rare = newChain(rareAgent);
  for (let part = 1, turn = 0; part <= 50; part++) {
    await admit(rare, rareAgent, 1);
    for (let left; ; turn++) {
      left = Math.floor((size * part) / 50) - (await ledger.head()).seq;
      if (left < 2) break;
      const agent = agents[turn % agents.length];
      await admit(newChain(agent), agent, Math.min(left - 1, 1000));
    }
    if (part === 49) writeFileSync(`${path}.checkpoint`, signCheckpoint(recorder, ledger.id, await treeHeadOf(ledger)));
  }
}

/** Its path. Beside it is a checkpoint of its first 98%. */
export async function ledgerOf(size, folder) {
  const path = join(folder, `${size}.db`);
  if (existsSync(`${path}.done`)) return path;
  console.error(`filling a ledger with ${size} records`);
  for (const suffix of ["", "-wal", "-shm"]) rmSync(`${path}${suffix}`, { force: true });
  await createLedger(path);
  const ledger = await openLedger(path);
  await fill(ledger, size, path);
  await ledger.close();
  writeFileSync(`${path}.done`, "");
  return path;
}
