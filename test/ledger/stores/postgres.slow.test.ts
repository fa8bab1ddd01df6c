import { readFileSync } from "node:fs";
import { inspect } from "node:util";
import { describe, expect, onTestFinished, test } from "vitest";
import { ledgerSource } from "../../../src/audit/check/source.js";
import { createLedger, openLedger } from "../../../src/ledger/stores/index.js";
import { type DatabaseUrl, databaseUrl } from "../../../src/ledger/stores/location.js";
import { Database } from "../../../src/ledger/stores/postgres/database.js";
import { MIGRATIONS, openSchema } from "../../../src/ledger/stores/postgres/schema.js";
import { proofOf, tokenOf } from "../../support/core.js";
import { auditSources, gateOn, linesOf, newLedger, opened, present } from "../../support/custody.js";
import { hasPostgres, PASSWORD, sql, usePostgres } from "../../support/postgres.js";
import { append, because, ledgerContract, row } from "./contract.js";
import { relayTo } from "./relay.js";

describe.runIf(hasPostgres())("PostgreSQL", () => {
  const postgres = usePostgres();

  async function fresh(parameters = "") {
    const url = await postgres.database();
    return { url, ledger: await newLedger(url + parameters) };
  }

  function databaseAt(url: string) {
    const database = new Database(databaseUrl(url) as DatabaseUrl);
    onTestFinished(() => database.close());
    return database;
  }

  ledgerContract(() => postgres.database());

  describe("the schema", () => {
    test("moves forward once, whoever opens it first, and an earlier release then refuses it", async () => {
      const { url, ledger } = await fresh();
      await append(ledger, [row(1)]);
      const later = [...MIGRATIONS, "ALTER TABLE trustchain.records ADD note text"];
      const ids = await Promise.all([1, 2, 3].map(() => openSchema(databaseAt(url), later)));
      expect(ids).toEqual(Array(3).fill(ledger.id));
      expect(await sql(url, "SELECT line, note FROM trustchain.records")).toEqual([{ line: "line 1", note: null }]);
      const tooNew = because(`version ${later.length}, is from a later release`);
      await expect(openLedger(url)).rejects.toMatchObject(tooNew);
      await expect(append(ledger, [row(2)])).rejects.toMatchObject(tooNew);
    });

    test("is left as it was by a migration that fails", async () => {
      const { url, ledger } = await fresh();
      const later = [...MIGRATIONS, "DROP TABLE trustchain.facts", "SELECT 1 / 0"];
      await expect(openSchema(databaseAt(url), later)).rejects.toMatchObject(because("division by zero"));
      await append(ledger, [row(1)], { k: "1" });
      expect(await (await opened(url)).facts(["k"])).toEqual(new Map([["k", "1"]]));
    });

    test("is not made in a database that cannot hold all text, or over what is left of another", async () => {
      const latin = await postgres.database("ENCODING LATIN1 TEMPLATE template0");
      await expect(createLedger(latin)).rejects.toMatchObject(because("its database is in LATIN1"));
      const { url } = await fresh();
      await sql(url, "DROP TABLE trustchain.ledger");
      await expect(createLedger(url)).rejects.toMatchObject(because('"records" already exists'));
    });

    test("takes no write once it is dropped or replaced", async () => {
      const { url, ledger } = await fresh();
      await sql(url, "DROP SCHEMA trustchain CASCADE");
      await expect(append(ledger, [row(1)])).rejects.toMatchObject(because("there is no ledger"));
      await createLedger(url);
      await expect(append(ledger, [row(1)])).rejects.toMatchObject(because("replaced while it was open"));
    });

    test("takes no write from a handle whose last record is gone, even if another has its number", async () => {
      const { url, ledger } = await fresh();
      await append(ledger, [row(1), row(2), row(3)]);
      await sql(url, "DELETE FROM trustchain.records WHERE seq = 3");
      await expect(append(ledger, [row(3)])).rejects.toMatchObject(because("it has lost record 3"));
      await append(await opened(url), [row(3, { id: "other" }), row(4)]);
      await expect(append(ledger, [row(5)])).rejects.toMatchObject(because("it has lost record 3"));
    });
  });

  test("the manual's roles let a gate append and an auditor read, and no more", async () => {
    const { url } = await fresh();
    const manual = readFileSync(new URL("../../../docs/advanced/postgresql.md", import.meta.url), "utf8");
    await sql(url, (/```sql\n([^`]*)/.exec(manual)?.[1] ?? "").replaceAll("LOGIN", `LOGIN PASSWORD '${PASSWORD}'`));
    const [gate, auditor] = ["gate", "auditor"].map((role) => url.replace("admin", role));
    expect(await present(gateOn(await opened(gate)), proofOf(tokenOf()))).toEqual(["ok"]);
    await expect(sql(gate, "DELETE FROM trustchain.records")).rejects.toThrow("permission denied");
    const reading = await opened(auditor);
    expect(await auditSources([ledgerSource(reading)])).toMatchObject({ ok: true, records: 2 });
    await expect(append(reading, [row(3)])).rejects.toMatchObject(because("permission denied"));
  });

  describe("the password", () => {
    test("is in no refusal and no handle", async () => {
      const { url, ledger } = await fresh();
      const failures: [string, string][] = [
        [url.replace(PASSWORD, `${PASSWORD}-not`), "password authentication failed"],
        [postgres.url("absent"), '"absent" does not exist'],
        [`${url}?sslmode=require`, "does not support SSL"],
        [`${url}?sslrootcert=${postgres.folder}/absent`, "no such file"],
        [`${url}?lock_timeout=${PASSWORD}`, "lock_timeout must be a whole number"],
      ];
      for (const [location, cause] of failures) {
        const shown = inspect(await openLedger(location).catch((error) => error), { depth: null, showHidden: true });
        expect(shown).toContain(cause);
        expect(shown).not.toContain(PASSWORD);
      }
      expect(inspect(ledger, { depth: null })).not.toContain(PASSWORD);
      expect(ledger.place).toBe(url.replace(`:${PASSWORD}`, ""));
    });

    test("may hold any character", async () => {
      const { url, ledger } = await fresh();
      const odd = "p@ss/w:rd?# 100%&é+";
      await sql(url, `CREATE ROLE odd LOGIN PASSWORD '${odd}' IN ROLE admin`);
      const inUser = url.replace(`admin:${PASSWORD}`, `odd:${encodeURIComponent(odd)}`);
      const inQuery = `${url.replace(`admin:${PASSWORD}`, "odd")}?password=${encodeURIComponent(odd)}`;
      expect([(await opened(inUser)).id, (await opened(inQuery)).id]).toEqual([ledger.id, ledger.id]);
    });
  });

  describe("the connection", () => {
    test.each([1, 10])("%i call(s) at once take three round trips, even just after another gate's", async (length) => {
      const { url, ledger } = await fresh();
      const [relay, token] = [await relayTo(url), tokenOf({ budget: 100 })];
      const [gate, other] = [gateOn(await opened(relay.url)), gateOn(ledger)];
      const call = () => proofOf(token, { args: { cost: 1 } });
      await present(other, ...Array.from({ length: 30 }, call));
      relay.trips = 0;
      expect(await present(gate, ...Array.from({ length }, call))).toEqual(Array(length).fill("ok"));
      expect(relay.trips).toBe(3);
    });

    test("is durable and sees each commit, whatever the database's defaults", async () => {
      const url = await postgres.database();
      const alter = `ALTER DATABASE ${new URL(url).pathname.slice(1)} SET`;
      await sql(url, `${alter} synchronous_commit = off; ${alter} default_transaction_isolation = serializable`);
      const settings =
        "SELECT current_setting('synchronous_commit') AS sync, current_setting('transaction_isolation') AS level";
      expect(await databaseAt(url).transaction(settings, async (_, rows) => rows)).toEqual([
        { sync: "on", level: "read committed" },
      ]);
    });

    test("gives up on a lock that is held too long, while reads go on", async () => {
      const { url, ledger } = await fresh();
      const impatient = await opened(`${url}?lock_timeout=50`);
      await ledger.write(async () => {
        await expect(append(impatient, [row(1)])).rejects.toMatchObject(because("held its lock for too long"));
        expect((await impatient.head()).seq).toBe(0);
      });
      await append(impatient, [row(1)]);
    });

    test("a writer that freezes loses the lock, and its write", async () => {
      const { url, ledger } = await fresh("?idle_in_transaction_session_timeout=200");
      const other = await opened(url);
      const frozen = ledger.write(async (writer) => {
        await writer.append([row(1, { line: "frozen" })], new Map());
        await append(other, [row(1)]);
      });
      await expect(frozen).rejects.toMatchObject(because("idle-in-transaction timeout"));
      expect(await linesOf(other)).toEqual(["line 1"]);
    });

    test("gives up on a server that never answers", async () => {
      const relay = await relayTo(await postgres.database());
      relay.deafAfter = /^/;
      await expect(openLedger(`${relay.url}?connect_timeout=1`)).rejects.toMatchObject(because("timeout"));
    });

    test("a commit whose answer is lost admits nothing, and its proof stays spent", async () => {
      const { url, ledger } = await fresh();
      const [relay, token] = [await relayTo(url), tokenOf()];
      const [gate, proof] = [gateOn(await opened(`${relay.url}?connect_timeout=2&lock_timeout=100`)), proofOf(token)];
      relay.deafAfter = /COMMIT\0/;
      expect(await present(gate, proof)).toEqual(["ledger_unavailable"]);
      relay.deafAfter = undefined;
      expect(await present(gate, proof, proofOf(token))).toEqual(["replayed", "ok"]);
      expect(await auditSources([ledgerSource(ledger)])).toMatchObject({ ok: true, records: 4 });
    });
  });

  describe("the server", () => {
    test("is given no record while it runs with fsync off", async () => {
      const { ledger } = await fresh();
      await postgres.restart("fsync=off");
      await expect(append(ledger, [row(1)])).rejects.toMatchObject(because("fsync off"));
      await postgres.restart();
      await append(ledger, [row(1)]);
    });
  });
});
