// Makes the README's picture. It plays a leak through a real gate, reports on it, and photographs the page in Chromium.
// Usage: node scripts/picture.js [PICTURE.png] [PAGE.html]
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import * as trustchain from "trustchain";

const home = mkdtempSync(join(tmpdir(), "trustchain-picture-"));
process.on("exit", () => rmSync(home, { recursive: true, force: true }));
const [picture = "docs/report.png", report = join(home, "report.html")] = process.argv.slice(2);

mkdirSync(join(home, "keys"));
const [root, recorder, coder, tester, unknown] = ["root", "recorder", "coder", "tester", "unknown"].map((name) => {
  const signer = trustchain.signerFromSeed(createHash("sha256").update(name).digest());
  if (name !== "unknown") writeFileSync(join(home, "keys", `${name}.pub`), signer.publicKey);
  return signer;
});

// The story keeps its own clock, so that every picture tells the same one.
const at = (time) => Date.parse(`2026-03-04T${time}:00Z`);
const realClock = Date.now;
let now = at("13:00");
Date.now = () => now;

await trustchain.createLedger(join(home, "ledger.db"));
const ledger = await trustchain.openLedger(join(home, "ledger.db"));
const gate = new trustchain.Gate({ ledger, recorder, roots: [root.publicKey], clock: () => now });

function tokenFor(to, by, grant, parent) {
  const under = parent && { parent: trustchain.openToken(parent), to: to.did };
  const options = { to: to.did, caveats: trustchain.grantCaveats(grant, { now, under }), now };
  return parent ? trustchain.attenuate(by, parent, options) : trustchain.delegate(by, options);
}

async function call(time, by, token, action, resource) {
  now = at(time);
  const proof = trustchain.invoke(by, token, { action, args: { resource }, now });
  const { ok, record } = await gate.admit({ proof, via: "exec" });
  if (ok) await gate.recordOutcome(record, { status: "exit 0", duration_ms: 40, output: null });
}

const staging = { resources: ["staging/*"], expiresAt: at("17:00") };
const work = { ...staging, actions: ["deploy"], read: ["logs", "read_secret", "test"], depth: 1 };
const coders = tokenFor(coder, root, { ...work, intent: "ship the login fix" });
const testers = tokenFor(tester, coder, { ...staging, actions: ["test"], intent: "test the login fix" }, coders);
for (const time of ["13:05", "13:21", "13:40"]) {
  await call(time, coder, coders, "deploy", "staging/web");
  for (const suite of ["login", "signup"]) await call(time, tester, testers, "test", `staging/${suite}`);
}

now = at("14:05");
const stolen = tokenFor(unknown, coder, { ...staging, actions: ["logs", "read_secret"], intent: "checks" }, coders);
await call("14:06", unknown, stolen, "logs", "staging/web");
await call("14:08", unknown, stolen, "logs", "staging/db");
await call("14:13", unknown, stolen, "read_secret", "staging/db-password");
await call("14:14", unknown, stolen, "read_secret", "staging/payments-key");
await call("14:16", unknown, stolen, "read_secret", "prod/db-password");
await call("14:26", coder, coders, "deploy", "staging/web");
await call("14:28", coder, coders, "deploy", "staging/payments");

now = at("14:41");
const revocation = trustchain.revokeKey(root, coder.did, { now, reason: "in a build log", compromisedAt: at("14:02") });
await trustchain.storeStatement({ ledger, recorder }, revocation);
await call("14:52", unknown, stolen, "logs", "staging/db");
await ledger.close();
Date.now = realClock;

const command = fileURLToPath(new URL("../bin/trustchain.js", import.meta.url));
const words = ["audit", "report", "--root", "root", "--recorder", "recorder", "-o", resolve(report)];
execFileSync(process.execPath, [command, ...words], { cwd: home, env: { TRUSTCHAIN_HOME: home } });

const executablePath = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
const browser = await chromium.launch({ executablePath, args: ["--disable-lcd-text"] });
const page = await browser.newPage({ offline: true, deviceScaleFactor: 0.8, viewport: { width: 1180, height: 1400 } });
await page.goto(pathToFileURL(report).href);
const [top, bottom] = await Promise.all(["#lead", "#timeline .legend"].map((part) => page.locator(part).boundingBox()));
const y = top.y - 12;
await page.screenshot({ path: picture, clip: { x: 12, y, width: 1156, height: bottom.y + bottom.height + 10 - y } });
await browser.close();
