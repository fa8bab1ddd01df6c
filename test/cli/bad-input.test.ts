import { readdirSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { revokeLink } from "../../src/core/statements/revocation.js";
import { openToken } from "../../src/index.js";
import { coder, link, proofOf, root } from "../support/core.js";
import { deskWithChain, deskWithKeys, expectFailure } from "./story.js";

describe.for([
  "attenuate bad --to sub -o out/t",
  "invoke bad --action a -o out/t",
  "verify bad --root root",
  "revoke bad --key root --list out/t",
  "inspect bad",
])("%s", (words) => {
  test("gives the cause on one line, and leaves no file", async () => {
    const desk = deskWithChain();
    desk.write("out/other", "");
    expectFailure(await desk.run(words), 2, "cannot read bad: no such file");
    for (const [content, cause] of [
      ["", "empty"],
      ["<html>", "not valid JSON"],
      [desk.read("sub.token").slice(0, 700), "cut short"],
      ['{"name":"x"}', "not a"],
      [Buffer.from([0x1f, 0x8b, 0xff]), "not text"],
      ["[".repeat(200), "nested more than 128 deep"],
    ] as const) {
      desk.write("bad", content);
      const ran = await desk.run(words);
      expectFailure(ran, 1, cause);
      expect(ran.stderr).toMatch(/^error: bad: .*\n$/);
    }
    expect(readdirSync(desk.path("out"))).toEqual(["other"]);
  });
});

test("the wrong kind of file is named", async () => {
  const desk = deskWithChain();
  await desk.ok("revoke --subject stranger --key root --list l", "revoke --seal --key root --list l");
  expectFailure(await desk.run("verify home/keys/sub.key --root root"), 1, "this is a key, not a token or a proof");
  expectFailure(await desk.run("verify home/ledger.db --root root"), 1, "this is a ledger");
  expectFailure(await desk.run("invoke l --action a"), 1, "this is a revocation list");
  expectFailure(await desk.run("invoke proof.json --action a"), 1, "this is a proof, not a token");
  expectFailure(await desk.run("verify proof.json --root root --revocations sub.token"), 2, "not a valid revocation");
  expectFailure(await desk.run("verify proof.json --root sub.token"), 2, "it is not a public key");
  expectFailure(await desk.run("verify home --root root"), 2, "cannot read home");
});

test.for([
  ["verfy", "unknown command 'verfy' (Did you mean verify?)"],
  ["verify", "missing required argument 'proof'"],
  ["verify '' --root root", "a file's name is empty"],
  ["verify proof.json --root root --froce", "unknown option '--froce'"],
  ["inspect proof.json sub.token", "too many arguments"],
  ["verify - --root root --args -", "only one input can come from stdin"],
])("%s is wrong usage, in words and in JSON", async ([words, cause]) => {
  const desk = deskWithChain();
  expectFailure(await desk.run(words, { input: "{}" }), 2, cause);
  expect(await desk.json(words, { input: "{}" })).toMatchObject({ ok: false, exit: 2, error: { code: "usage" } });
});

test("no text from a token, a proof or a list reaches the terminal as a control character", async () => {
  const [desk, now] = [deskWithKeys(), Date.now()];
  const nasty = "\x1b[2J\x1b]0;x\x07\x9b\r\nok: forged\u202e";
  const limits = { action_scope: [nasty], resource: `${nasty}*`, context: { key: nasty, value: nasty }, max_depth: 1 };
  const token = link(root, coder, limits, undefined, now);
  const files = {
    t: token,
    p: proofOf(token, { action: nasty, args: { [nasty]: nasty }, now }),
    allowed: proofOf(link(root, coder), { action: nasty, now }),
    unknown: link(root, coder, { [nasty]: 1 }),
    l: revokeLink(root, openToken(token), { now, reason: nasty }).wire,
  };
  for (const [name, value] of Object.entries(files)) desk.write(name, JSON.stringify(value));
  for (const words of [
    "inspect p",
    "inspect p --json",
    "inspect l",
    "inspect unknown",
    "verify p --root root",
    "verify allowed --root root",
    "verify p --root root --revocations l",
    "invoke t --action other",
    "attenuate t --to sub",
    "attenuate t --to sub --action other",
  ]) {
    const { stdout, stderr } = await desk.run(words);
    expect(stdout + stderr, words).toContain("\\u001b");
    expect(stdout + stderr, words).not.toMatch(/(?!\n)[\p{Cc}\p{Bidi_Control}]|^ok: forged/mu);
  }
});
