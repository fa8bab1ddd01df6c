/** What the trust file means to the commands that do not verify. */
import { expect, test } from "vitest";
import { deskWithChain, expectFailure } from "../cli/story.js";
import type { Desk } from "../support/cli.js";
import { root, signer } from "../support/core.js";

const inHours = (hours: number) => new Date(Date.now() + hours * 3_600_000).toISOString();
const ROOT = { name: "chief", key: root.publicKey, roles: ["root"] };
const ALICE = { name: "alice", key: signer("alice").publicKey };
const MINT = "delegate --key root --to coder --read status --any-resource --depth 1 --ttl 2h -o new.token";

function trust(desk: Desk, ...keys: object[]) {
  desk.write("trust.json", JSON.stringify({ version: 1, keys }));
}

test.for([
  [{}, false],
  [{ until: inHours(3) }, false],
  [{ until: inHours(1) }, true],
  [{ until: inHours(-1) }, true],
  [{ from: inHours(1) }, true],
] as const)("a token or a seal warns if its root's term does not cover it, case %#", async ([term, warns]) => {
  const desk = deskWithChain();
  trust(desk, { ...ROOT, ...term });
  desk.write("revoked.jsonl", "");
  for (const line of [MINT, "revoke --seal --key root --list revoked.jsonl --ttl 2h"]) {
    const { status, stderr } = await desk.run(`${line} --trust trust.json`);
    expect([status, stderr.includes("is a root only")], stderr).toEqual([0, warns]);
  }
});

test("spawn knows its names, and its helper finds it from another folder", async () => {
  const desk = deskWithChain();
  trust(desk, ROOT, ALICE);
  const allow = [{ actions: ["status"], class: "read" }];
  desk.write("plain.json", JSON.stringify({ version: 1, allow }));
  desk.write("asks.json", JSON.stringify({ version: 1, allow, require_approval: ["status"], approvers: ["alice"] }));
  await desk.ok(MINT);
  const spawn = (grant: string) =>
    desk.sh(`trustchain spawn --trust trust.json --token new.token --grant ${grant} -- \
      sh -c 'cd / && trustchain exec --action status -- echo up'`);
  expect(await spawn("plain.json")).toMatchObject({ status: 0, stdout: "up\n" });
  expect((await spawn("asks.json")).stderr).toContain(signer("alice").did);
  expect(await desk.ok("audit log --trust trust.json")).toContain("needs-human");
});

test("the home's own recorder is audited, though the file gives its name to another key", async () => {
  const desk = deskWithChain();
  trust(desk, ROOT, { ...ALICE, name: "recorder", roles: ["recorder"] });
  await desk.ok(MINT);
  expect(await desk.json("audit --trust trust.json")).toMatchObject({ exit: 0, records: 1 });
});

test("kernel check says that a freeze outside its root's term does not count", async () => {
  const desk = deskWithChain();
  await desk.ok("kernel init", "kernel freeze --key root");
  trust(desk, { ...ROOT, until: inHours(1) });
  await desk.ok("kernel check --trust trust.json");
  trust(desk, { ...ROOT, until: inHours(-1) });
  const { status, stderr } = await desk.run("kernel check --trust trust.json");
  expect([status, stderr]).toEqual([2, expect.stringContaining("outside its term")]);
});

test("it cannot come from stdin", async () => {
  expectFailure(await deskWithChain().run("verify proof.json --trust -"), 2, "cannot come from stdin");
});

test("--recorder takes its name for a key that the home holds under another", async () => {
  const desk = deskWithChain();
  trust(desk, ROOT, { name: "east", key: signer("stranger").publicKey, roles: ["recorder"] });
  await desk.ok(`${MINT} --trust trust.json --recorder east`);
  expect((await desk.json("audit --trust trust.json")).logs[0].recorders).toEqual([signer("stranger").did]);
  expect(desk.exists("home/keys/east.key")).toBe(false);
});

test("its root is no stranger when it revokes a key, though no gate has met it", async () => {
  const desk = deskWithChain();
  await desk.ok("audit init", "verify proof.json --root root --record");
  trust(desk, ROOT, { name: "next", key: signer("stranger").publicKey, roles: ["root"] });
  const warning = async (flags: string) => (await desk.run(`revoke --subject sub --key stranger ${flags}`)).stderr;
  expect(await warning("")).toContain("this ledger knows no such chain");
  expect(await warning("--trust trust.json")).toMatch(/^(?!.*warning).*only in the chains and beliefs that start at/s);
});
