import { cpSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import fc from "fast-check";
import { expect, test } from "vitest";
import { packLine, unpackLine } from "../../../src/ledger/stores/packed-line.js";
import { newDesk, PROJECT } from "../../support/cli.js";
import { seeded } from "../../support/core.js";
import { smallLog } from "../../support/custody.js";

test("any line comes back as it was, wherever the deflated part ends", () => {
  const piece = fc.oneof(
    fc.string({ unit: "grapheme" }),
    fc.constantFrom(',"attachment":{', "🚀".repeat(511), "a".repeat(4093)),
  );
  const lines = fc.array(piece, { maxLength: 6 }).map((pieces) => pieces.join(""));
  fc.assert(
    fc.property(lines, (line) => unpackLine(packLine(line)) === line),
    seeded(500),
  );
});

test("a record shrinks, and its arguments stay where a search of the file finds them", async () => {
  const [, call] = (await smallLog()).lines;
  expect(packLine(call).length).toBeLessThan(0.7 * call.length);
  expect(packLine(call).includes("naïve 🚀")).toBe(true);
});

test("stored bytes keep their meaning", () => {
  expect(
    unpackLine(
      Buffer.from("ABnDE8tIkYgSnKgpzAjT+Xicim6/gUFamhIALCJhdHRhY2htZW50Ijp7Im1lc3NhZ2UiOiLDqSJ9fQ==", "base64"),
    ),
  ).toBe(
    '{"statement":{"payload":{"attachment":null,"kind":"outcome","of":2,"type":"record/1"},"signer_did":"did:agent:"},"public_key":"00ff","attachment":{"message":"é"}}',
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
