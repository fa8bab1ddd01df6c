import { createHash } from "node:crypto";
import { once } from "node:events";
import { describe, expect, test } from "vitest";
import { Template } from "../../src/guards/exec/template.js";
import { finished } from "../support/cli.js";
import { codeFrom } from "../support/core.js";
import { deskWithKeys } from "./story.js";

const GATE = "exec --proof proof.json --root root --action deploy";

async function deskWithProof(bounds = "--where env=staging", args = "--arg env=staging") {
  const desk = deskWithKeys();
  await desk.ok(
    `delegate --key root --to coder --action deploy ${bounds} -o t`,
    `invoke t --action deploy ${args} -o proof.json`,
  );
  return desk;
}

describe("a command's placeholders", () => {
  const fill = (words: string[], args: object) => new Template(words).fill(args as never);

  test("each value is one word, whatever it holds", () => {
    const x = "a b; $(id) 'c' {y} $& \n";
    expect(fill(["run", "{x}", "--to={x}", "v{n}-{b}"], { x, n: 1.5, b: true })).toEqual([
      "run",
      x,
      `--to=${x}`,
      "v1.5-true",
    ]);
  });

  test("other braces are left alone", () => {
    const words = ["find", "{}", `$\{HOME}`, '{"a":1}', "{a,b}"];
    expect(fill([...words, "{{print}}"], {})).toEqual([...words, "{print}"]);
  });

  test.each([
    [["run", "{x}"], { x: "--force" }, "argument_unsafe"],
    [["run", "{x}"], { x: -1 }, "argument_unsafe"],
    [["run", "{x}{y}"], { x: "", y: "-f" }, "argument_unsafe"],
    [["run", "{x}-f"], { x: "" }, "argument_unsafe"],
    [["run", "{x}"], { x: ["a"] }, "argument_unsafe"],
    [["run", "{x}"], { x: null }, "argument_unsafe"],
    [["run", "{x}"], { x: "a\0b" }, "argument_unsafe"],
    [["run", "{x}"], { x: "a".repeat(131_072) }, "argument_unsafe"],
    [["run", "{constructor}"], {}, "argument_unbound"],
    [["{x}"], { x: "ls" }, "usage"],
    [["run", "--{x}"], { x: "a" }, "usage"],
    [["run", "-{x}=1"], { x: "a" }, "usage"],
    [["/bin/bash", "-euc", "echo {x}"], { x: "a" }, "usage"],
    [["env", "sh", "-c", "--", "echo {x}"], { x: "a" }, "usage"],
    [["node", "-e", "run('{x}')"], { x: "a" }, "usage"],
    [["node", "-r", "./pre.js", "-e", "run('{x}')"], { x: "a" }, "usage"],
    [["node", "--eval=run('{x}')"], { x: "a" }, "usage"],
    [["node", "-p", "-e", "{x}"], { x: "a" }, "usage"],
    [["node", "-r", "./pre.js", "{x}"], { x: "a" }, "usage"],
    [["bash", "-c", "-o", "pipefail", "echo {x}"], { x: "a" }, "usage"],
    [["bash", "-ceo", "pipefail", "echo {x}"], { x: "a" }, "usage"],
    [["bash", "--rcfile", "./rc", "-c", "echo {x}"], { x: "a" }, "usage"],
    [["bash", "{x}"], { x: "a" }, "usage"],
    [["perl", "-I", "./lib", "-e", "print '{x}'"], { x: "a" }, "usage"],
    [["perl", "-e", "use strict;", "-e", "print '{x}'"], { x: "a" }, "usage"],
    [["perl", "-eprint '{x}'"], { x: "a" }, "usage"],
    [["timeout", "5", "python3", "-W", "ignore", "-c", "run('{x}')"], { x: "a" }, "usage"],
    [["python3", "-m", "{x}"], { x: "a" }, "usage"],
    [["su", "deploy", "-c", "echo {x}"], { x: "a" }, "usage"],
    [["python3", "-u", "-m", "deploy", "--env", "{x}"], { x: "a" }, "ok"],
    [["bash", "-euo", "pipefail", "deploy.sh", "{x}"], { x: "a" }, "ok"],
    [["node", "--trace-warnings", "--", "deploy.js", "{x}"], { x: "a" }, "ok"],
    [["node", "-e", "run(process.argv[1])", "{x}"], { x: "a" }, "ok"],
    [["./deploy.sh", "node", "{x}"], { x: "a" }, "ok"],
    [["sh", "-c", 'echo "$1"', "sh", "{x}"], { x: "a" }, "ok"],
    [["bash", "deploy.sh", "-c", "{x}"], { x: "a" }, "ok"],
  ])("%j is judged rightly", (words, args, code) => {
    expect(codeFrom(() => fill(words, args))).toBe(code);
  });
});

test("the record comes first, then the command, then its outcome", async () => {
  const desk = await deskWithProof();
  const ran = await desk.run(`${GATE} -- sh -c 'trustchain audit export -o seen; echo "$1"; exit 7' sh {env}`);
  expect(ran).toMatchObject({ status: 7, stdout: "staging\n" });
  expect(desk.read("seen").trim().split("\n").at(-1)).toContain('"verdict":"allowed"');
  const output = createHash("sha256").update("staging\n").digest("hex");
  expect(await desk.json("audit show 2")).toMatchObject({ outcome: { record: 3, status: "exit 7", output } });
});

test("a limited argument must reach the command, be pinned, or be declared", async () => {
  const args = `--args '{"resource":"staging/web","env":"prod"}'`;
  const desk = await deskWithProof("--resource staging/*", args);
  expect(await desk.json(`${GATE} -- touch {env}`)).toMatchObject({
    exit: 125,
    record: 2,
    error: { code: "argument_unbound" },
  });
  expect(await desk.json(`${GATE} --arg resource=staging/web -- touch {env}`)).toMatchObject({
    error: { code: "args_mismatch" },
  });
  expect(desk.exists("prod")).toBe(false);
  expect(await desk.json(`${GATE} --declared resource -- touch {env}`)).toMatchObject({ exit: 0, ok: true });
  await desk.ok(`invoke t --action deploy ${args} -o proof.json`, `${GATE} ${args} -- touch pinned`);
  expect([desk.exists("prod"), desk.exists("pinned")]).toEqual([true, true]);
});

test.each([
  ["exec --proof proof.json --root root", "usage"],
  ["exec --root root --action deploy", "usage"],
  [`${GATE} --colour`, "usage"],
  [`${GATE} --max-age none`, "usage"],
  [`${GATE} --ledger typo.db`, "ledger_unavailable"],
  ["exec --proof proof.json --root stranger --action deploy", "untrusted_root"],
  ["exec --proof proof.json --root root --action status", "action_mismatch"],
  ["exec --proof t --root root --action deploy", "malformed"],
])("%s starts nothing, and exits 125", async (line, code) => {
  const desk = await deskWithProof();
  expect(await desk.json(`${line} -- touch {env}`)).toMatchObject({ exit: 125, error: { code } });
  expect([desk.exists("staging"), desk.exists("typo.db")]).toEqual([false, false]);
});

test("a program that is not there is on record as not started", async () => {
  const desk = await deskWithProof();
  expect(await desk.json(`${GATE} -- ./missing {env}`)).toMatchObject({ exit: 125, ok: false });
  expect(await desk.json("audit show 2")).toMatchObject({ outcome: { status: "not started" } });
});

test("--token signs and gates, and the command sees stdin but not the key", async () => {
  const desk = await deskWithProof();
  const line = `exec --token t --root root --action deploy --arg env=staging -- sh -c 'cat; echo "[$TRUSTCHAIN_KEY]"'`;
  const ran = await desk.run(line, { input: "in\n", env: { TRUSTCHAIN_KEY: desk.read("home/keys/coder.key") } });
  expect(ran).toMatchObject({ status: 0, stdout: "in\n[]\n" });
});

test.each([
  ['trap "exit 9" TERM; echo up; while :; do sleep 0.05; done', { status: 9 }, "exit 9"],
  ["echo up; exec sleep 60", { signal: "SIGTERM" }, "signal SIGTERM"],
])("a signal passes through %s", async (script, ending, status) => {
  const desk = await deskWithProof();
  const child = desk.start(`${GATE} -- sh -c '${script}' {env}`);
  const ended = finished(child);
  await once(child.stdout, "data");
  child.kill("SIGTERM");
  expect(await ended).toMatchObject(ending);
  expect(await desk.json("audit show 2")).toMatchObject({ outcome: { status } });
});

test("all of a long output is hashed, and a reader that leaves ends the command", async () => {
  const desk = await deskWithProof();
  const sign = "trustchain exec --token t --root root --action deploy --arg env=staging --";
  const { stdout } = await desk.sh(`${sign} seq 300000 | (sleep 1; sha256sum); ${sign} yes | head -1`);
  expect(stdout).toBe(`${(await desk.json("audit show 2")).outcome.output}  -\ny\n`);
  expect((await desk.json("audit")).finding_counts).toEqual({});
});

test("three charges of 0.1 fit a budget of 0.3, however the token is split, and inspect shows what is left", async () => {
  const desk = deskWithKeys();
  await desk.ok(
    "delegate --key root --to coder --read pay --any-resource --budget 0.3 --depth 1 -o t",
    "attenuate t --to sub -o a",
    "attenuate t --to stranger -o b",
  );
  const pay = (token: string) => desk.json(`exec --token ${token} --root root --action pay --arg cost=0.1 -- true`);
  expect([(await pay("a")).exit, (await pay("b")).exit]).toEqual([0, 0]);
  expect((await desk.json("inspect a")).remaining).toEqual({ uses: null, budget: "0.1" });
  expect([(await pay("t")).exit, (await pay("a")).error.code]).toEqual([0, "budget_exceeded"]);
});
