// Runs the parts that are named, or all of them, and prints a Markdown table.
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { availableParallelism, cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { approve } from "./approve.js";
import { audit } from "./audit.js";
import { belief } from "./belief.js";
import { gate } from "./gate.js";
import { grants } from "./grants.js";
import { mcp } from "./mcp.js";
import { row } from "./measure.js";
import { postgres } from "./postgres.js";
import { refusals } from "./refusals.js";
import { runDownload, runHook, runRequests, runStart } from "./sandbox.js";
import { serve } from "./serve.js";
import { command } from "./start.js";
import { starter } from "./starter.js";
import { verify } from "./verify.js";
import { waiting } from "./waiting.js";

const SANDBOX = {
  "run-hook": runHook,
  "run-start": runStart,
  "run-requests": runRequests,
  "run-download": runDownload,
};
const PARTS = { verify, belief, command, ...SANDBOX, refusals, mcp, postgres, audit, gate, serve, approve, waiting };
const words = process.argv.slice(2);
// These take the path of their data, so they run only when they are named.
const REPLAYS = { grants, starter };
const replayAt = words.findIndex((word) => Object.hasOwn(REPLAYS, word));
const [asked, data] = replayAt >= 0 ? words.splice(replayAt, 2) : [];
if (asked && !data) throw new Error(`name the recorded runs after ${asked}`);
const names = words.length > 0 || asked ? words : Object.keys(PARTS);
if (!names.every((name) => Object.hasOwn(PARTS, name)))
  throw new Error(`the parts are ${Object.keys(PARTS).join(", ")}, grants FOLDER and starter FILE`);

const kept = process.env.BENCH_FOLDER;
const folder = kept ?? mkdtempSync(join(tmpdir(), "trustchain-bench-"));
mkdirSync(folder, { recursive: true });
console.log(`${availableParallelism()} cores of ${cpus()[0].model}, Node ${process.versions.node}\n`);
row("Work", "Measured", "Against", "Ratio", "Target");
console.log("|---|---|---|---|---|");
try {
  if (data) await REPLAYS[asked](data);
  for (const name of names) await PARTS[name](folder);
} finally {
  if (!kept) rmSync(folder, { recursive: true });
}
