import { createHash } from "node:crypto";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import fc from "fast-check";
import { expect, test } from "vitest";
import { packLine, unpackLine } from "../../../src/ledger/stores/packed-line.js";
import { newDesk, PROJECT } from "../../support/cli.js";
import { seeded } from "../../support/core.js";
import { smallLog } from "../../support/custody.js";

test("any line comes back as it was, wherever its plain part starts and ends", async () => {
  const { lines } = await smallLog();
  const marks = [
    ',"attachment":{',
    '\\"args\\":',
    ',\\"delegation_hash\\":\\"',
    "\x01",
    "🚀".repeat(4096),
    "a".repeat(8191),
    "0f".repeat(16),
  ];
  const piece = fc.oneof(fc.string({ unit: "grapheme" }), fc.constantFrom(...marks), fc.constantFrom(...lines));
  const texts = fc.array(piece, { maxLength: 6 }).map((pieces) => pieces.join(""));
  fc.assert(
    fc.property(texts, (line) => unpackLine(packLine(line)) === line),
    seeded(1000),
  );
});

test("a record shrinks, and its arguments stay where a search of the file finds them", async () => {
  const [, call] = (await smallLog()).lines;
  expect(packLine(call).length).toBeLessThan(0.6 * call.length);
  expect(packLine(call).includes("naïve 🚀")).toBe(true);
});

test("stored bytes keep their meaning", () => {
  const codes = Array.from({ length: 31 }, (_, at) => at + 1);
  const line = unpackLine(Uint8Array.of(0, 16, ...Array(16).fill(0xab), ...codes));
  expect(line).toMatch(/^(?:ab){16}\{"statement"/);
  expect(createHash("sha256").update(line).digest("hex")).toBe(
    "e34d4189695f7a0c423fff312c6eeee6de6a97199f3c3e25bc3b994b2ee301fc",
  );
});

test("a released ledger is unchanged by reading, and exports the same bytes once packed lines follow", async () => {
  const desk = newDesk();
  cpSync(join(PROJECT, "test/fixtures/released"), desk.folder, { recursive: true });
  const sql = (query: string) => {
    const db = new DatabaseSync(desk.path("home/ledger.db"));
    const row = db.prepare(query).get();
    db.close();
    return row;
  };
  expect(await desk.ok("audit export")).toBe(desk.read("custody.jsonl"));
  expect(sql("PRAGMA user_version")).toEqual({ user_version: 1 });
  await desk.ok("keygen spare", "pause --recorder spare");
  expect(sql("PRAGMA user_version")).toEqual({ user_version: 2 });
  const [before, after] = [desk.read("custody.jsonl"), await desk.ok("audit export")];
  expect([after.slice(0, before.length), JSON.parse(after.slice(before.length)).statement.payload.seq]).toEqual([
    before,
    20,
  ]);

  sql("UPDATE records SET line = substr(line, 1, 40) WHERE seq = 20");
  expect(await desk.json("audit --recorder home/keys/recorder.pub")).toMatchObject({
    exit: 1,
    records: 19,
    error: { code: "record_altered", record: 20 },
  });
});
