import { readdirSync, readFileSync, renameSync, statSync } from "node:fs";
import { gunzipSync, gzipSync } from "node:zlib";
import { DatabaseSync } from "@photostructure/sqlite";
import { describe, expect, test } from "vitest";
import type { Desk } from "../../support/cli.js";
import { blocks } from "../../support/docs.js";
import { PASSWORD, sql } from "../../support/postgres.js";
import { startGate } from "../../support/served.js";
import { call, filesHolding, linesIn, onEachStore, presentFile, SECRET, sqlite } from "./support.js";

const PRUNE = "audit prune --before now --archive old --key root";
const deploy = (cost: number) => `t --action deploy --arg cost=${cost}`;
const archivesOf = (desk: Desk) => readdirSync(desk.path("old")).map((name) => `old/${name}`);
const unzipped = (desk: Desk, file: string) => String(gunzipSync(readFileSync(desk.path(file))));
const says = (text: string) => ({ message: expect.stringContaining(text) });

onEachStore((store) => {
  test("the rest audits alone, the archives complete it, and what was spent stays spent, over two prunes", async () => {
    const desk = await store.fresh("--budget 10");
    await call(desk, deploy(4), "first.json");
    await call(desk, `t --action login --arg cost=0 --arg password=${SECRET}`);
    await desk.ok("audit checkpoint -o early", "audit export -o before.jsonl");
    expect(await desk.json(PRUNE)).toMatchObject({ exit: 0, moved: { first: 1, last: 3, record: 4 } });
    const [archive] = archivesOf(desk);
    expect(unzipped(desk, archive)).toBe(desk.read("before.jsonl"));
    expect(statSync(desk.path(archive)).mode & 0o777).toBe(0o600);
    expect(await desk.ok("audit export")).not.toContain(SECRET);

    expect(await call(desk, deploy(4), "second.json")).toBe("allowed");
    expect(await desk.json(PRUNE)).toMatchObject({ exit: 0, moved: { first: 4, last: 5, record: 6 } });
    expect([await presentFile(desk, "first.json"), await presentFile(desk, "second.json")]).toEqual([
      "replayed",
      "replayed",
    ]);
    expect([await call(desk, deploy(3)), await call(desk, deploy(2))]).toEqual(["budget_exceeded", "allowed"]);

    await desk.ok("audit checkpoint -o late", "audit export -o after.jsonl");
    for (const audit of ["audit", "audit --root root", "audit verify after.jsonl --root root --recorder recorder"]) {
      const rest = await desk.json(`${audit} --checkpoint late`);
      expect(rest).toMatchObject({ exit: 0, records: 5, logs: [{ pruned: { to: 5 }, checkpoint: 10 }] });
      expect(rest.not_checked.join()).toContain("starts at record 6");
      expect(await desk.json(`${audit} --checkpoint early`)).toMatchObject({ exit: 2, error: { code: "archived" } });
      const whole = await desk.json(`${audit} --archive old --checkpoint early --checkpoint late`);
      expect(whole).toMatchObject({ exit: 0, records: 10, logs: [{ tree_root: rest.logs[0].tree_root }] });
      expect(whole.logs[0].pruned).toBeUndefined();
    }
    const together = "audit verify before.jsonl after.jsonl --recorder recorder --checkpoint early --checkpoint late";
    expect(await desk.json(together)).toMatchObject({ exit: 0, records: 8 });
    expect(await desk.json(PRUNE.replace("now", "1h"))).toMatchObject({ exit: 0, moved: null, resumed: false });
  });

  test("the first release's ledger keeps all that was spent, revoked, paused and frozen, and so does its import", async () => {
    const desk = await store.released();
    const exposure = async () => (await desk.json("audit exposure coder")).tokens;
    const tokens = await exposure();
    await desk.ok(PRUNE, "audit export -o rest.jsonl", "audit import rest.jsonl --recorder recorder --ledger moved.db");
    expect(await exposure()).toEqual(tokens);
    const buy = (cost: number, item = "tea") =>
      `--action buy --arg resource=shop/a --arg item=${item} --arg cost=${cost}`;
    for (const ledger of [desk.env.TRUSTCHAIN_LEDGER, "moved.db"]) {
      desk.env.TRUSTCHAIN_LEDGER = ledger;
      expect(await desk.ok("audit export")).toBe(desk.read("rest.jsonl"));
      expect(await presentFile(desk, "spent.json")).toBe("replayed");
      expect(await call(desk, `coder.token ${buy(0.26)}`)).toBe("budget_exceeded");
      expect(await call(desk, `coder.token ${buy(0, "gold")}`)).toBe("kernel_denied");
      expect(await call(desk, `sub.token ${buy(0)}`)).toBe("paused");
      const look = "revoked.token --passphrase-file passphrase --action look --arg resource=shop/a";
      expect(await call(desk, look)).toBe("link_revoked");
      expect(await call(desk, `coder.token ${buy(0.2)}`)).toBe("allowed");
      await desk.ok("audit checkpoint -o now", "audit --checkpoint now", "audit --archive old --checkpoint checkpoint");
      // Only the root's freeze, which is archived, vouches for this recorder.
      await desk.ok("audit export -o now.jsonl");
      const outsider = await desk.json("audit verify now.jsonl --root home/keys/root.pub", {
        env: { TRUSTCHAIN_HOME: "none" },
      });
      expect(outsider.exit).toBe(0);
      await desk.ok(PRUNE, "audit", "audit --archive old --checkpoint now");
    }
  });

  test("a served gate goes on: a call ends and another is approved across the cut", async () => {
    const desk = await store.fresh("--require-approval login --approvers root");
    const gate = await startGate(desk, "--root root", { home: "home" });
    const ledger = desk.env.TRUSTCHAIN_LEDGER ?? "home/ledger.db";
    Object.assign(desk.env, gate.env, { TRUSTCHAIN_LEDGER: undefined });
    expect(await call(desk, "t --action login")).toBe("approval_required");
    desk.write("prune.sh", `trustchain ${PRUNE} --ledger '${ledger}' --json > pruned.json`);
    await desk.ok("exec --token t --action deploy -- sh prune.sh");
    expect(JSON.parse(desk.read("pruned.json"))).toMatchObject({ moved: { last: 3 }, waiting: 1 });
    await desk.ok("approve --pending --key root --yes");
    expect(await call(desk, "t --action login")).toBe("allowed");
    expect(await desk.json("audit --key root")).toMatchObject({ exit: 0, findings: [], logs: [{ pruned: { to: 3 } }] });
    expect(await desk.json("audit --key root --archive old")).toMatchObject({ exit: 0, findings: [], records: 7 });
    await desk.ok("audit export --key root --evidence --action login -o case.json");
    expect(await desk.json(`${PRUNE} --ledger ${ledger}`)).toMatchObject({ exit: 0, waiting: 0 });
    expect(await call(desk, "t --action deploy")).toBe("allowed");
  });

  test("an archived record is erased in each copy of its archive", async () => {
    const desk = await store.fresh();
    for (const _ of [1, 2]) await call(desk, `t --action login --arg password=${SECRET}`);
    await desk.ok(PRUNE);
    await desk.sh("cp -r old copy");
    const [erase, [file]] = ["audit erase 2 --key root --reason password", archivesOf(desk)];
    expect(await desk.json(erase)).toMatchObject({ exit: 2, error: says(`in the archive ${file.slice(4)}`) });
    expect(await desk.json(`${erase} --archive old`)).toMatchObject({
      exit: 0,
      record: 5,
      file,
      copies: { same: { records: [3] } },
    });
    expect(await desk.json(`${erase} --archive copy`)).toMatchObject({ exit: 0, record: 5 });
    expect(await desk.json(`${erase} --archive old`)).toMatchObject({ exit: 2, error: says("erased already") });
    await desk.ok(`${erase.replace("2", "3")} --archive old`);
    expect(unzipped(desk, file)).not.toContain(SECRET);
    if (store.isFile) expect(await filesHolding(desk, SECRET)).toEqual([]);
    for (const audit of ["audit", "audit --archive old", "audit --archive copy"])
      expect(await desk.json(audit)).toMatchObject({ exit: 0, finding_counts: { erased: 2 } });
  });

  test.runIf(!store.isFile)(
    "a role that may only add records can neither erase nor prune, and records nothing",
    async () => {
      const desk = await store.fresh();
      await call(desk, "t --action deploy");
      const [url, log] = [desk.env.TRUSTCHAIN_LEDGER, await desk.ok("audit export")];
      await sql(url, `${blocks("docs/advanced/postgresql.md", "sql")[0]}\nALTER ROLE gate PASSWORD '${PASSWORD}'`);
      for (const words of [PRUNE, "audit erase 2 --key root --reason r"]) {
        const ran = await desk.json(`${words} --ledger ${url.replace("admin", "gate")}`);
        expect(ran).toMatchObject({ exit: 2, error: says("permission denied") });
      }
      expect([await desk.ok("audit export"), desk.exists("old")]).toEqual([log, false]);
    },
  );

  test("pruning, and not erasing, gives a ledger a version that a release without it refuses", async () => {
    const desk = await store.fresh();
    const version = async () => {
      if (!store.isFile)
        return (await sql(desk.env.TRUSTCHAIN_LEDGER, "SELECT version FROM trustchain.ledger"))[0].version;
      const database = new DatabaseSync(desk.path("home/ledger.db"));
      const { user_version } = database.prepare("PRAGMA user_version").get();
      database.close();
      return user_version;
    };
    await call(desk, "t --action deploy");
    await desk.ok("audit erase 2 --key root --reason r");
    const schema = store.isFile ? 2 : 1;
    expect(await version()).toBe(schema);
    await desk.ok(PRUNE, PRUNE);
    expect(await version()).toBe(1000 + schema);
  });
});

/** Records 1 to 3 and 4 to 5 are in two archives, and 6 and 7 remain. */
async function prunedTwice() {
  const desk = await sqlite.fresh();
  desk.write("page.html", "poison");
  await call(desk, "t --action login --input page.html");
  await call(desk, "t --action deploy");
  await desk.ok(PRUNE);
  await call(desk, "t --action deploy");
  await desk.ok(PRUNE);
  await call(desk, "t --action deploy");
  return desk;
}

test("each question says where it starts, and answers for the whole history with --archive", async () => {
  const desk = await prunedTwice();
  const numbers = async (words: string) => (await desk.json(words)).records.map(({ seq }) => seq);
  for (const question of ["log", "log --agent coder", "exposure coder", "trace page.html", "show 7"]) {
    expect(await desk.run(`audit ${question}`)).toMatchObject({
      status: 0,
      stderr: expect.stringContaining("starts at record 6"),
    });
    expect((await desk.run(`audit ${question} --archive old`)).stderr).not.toContain("starts at");
  }
  expect(await numbers("audit log")).toEqual([6, 7]);
  expect(await numbers("audit log --agent coder")).toEqual([7]);
  expect(await numbers("audit log --agent coder --archive old")).toEqual([1, 2, 3, 5, 7]);
  expect((await desk.json("audit trace page.html --archive old")).calls).toMatchObject([{ seq: 2 }]);
  expect(await desk.ok("audit show 7")).toContain("Authorised by");
  expect(await desk.json("audit show 5")).toMatchObject({ exit: 2, error: says(archivesOf(desk)[1].slice(4)) });
  expect((await desk.json("audit show 5 --archive old")).record.action).toBe("deploy");
  await desk.ok("audit report -o rest.html", "audit report --archive old -o whole.html");
  expect(desk.read("rest.html")).toContain("starts at record 6");

  for (const [flags, records] of [
    ["", [7]],
    ["--archive old", [1, 3, 5, 7]],
  ]) {
    await desk.ok(`audit export --evidence --action deploy ${flags} -o case.json`);
    expect(await numbers("audit verify case.json --root root --recorder recorder")).toEqual(records);
  }
  await desk.ok(
    "audit export --archive old -o whole.jsonl",
    "audit import whole.jsonl --recorder recorder --ledger whole.db",
  );
  expect(await numbers("audit log --ledger whole.db")).toEqual([1, 2, 3, 4, 5, 6, 7]);
});

describe("an archive is named when it is", () => {
  const edit = (change: (lines: string[]) => string[]) => (desk: Desk, file: string) =>
    desk.write(file, gzipSync(`${change(unzipped(desk, file).trimEnd().split("\n")).join("\n")}\n`));
  const bare = (line: string) => JSON.stringify({ ...JSON.parse(line), attachment: undefined });

  test.for([
    ["missing", 2, (desk, file) => renameSync(desk.path(file), desk.path("gone"))],
    ["cut short", 2, (desk, file) => desk.write(file, readFileSync(desk.path(file)).subarray(0, -20))],
    ["short of its last record", 2, edit((lines) => lines.slice(0, -1))],
    ["longer", 2, edit((lines) => [...lines, lines[0]])],
    ["short of its first record", 1, edit((lines) => lines.slice(1))],
    ["edited", 1, edit((lines) => lines.map((line) => line.replace('"deploy"', '"status"')))],
    ["stripped of its arguments", 2, edit((lines) => lines.map(bare))],
  ] as const)("%s", async ([, exit, damage]) => {
    const desk = await prunedTwice();
    const [, file] = archivesOf(desk);
    damage(desk, file);
    expect(await desk.json("audit --archive old")).toMatchObject({ exit, error: says(file) });
    expect((await desk.json("audit")).exit).toBe(0);
  });
});

test("a pruned export gives the same result however it was saved", async () => {
  const desk = await prunedTwice();
  await desk.ok("audit export -o log", "audit export --redact -o redacted");
  const lines = linesIn(desk, "log");
  desk.write("indented", lines.map((line) => JSON.stringify(JSON.parse(line), null, 2)).join("\n"));
  desk.write("windows", Buffer.from(`\ufeff${lines.join("\r\n\r\n")}\r\n`, "utf16le"));
  desk.write("zipped", gzipSync(desk.read("log")));
  for (const log of ["indented", "windows", "zipped", "redacted --allow-redacted"])
    expect(await desk.json(`audit verify ${log} --recorder recorder`)).toMatchObject({ exit: 0, records: 2 });
});

test("nothing is moved for a stranger, a ledger that fails its audit, or a folder that cannot be written", async () => {
  const desk = await sqlite.fresh();
  await call(desk, "t --action deploy");
  const log = await desk.ok("audit export");
  desk.write("file", "");
  for (const [words, exit, cause] of [
    [PRUNE.replace("root", "stranger"), 1, "only a root may prune"],
    [`${PRUNE.replace("root", "stranger")} --root stranger`, 1, "wrongly-allowed"],
    [PRUNE.replace("old", "file/old"), 2, "cannot write the archive"],
    [PRUNE.replace("now", "2999-01-01"), 2, "in the future"],
    ["audit prune --before 6m --archive old --key root", 2, "give months and years as days"],
    ["audit prune --before 1y --archive old --key root", 2, "give months and years as days"],
    ["audit prune --archive old --key root", 2, "--before is required"],
    ["audit --archive typo", 2, "cannot read the archives in typo"],
  ] as const)
    expect(await desk.json(words)).toMatchObject({ exit, error: says(cause) });
  expect([await desk.ok("audit export"), archivesOf(desk)]).toEqual([log, []]);
});
