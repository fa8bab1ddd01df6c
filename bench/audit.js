// The whole `audit` command, against its signature checks alone on the same cores.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { isMainThread, Worker, workerData } from "node:worker_threads";
import { LARGE, ledgerOf } from "./ledgers.js";
import { median, ratio, row, timed } from "./measure.js";
import { BIN, bareSignature, ENV, recorder, root } from "./workload.js";

if (!isMainThread) {
  const { check } = bareSignature(650);
  for (let count = 0; count < workerData; count++) check();
}

const PEAK = `data:text/javascript,process.on("exit",()=>console.error(process.resourceUsage().maxRSS))`;

async function run(path, folder, ...flags) {
  const args = [
    "--import",
    PEAK,
    BIN,
    "audit",
    "--json",
    "--ledger",
    path,
    "--root",
    root.publicKey,
    "--recorder",
    recorder.publicKey,
  ];
  let output;
  const time = await timed(() => {
    const options = { env: { ...ENV, TRUSTCHAIN_HOME: join(folder, "auditor") }, encoding: "utf8" };
    output = execFileSync("sh", ["-c", '"$@" 2>&1', "sh", process.execPath, ...args, ...flags], options);
  });
  const lines = output.trim().split("\n");
  return { time, kinds: JSON.parse(lines[0]).logs[0].counts.kinds, megabytes: Math.round((lines.at(-1) * 1024) / 1e6) };
}

function checksAlone(count) {
  const cores = availableParallelism();
  const start = () => once(new Worker(new URL(import.meta.url), { workerData: count / cores }), "exit");
  return timed(() => Promise.all(Array.from({ length: cores }, start)));
}

const ROUNDS = 3;

export async function audit(folder) {
  const [tenth, whole] = [await ledgerOf(LARGE / 10, folder), await ledgerOf(LARGE, folder)];
  const checkpoint = `${whole}.checkpoint`;
  const small = await run(tenth, folder);
  // This leaves the state from which `--audited` goes on.
  const { kinds } = await run(whole, folder, "--checkpoint", checkpoint);
  const [full, bare, onward] = [[], [], []];
  for (let round = 0; round < ROUNDS; round++) {
    full.push(await run(whole, folder));
    // A call has the recorder's signature and its agent's; a token has the recorder's and three links'.
    bare.push(await checksAlone(2 * kinds.action + 4 * kinds.grant));
    onward.push(await run(whole, folder, "--audited", checkpoint));
  }
  const timeOf = (runs) => median(runs.map(({ time }) => time));
  const [records, fewer] = [LARGE, LARGE / 10].map((count) => count.toLocaleString("en"));
  ratio(`Audit of ${records} records`, timeOf(full), "its signature checks alone", median(bare), 1.4);
  const peak = Math.max(...full.map(({ megabytes }) => megabytes));
  const memory = [`${peak} MB`, `at ${fewer}: ${small.megabytes} MB`, `${(peak / small.megabytes).toFixed(2)} ×`];
  row("Its peak memory", ...memory, `400 MB, ${peak < 400 ? "met" : "missed"}`);
  ratio("The same, with 98% already `--audited`", timeOf(onward), "in full", timeOf(full), 0.1);
}
