import { copyFileSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { describe, expect, test } from "vitest";
import { createLedger, openLedger } from "../../../src/ledger/stores/index.js";
import { newLedger, scratchFolder } from "../../support/custody.js";
import { append, because, ledgerContract, row, UNAVAILABLE } from "./contract.js";

const vacant = () => join(scratchFolder(), "ledger.db");

function alter(path: string, sql: string) {
  const db = new DatabaseSync(path);
  db.exec(sql);
  db.close();
}

ledgerContract(async () => vacant());

describe("the file", () => {
  test("is private, in a private folder, with no draft left beside it", async () => {
    const path = join(scratchFolder(), "new folder #1?", "ledger.db");
    await createLedger(path);
    expect([statSync(path).mode & 0o777, statSync(dirname(path)).mode & 0o777]).toEqual([0o600, 0o700]);
    expect(readdirSync(dirname(path))).toEqual(["ledger.db"]);
  });

  test.each([
    ["empty", (path: string) => writeFileSync(path, ""), "it is not a trustchain ledger"],
    ["text", (path: string) => writeFileSync(path, "hello ".repeat(100)), "not a database"],
    ["another database", (path: string) => alter(path, "CREATE TABLE t (x)"), "it is not a trustchain ledger"],
  ])("is neither opened nor overwritten if it is %s", async (_, make, cause) => {
    const path = vacant();
    make(path);
    expect(await createLedger(path)).toBe(false);
    await expect(openLedger(path)).rejects.toMatchObject(because(cause));
  });

  test("is refused if a later release wrote it", async () => {
    const path = vacant();
    await createLedger(path);
    alter(path, "PRAGMA user_version = 99");
    await expect(openLedger(path)).rejects.toMatchObject(because("version 99, is from a later release"));
  });

  test("takes no write once it is deleted, and is not made anew over its journal", async () => {
    const ledger = await newLedger();
    await append(ledger, [row(1)]);
    rmSync(ledger.place);
    await expect(append(ledger, [row(2)])).rejects.toMatchObject(because("there is no ledger"));
    await expect(createLedger(ledger.place)).rejects.toMatchObject(because("its journal is not"));
  });

  test("takes no write once it is replaced", async () => {
    const ledger = await newLedger();
    copyFileSync(ledger.place, `${ledger.place}.copy`);
    renameSync(`${ledger.place}.copy`, ledger.place);
    await expect(append(ledger, [row(1)])).rejects.toMatchObject(because("replaced while it was open"));
  });

  test("cannot be created under another file", async () => {
    const path = vacant();
    writeFileSync(path, "");
    await expect(createLedger(join(path, "ledger.db"))).rejects.toMatchObject(UNAVAILABLE);
  });
});
