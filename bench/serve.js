// Calls a second with 32 in flight: at a gate in this process, and at `trustchain serve` through the library's client.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createLedger, Gate, openLedger, RemoteGate } from "../dist/lib/index.js";
import { allowed, median, row, timed } from "./measure.js";
import { BIN, CALL, ENV, newChain, pemOf, proofUnder, recorder, root } from "./workload.js";

const PLAN = { lanes: 32, calls: 60, turns: 9, warmUp: 3 };

async function rateOf(gate, chain) {
  const proofs = Array.from({ length: PLAN.lanes * PLAN.calls }, () => proofUnder(chain));
  const lane = async () => {
    while (proofs.length > 0) allowed(await gate.admit({ proof: proofs.pop(), call: CALL }));
  };
  return (proofs.length * 1e6) / (await timed(() => Promise.all(Array.from({ length: PLAN.lanes }, lane))));
}

export async function serve(folder) {
  const home = mkdtempSync(join(folder, "serve-"));
  const [own, served, key] = ["own.db", "served.db", "recorder.pem"].map((name) => join(home, name));
  await Promise.all([createLedger(own), createLedger(served)]);
  writeFileSync(key, pemOf(5), { mode: 0o600 });
  const flags = ["--listen", "0", "--root", root.publicKey, "--ledger", served, "--recorder", key];
  const options = { env: { ...ENV, TRUSTCHAIN_HOME: home }, stdio: ["ignore", "pipe", "ignore"] };
  const [server, ledger] = [spawn(process.execPath, [BIN, "serve", ...flags], options), await openLedger(own)];
  try {
    const url = String(await once(server.stdout, "data")).trim();
    const gates = [
      new Gate({ ledger, recorder, roots: [root.publicKey] }),
      new RemoteGate({ url, gateKey: recorder.did }),
    ];
    const [chain, rates] = [newChain(), [[], []]];
    for (let turn = 0; turn < PLAN.warmUp + PLAN.turns; turn++)
      for (const [at, gate] of gates.entries()) rates[at].push(await rateOf(gate, chain));
    const [local, remote] = rates.map((all) => Math.round(median(all.slice(PLAN.warmUp))));
    const verdict = remote >= local / 2 ? "met" : "missed";
    row(
      "`serve`, 32 in flight",
      `${remote} calls/s`,
      `the gate in process: ${local} calls/s`,
      `${(remote / local).toFixed(2)} ×`,
      `at least 0.50 ×, ${verdict}`,
    );
  } finally {
    server.kill();
    await Promise.all([once(server, "close"), ledger.close()]);
  }
}
