/** What every store promises. Each store's own test file runs it. */
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { ledgerSource } from "../../../src/audit/check/source.js";
import { Refusal } from "../../../src/core/base/refusal.js";
import { revokeKey } from "../../../src/core/statements/revocation.js";
import type { Ledger, Row } from "../../../src/ledger/ledger.js";
import { createLedger, openLedger } from "../../../src/ledger/stores/index.js";
import { treeHeadOf } from "../../../src/ledger/tree/checkpoint.js";
import { coder, NOW, proofOf, root, signer, tokenOf } from "../../support/core.js";
import { auditSources, gateOn, linesOf, newLedger, opened, present, recordRevocation } from "../../support/custody.js";

export const UNAVAILABLE = { code: "ledger_unavailable", kind: "CannotDecide" };
export const because = (cause: string) => ({ ...UNAVAILABLE, message: expect.stringContaining(cause) });

export const row = (seq: number, fields: Partial<Row> = {}): Row => ({
  seq,
  id: `id${seq}`,
  agent: null,
  subtrees: [`leaf${seq}`],
  line: `line ${seq}`,
  ...fields,
});

export const append = (ledger: Ledger, rows: Row[], facts: Record<string, string | null> = {}) =>
  ledger.write((writer) => writer.append(rows, new Map(Object.entries(facts))));

const ODD_TEXTS = [
  "",
  JSON.stringify("nul \0 inside"),
  JSON.stringify("half a pair \ud83d"),
  String.raw`\u0000 \x00 \\`,
  `'); DROP TABLE facts; -- "`,
  "{a,b}",
  "NULL",
  "100%_",
  "naïve 🚀 \u2028 \u007f \uffff \u{10ffff}",
  "\ufeffmark",
  " tab\t\r\n ",
  "007",
];

/** `vacant` gives a location that could hold a ledger, and does not yet. */
export function ledgerContract(vacant: () => Promise<string>) {
  const fresh = async () => newLedger(await vacant());

  async function handles(count: number) {
    const location = await vacant();
    await createLedger(location);
    return Promise.all(Array.from({ length: count }, () => opened(location)));
  }

  describe("opening", () => {
    test("never creates a ledger", async () => {
      const location = await vacant();
      const missing = { ...UNAVAILABLE, message: expect.stringContaining("there is no ledger at") };
      await expect(openLedger(location)).rejects.toMatchObject(missing);
      await expect(openLedger(location)).rejects.toMatchObject(missing);
      expect(await createLedger(location)).toBe(true);
    });

    test("a new ledger is empty, and has an id of its own", async () => {
      const [ledger, other] = [await fresh(), await fresh()];
      expect(ledger.id).toMatch(/^trustchain\/[0-9a-f-]{36}$/);
      expect(ledger.id).not.toBe(other.id);
      expect(await ledger.head()).toEqual({ seq: 0, id: null });
      expect(await ledger.records(0, 10)).toEqual([]);
      expect(await ledger.subtrees(1)).toEqual([]);
      expect(await ledger.factsUnder("")).toEqual(new Map());
    });

    test("creating it again changes nothing", async () => {
      const location = await vacant();
      expect(await createLedger(location, "first")).toBe(true);
      await append(await opened(location), [row(1)]);
      expect(await createLedger(location, "second")).toBe(false);
      const ledger = await opened(location);
      expect([ledger.id, await ledger.head()]).toEqual(["first", { seq: 1, id: "id1" }]);
    });

    test("of several creators at once, one wins", async () => {
      const location = await vacant();
      const ids = ["a", "b", "c", "d"];
      const created = await Promise.all(ids.map((id) => createLedger(location, id)));
      expect(ids.filter((_, at) => created[at])).toEqual([(await opened(location)).id]);
    });

    test("closing waits for a write, can be repeated, and ends all use", async () => {
      const [ledger, other] = await handles(2);
      const writing = ledger.write(async (writer) => {
        await sleep(20);
        await writer.append([row(1)], new Map());
      });
      await ledger.close();
      await ledger.close();
      expect(await other.head()).toEqual({ seq: 1, id: "id1" });
      await writing;
      await expect(ledger.head()).rejects.toMatchObject(UNAVAILABLE);
      await expect(append(ledger, [row(2)])).rejects.toMatchObject(UNAVAILABLE);
    });
  });

  describe("reading", () => {
    test("records come in numeric order, by page and by agent", async () => {
      const ledger = await fresh();
      const rows = Array.from({ length: 600 }, (_, at) => row(at + 1, { agent: [null, "a", "b"][at % 3] }));
      await append(ledger, rows);
      const numbers = async (...query: Parameters<Ledger["records"]>) =>
        (await ledger.records(...query)).map(({ seq }) => seq);
      expect(await ledger.head()).toEqual({ seq: 600, id: "id600" });
      expect(await ledger.records(8, 1)).toEqual([{ seq: 9, line: "line 9" }]);
      expect(await numbers(8, 3)).toEqual([9, 10, 11]);
      expect(await numbers(599, 3)).toEqual([600]);
      expect(await numbers(600, 3)).toEqual([]);
      expect(await numbers(5, 3, "a")).toEqual([8, 11, 14]);
      expect(await numbers(0, 3, "nobody")).toEqual([]);
      expect(await linesOf(ledger)).toEqual(rows.map(({ line }) => line));
    });

    test("a page ends with the record that brings it to its size", async () => {
      const ledger = await fresh();
      await append(
        ledger,
        [1, 2, 3, 4].map((seq) => row(seq, { line: "x".repeat(100_000) })),
      );
      const sized = async (bytes: number) => (await ledger.records(0, 9, undefined, bytes)).length;
      expect([await sized(1), await sized(190_000), await sized(210_000)]).toEqual([1, 2, 3]);
    });

    test("facts are set, replaced and removed", async () => {
      const ledger = await fresh();
      await append(ledger, [], { kept: "1", replaced: "1", removed: "1" });
      await append(ledger, [], { replaced: "2", removed: null, absent: null });
      const facts = await ledger.facts(["kept", "kept", "KEPT", "replaced", "removed", "absent"]);
      expect(Object.fromEntries(facts)).toEqual({ kept: "1", replaced: "2" });
      expect(await ledger.facts([])).toEqual(new Map());
    });

    test("a prefix is matched as it is spelled", async () => {
      const ledger = await fresh();
      const under = ["a:", "a:1", "a:é", "a:\u{10ffff}z"];
      const keys = [...under, "a", "A:1", "a;", "a1", "b:1", "a%", "a_1"];
      await append(ledger, [], Object.fromEntries(keys.map((key) => [key, "1"])));
      expect([...(await ledger.factsUnder("a:")).keys()].sort()).toEqual(under.sort());
      expect([...(await ledger.factsUnder("a%")).keys()]).toEqual(["a%"]);
      expect([...(await ledger.factsUnder("a_")).keys()]).toEqual(["a_1"]);
    });

    test("text comes back as it went in", async () => {
      const ledger = await fresh();
      const facts = Object.fromEntries(ODD_TEXTS.map((text) => [`k:${text}`, text]));
      const lines = [...ODD_TEXTS, "x".repeat(3_000_000)];
      const rows = lines.map((line, at) => row(at + 1, { line }));
      await append(ledger, rows, facts);
      // An empty line is that of a pruned record, of which only the subtrees are left.
      expect(await linesOf(ledger)).toEqual(lines.filter(Boolean));
      expect(Object.fromEntries(await ledger.facts(Object.keys(facts)))).toEqual(facts);
      expect(Object.fromEntries(await ledger.factsUnder("k:"))).toEqual(facts);
    });
  });

  describe("writing", () => {
    test("a write sees its own appends, and other handles see them only once it ends", async () => {
      const [ledger, other] = await handles(2);
      const value = await ledger.write(async (writer) => {
        expect([await writer.head(), await writer.facts(["k"])]).toEqual([{ seq: 0, id: null }, new Map()]);
        await writer.append([row(1)], new Map([["k", "1"]]));
        await writer.append([row(2, { subtrees: ["leaf", "pair"] })], new Map([["k", "2"]]));
        expect(await writer.head()).toEqual({ seq: 2, id: "id2" });
        expect(await writer.facts(["k"])).toEqual(new Map([["k", "2"]]));
        expect(await writer.subtrees(2)).toEqual(["leaf", "pair"]);
        expect(await other.head()).toEqual({ seq: 0, id: null });
        return "done";
      });
      expect([value, await other.head(), await other.subtrees(1)]).toEqual(["done", { seq: 2, id: "id2" }, ["leaf1"]]);
    });

    test("work that throws leaves nothing, and frees the lock", async () => {
      const [ledger, other] = await handles(2);
      const stop = new Refusal("usage", "stop");
      const failing = ledger.write(async (writer) => {
        await writer.append([row(1)], new Map([["k", "1"]]));
        throw stop;
      });
      await expect(failing).rejects.toBe(stop);
      await append(other, [row(1, { line: "other" })]);
      await append(ledger, [row(2)]);
      expect([await linesOf(ledger), await ledger.facts(["k"])]).toEqual([["other", "line 2"], new Map()]);
    });

    test("a record's number cannot be taken twice, and the write that tries leaves nothing", async () => {
      const ledger = await fresh();
      await append(ledger, [row(1)]);
      await expect(append(ledger, [row(2), row(1, { line: "again" })], { k: "1" })).rejects.toMatchObject(UNAVAILABLE);
      expect([await linesOf(ledger), await ledger.facts(["k"])]).toEqual([["line 1"], new Map()]);
      await append(ledger, [row(2)]);
    });

    test("an empty ledger can take another's id, after which older handles write nothing", async () => {
      const location = await vacant();
      const [ledger, older] = [await newLedger(location), await opened(location)];
      await ledger.write((writer) => writer.rename("imported"));
      expect((await opened(location)).id).toBe("imported");
      await expect(append(older, [row(1)])).rejects.toMatchObject(because("replaced while it was open"));
    });

    test("writes through several handles take turns", async () => {
      const ledgers = await handles(3);
      const increment = (ledger: Ledger) =>
        ledger.write(async (writer) => {
          const [{ seq }, facts] = [await writer.head(), await writer.facts(["count"])];
          await sleep(1);
          await writer.append([row(seq + 1)], new Map([["count", String(Number(facts.get("count") ?? 0) + 1)]]));
        });
      await Promise.all(Array.from({ length: 30 }, (_, at) => increment(ledgers[at % 3])));
      expect(await ledgers[0].facts(["count"])).toEqual(new Map([["count", "30"]]));
      expect((await ledgers[1].head()).seq).toBe(30);
    });
  });

  describe("shared by gates", () => {
    const recorders = [signer("gate 1"), signer("gate 2"), signer("gate 3")];
    const gatesOn = (ledgers: Ledger[]) => ledgers.map((ledger, at) => gateOn(ledger, { recorder: recorders[at] }));

    test("one proof is allowed once", async () => {
      const proof = proofOf(tokenOf());
      const verdicts = await Promise.all(gatesOn(await handles(3)).map((gate) => present(gate, proof, proof)));
      expect(verdicts.flat().sort()).toEqual(["ok", ...Array(5).fill("replayed")]);
    });

    test("one budget is spent exactly, into one log and one tree", async () => {
      const ledgers = await handles(3);
      const token = tokenOf({ budget: 2 });
      const verdicts: string[] = [];
      const spend = async (gate: ReturnType<typeof gateOn>) => {
        for (let call = 0; call < 12; call++) {
          verdicts.push(
            ...(await present(gate, proofOf(token, { args: { cost: 0.1, note: `\0${ODD_TEXTS[call]}` } }))),
          );
        }
      };
      await Promise.all(gatesOn(ledgers).map(spend));
      expect(verdicts.sort()).toEqual([...Array(16).fill("budget_exceeded"), ...Array(20).fill("ok")]);
      const audit = await auditSources([ledgerSource(ledgers[0])], { recorders: recorders.map(({ did }) => did) });
      expect(audit).toMatchObject({ ok: true, records: 37, findings: [] });
      expect(await treeHeadOf(ledgers[1])).toEqual({ size: 37, root: audit.logs[0].tree_root });
    });

    test("a revocation recorded elsewhere holds on the very next call", async () => {
      const [here, elsewhere] = await handles(2);
      const [gate, token] = [gateOn(here), tokenOf()];
      expect([await present(gate, proofOf(token)), await present(gate, proofOf(token))]).toEqual([["ok"], ["ok"]]);
      await recordRevocation(elsewhere, revokeKey(root, coder.did, { now: NOW }));
      expect(await present(gate, proofOf(token))).toEqual(["key_revoked"]);
    });
  });
}
