/** Every change to one record of a small log is caught, and named by that record's number. */
import { describe, expect, test } from "vitest";
import { ledgerSource } from "../../../src/audit/check/source.js";
import { edited, pathsIn, valueAt } from "../../support/core.js";
import { auditLog, auditSources, checkpointOf, rewritten, smallLog } from "../../support/custody.js";

const NUMBERS = [1, 2, 3, 4, 5, 6];

async function expectCaught(log: string[], record: number, options = {}, what = "") {
  const { ok, error, records } = await auditLog(log, options);
  expect({ ok, records, kind: error?.kind, record: error?.record }, what).toEqual({
    ok: false,
    records: record - 1,
    kind: "Tampered",
    record,
  });
  expect(error?.message, what).toMatch(new RegExp(`\\brecord ${record}\\b`));
}

/** The nearest value of the same shape, where there is one. */
function nudged(value: unknown) {
  if (typeof value === "string") return value.replace(/.$/su, (last) => (last === "0" ? "1" : "0"));
  if (typeof value === "number") return value + 1;
  if (Array.isArray(value)) return [...value, value[0] ?? 0];
  return value === null ? "0".repeat(64) : { ...(value as object), added: 1 };
}

test("an untouched log passes, and says the same as its ledger", async () => {
  const { ledger, lines } = await smallLog();
  const [fromLog, fromLedger] = [await auditLog(lines), await auditSources([ledgerSource(ledger)])];
  expect(fromLog).toMatchObject({ ok: true, records: 6 });
  expect(fromLog.logs[0]).toMatchObject({
    ledger: ledger.id,
    head: (await ledger.head()).id,
    counts: { kinds: { grant: 1, action: 3, outcome: 1, revocation: 1 }, calls: { allowed: 2, refused: 1 } },
  });
  expect(fromLedger.logs).toEqual([{ ...fromLog.logs[0], name: ledger.place }]);
});

describe.each(NUMBERS)("record %i", (number) => {
  const at = number - 1;

  test("with any one value changed or dropped", async () => {
    const { lines } = await smallLog();
    const record = JSON.parse(lines[at]);
    const paths = pathsIn(record);
    expect(paths.length).toBeGreaterThan(14);
    for (const path of paths) {
      // Dropping the whole attachment is redaction.
      const droppable = path.length > 0 && path.join() !== "attachment";
      for (const value of [nudged(valueAt(record, path)), ...(droppable ? [undefined] : [])]) {
        const log = lines.with(at, JSON.stringify(edited(record, path, value)));
        await expectCaught(log, number, {}, `${path.join(".")} = ${value}`);
      }
    }
  });

  test("with a field given twice, or another record's attachment", async () => {
    const { lines } = await smallLog();
    await expectCaught(lines.with(at, lines[at].replace('"seq":', '"seq":99,"seq":')), number);
    const { attachment } = JSON.parse(lines[number === 2 ? 5 : 1]);
    await expectCaught(lines.with(at, JSON.stringify({ ...JSON.parse(lines[at]), attachment })), number);
  });

  test("removed", async () => {
    const { lines } = await smallLog();
    await expectCaught(lines.toSpliced(at, 1), number, { checkpoints: [checkpointOf(lines)] });
    if (number < 6) await expectCaught(lines.toSpliced(at, 1), number);
  });

  test("swapped with any other", async () => {
    const { lines } = await smallLog();
    for (const other of NUMBERS.filter((other) => other !== number)) {
      await expectCaught(lines.with(at, lines[other - 1]).with(other - 1, lines[at]), Math.min(number, other));
    }
  });

  test("copied to any place", async () => {
    const { lines } = await smallLog();
    for (const place of [...NUMBERS, 7]) {
      // Of two copies side by side, the second is the stranger.
      await expectCaught(lines.toSpliced(place - 1, 0, lines[at]), place === number ? place + 1 : place);
    }
  });

  test("replaced or displaced by its like from another ledger", async () => {
    const [{ lines }, other] = [await smallLog(), await smallLog()];
    // Only record 1 says whose log it is, so either of the first two may be the stranger.
    const named = number === 2 ? 1 : number;
    await expectCaught(lines.with(at, other.lines[at]), named);
    await expectCaught(lines.toSpliced(at, 0, other.lines[at]), named);
  });

  test("displaced by a line that is no record", async () => {
    const { lines } = await smallLog();
    for (const junk of ["# note", "null", "{}", lines[at].slice(0, 200)]) {
      await expectCaught(lines.toSpliced(at, 0, junk), number, {}, junk);
    }
  });

  test("cut off with all that follow, given a checkpoint", async () => {
    const { lines } = await smallLog();
    await expectCaught(lines.slice(0, at), number, { checkpoints: [checkpointOf(lines)] });
  });
});

test.each(NUMBERS.slice(0, 5))("record %i signed anew by the recorder no longer fits the next", async (number) => {
  const { lines } = await smallLog();
  await expectCaught(lines.with(number - 1, rewritten(lines, number)[number - 1]), number);
});

test("nothing from a record that cannot be believed is reported as fact", async () => {
  const { lines } = await smallLog();
  const forged = rewritten(lines, 4, { fields: { verdict: "replayed" } });
  expect((await auditLog(forged)).finding_counts).toEqual({ replay: 1 });
  const audit = await auditLog(lines.with(3, forged[3]));
  expect(audit).toMatchObject({ records: 3, findings: [], logs: [{ counts: null }] });
});
