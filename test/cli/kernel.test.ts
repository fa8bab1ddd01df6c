import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { sha256 } from "../../src/core/crypto/hash.js";
import { stranger, sub } from "../support/core.js";
import { attemptCall, deskWithHops } from "./oversight.js";
import { deskWithKeys } from "./story.js";

const NO_PROD = "deny:\n  - actions: book\n    where: env=prod\n    reason: never here\n";

const mediation = (more: string, mediators = [stranger.did, sub.did]) =>
  `mediation: {mediators: [${mediators.join(", ")}], actions: [book]${more}}`;

test.each([
  ["kernel init", "kernel freeze --key root"],
  ["kernel init k.json", "kernel freeze k.json --key root"],
])("%s gives a kernel that freezes, and lets an ordinary token through", async (init, freeze) => {
  const desk = await deskWithHops(1);
  await desk.ok(init, freeze);
  expect(await desk.json(init)).toMatchObject({ exit: 2 });
  expect(await desk.json("kernel check")).toMatchObject({ exit: 0, frozen: true, next_serial: 2 });
  expect(await attemptCall(desk, "hop1 --action book")).toBe("ok");
});

test("a kernel rule beats a root's token and its approval", async () => {
  const desk = await deskWithHops(3);
  await attemptCall(desk, "hop3 --action book --arg env=prod");
  await desk.ok("approve proof.json --key root --yes -o approval.json");
  desk.write("home/kernel.yaml", NO_PROD);
  expect(await attemptCall(desk, "hop1 --action book")).toBe("kernel_unusable");
  await desk.ok(
    "kernel freeze --key root",
    "invoke hop3 --action book --arg env=prod --approval approval.json -o proof.json",
  );
  const denied = { error: { kind: "KernelDenied", message: expect.stringContaining("never here") } };
  expect(await desk.json("verify proof.json --root root --record")).toMatchObject({ exit: 1, ...denied });
  expect(await desk.json("verify proof.json --root root")).toMatchObject({ exit: 1, ...denied });
  expect(await desk.json("exec --proof proof.json --root root --action book -- true")).toMatchObject({
    exit: 125,
    ...denied,
  });
  expect(await desk.json("approve proof.json --key root --yes")).toMatchObject({ exit: 1, ...denied });
  expect(await attemptCall(desk, "hop1 --action book --arg env=staging")).toBe("ok");
});

test("an edited or missing kernel stops the gate until a root freezes it; a re-saved one does not", async () => {
  const desk = await deskWithHops(1);
  const book = (gate = "") => attemptCall(desk, "hop1 --action book", gate);
  desk.write("k.yaml", NO_PROD);
  await desk.ok("kernel freeze k.yaml --key root");
  desk.write("k.yaml", Buffer.from(`\ufeff# reviewed\n${NO_PROD}\n`.replaceAll("\n", "\r\n"), "utf16le"));
  expect(await book()).toBe("ok");
  expect(await book("--recorder stranger")).toBe("kernel_unusable");
  rmSync(desk.path("k.yaml"));
  expect(await book()).toBe("kernel_unusable");
  desk.write("k.yaml", "deny: []\n");
  expect([await book(), (await desk.json("kernel check")).exit]).toEqual(["kernel_unusable", 1]);
  expect(await desk.json("kernel freeze --key a1")).toMatchObject({ exit: 1, error: { code: "not_authorised" } });
  await desk.ok("kernel freeze --key a1 --root a1");
  expect(await book()).toBe("kernel_unusable");
  await desk.ok("kernel freeze --key root");
  expect(await book()).toBe("ok");

  await desk.ok("audit export -o log");
  const outsider = { env: { TRUSTCHAIN_HOME: desk.path("elsewhere") } };
  expect(await desk.json("audit verify log --root home/keys/root.pub", outsider)).toMatchObject({
    exit: 0,
    finding_counts: {},
  });
  expect(await desk.json("audit verify log --root home/keys/a2.pub", outsider)).toMatchObject({
    error: { code: "untrusted_recorder" },
  });
});

test("a root freezes from afar, and an older freeze cannot be put back", async () => {
  const desk = await deskWithHops(1);
  desk.write("loose.yaml", "deny: []\n");
  desk.write("tight.yaml", NO_PROD);
  const { ledger } = await desk.json("kernel check loose.yaml");
  for (const [serial, name] of [
    [1, "loose"],
    [2, "tight"],
  ]) {
    await desk.ok(
      `kernel freeze ${name}.yaml --key root --for recorder --ledger-id ${ledger} --serial ${serial} -o ${name}.json`,
    );
  }
  const install = async (file: string, freeze: string) =>
    (await desk.json(`kernel freeze ${file}.yaml --signed ${freeze}.json`)).error?.message;
  expect(await install("loose", "tight")).toBe("the freeze is of another policy");
  expect([await install("loose", "loose"), await install("tight", "tight")]).toEqual([undefined, undefined]);
  expect(await install("loose", "loose")).toBe("the freeze has serial 1, and this ledger has reached 2");
  expect(await attemptCall(desk, "hop1 --action book --arg env=prod")).toBe("kernel_denied");
});

test("a kernel's decay applies where the root link has none, and a root can approve it", async () => {
  const desk = await deskWithHops(2, "--no-decay");
  desk.write("k.yaml", "classes: {look: read}\ndecay: [[read, reversible, write], [read]]\n");
  await desk.ok("kernel freeze k.yaml --key root");
  expect([await attemptCall(desk, "hop2 --action look"), await attemptCall(desk, "hop2 --action book")]).toEqual([
    "ok",
    "scope_decayed",
  ]);
  await desk.ok("approve --pending --key root --yes");
  expect(await attemptCall(desk, "hop2 --action book")).toBe("ok");
  expect(await desk.json("audit --root root")).toMatchObject({ exit: 0, finding_counts: {} });
});

test.each([
  ["", "it is empty"],
  ["denny: []", 'unknown field "denny"'],
  ["deny:\n  - reason: why", "must name actions or arguments"],
  ["deny:\n  - actions: [drop_*]", "exact name"],
  ["deny:\n  - where: env is prod", "cannot read the rule"],
  ["deny: []\ndeny: []", "duplicated mapping key"],
  ["max_lifetime: 8", "a duration"],
  ["version: 2", "version must be 1"],
  ["mediation: {mediators: [root], actions: [book]}", "did:agent:"],
  ...["0", "-1", "1.5", "two", "'2'", "null", "17"].map((threshold) => [
    mediation(`, threshold: ${threshold}`),
    "mediation.threshold must be a whole number from 1 to 16",
  ]),
  [mediation(", threshold: 3"), "at least as many different mediators as its threshold"],
  [mediation(", threshold: 2", [sub.did, sub.did, sub.publicKey]), "at least as many different mediators"],
])("a kernel file of %j names its fault", async (text, cause) => {
  const desk = await deskWithHops(1);
  desk.write("k.yaml", text);
  expect(await desk.json("kernel check k.yaml")).toMatchObject({
    exit: 2,
    error: { message: expect.stringContaining(cause) },
  });
});

test("a threshold above 1 is shown and changes the hash, and a kernel with none keeps its hash", async () => {
  const desk = deskWithKeys();
  const policy = `{"mediation":{"actions":["book"],"mediators":["${stranger.did}","${sub.did}"]},"version":1}`;
  desk.write("home/kernel.yaml", mediation(""));
  await desk.ok("kernel freeze --key root");
  for (const more of ["", ", threshold: 1"]) {
    desk.write("home/kernel.yaml", mediation(more));
    expect(await desk.json("kernel check")).toMatchObject({ exit: 0, frozen: true, hash: sha256(policy) });
  }
  expect(await desk.ok("kernel check")).toMatch(/book, by stranger.* or sub/);
  desk.write("home/kernel.yaml", mediation(", threshold: 2"));
  expect(await desk.json("kernel check")).toMatchObject({ exit: 1 });
  await desk.ok("kernel freeze --key root");
  expect(await desk.ok("kernel check")).toMatch(/book, by 2 of stranger.*, sub/);
});

test("a pause stops an agent and its descendants, or the whole gate, until a root resumes", async () => {
  const desk = await deskWithHops(3);
  const looks = async () => [
    await attemptCall(desk, "hop1 --action look"),
    await attemptCall(desk, "hop3 --action look"),
  ];
  expect(await desk.json("pause a2 --key stranger")).toMatchObject({ exit: 1, error: { code: "not_authorised" } });
  await desk.ok("pause a2 --reason odd");
  expect(await looks()).toEqual(["ok", "paused"]);
  expect(await desk.json("verify proof.json --root root")).toMatchObject({ exit: 1, error: { code: "paused" } });
  expect(await desk.json("resume a2 --key recorder")).toMatchObject({ exit: 1, error: { code: "not_authorised" } });
  expect((await desk.run("resume a2 --key a2 --root a2")).stderr).toContain("the pause may still hold");
  await desk.ok("pause --key root");
  expect(await looks()).toEqual(["paused", "paused"]);
  await desk.ok("resume --key root");
  expect(await looks()).toEqual(["ok", "paused"]);
  expect((await desk.json("pause --list")).pauses).toMatchObject([{ reason: "odd" }]);
  await desk.ok("resume a2 --key root");
  expect(await looks()).toEqual(["ok", "ok"]);
  expect(await desk.json("resume a2 --key root")).toMatchObject({ exit: 2 });
  expect(await desk.json("audit --root root --fail-on any")).toMatchObject({ exit: 0 });
});

test("a kernel is the same in JSON and in YAML, however its numbers are spelled", async () => {
  const desk = deskWithKeys();
  desk.write("k.json", '{"max_depth": 8.0, "version": 1.0}');
  desk.write("k.yaml", "max_depth: 8");
  const [json, yaml] = [await desk.json("kernel check k.json"), await desk.json("kernel check k.yaml")];
  expect(json).toMatchObject({ exit: 0, hash: yaml.hash, policy: { max_depth: 8 } });
});
