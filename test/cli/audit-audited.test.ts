/** An audit can go on from a checkpoint that was audited before. */
import { rmSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, test, vi } from "vitest";
import { backend } from "../../src/core/crypto/signature/index.js";
import { noteOf } from "../../src/ledger/tree/checkpoint.js";
import { newDesk } from "../support/cli.js";
import { root } from "../support/core.js";
import { auditLog, checkpointOf, recorder, rewritten, textOf } from "../support/custody.js";
import { logOf, spoiled } from "./logs.js";

test("onward from an audited checkpoint, only new records' signatures are checked, and old ones are held to it", async () => {
  const lines = await logOf(20);
  const audited = [checkpointOf(lines.slice(0, 18))];
  const check = vi.spyOn(backend(), "verify");
  expect(await auditLog(lines, { audited })).toMatchObject({ ok: true, records: 21 });
  const records = check.mock.calls.filter(([, message]) => String(message).startsWith("{"));
  check.mockRestore();
  expect(records).toHaveLength(3 * 2);
  for (const log of [
    lines.with(17, spoiled(lines[17])),
    lines.with(4, spoiled(lines[4])),
    lines.slice(0, 10),
    rewritten(lines, 5),
  ]) {
    expect(await auditLog(log, { audited })).toMatchObject({ ok: false, records: 0, error: { kind: "Tampered" } });
  }
  const desk = newDesk();
  desk.write("log", textOf(lines.with(19, spoiled(lines[19]))));
  desk.write("done", noteOf(audited[0]));
  expect(await desk.json(`audit verify log --audited done --recorder ${recorder.publicKey}`)).toMatchObject({
    exit: 1,
    records: 19,
  });
});

test("an auditor's home keeps what --audited needs, questions still see old records, and a gate's home keeps none", async () => {
  const [lines, desk] = [await logOf(20), newDesk()];
  const trust = `--root ${root.publicKey} --recorder ${recorder.publicKey}`;
  const onward = async (log = "log") => desk.run(`audit verify ${log} --audited done ${trust}`);
  desk.write("log", textOf(lines));
  desk.write("done", noteOf(checkpointOf(lines.slice(0, 18))));
  const plain = await desk.ok(`audit verify log --checkpoint done ${trust}`);
  expect(await onward()).toMatchObject({
    status: 0,
    stdout: plain,
    stderr: expect.not.stringContaining("little time"),
  });
  expect(await desk.ok(`audit show 2 log --audited done ${trust}`)).toBe(await desk.ok(`audit show 2 log ${trust}`));

  desk.write("windows", gzipSync(textOf(lines).replaceAll("\n", "\r\n")));
  expect((await onward("windows")).stderr).not.toContain("little time");
  desk.write("indented", textOf(lines.map((line) => JSON.stringify(JSON.parse(line), null, 2))));
  expect(await onward("indented")).toMatchObject({ status: 0, stderr: expect.stringContaining("not the text") });

  rmSync(desk.path("home/audits"), { recursive: true });
  desk.write("home/audits", "");
  expect(await onward()).toMatchObject({ status: 0, stderr: expect.stringContaining("could not be kept") });
  rmSync(desk.path("home/audits"));
  await desk.ok("audit init");
  expect(await onward()).toMatchObject({ status: 0, stdout: plain, stderr: expect.stringContaining("a gate's home") });
  expect(desk.exists("home/audits")).toBe(false);
});
