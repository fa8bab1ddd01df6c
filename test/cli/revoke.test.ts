import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import type { Desk } from "../support/cli.js";
import { coder, root } from "../support/core.js";
import { deskWithChain, expectFailure } from "./story.js";

/** The verdict of a verifier that has only these lists. */
async function elsewhere(desk: Desk, flags: string, file = "proof.json") {
  const env = { TRUSTCHAIN_HOME: desk.path("none") };
  const { exit, error } = await desk.json(`verify ${file} --root ${root.did} ${flags}`, { env });
  return `${exit} ${error?.message ?? "ok"}`;
}

test.for([
  "sub.token --key coder",
  "sub.token --key root",
  "sub.token --key sub",
  "coder.token --key root",
  "proof.json --link 1 --key coder",
  "--subject coder --key coder",
  "--subject coder --key root --reason leaked --compromised-at 2d",
])("revoke %s ends the proof, here at once and elsewhere by the list", async (words) => {
  const desk = deskWithChain();
  await desk.ok(`revoke ${words} --list l`);
  expect((await desk.json("verify proof.json --root root")).error.kind).toBe("DelegationRevoked");
  expect(await elsewhere(desk, "--revocations l")).toMatch(/^1 .* was revoked/);
});

test("a link's parent stands", async () => {
  const desk = deskWithChain();
  await desk.ok("revoke sub.token --key coder -o l");
  expect(await elsewhere(desk, "--revocations l --token", "coder.token")).toBe("0 ok");
});

test("nobody else may revoke a link, and their word on a key has no effect", async () => {
  const desk = deskWithChain();
  expectFailure(await desk.run("revoke coder.token --key sub --list l"), 1, "may not revoke link 1");
  expect(desk.exists("l")).toBe(false);
  const ran = await desk.run("revoke --subject coder --key stranger --list l");
  expect(ran.stderr).toContain("this ends the key only in the chains and beliefs that start at stranger");
  await desk.ok("verify proof.json --root root --revocations l");
});

test("a key's revocation signs its reason and when it was compromised", async () => {
  const words = "revoke --subject coder --key root --reason leaked --compromised-at 2020-01-01";
  const desk = deskWithChain();
  const { revocation } = await desk.json(words);
  desk.write("revoked.jsonl", JSON.stringify(revocation));
  expect((await desk.run("inspect revoked.jsonl")).stdout).toMatch(/reason +leaked/);
  expect(revocation.reason.text).toBe("leaked");
  expect(revocation.statement.payload).toMatchObject({
    subject: coder.did,
    reason: `private:${createHash("sha256").update(`${revocation.reason.salt}leaked`).digest("hex")}`,
    compromised_at: "2020-01-01T00:00:00.000Z",
  });
});

test("cat merges lists", async () => {
  const desk = deskWithChain();
  await desk.ok("revoke --subject stranger --key root --list a", "revoke sub.token --key sub --list b");
  await desk.sh("cat a b a > both");
  expect(await elsewhere(desk, "--revocations a")).toBe("0 ok");
  expect(await elsewhere(desk, "--revocations both")).toMatch(/^1 .* was revoked/);
});

test("a seal shows a list to be cut or stale, and later lines still apply", async () => {
  const desk = deskWithChain();
  const sealed = (flags = "") => elsewhere(desk, `--require-sealed --revocations ${flags}`);
  await desk.ok("revoke --subject stranger --key root --list l", "revoke --seal --key coder --list l");
  expect(await sealed("l")).toBe("2 l has no seal from a trusted root");
  await desk.ok("revoke --seal --key root --list l --ttl 10m");
  expect(await sealed("l")).toBe("0 ok");
  expect(await sealed(`l --at ${new Date(Date.now() + 660_000).toISOString()}`)).toMatch(/^2 l is stale/);
  await desk.sh("tail -n +2 l > cut");
  expect(await sealed("cut")).toMatch(/^2 cut was cut/);
  await desk.ok("revoke sub.token --key coder --list l");
  expect(await sealed("l")).toMatch(/^1 .* was revoked/);
});

test("a missing or damaged list is never read as empty, sealed or added to", async () => {
  const desk = deskWithChain();
  expect(await elsewhere(desk, "--revocations l")).toMatch(/^2 cannot read l/);
  expectFailure(await desk.run("revoke --seal --key root --list l"), 2, "cannot read l");
  const cut = (await desk.ok("revoke sub.token --key sub --no-record")).slice(0, -20);
  desk.write("l", cut);
  expect(await elsewhere(desk, "--revocations l")).toMatch(/^2 l, line 1: not valid JSON: it is cut short/);
  expectFailure(await desk.run("revoke sub.token --key sub --list l"), 2, "line 1");
  expect(desk.read("l")).toBe(cut);
});

test("-o does not overwrite a list", async () => {
  const desk = deskWithChain();
  await desk.ok("revoke sub.token --key sub -o l");
  expectFailure(await desk.run("revoke coder.token --key root -o l"), 2, "holds a revocation list");
});

test("a ledger that fails does not keep a revocation from the list", async () => {
  const desk = deskWithChain();
  expectFailure(await desk.run("revoke sub.token --key sub --list l --ledger none.db"), 2, "written, but not recorded");
  expect(await elsewhere(desk, "--revocations l")).toMatch(/^1 .* was revoked/);
});

test.each(["coder", "did:agent:21fe31dfa154a261626bf854046fd227"])(
  "%s in a token's place points to --subject",
  async (key) => {
    const ran = await deskWithChain().run(`revoke ${key} --key root`);
    expectFailure(ran, 2, `${key} is a key, not a token`);
    expect(ran.stderr).toContain("--subject");
  },
);

test("the log does not call a stranger's revocation effective", async () => {
  const desk = deskWithChain();
  await desk.ok("revoke --subject coder --key stranger", "verify proof.json --root root");
  expect(await desk.ok("audit log")).toMatch(/revocation .* of coder, signed by stranger/);
});
