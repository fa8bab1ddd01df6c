// What stopped calls cost everybody else at `trustchain serve`, and how long a watch takes to list them.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { invokeUnder } from "../dist/lib/core/mint/mint.js";
import { createLedger, delegate, grantCaveats, openToken, RemoteGate } from "../dist/lib/index.js";
import { allowed, ratio, row, shown, timed } from "./measure.js";
import { BIN, CALL, ENV, first, newChain, pemOf, proofUnder, recorder, root, second } from "./workload.js";

const PLAN = { listed: 500, stopped: 2000, watchers: 3, honest: 1000 };

function askingChain() {
  const now = Date.now();
  const quorum = { type: "approval", value: { actions: ["deploy"], approvers: [second.did], threshold: 1 } };
  const caveats = [...grantCaveats({ actions: ["deploy"], resources: ["*"] }, { now }), quorum];
  return openToken(delegate(root, { to: first.did, caveats, now }));
}

async function stopCalls(gate, count) {
  const chain = askingChain();
  let next = 0;
  const lane = async () => {
    while (next < count) {
      const proof = invokeUnder(first, chain, { action: "deploy", args: { resource: `r${next++}` }, now: Date.now() });
      const { error } = await gate.admit({ proof });
      if (error?.kind !== "NeedsHuman") throw new Error(`a call did not stop for a human: ${error?.message}`);
    }
  };
  await Promise.all(Array.from({ length: 32 }, lane));
}

/** Microseconds for one allowed call, with one in flight. */
async function honestCall(gate) {
  const chain = newChain();
  const proofs = Array.from({ length: PLAN.honest }, () => proofUnder(chain));
  const all = await timed(async () => {
    for (const proof of proofs) allowed(await gate.admit({ proof, call: CALL }));
  });
  return all / PLAN.honest;
}

function listed(watcher, count) {
  let lines = 0;
  return new Promise((resolve, reject) => {
    createInterface(watcher.stdout).on("line", () => ++lines === count && resolve());
    watcher.once("close", () => reject(new Error(`a watch ended after ${lines} of ${count} calls`)));
  });
}

export async function waiting(folder) {
  const home = mkdtempSync(join(folder, "waiting-"));
  const [ledger, recorderKey, approverKey] = ["ledger.db", "recorder.pem", "approver.pem"].map((name) =>
    join(home, name),
  );
  await createLedger(ledger);
  writeFileSync(recorderKey, pemOf(5), { mode: 0o600 });
  writeFileSync(approverKey, pemOf(3), { mode: 0o600 });
  const children = [];
  const start = (...words) => {
    const options = { env: { ...ENV, TRUSTCHAIN_HOME: home }, stdio: ["ignore", "pipe", "ignore"] };
    children.push(spawn(process.execPath, [BIN, ...words, "--root", root.publicKey], options));
    return children.at(-1);
  };
  try {
    const server = start("serve", "--listen", "0", "--ledger", ledger, "--recorder", recorderKey);
    const url = String(await once(server.stdout, "data")).trim();
    const gate = new RemoteGate({ url, gateKey: recorder.did });
    const watch = () =>
      start("approve", "--watch", "--json", "--key", approverKey, "--gate", url, "--gate-key", recorder.did);
    await honestCall(gate);
    const alone = await honestCall(gate);

    await stopCalls(gate, PLAN.listed);
    const time = await timed(() => listed(watch(), PLAN.listed));
    children.at(-1).kill();
    row("`approve --watch` lists 500 calls at `serve`", shown(time), "", "", `2 s, ${time <= 2e6 ? "met" : "missed"}`);

    await stopCalls(gate, PLAN.stopped - PLAN.listed);
    await Promise.all(Array.from({ length: PLAN.watchers }, () => listed(watch(), PLAN.stopped)));
    ratio("A call at `serve`, beside 2,000 stopped calls and 3 watchers", await honestCall(gate), "alone", alone, 1.5);
  } finally {
    for (const child of children) child.kill();
  }
}
