// Showing one waiting call, as a whole process, in a small ledger and a large one. In each, one record in 100 is a call that waits.
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { invokeUnder } from "../dist/lib/core/mint/mint.js";
import { delegate, Gate, grantCaveats, openLedger, openToken } from "../dist/lib/index.js";
import { LARGE, ledgerOf } from "./ledgers.js";
import { medians, ratio } from "./measure.js";
import { BIN, ENV, first, recorder, root, second } from "./workload.js";

async function request(size, folder, home) {
  const [path, now] = [join(home, `${size}.db`), Date.now()];
  copyFileSync(await ledgerOf(size, folder), path);
  const ledger = await openLedger(path);
  const gate = new Gate({ ledger, recorder, roots: [root.publicKey] });
  const quorum = { type: "approval", value: { actions: ["deploy"], approvers: [second.did], threshold: 1 } };
  const caveats = [...grantCaveats({ actions: ["deploy"], resources: ["*"] }, { now }), quorum];
  const chain = openToken(delegate(root, { to: first.did, caveats, now }));
  const stop = (_, n) =>
    gate.admit({ proof: invokeUnder(first, chain, { action: "deploy", args: { resource: `r${n}` }, now }) });
  const { record } = (await Promise.all(Array.from({ length: size / 100 }, stop))).at(-1);
  await ledger.close();
  const words = [BIN, "approve", "--pending", "--request", String(record), "--ledger", path, "--root", root.publicKey];
  return () => execFileSync(process.execPath, words, { env: { ...ENV, TRUSTCHAIN_HOME: home }, stdio: "ignore" });
}

export async function approve(folder) {
  const home = mkdtempSync(join(folder, "approve-"));
  const works = { small: await request(1000, folder, home), large: await request(LARGE, folder, home) };
  const time = await medians(works, { runs: 20, warmUp: 2 });
  ratio(
    `\`approve --pending --request N\`, on ${LARGE.toLocaleString("en")} records`,
    time.large,
    "on 1,000",
    time.small,
    1.3,
  );
  rmSync(home, { recursive: true });
}
