import { gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { sha256 } from "../../../src/core/crypto/hash.js";
import { secretPem } from "../../../src/keys/export.js";
import { lineOf, openRecord } from "../../../src/ledger/records/record.js";
import { deskWithKeys, expectFailure } from "../../cli/story.js";
import { holderAt, proofOf, seedOf, stranger, tokenOf } from "../../support/core.js";
import { gateOn, linesOf, newLedger, present, rewritten, textOf } from "../../support/custody.js";
import { deskWithLog, incidentLog, leakLog, mailer, PAGE, REPORT } from "./logs.js";

async function reportOn(lines: readonly string[], more = "", desk = deskWithLog(lines)) {
  const ran = await desk.json(`${REPORT} ${more}`);
  const page = desk.read("report.html");
  return {
    ...ran,
    page,
    headline: /<h1>(.*?)</.exec(page)[1].replace("&#39;", "'"),
    // An outcome is in the row of its call, where it has an anchor of its own.
    rows: page.match(/ id="record-/g)?.length ?? 0,
  };
}

describe("audit report", () => {
  it("stops at an altered record, in every part of the page", async () => {
    const lines = await incidentLog();
    const altered = lines.with(11, lines[11].replace("staging/web", "planted/web"));
    const { page, ...ran } = await reportOn(altered, `--trace ${sha256(PAGE)}`);
    expect(ran).toMatchObject({ exit: 1, ok: false, records: 11, rows: 11, headline: "The log was tampered with" });
    expect(page).toContain("covers only the 11 records that verified");
    for (const later of ["planted", mailer.did, "after-compromise", ">revoked<"]) expect(page).not.toContain(later);
  });

  it.each([1, 12])("drops all that a stranger signed, from record %i", async (from) => {
    const lines = rewritten(await incidentLog(), from, { by: stranger });
    const { page, ...ran } = await reportOn(lines, `--trace ${sha256(PAGE)}`);
    expect(ran).toMatchObject({ exit: 1, rows: from - 1, headline: "The log is signed by a key that is not trusted" });
    for (const later of [mailer.did, "staging/web", "12:42"]) expect(page.includes(later), later).toBe(false);
  });

  it("says that a torn log could not be fully checked, and reports on the rest", async () => {
    const desk = deskWithLog([]);
    desk.write("custody.jsonl", textOf(await incidentLog()).slice(0, -300));
    const ran = await reportOn([], "", desk);
    expect(ran).toMatchObject({ exit: 2, rows: 21, headline: "The log could not be fully checked" });
  });

  it("shows nothing of a history that its recorder rewrote after a checkpoint", async () => {
    const lines = await incidentLog();
    const desk = deskWithLog(lines);
    desk.write("home/keys/recorder.key", secretPem(seedOf("recorder")));
    await desk.ok("audit import custody.jsonl --recorder recorder", "audit checkpoint -o note");
    desk.write("custody.jsonl", textOf(rewritten(lines, 3, { fields: { status: "planted" } })));
    const { page, ...ran } = await reportOn(lines, "--checkpoint note", desk);
    expect(ran).toMatchObject({ exit: 1, rows: 0, headline: "The log was tampered with" });
    expect(page).toContain("No record could be verified");
  });

  it("holds no arguments from a redacted log, and says what that hides", async () => {
    const desk = deskWithLog((await incidentLog()).map((line) => lineOf(openRecord(line), true)));
    const { page, ...ran } = await reportOn([], `--allow-redacted --trace ${sha256(PAGE)}`, desk);
    expect(ran).toMatchObject({ exit: 0, rows: 22 });
    expect(page).toContain("6 redacted call(s) were not decided again");
    expect(page).toContain("erased or redacted call");
    expect(page).not.toMatch(/staging\/web|prod\/web/);
  });

  it("fails on the findings that are named", async () => {
    const ran = await reportOn(await incidentLog(), "--fail-on replay");
    expect(ran).toMatchObject({
      exit: 1,
      rows: 22,
      headline: expect.stringContaining("sub's key leaked"),
      finding_counts: { replay: 1 },
      page: expect.stringContaining("findings fail this audit: 1 replay"),
    });
  });

  it("keeps every call after a leak and an approved one on a large log, and says exactly what it left out", async () => {
    const lines = await leakLog({ leaked: 24, later: 1100 });
    const { page, rows } = await reportOn(lines);
    expect([lines.length, rows, page.match(/data-findings="after-compromise"/g).length]).toEqual([1131, 1001, 24]);
    expect(page).toMatch(/<tr id="record-1-2" data-results="allowed\|approved"/);
    expect(page.replace(/\s+/g, " ")).toContain(
      "130 left out. Those are 127 calls (allowed), 3 grant records. None has a finding.",
    );
    expect(page).not.toContain("of 24 findings");
  });

  it("counts once the records that two exports share", async () => {
    const lines = await leakLog();
    const desk = deskWithLog(lines);
    desk.write("monday.jsonl", textOf(lines.slice(0, 8)));
    const { page, ...ran } = await reportOn(lines, "monday.jsonl", desk);
    expect(ran).toMatchObject({ exit: 0, rows: lines.length, headline: expect.stringContaining("6 calls") });
    for (const part of ["The key is stopped", "Its records 1 to 8 are counted once, in log 1"])
      expect(page).toContain(part);
  });

  it("writes the same page from a re-saved log, to stdout", async () => {
    const lines = await incidentLog();
    const desk = deskWithLog(lines);
    const { page } = await reportOn(lines, "", desk);
    desk.write("custody.jsonl", gzipSync(`\uFEFF${lines.join("\r\n\r\n")}`));
    const undated = (text: string) => text.replace(/Made by trustchain on .*?</, "");
    expect(undated(await desk.ok(REPORT.replace(" -o report.html", "")))).toBe(undated(page));
  });

  it("numbers the records of several logs, and marks a root that is not trusted", async () => {
    const [lines, ledger] = [await incidentLog(), await newLedger()];
    await present(gateOn(ledger), proofOf(tokenOf(...Array(32).fill({}))));
    const desk = deskWithLog(lines);
    desk.write("deep.jsonl", textOf(await linesOf(ledger)));
    const { page, rows } = await reportOn(lines, "deep.jsonl", desk);
    expect([rows, page.includes(">2:2<"), page.includes(holderAt(32).did)]).toEqual([24, true, true]);
    expect(page).not.toContain("Not a root that");
    const ran = await desk.run("audit report custody.jsonl --root stranger --recorder recorder");
    expect(ran.stdout).toContain("Not a root that this audit trusts");
  });

  it("reports on the home's ledger, empty or not", async () => {
    const desk = deskWithKeys();
    expect(await desk.ok("audit init", "audit report")).toContain("All quiet: there are no records yet");
    await desk.ok("delegate --key root --to coder --action deploy --any-resource");
    expect(await desk.ok("audit report")).toContain("No verified record is a call.");
  });

  it("never overwrites its log, and leaves an old page alone if it cannot start", async () => {
    const lines = await incidentLog();
    const desk = deskWithLog(lines);
    desk.write("report.html", "old");
    expectFailure(await desk.run(REPORT.replace("report.html", "./custody.jsonl")), 2, "is one of the inputs");
    expectFailure(await desk.run(`${REPORT} missing.jsonl`), 2, "cannot read missing.jsonl");
    expectFailure(await desk.run(`${REPORT} --trace missing.html`), 2, "cannot read missing.html");
    expect([desk.read("custody.jsonl"), desk.read("report.html")]).toEqual([textOf(lines), "old"]);
  });
});
