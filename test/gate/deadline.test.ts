/** No call holds a gate past its caller's deadline. */
import { expect, onTestFinished, test } from "vitest";
import { Gate, invoke, loadSigner, openLedger, RemoteGate } from "../../src/index.js";
import { newDesk } from "../support/cli.js";
import { startGate } from "../support/served.js";

test.for(["local", "served"])("a %s gate refuses what it cannot decide in time, and goes on", async (kind) => {
  const desk = newDesk();
  const { root } = await desk.keys("root", "coder");
  // Each entry must read the whole of a long line, which takes far more than a gate allows.
  const deny = Array.from({ length: 150 }, () => ({
    actions: "shell",
    where: `command runs ${"a ** ".repeat(30)}b a`,
  }));
  desk.write("grant.json", JSON.stringify({ version: 1, max_uses: 1, allow: [{ actions: "shell" }], deny }));
  await desk.ok("delegate --key root --to coder --grant grant.json -o t");
  const key = (name: string) => loadSigner(desk.path(`home/keys/${name}.key`));
  const open = async () => {
    if (kind === "served") {
      const served = await startGate(desk, "--root home/keys/root.pub");
      return new RemoteGate({ url: served.url, gateKey: served.key });
    }
    await desk.ok("audit init");
    const ledger = await openLedger(desk.path("home/ledger.db"));
    onTestFinished(() => ledger.close());
    return new Gate({ ledger, recorder: await key("recorder"), roots: [root] });
  };
  const gate = await open();
  const coder = await key("coder");
  const admit = (command: string, within?: number) => {
    const proof = invoke(coder, desk.read("t"), { action: "shell", args: { command }, now: Date.now() });
    return gate.admit({ proof, deadline: within && Date.now() + within });
  };
  const late = { ok: false, record: expect.any(Number), error: { code: "timed_out" } };
  expect(await admit("ls", -1)).toMatchObject(late);
  expect(await admit(`${"a ".repeat(60_000)}b`, 700)).toMatchObject(late);
  expect(await admit("ls")).toMatchObject({ ok: true });
});
