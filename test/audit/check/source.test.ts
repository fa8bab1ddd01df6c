/** A log audits the same however it was saved, and one that was cut short says so. */
import { execFileSync } from "node:child_process";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { ledgerSource, logSource } from "../../../src/audit/check/source.js";
import { RECORD_BYTES } from "../../../src/ledger/records/record.js";
import { proofOf, tokenOf } from "../../support/core.js";
import {
  auditLog,
  auditSources,
  checkpointOf,
  gateOn,
  newLedger,
  present,
  smallLog,
  sourceOf,
  textOf,
} from "../../support/custody.js";
import { needs } from "../../support/programs.js";

const crlf = (text: string) => text.replaceAll("\n", "\r\n");
const utf16 = (text: string) => Buffer.from(`\ufeff${crlf(text)}`, "utf16le");

async function expectSame(save: (text: string) => string | Buffer) {
  const { lines } = await smallLog();
  const options = { checkpoints: [checkpointOf(lines)] };
  const clean = await auditLog(lines, options);
  expect(clean).toMatchObject({ ok: true, records: 6 });
  const saved = save(textOf(lines));
  for (const chunk of [1, 7, 65_536]) {
    expect(await auditSources([sourceOf(saved, "log", chunk)], options)).toEqual(clean);
  }
}

describe("a log that was saved again", () => {
  test.each<[string, (text: string) => string | Buffer]>([
    ["CRLF", crlf],
    ["blank lines and stray spaces", (text) => `\n \n${text.replaceAll("\n", " \t\n\r\n  ")}`],
    ["no last newline", (text) => text.trimEnd()],
    ["a byte-order mark", (text) => `\ufeff${text}`],
    ["a mark where files were joined", (text) => text.replace("\n", "\n\ufeff")],
    ["UTF-16LE", utf16],
    ["UTF-16BE", (text) => utf16(text).swap16()],
    ["gzip", (text) => gzipSync(text)],
    ["gzipped parts, joined", (text) => Buffer.concat(text.split(/(?<=\n)/).map((line) => gzipSync(line)))],
    ["gzipped UTF-16", (text) => gzipSync(utf16(text))],
  ])("with %s audits the same", (_, save) => expectSame(save));

  describe.runIf(needs("jq"))("by jq", () => {
    test.each(["", "-c", "-cS", "-ca", "--tab"])("%s audits the same", (flag) =>
      expectSame((input) => execFileSync("jq", [flag, "."].filter(Boolean), { input })),
    );
  });
});

describe("a log that was cut short", () => {
  const torn = { records: 5, error: { kind: "CannotDecide", code: "torn", record: 6 } };

  test("is still torn once an editor has ended the line, and is tampering if a checkpoint covers it", async () => {
    const { lines } = await smallLog();
    const log = lines.with(5, lines[5].slice(0, 300));
    expect(await auditLog(crlf(textOf(log)))).toMatchObject({ ...torn, logs: [{ counts: { calls: { allowed: 1 } } }] });
    expect((await auditLog(log, { checkpoints: [checkpointOf(lines)] })).error?.code).toBe("tail_cut");
  });

  test("is not what a line can claim to be, by putting those words in its refusal", async () => {
    const { lines } = await smallLog();
    const { error } = await auditLog(lines.with(5, '{"cut short":1,"cut short":2}'));
    expect(error).toMatchObject({ kind: "Tampered", record: 6 });
  });

  test("does not excuse an earlier record", async () => {
    const { lines } = await smallLog();
    const { error } = await auditLog(textOf(lines.toSpliced(2, 1)).slice(0, -50));
    expect(error).toMatchObject({ kind: "Tampered", record: 3 });
  });

  test("inside its gzip cannot be decided, and the records that were unpacked are reported", async () => {
    const packed = gzipSync(textOf((await smallLog()).lines));
    expect(await auditLog(packed.subarray(0, -100))).toMatchObject({ records: 5, error: { kind: "CannotDecide" } });
    expect(await auditLog(packed.subarray(0, -4))).toMatchObject({ records: 6, error: { code: "unreadable" } });
  });

  test.each([(text: string) => Buffer.from(text), gzipSync])("by a failing disk names the cause", async (save) => {
    const { lines } = await smallLog();
    async function* failing() {
      yield save(textOf(lines.slice(0, 3)));
      throw new Error("EIO: i/o error");
    }
    const { error } = await auditSources([logSource("log", failing())]);
    expect(error).toMatchObject({ code: "unreadable", message: expect.stringContaining("EIO") });
  });
});

describe("what is not a log", () => {
  test.each(["", "\n\r\n", "\ufeff", gzipSync("")])("%j never passes as an empty one", async (log) => {
    expect((await auditLog(log)).error).toMatchObject({ code: "unreadable", message: "log: it holds no records" });
  });

  test("a line without end is refused at the limit", async () => {
    let bytes = 0;
    async function* endless() {
      for (; ; bytes += 65_536) yield Buffer.alloc(65_536, "x");
    }
    expect((await auditSources([logSource("log", endless())])).error?.code).toBe("unreadable");
    expect(bytes).toBeLessThanOrEqual(RECORD_BYTES);
  });
});

describe("a ledger", () => {
  test("passes while it is empty", async () => {
    expect(await auditSources([ledgerSource(await newLedger())])).toMatchObject({ ok: true, records: 0 });
  });

  test("that is followed says when it has caught up, and then gives only what is new", async () => {
    const { ledger } = await smallLog();
    const batches = ledgerSource(ledger, true).batches[Symbol.asyncIterator]();
    const next = async () => (await batches.next()).value.map(({ line }: { line: number }) => line);
    expect([await next(), await next()]).toEqual([[1, 2, 3, 4, 5, 6], []]);
    await present(gateOn(ledger), proofOf(tokenOf()));
    expect([await next(), await next()]).toEqual([[7, 8], []]);
  });
});

test.each([0, 2])("a log that was gathered into a JSON array is unreadable, not tampered with", async (indent) => {
  const records = (await smallLog()).lines.map((line) => JSON.parse(line));
  expect((await auditSources([sourceOf(JSON.stringify(records, null, indent))])).error).toMatchObject({
    code: "unreadable",
    message: expect.stringContaining("it is a JSON array"),
  });
});
