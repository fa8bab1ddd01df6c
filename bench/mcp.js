// A tool call from the official client to server-everything's `echo`, over stdio: through sign and guard, and through
// the two bare relays of mcp-floor.js.
import { execFileSync } from "node:child_process";
import { mkdtempSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { medians, ratio, row } from "./measure.js";
import { BIN, ENV } from "./workload.js";

const require = createRequire(BIN);
const SERVER = [process.execPath, require.resolve("@modelcontextprotocol/server-everything/dist/index.js")];
const FLOOR = fileURLToPath(new URL("mcp-floor.js", import.meta.url));

const ALONE = { runs: 2000, warmUp: 2000, turn: 100 };
const TOGETHER = { runs: 9, warmUp: 2 };
const [IN_FLIGHT, CALLS_A_LANE] = [32, 20];
const MOST_BYTES = 2500;

async function connected([command, ...args], env) {
  const client = new Client({ name: "bench", version: "1" });
  await client.connect(new StdioClientTransport({ command, args, env, stderr: "ignore" }));
  const call = async () => {
    const result = await client.callTool({ name: "echo", arguments: { message: "hello" } });
    if (result.isError) throw new Error(result.content[0].text);
  };
  const lane = async () => {
    for (let run = 0; run < CALLS_A_LANE; run++) await call();
  };
  return { call, lanes: () => Promise.all(Array.from({ length: IN_FLIGHT }, lane)), close: () => client.close() };
}

/** The size of the database with its write-ahead log folded in. */
function ledgerBytes(path) {
  const db = new (require("@photostructure/sqlite").DatabaseSync)(path);
  const { busy } = db.prepare("PRAGMA wal_checkpoint(TRUNCATE)").get();
  db.close();
  if (busy) throw new Error("the ledger is being written, so its size is not known");
  return statSync(path).size;
}

export async function mcp(folder) {
  const home = mkdtempSync(join(folder, "mcp-"));
  const [env, token, ledger] = [{ ...ENV, TRUSTCHAIN_HOME: home }, join(home, "token"), join(home, "ledger.db")];
  const grant = ["delegate", "--key", "root", "--to", "agent", "--read", "echo", "--any-resource", "-o", token];
  for (const args of [["keygen", "root"], ["keygen", "agent"], grant]) {
    execFileSync(process.execPath, [BIN, ...args], { env, stdio: "ignore" });
  }
  const ours = (...words) => [process.execPath, BIN, "mcp", ...words, "--"];
  const bare = (role) => [process.execPath, FLOOR, role, home];
  const signer = ours("sign", "--key", "agent", "--token", token);
  const pair = await connected([...signer, ...ours("guard", "--root", "root"), ...SERVER], env);
  const floor = await connected([...bare("sign"), ...bare("guard"), ...SERVER], env);

  await pair.call();
  const before = ledgerBytes(ledger);
  const alone = await medians({ pair: pair.call, floor: floor.call }, ALONE);
  const bytes = (ledgerBytes(ledger) - before) / (ALONE.runs + ALONE.warmUp);
  const together = await medians({ pair: pair.lanes, floor: floor.lanes }, TOGETHER);
  await Promise.all([pair.close(), floor.close()]);

  const calls = IN_FLIGHT * CALLS_A_LANE;
  ratio("MCP through sign and guard, one call at a time", alone.pair, "two bare relays", alone.floor, 2);
  ratio(`The same, ${IN_FLIGHT} in flight`, together.pair / calls, "two bare relays", together.floor / calls, 1.5);
  const target = `${MOST_BYTES / 1000} KB, ${bytes <= MOST_BYTES ? "met" : "missed"}`;
  row("Ledger bytes for one MCP call", `${(bytes / 1000).toFixed(2)} KB`, "", "", target);
}
