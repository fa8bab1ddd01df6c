/** Nothing that can be repeated at will makes a file grow by much. */
import { expect, test } from "vitest";
import { revokeKey } from "../../src/index.js";
import { coder, edited, proofOf, root, stranger, tokenOf } from "../support/core.js";
import { auditLog, gateOn, linesOf, newLedger, textOf } from "../support/custody.js";
import { deskWithChain, expectFailure } from "./story.js";

test("resealing adds next to nothing, loses nothing to a second writer, and cannot mend a cut", async () => {
  const desk = deskWithChain();
  const seal = "revoke --seal --key root --list l";
  const lines = Array.from({ length: 100 }, (_, now) => JSON.stringify(revokeKey(root, stranger.did, { now }).wire));
  desk.write("l", textOf(lines));
  await desk.ok(seal);
  const before = desk.read("l");
  expect(await desk.json(seal)).toMatchObject({ sealed: 100 });
  expect(desk.read("l").length - before.length).toBeLessThan(700);

  const revoke = "revoke --subject stranger --key root --list l --no-record";
  await Promise.all([seal, revoke, seal, revoke].map((command) => desk.ok(command)));
  expect([(await desk.json(seal)).sealed, desk.read("l").startsWith(before)]).toEqual([102, true]);
  await desk.ok("verify proof.json --root root --revocations l --require-sealed");
  desk.write("l", desk.read("l").replace(`${lines[50]}\n`, ""));
  expectFailure(await desk.run("verify proof.json --root root --revocations l --require-sealed"), 2, "was cut");
  expectFailure(await desk.run(seal), 2, "was cut");
});

test.each(["x", "\u0001", "\\", "漢"])("a call of %j that no trusted chain signed leaves under 4 KB", async (unit) => {
  const ledger = await newLedger();
  const gate = gateOn(ledger);
  const calls = [150, 300, 1000, 1800, 10_000, 64_000].flatMap((length) => {
    const junk = unit.repeat(length);
    const claims = { invoker_did: coder.did, action: junk, delegation: { issuer_did: root.did } };
    const proof = proofOf(tokenOf());
    const proofs = [junk, { invocation: claims }, { ...proof, [junk]: 1 }, edited(proof, "invocation.args", { junk })];
    return [
      ...proofs.map((given) => () => gate.admit({ proof: given })),
      () => gateOn(ledger, { roots: [stranger.did] }).admit({ proof: proofOf(tokenOf(), { args: { junk } }) }),
      async () => {
        const { record } = await gate.admitUnauthenticated({ action: junk, args: { junk } });
        await gate.recordOutcome(record, { status: "ok", duration_ms: 1, output: "a".repeat(64) });
      },
    ];
  });
  let size = 0;
  for (const call of calls) {
    await call();
    const now = Buffer.byteLength(textOf(await linesOf(ledger)));
    expect(now - size).toBeGreaterThan(0);
    expect(now - size).toBeLessThan(4000);
    size = now;
  }
  expect(await auditLog(await linesOf(ledger))).toMatchObject({ ok: true, finding_counts: { unauthenticated: 6 } });
});

test("64 KB of junk at verify --record leaves under 4 KB", async () => {
  const desk = deskWithChain();
  desk.write(
    "junk",
    JSON.stringify(edited(JSON.parse(desk.read("proof.json")), "invocation.args", '"'.repeat(30_000))),
  );
  await desk.ok("audit init");
  expect(await desk.json("verify junk --root root --record")).toMatchObject({ exit: 1, record: 1 });
  expect((await desk.ok("audit export")).length).toBeLessThan(4000);
});
