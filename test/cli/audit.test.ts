import { createHash } from "node:crypto";
import { appendFileSync, cpSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { DatabaseSync } from "@photostructure/sqlite";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { packLine, unpackLine } from "../../src/ledger/stores/packed-line.js";
import { Desk, inTurn, newDesk } from "../support/cli.js";
import { expectFailure } from "./story.js";

const HOSTILE = '=HYPERLINK("x"),\x1b[2J\n';
const TRUST = "--root root --recorder recorder";
const made = new Desk();
let dids: Record<string, string>;

/** 1, 2: tokens. 3, 4: coder's deploy and its outcome. 5: sub's status. 6: its replay. 7: a forgery. 8: out of scope. */
beforeAll(async () => {
  dids = await made.keys("root", "coder", "sub");
  await made.ok(
    "delegate --key root --to coder --action deploy --read status --resource staging/* --depth 1 -o coder.token",
    "attenuate coder.token --to sub --action status --max-uses 3 -o sub.token",
    "exec --token coder.token --root root --action deploy --arg resource=staging/web -- true",
    "audit checkpoint -o early",
    "invoke sub.token --action status --arg resource=staging/secret -o proof.json",
    ["invoke", "sub.token", "--action", HOSTILE, "--force", "-o", "odd.json"],
  );
  made.write("forged.json", made.read("proof.json").replaceAll("staging/secret", "staging/other"));
  await made.run("verify proof.json proof.json forged.json odd.json --root root --record");
  await made.ok("audit export -o log", "audit checkpoint -o late");
});
afterAll(() => made.remove());

function copy() {
  const desk = newDesk();
  cpSync(made.folder, desk.folder, { recursive: true });
  return desk;
}

const numbers = async (desk: Desk, line: string) =>
  (await desk.json(`audit log ${line}`)).records.map(({ seq }) => seq);

describe("audit verify", () => {
  test("names an edited record, and needs a trusted recorder", async () => {
    const desk = copy();
    desk.write("edited", desk.read("log").replace('"replayed"', '"allowed"'));
    expect(await desk.json(`audit verify edited ${TRUST}`)).toMatchObject({
      exit: 1,
      records: 5,
      error: { record: 6 },
    });
    expect(await desk.json("audit verify log --root root")).toMatchObject({
      exit: 1,
      error: { code: "untrusted_recorder" },
    });
    expectFailure(await desk.run("audit verify log"), 2, "say whom to trust");
  });

  test("a checkpoint shows a cut tail; a torn line is reported with the rest", async () => {
    const desk = copy();
    desk.write("cut", desk.read("log").split("\n").slice(0, 6).join("\n"));
    desk.write("torn", desk.read("log").slice(0, -40));
    expect(await desk.json(`audit verify cut ${TRUST} --checkpoint early`)).toMatchObject({ exit: 0 });
    expect(await desk.json(`audit verify cut ${TRUST} --checkpoint early --checkpoint late`)).toMatchObject({
      exit: 1,
      error: { code: "tail_cut" },
    });
    expect(await desk.json(`audit verify torn ${TRUST}`)).toMatchObject({
      exit: 2,
      records: 7,
      finding_counts: { replay: 1 },
    });
    expect(
      await desk.json(`audit verify - ${TRUST} --checkpoint late`, { input: gzipSync(desk.read("log")) }),
    ).toMatchObject({ exit: 0 });
  });

  test("--fail-on chooses the findings that fail it", async () => {
    const exits = await inTurn(
      ["replay", "any", "no-outcome", "none", "typo"],
      async (word) => (await made.json(`audit --fail-on ${word}`)).exit,
    );
    expect(exits).toEqual([1, 1, 0, 0, 2]);
  });

  test.each([
    ["missing", "no such file"],
    ["home", "illegal operation on a directory"],
    ["home/ledger.db", "is a ledger"],
    ["proof.json", "is a token, a proof or a key"],
    ["coder.token", "is a token, a proof or a key"],
    ["late", "not a custody log"],
    ["log --checkpoint log", "not a checkpoint"],
  ])("%s is named for what it is", async (operands, cause) => {
    expectFailure(await made.run(`audit verify ${operands} ${TRUST}`), 2, cause);
  });

  test("a redacted log verifies only when that is accepted", async () => {
    const desk = copy();
    await desk.ok("audit export --redact -o thin");
    expect(desk.read("thin")).not.toContain("staging/secret");
    expect(await desk.json(`audit verify thin ${TRUST}`)).toMatchObject({ exit: 2, error: { code: "redacted" } });
    expect(await desk.json(`audit verify thin ${TRUST} --allow-redacted --checkpoint late`)).toMatchObject({ exit: 0 });
  });

  test("two gates' logs together show one proof spent at both", async () => {
    const desk = copy();
    await desk.ok(
      "audit init --ledger b.db",
      "verify proof.json --root root --record --ledger b.db",
      "audit export --ledger b.db -o b",
    );
    expect(await desk.json(`audit verify log b ${TRUST} --fail-on double-spend`)).toMatchObject({
      exit: 1,
      finding_counts: { "double-spend": 1 },
    });
  });
});

describe("audit log", () => {
  test.each([
    ["--agent coder", [1, 3]],
    ["--agent sub", [2, 5, 6, 8]],
    ["--agent sub --full", [2, 5, 6, 8]],
    ["--agent sub --quick", [2, 5, 6, 8]],
    [`log ${TRUST} --agent coder --descendants`, [1, 2, 3, 5, 6, 8]],
    ["--action deploy,status --verdict refused", [6, 7]],
    ["--verdict replayed", [6]],
    ["--token sub.token --verdict allowed", [5]],
    ["--since 1h --verdict allowed", [3, 5]],
    ["--until 2020-01-01", []],
  ])("%s", async (filter, expected) => {
    expect(await numbers(made, filter)).toEqual(expected);
  });

  test.each(["--since tuesday", "--until 2030-02-30", "--verdict fine", "--descendants", "--since 1h --until 2h"])(
    "%s is an error",
    async (filter) => {
      expect(await made.json(`audit log ${filter}`)).toMatchObject({ exit: 2, error: { code: "usage" } });
    },
  );

  test("an agent's text stays text in each format", async () => {
    const [table, csv, jsonl] = await inTurn(["table", "csv", "jsonl"], (format) =>
      made.ok(`audit log --format ${format}`),
    );
    for (const text of [table, csv, jsonl]) expect(text).not.toContain("\x1b");
    expect([table, csv, jsonl].map((text) => text.trimEnd().split("\n").length)).toEqual([9, 9, 8]);
    expect(csv).toContain(`,"'=HYPERLINK(""x""),\\u001b[2J\\u000a",`);
    expect(JSON.parse(jsonl.split("\n")[7]).action).toBe(HOSTILE);
    expect(JSON.parse(jsonl.split("\n")[6])).toMatchObject({ agent: null, claimed_agent: dids.sub, args: null });
  });

  test("nothing from an altered record on is shown, with or without the index", async () => {
    const desk = copy();
    const db = new DatabaseSync(desk.path("home/ledger.db"));
    const { line: stored } = db.prepare("SELECT line FROM records WHERE seq = 6").get();
    db.prepare("UPDATE records SET line = ? WHERE seq = 6").run(
      packLine(unpackLine(stored).replace('"replayed"', '"allowed"')),
    );
    db.close();
    for (const flag of ["", "--quick"]) {
      expect(await desk.json(`audit log --agent sub ${flag}`)).toMatchObject({
        exit: 1,
        records: [{ seq: 2 }, { seq: 5 }],
        error: { record: 6 },
      });
    }
    expect(await desk.json("audit show 6")).toEqual({
      exit: 1,
      ok: false,
      error: expect.objectContaining({ record: 6 }),
    });
    const stranger = { env: { TRUSTCHAIN_HOME: desk.path("none") } };
    const line = `audit log --ledger home/ledger.db --agent ${dids.sub} --root ${dids.root}`;
    expect(await desk.json(line, stranger)).toMatchObject({
      exit: 1,
      records: [],
      error: { code: "untrusted_recorder" },
    });
  });

  test.each(["", "log"])("--follow %s lists new records, and stops at one that does not verify", async (log) => {
    const desk = copy();
    const child = desk.start(`audit log ${log} ${TRUST} --follow --format jsonl`);
    onTestFinished(() => void child.kill());
    let text = "";
    child.stdout.on("data", (chunk) => {
      text += chunk;
    });
    const sees = (count: number) =>
      vi.waitFor(() => expect(text.split("\n")).toHaveLength(count + 1), { timeout: 30_000 });
    const ship = async () =>
      appendFileSync(desk.path("log"), `${(await desk.ok("audit export")).trimEnd().split("\n").at(-1)}\n`);
    await sees(8);
    await desk.ok("revoke sub.token --key root");
    await ship();
    await sees(9);
    await desk.ok("pause --recorder sub");
    await ship();
    await vi.waitFor(() => expect(child.exitCode).toBe(1), { timeout: 30_000 });
    await sees(9);
  });
});

test("audit show gives the chain behind a call, and none behind a forgery", async () => {
  const links = [{ issuer_name: "root" }, { issuer_name: "coder", delegate_name: "sub" }];
  expect(await made.json(`audit show 5 log ${TRUST}`)).toMatchObject({
    record: { verdict: "allowed" },
    root_did: dids.root,
    links,
  });
  expect(await made.json("audit show 7")).toMatchObject({ record: { agent: null }, links: [] });
  expectFailure(await made.run("audit show 9"), 2, "there is no record 9");
});

test("audit exposure says what a key did and can do, and its command ends that", async () => {
  const desk = copy();
  const exposure = await desk.json("audit exposure coder --since 1h");
  expect(exposure).toMatchObject({
    delegated_to: [dids.sub],
    tokens: [
      { relation: "holds", standing: "live" },
      { relation: "issued", standing: "live", remaining: { uses: 2 } },
    ],
    not_checked: [expect.stringContaining("never saw are unknown")],
  });
  expect(exposure.calls.map(({ seq }) => seq)).toEqual([3, 5, 6, 8]);
  expect((await desk.sh(exposure.revoke[0])).status).toBe(0);
  expect(await desk.ok("audit exposure coder")).toMatch(
    /can still do\n {2}nothing.*\n\nTo end it\n {2}it is revoked already/,
  );
  expect((await desk.json("audit exposure coder --since 30m")).revoke).toEqual([]);
  expect((await desk.json("audit exposure coder --since 2h")).revoke).toHaveLength(1);
  expect((await desk.json("audit --root root")).finding_counts["after-compromise"]).toBe(2);
});

describe("evidence", () => {
  const check = (desk: Desk, flags = "") =>
    desk.json(`audit verify case.json --root home/keys/root.pub --recorder home/keys/recorder.pub ${flags}`, {
      env: { TRUSTCHAIN_HOME: desk.path("none") },
    });

  test("holds only the chosen records and what they need, and an outsider can check it", async () => {
    const desk = copy();
    await desk.ok("audit export --action deploy --evidence -o case.json");
    expect((await check(desk, "--checkpoint late")).records.map(({ seq }) => seq)).toEqual([1, 3, 4]);
    expect(await check(desk, "--checkpoint early")).toMatchObject({ exit: 2 });
    await desk.ok(`audit export log ${TRUST} --checkpoint late --agent sub --evidence --redact -o case.json`);
    expect(desk.read("case.json")).not.toContain("staging/secret");
    desk.write("case.json", JSON.stringify(JSON.parse(desk.read("case.json")), null, 2).replaceAll("\n", "\r\n"));
    expect(await check(desk)).toMatchObject({
      exit: 0,
      not_checked: expect.arrayContaining([expect.stringContaining("completeness")]),
    });
    expectFailure(await desk.run("audit export --agent sub"), 2, "--agent needs --evidence");
  });

  test.each([
    ["a verdict", (text) => text.replace('"replayed"', '"allowed"'), "record_altered"],
    ["an argument", (text) => text.replace("staging/secret", "staging/public"), "record_altered"],
    ["an inclusion proof", (text) => text.replace(/("inclusion":\[")\w+/, `$1${"0".repeat(64)}`), "not_included"],
    ["the checkpoint", (text) => text.replace("\\n8\\n", "\\n9\\n"), "not_included"],
    ["its signature", (text) => text.replace(/(— \S+ .{20}).{8}/, "$1AAAAAAAA"), "checkpoint_unsigned"],
  ])("with %s changed, it fails and shows nothing", async (_, change, code) => {
    const desk = copy();
    await desk.ok("audit export --agent sub --evidence -o case.json");
    desk.write("case.json", change(desk.read("case.json")));
    expect(await check(desk)).toMatchObject({ exit: 1, records: [], error: { code } });
  });
});

test("audit import fills only an empty ledger, from a log that passes, and what was spent stays spent", async () => {
  const desk = copy();
  desk.write("edited", desk.read("log").replace('"replayed"', '"allowed"'));
  expect([(await desk.json(`audit import edited ${TRUST} --ledger new.db`)).exit, desk.exists("new.db")]).toEqual([
    1,
    false,
  ]);
  await desk.ok("audit init --ledger new.db", `audit import log ${TRUST} --ledger new.db`);
  expect(await desk.ok("audit checkpoint --ledger new.db")).toBe(desk.read("late"));
  expect(await desk.json("verify proof.json --root root --record --ledger new.db")).toMatchObject({
    error: { code: "replayed" },
  });
  expectFailure(await desk.run(`audit import log ${TRUST} --ledger new.db`), 2, "only into an empty one");
});

test("audit add brings in a revocation made elsewhere", async () => {
  const desk = copy();
  await desk.ok("revoke sub.token --key root --no-record --list list", "revoke --seal --key root --list list");
  expect(await desk.json("audit add list")).toMatchObject({ records: [9] });
  expect(await desk.json("verify proof.json --root root")).toMatchObject({ error: { code: "link_revoked" } });
});

test("audit trace follows a poisoned page through three agents and two logs", async () => {
  const desk = newDesk();
  const agents = await desk.keys("root", "reader", "planner", "mailer");
  for (const name of ["reader", "planner", "mailer"])
    await desk.ok(`delegate --key root --to ${name} --action work --any-resource -o ${name}.token`);
  await desk.ok("audit init --ledger b.db");
  const work = async (name: string, flags: string, output: string) =>
    desk.write(
      output,
      await desk.ok(`exec --token ${name}.token --root root --action work ${flags} -- echo ${output}`),
    );
  await work("reader", "", "page");
  await work("reader", "--input page", "summary");
  await work("planner", "--input summary --ledger b.db", "plan");
  await work("mailer", "--input reader.token", "unrelated");
  await work("mailer", `--input ${createHash("sha256").update("plan\n").digest("hex")}`, "mail");
  await desk.ok("audit export -o a", "audit export --ledger b.db -o b");
  const { calls, not_checked } = await desk.json(`audit trace page a b ${TRUST}`);
  expect(calls).toMatchObject([
    { agent: agents.reader, distance: 0, log: 0, seq: 4 },
    { agent: agents.reader, distance: 1, after: null },
    { agent: agents.planner, distance: 2, log: 1, after: { log: 0, seq: 6 } },
    { agent: agents.mailer, distance: 3, seq: 10, after: { log: 1, seq: 2 } },
  ]);
  expect(not_checked[0]).toContain("declared inputs only");
  expect(await desk.ok("audit trace mailer.token")).toContain("0 call(s)");
});

test("audit log --finding lists each record with that finding, and evidence takes no --fail-on", async () => {
  const desk = copy();
  const found = (await desk.json("audit")).findings.filter(({ type }) => type === "replay");
  expect(found).toHaveLength(1);
  expect((await desk.json("audit log --finding replay,flagged")).records).toMatchObject([{ seq: found[0].record }]);
  await desk.ok("audit export --agent sub --evidence -o case.json");
  expectFailure(await desk.run(`audit verify case.json ${TRUST} --fail-on any`), 2, "need a whole log");
});
