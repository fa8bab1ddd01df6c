import { copyFileSync, readdirSync } from "node:fs";
import { DatabaseSync } from "@photostructure/sqlite";
import { describe, expect, test } from "vitest";
import { eraseRecord } from "../../../src/audit/retention/erase.js";
import { writeJson } from "../../../src/core/json/write.js";
import { ERASURE } from "../../../src/core/statements/retention.js";
import { revokeKey } from "../../../src/core/statements/revocation.js";
import { Recorder } from "../../../src/ledger/recorder.js";
import { lineOf, openRecord } from "../../../src/ledger/records/record.js";
import { storeErasure } from "../../../src/oversight/erasure.js";
import { NOW, proofOf, root, stranger, tokenOf } from "../../support/core.js";
import {
  auditLog,
  gateOn,
  linesOf,
  newLedger,
  present,
  recorder,
  recordRevocation,
  smallLog,
} from "../../support/custody.js";
import { startGate } from "../../support/served.js";
import { call, filesHolding, onEachStore, presentFile, SECRET, sqlite } from "./support.js";

const LOGIN = `t --action login --arg password=${SECRET}`;
const erase = (seq: number, key = "root") => `audit erase ${seq} --key ${key} --reason 'it held a password'`;

onEachStore((store) => {
  test("the audit passes and names the root, checkpoints match, and what was spent stays spent", async () => {
    const desk = await store.fresh("--budget 10");
    await call(desk, `${LOGIN} --arg cost=8`, "spent.json");
    await desk.ok("audit checkpoint -o before", "audit export -o before.jsonl");
    expect(await desk.json(erase(2))).toMatchObject({ exit: 0, erased: 2, record: 3, scrubbed: store.isFile });

    const root = (await desk.json("key show root")).did;
    const message = `${root} ordered record 2 erased, in record 3, so the call was not decided again: it held a password`;
    await desk.ok("audit export -o after.jsonl");
    expect(desk.read("after.jsonl")).not.toContain(SECRET);
    for (const audit of ["audit", "audit --root root", "audit verify after.jsonl --recorder recorder"]) {
      expect(await desk.json(`${audit} --checkpoint before`)).toMatchObject({
        exit: 0,
        findings: [{ type: "erased", record: 2, message }],
        logs: [{ checkpoint: 2, counts: { erased: 1, redacted: 0 } }],
      });
    }
    for (const logs of ["before.jsonl after.jsonl", "after.jsonl before.jsonl"])
      expect(await desk.json(`audit verify ${logs} --recorder recorder`)).toMatchObject({
        exit: 0,
        records: 3,
        finding_counts: { erased: 1 },
      });
    expect(await desk.ok("audit show 2")).toMatch(/arguments +erased/);
    await desk.ok("audit import after.jsonl --recorder recorder --ledger moved.db", "audit report -o report.html");
    await desk.ok("audit export --evidence --agent coder -o case.json");
    expect((await desk.json("audit verify case.json --recorder recorder")).records.at(-1).kind).toBe("erasure");
    expect(await presentFile(desk, "spent.json")).toBe("replayed");
    expect(await call(desk, "t --action login --arg cost=3")).toBe("budget_exceeded");
  });

  test("it refuses a stranger, and a record with nothing to erase, and records nothing", async () => {
    const desk = await store.fresh();
    await call(desk, LOGIN);
    expect(await desk.json(erase(2, "stranger"))).toMatchObject({ exit: 1, error: { code: "not_authorised" } });
    await desk.ok(erase(2));
    for (const [words, cause] of [
      [erase(1), "nothing to erase"],
      [erase(2), "erased already, by record 3"],
      [erase(0), "there is no record 0"],
      [erase(9), "there is no record 9"],
      ["audit erase 2 --key root", "--reason is required"],
    ])
      expect(await desk.json(words)).toMatchObject({ exit: 2, error: { message: expect.stringContaining(cause) } });
    expect((await desk.json("audit")).records).toBe(3);
  });

  test("every call in the first release's ledger can be erased", async () => {
    const desk = await store.released();
    const calls = (await desk.json("audit log")).records.filter(({ kind }) => kind === "action");
    for (const { seq } of calls) await desk.ok(erase(seq));
    const audit = await desk.json("audit --checkpoint checkpoint");
    expect(audit).toMatchObject({ exit: 0, finding_counts: { erased: calls.length } });
    expect(await presentFile(desk, "spent.json")).toBe("replayed");
  });
});

test("it names a request's retry, a replay, refused junk, a call that shares one value, and a token", async () => {
  const desk = await sqlite.fresh("--require-approval login --approvers root");
  const asked = `${LOGIN} --arg user=ann`;
  expect(await call(desk, asked)).toBe("approval_required");
  await desk.ok("approve --pending --key root --yes");
  expect([await call(desk, asked), await presentFile(desk, "proof.json")]).toEqual(["allowed", "replayed"]);
  await call(desk, `t --action deploy --arg 'command=login -p ${SECRET}'`);
  await call(desk, "t --action deploy --arg user=ann");
  await desk.ok(`delegate --key root --to coder --action login --any-resource --intent 'use ${SECRET}' -o other`);
  desk.write(
    "junk",
    JSON.stringify({ invocation: { args: { user: "ann", password: SECRET } }, invoker_public_key: "" }),
  );
  expect(await presentFile(desk, "junk")).toBe("malformed");
  const { stdout, stderr } = await desk.run(`--json ${erase(2)}`);
  expect(JSON.parse(stdout).copies).toEqual({
    same: { count: 3, records: [4, 5, 9] },
    values: [{ argument: "password", erasable: { count: 1, records: [6] }, signed: { count: 1, records: [8] } }],
  });
  expect(stdout + stderr).not.toContain(SECRET);
  expect((await desk.run(erase(4))).stderr).toContain("the same arguments are still in record(s) 5, 9");
});

test("it names a message that quotes a value, where the proof was too large to keep", async () => {
  const [ledger, token] = [await newLedger(), tokenOf({ resource: "staging/*" })];
  const proofs = ["", "x".repeat(70_000)].map((pad) => proofOf(token, { args: { resource: SECRET, pad } }));
  await present(gateOn(ledger), ...proofs);
  const { copies } = await eraseRecord({ ledger, recorder }, root, { seq: 2, reason: "r" });
  expect(copies.values).toMatchObject([{ argument: "resource", erasable: { records: [3] } }]);
  await eraseRecord({ ledger, recorder }, root, { seq: 3, reason: "r" });
  expect((await linesOf(ledger)).join()).not.toContain(SECRET);
});

test("an erased call no longer waits for a human, and its retry does", async () => {
  const desk = await sqlite.fresh("--require-approval login --approvers root");
  await call(desk, LOGIN);
  await desk.ok(erase(2));
  const { stdout, stderr } = await desk.run("approve --pending --key root --yes");
  expect(stdout + stderr).not.toContain("too large");
  expect(await call(desk, LOGIN)).toBe("approval_required");
  await desk.ok("approve --pending --key root --yes");
  expect(await call(desk, LOGIN)).toBe("allowed");
});

describe("the bytes leave a SQLite ledger's files", () => {
  test.each([
    ["a short argument, in a page that has split since", 1],
    ["one that fills many pages", 3000],
  ])("%s, while a gate has the ledger open", async (_, times) => {
    const desk = await sqlite.fresh();
    const gate = await startGate(desk, "--root root", { home: "home" });
    const viaGate = async (words: string) => {
      await desk.ok(`invoke ${words} --force -o proof.json`);
      return presentFile(desk, "proof.json", gate.flags);
    };
    await viaGate(`t --action login --arg password=${SECRET.repeat(times)}`);
    await desk.ok("audit");
    for (let count = 0; count < 8; count++) await viaGate("t --action deploy");
    expect(await filesHolding(desk, SECRET)).toContain("home/ledger.db");
    await desk.ok(erase(2));
    expect(await filesHolding(desk, SECRET)).toEqual([]);
    expect(await viaGate("t --action deploy")).toBe("allowed");
    expect(await filesHolding(desk, SECRET)).toEqual([]);
  });

  test("through a served gate, which takes only a root's word", async () => {
    const desk = await sqlite.fresh();
    const gate = await startGate(desk, "--root home/keys/root.pub");
    await desk.ok(`invoke ${LOGIN} -o proof.json`, `verify proof.json --record ${gate.flags}`);
    const { ledger, id } = { ...(await desk.json(`audit ${gate.flags} --key root`)).logs[0], id: "0".repeat(64) };
    const statement = ERASURE.sign(stranger, { ledger, seq: 2, id, reason: "r" }, Date.now()).wire;
    const body = JSON.stringify({ nonce: "n".repeat(16), statement });
    expect((await fetch(`${gate.url}/v1/erasures`, { method: "POST", body })).status).toBe(403);
    expect(await filesHolding(desk, SECRET, "gate")).not.toEqual([]);
    expect(await desk.json(`${erase(2)} ${gate.flags}`)).toMatchObject({ exit: 0, scrubbed: true });
    expect(await filesHolding(desk, SECRET, "gate")).toEqual([]);
    expect(await desk.json(`audit ${gate.flags} --key root`)).toMatchObject({ exit: 0, finding_counts: { erased: 1 } });
  });

  test("or it fails, and a second run finishes with no second record", async () => {
    const desk = await sqlite.fresh();
    await call(desk, LOGIN);
    const reader = new DatabaseSync(desk.path("home/ledger.db"));
    reader.exec("BEGIN; SELECT count(*) FROM records");
    expect(await desk.json(erase(2))).toMatchObject({
      exit: 2,
      record: 3,
      error: { message: expect.stringContaining("may still be on the disk") },
    });
    expect(await filesHolding(desk, SECRET)).not.toEqual([]);
    reader.exec("COMMIT");
    expect(await desk.json(erase(2))).toMatchObject({ exit: 0, record: 3, scrubbed: true });
    expect(await filesHolding(desk, SECRET)).toEqual([]);
    reader.close();
  });
});

describe("an attachment that a gate dropped is still redacted", () => {
  const terms = [{ key: root.did, role: "root", until: NOW + 1 }] as const;

  test.for([
    ["on a root's word", {}, undefined],
    ["on a stranger's word", { by: stranger }, "redacted"],
    ["on a root's word about another record", { seq: 6 }, "redacted"],
    ["on a root's word about another record of that number", { id: "0".repeat(64) }, "redacted"],
    ["on the word of a root whose term had ended", { terms }, "redacted"],
    ["on the word of a root that had revoked itself", { revoked: true }, "redacted"],
  ] as const)("unless it holds: %s", async ([, given, code]) => {
    const { ledger, lines } = await smallLog();
    const { by = root, seq = 2, id = openRecord(lines[seq - 1]).id, terms, revoked } = given as never;
    if (revoked) await recordRevocation(ledger, revokeKey(root, root.did, { now: NOW }));
    const statement = writeJson(ERASURE.sign(by, { ledger: ledger.id, seq, id, reason: "r" }, NOW).wire);
    await new Recorder(ledger, recorder, () => NOW + 5).transact(({ add }) => add({ kind: "erasure", statement }));
    const log = (await linesOf(ledger)).with(1, lineOf(openRecord(lines[1]), true));
    expect((await auditLog(log, { terms })).error?.code).toBe(code);
  });
});

test("a ledger takes an erasure only of its own record, and only once", async () => {
  const { ledger, lines } = await smallLog();
  const fields = { ledger: ledger.id, seq: 2, id: openRecord(lines[1]).id, reason: "r" };
  const store = (change: object) =>
    storeErasure({ ledger, recorder }, ERASURE.sign(root, { ...fields, ...change }, NOW));
  await expect(store({ ledger: "other" })).rejects.toMatchObject({ code: "not_authorised" });
  await expect(store({ seq: 4 })).rejects.toMatchObject({ code: "not_authorised" });
  expect(await linesOf(ledger)).toEqual(lines);
  expect(await store({})).toEqual({ record: 7, scrubbed: true });
  await expect(store({})).rejects.toMatchObject({ code: "usage" });
});

test("a reason that repeats the secret is refused, and nothing is recorded", async () => {
  const desk = await sqlite.fresh();
  await call(desk, LOGIN);
  const refused = await desk.run(`audit erase 2 --key root --reason 'it held ${SECRET}'`);
  expect(refused).toMatchObject({ status: 2, stderr: expect.stringContaining('repeats the value of "password"') });
  expect(refused.stderr).not.toContain(SECRET);
  expect(await desk.json(erase(2))).toMatchObject({ exit: 0, record: 3 });
});

test("a person's address is found where it is a key, and a field's name is not looked for", async () => {
  const [ledger, token] = [await newLedger(), tokenOf()];
  const calls = [
    { users: { "ann@example.com": { verified: true } } },
    { text: "write to ann@example.com" },
    { other: { "ann@example.com": 1 } },
    { text: "verified" },
  ];
  for (const args of calls) await present(gateOn(ledger), proofOf(token, { args }));
  const { copies } = await eraseRecord({ ledger, recorder }, root, { seq: 2, reason: "r" });
  expect(copies.values).toMatchObject([{ argument: "users", erasable: { records: [3, 4] } }]);
});

test("erasing from an archive removes the draft of it that a killed erasure left", async () => {
  const desk = await sqlite.fresh();
  await call(desk, LOGIN);
  await desk.ok("audit prune --before now --archive old --key root");
  const [name] = readdirSync(desk.path("old"));
  copyFileSync(desk.path(`old/${name}`), desk.path(`old/.${name}.1234.tmp`));
  await desk.ok(`${erase(2)} --archive old`);
  expect(readdirSync(desk.path("old"))).toEqual([name]);
});
