import { chmodSync, renameSync } from "node:fs";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { type Desk, newDesk } from "../support/cli.js";
import { hasPostgres, usePostgres } from "../support/postgres.js";
import { needs } from "../support/programs.js";
import { startGate } from "../support/served.js";

const GRANT = "delegate --key root --to coder --action a --any-resource";

async function deskWithRecord(ledger?: string) {
  const desk = newDesk();
  desk.env.TRUSTCHAIN_LEDGER = ledger;
  await desk.keys("root", "coder");
  await desk.ok("audit init", GRANT);
  return desk;
}

function follow(desk: Desk, flags = "", prefix = "") {
  const child = desk.spawn("bash", ["-c", `exec ${prefix} trustchain audit log --follow --format jsonl ${flags}`]);
  onTestFinished(() => void child.kill("SIGKILL"));
  const seen = { stdout: "", stderr: "" };
  child.stdout.on("data", (chunk) => (seen.stdout += chunk));
  child.stderr.on("data", (chunk) => (seen.stderr += chunk));
  const numbers = () => (seen.stdout.match(/.+/g) ?? []).map((line) => JSON.parse(line).seq);
  return {
    child,
    lists: (...all: number[]) => vi.waitFor(() => expect(numbers(), seen.stderr).toEqual(all), 30_000),
    says: (text: string) => vi.waitFor(() => expect(seen.stderr).toContain(text), 30_000),
  };
}

test("a follower waits for a ledger's file, and stops if another ledger takes its place", async () => {
  const desk = await deskWithRecord();
  const follower = follow(desk);
  await follower.lists(1);
  renameSync(desk.home, desk.path("away"));
  await follower.says("waiting for it");
  renameSync(desk.path("away"), desk.home);
  await desk.ok(GRANT);
  await follower.lists(1, 2);
  await follower.says("is back");
  renameSync(desk.home, desk.path("away"));
  await desk.ok("audit init");
  await follower.says("has taken its place");
  await vi.waitFor(() => expect(follower.child.exitCode).toBe(2), 30_000);
});

test("a follower waits for a served gate", async () => {
  const desk = newDesk();
  await desk.keys("root", "coder");
  const gate = await startGate(desk, "--root home/keys/root.pub");
  await desk.ok(`pause --key root ${gate.flags}`);
  const follower = follow(desk, `${gate.flags} --key root`);
  await follower.lists(1);
  await gate.stop("SIGKILL");
  await follower.says("waiting for it");
  await gate.restart();
  await desk.ok(`resume --key root ${gate.flags}`);
  await follower.lists(1, 2);
});

describe.runIf(hasPostgres())("on PostgreSQL", () => {
  const postgres = usePostgres();

  test("a follower waits for the server", async () => {
    const desk = await deskWithRecord(await postgres.database());
    const follower = follow(desk);
    await follower.lists(1);
    await postgres.stop();
    await follower.says("waiting for it");
    await postgres.start();
    await desk.ok(GRANT);
    await follower.lists(1, 2);
  });
});

// Only root can write where its follower cannot.
test.runIf(process.getuid?.() === 0 && needs("setpriv"))(
  "a follower that may only read sees every record",
  async () => {
    const desk = newDesk();
    await desk.keys("root", "coder");
    const grant = () => desk.run(GRANT, { process: true });
    await grant();
    expect(desk.exists("home/ledger.db-wal")).toBe(false);
    chmodSync(desk.path("home/ledger.db"), 0o400);
    chmodSync(desk.home, 0o500);
    const follower = follow(desk, "", "setpriv --bounding-set -dac_override");
    await follower.lists(1);
    await grant();
    await follower.lists(1, 2);
    // This process keeps the journal open, so the next record is only there.
    await desk.ok(GRANT);
    await grant();
    await follower.lists(1, 2, 3, 4);
  },
);
