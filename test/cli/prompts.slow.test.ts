import { describe, expect, test } from "vitest";
import { secretPem } from "../../src/keys/export.js";
import { newDesk } from "../support/cli.js";
import { coder, root, seedOf, sub } from "../support/core.js";
import { needs } from "../support/programs.js";
import { hasTerminal, Terminal } from "../support/terminal.js";
import { deskWithChain, deskWithKeys, expectFailure } from "./story.js";

test("without a terminal, nothing is asked", async () => {
  const desk = deskWithChain();
  expectFailure(await desk.run("delegate --key root", { input: "coder\n" }), 2, "--to is required");
  expectFailure(await desk.run("attenuate coder.token", { input: "sub\n" }), 2, "--to is required");
});

describe.runIf(hasTerminal())("on a terminal", () => {
  test.runIf(needs("age"))("keygen offers a passphrase, hides it, and age opens the key", async () => {
    const desk = newDesk();
    const terminal = new Terminal(desk, "trustchain keygen root && age -d -o plain home/keys/root.key");
    await terminal.answer("Passphrase (empty for none)", "correct hörse");
    await terminal.answer("The same again", "correct hörse");
    await terminal.answer("Enter passphrase", "correct hörse");
    expect(await terminal.status()).toBe(0);
    expect(terminal.raw).not.toContain("correct");
    expect(terminal.text).toContain((await desk.run("key show - --format did", { input: desk.read("plain") })).stdout);
  });

  test.runIf(needs("age"))("a key that age encrypted signs, once its passphrase is typed", async () => {
    const desk = newDesk();
    desk.write("plain", secretPem(seedOf("root")));
    const mint = `trustchain delegate --key root.age --to ${coder.did} --action deploy --any-resource -o t.token`;
    const terminal = new Terminal(desk, `umask 077; age -p -a -o root.age plain && ${mint}`);
    await terminal.answer("Enter passphrase", "correct horse");
    await terminal.answer("Confirm passphrase", "correct horse");
    await terminal.answer("Passphrase for root.age", "corect horse");
    await terminal.answer("(that was wrong)", "correct horse");
    expect(await terminal.status()).toBe(0);
    expect(JSON.parse(desk.read("t.token")).issuer_did).toBe(root.did);
  });

  test("keygen takes no passphrase, and makes no key from two that differ", async () => {
    const desk = newDesk();
    const terminal = new Terminal(desk, "trustchain keygen plain; trustchain keygen typo");
    await terminal.answer("Passphrase (empty for none)", "");
    await terminal.sees("wrote");
    await terminal.answer("Passphrase (empty for none)", "one");
    await terminal.answer("The same again", "two");
    expect(await terminal.status()).toBe(2);
    expect(desk.read("home/keys/plain.key")).toContain("BEGIN PRIVATE KEY");
    expect(desk.exists("home/keys/typo.key")).toBe(false);
  });

  test("delegate asks for everything, asks again after a slip, and keeps stdout for the token", async () => {
    const desk = deskWithKeys();
    const terminal = new Terminal(desk, "trustchain delegate > coder.token");
    await terminal.answer("Which key signs? (coder, root, stranger, sub, or a key file)", "root");
    await terminal.answer("Who is it for?", "codex");
    await terminal.answer("there is no key or file codex", "\x7fr");
    await terminal.answer("Which actions that only read?", "status, logs");
    await terminal.answer("Which actions that can be undone?", "");
    await terminal.answer("Which other actions", "deploy");
    await terminal.answer("Which resource?", "staging/*");
    await terminal.answer("A rule on an argument?", "replicas<=3");
    await terminal.answer("Another rule?", "");
    await terminal.answer("For how long?", "4h");
    await terminal.answer("How many times may it be passed on?", "1");
    await terminal.sees(`root (${root.did}) will give coder (${coder.did})`);
    await terminal.sees("resource staging/*");
    await terminal.answer("Sign it?", "y");
    expect(await terminal.status()).toBe(0);
    expect((await desk.json("inspect coder.token")).rights).toMatchObject({
      actions: [{ name: "deploy", class: "write" }, { name: "status", class: "read" }, { name: "logs" }],
      limits: ["resource staging/*", expect.stringMatching(/replicas.*3/)],
      depth: 1,
    });
  });

  test("attenuate shows the parent, and empty answers keep its rights", async () => {
    const desk = deskWithChain();
    const terminal = new Terminal(desk, "trustchain attenuate coder.token");
    await terminal.sees("The parent token allows:");
    await terminal.answer("Who is it for?", "sub");
    await terminal.answer("Which actions?", "status");
    for (const prompt of ["Which resource?", "A rule", "For how long?", "How many"]) await terminal.answer(prompt, "");
    await terminal.answer("Save it to which file?", "new.token");
    await terminal.answer("Sign it?", "y");
    expect(await terminal.status()).toBe(0);
    expect(JSON.parse(desk.read("new.token")).delegate_did).toBe(sub.did);
    expect((await desk.json("inspect new.token")).rights).toMatchObject({
      actions: [{ name: "status" }],
      limits: ["resource staging/*"],
    });
  });

  test.for([
    ["Enter", "\r"],
    ["Ctrl-C", "\x03"],
    ["Ctrl-D", "\x04"],
  ])("%s at the confirmation signs and records nothing", async ([, key]) => {
    const desk = deskWithKeys();
    const terminal = new Terminal(
      desk,
      "trustchain delegate --key root --action a --any-resource --ttl 1h --depth 0 -o t",
    );
    await terminal.answer("Who is it for?", "coder");
    await terminal.sees("Sign it?");
    terminal.type(key);
    expect(await terminal.status()).toBe(2);
    expect(terminal.text).toContain("nothing was signed");
    expect([desk.exists("t"), desk.exists("home/ledger.db")]).toEqual([false, false]);
  });

  test.for([
    [{}, true],
    [{ NO_COLOR: "1" }, false],
    [{ TERM: "dumb" }, false],
  ] as const)("with %o, colour is %s", async ([env, coloured]) => {
    const terminal = new Terminal(deskWithChain(), "trustchain verify proof.json --root root", { env });
    expect(await terminal.status()).toBe(0);
    expect(terminal.raw.includes("\x1b[")).toBe(coloured);
  });
});
