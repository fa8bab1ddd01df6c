import { rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { createLedger, Gate, openLedger, watchTrust } from "../../src/index.js";
import { secretPem } from "../../src/keys/export.js";
import { deskWithChain, expectFailure } from "../cli/story.js";
import type { Desk } from "../support/cli.js";
import { coder, root, seedOf, signer } from "../support/core.js";

const DAY = 86_400_000;
const inDays = (days: number) => new Date(Date.now() + days * DAY).toISOString();
const ROOT = { name: "chief", key: root.publicKey, roles: ["root"] };
const NEXT = { name: "next", key: signer("stranger").publicKey, roles: ["root"] };

function trust(desk: Desk, ...keys: object[]) {
  desk.env.TRUSTCHAIN_TRUST = desk.write("trust.json", JSON.stringify({ version: 1, keys }));
}

/** Ends the root's term between what came before and what comes after. */
async function retire(desk: Desk) {
  await new Promise((resolve) => setTimeout(resolve, 2));
  trust(desk, { ...ROOT, until: inDays(0) }, NEXT);
}

describe("trust check", () => {
  test.for([
    [[{ ...ROOT, key: secretPem(seedOf("root")) }], "secret key"],
    [[ROOT, { ...NEXT, name: "Chief" }], "is repeated"],
    [[ROOT, { ...ROOT, name: "twin" }], "same role"],
    [[{ ...ROOT, signer: "sh" }], "signer"],
    [[{ ...ROOT, roles: ["admin"] }], "one of root, recorder, auditor"],
    [[{ ...ROOT, key: "home/keys/root.pub" }], "key"],
    [[{ ...ROOT, from: inDays(1), until: inDays(0) }], "from must be before until"],
    [[{ ...ROOT, roles: [], until: inDays(1) }], "would limit nothing"],
  ] as const)("refuses %j", async ([keys, cause]) => {
    const desk = deskWithChain();
    trust(desk, ...keys);
    const ran = await desk.run("trust check trust.json");
    expectFailure(ran, 2, cause);
    expect(ran.stderr).not.toContain("PRIVATE KEY");
    expect((await desk.run("verify proof.json")).status).toBe(2);
  });

  test.for([
    [[ROOT], undefined],
    [[{ ...ROOT, until: inDays(-1) }], "no root is current"],
    [[{ ...ROOT, until: inDays(29) }], "ends soon"],
    [
      [
        { ...ROOT, until: inDays(2) },
        { ...NEXT, from: inDays(1) },
      ],
      undefined,
    ],
    [
      [
        { ...ROOT, until: inDays(2) },
        { ...NEXT, from: inDays(3) },
      ],
      "ends soon",
    ],
  ] as const)("warns of a gap in the roots, case %#", async ([keys, warning]) => {
    const desk = deskWithChain();
    trust(desk, ...keys);
    expect((await desk.json("trust check")).warnings).toEqual(warning ? [expect.stringContaining(warning)] : []);
  });
});

test("its names work in flags and in output, and it is never looked for", async () => {
  const desk = deskWithChain();
  trust(desk, ROOT, { name: "builder", key: coder.did });
  for (const file of ["root.pub", "root.key", "coder.pub", "coder.key"]) rmSync(desk.path(`home/keys/${file}`));
  expect(await desk.ok("verify proof.json --root chief")).toContain("chief → builder → sub");
  desk.write("trust.yaml", desk.read("trust.json"));
  expectFailure(await desk.run("verify proof.json", { env: { TRUSTCHAIN_TRUST: undefined } }), 2, "--root is required");
});

test("a term is compared with the time of the call", async () => {
  const desk = deskWithChain();
  const status = async (term: object, at = "") => {
    trust(desk, { ...ROOT, ...term });
    return (await desk.run(`verify proof.json ${at && `--at ${at}`}`)).status;
  };
  const soon = inDays(0.01);
  expect(await status({ from: inDays(1) })).toBe(1);
  expect(await status({ until: inDays(-1) })).toBe(1);
  expect(await status({ until: soon })).toBe(0);
  expect(await status({ until: soon }, soon)).toBe(1);
  expect(await status({ from: soon }, soon)).toBe(0);
});

test("a running gate follows the file, and cannot decide without it", async () => {
  const desk = deskWithChain();
  trust(desk, NEXT);
  await createLedger(desk.path("gate.db"));
  const ledger = await openLedger(desk.path("gate.db"));
  const gate = new Gate({ ledger, recorder: signer("gate"), roots: [], trust: watchTrust(desk.path("trust.json")) });
  const code = async () => (await gate.admit({ proof: desk.read("proof.json") })).error?.code;
  expect(await code()).toBe("untrusted_root");
  desk.write("trust.json", "version: 1\nkeys: [");
  expect(await code()).toBe("usage");
  rmSync(desk.path("trust.json"));
  expect(await code()).toBe("unreadable");
  trust(desk, ROOT);
  expect(await code()).toBeUndefined();
  await ledger.close();
});

describe("once a root is retired", () => {
  async function deskWithHistory() {
    const desk = deskWithChain();
    trust(desk, ROOT);
    await desk.ok(
      "audit init",
      "verify proof.json --record",
      "pause sub --key root",
      "pause coder --key root",
      "resume coder --key root",
    );
    await retire(desk);
    return desk;
  }

  test("its history audits clean, unless its term is said to have ended before", async () => {
    const desk = await deskWithHistory();
    await desk.ok("audit");
    trust(desk, { ...ROOT, until: inDays(-1) }, NEXT);
    expect(await desk.json("audit")).toMatchObject({ exit: 1, finding_counts: { "wrongly-allowed": 1 } });
  });

  test("its pauses and resumes stand, and it can make no more", async () => {
    const desk = await deskWithHistory();
    expect((await desk.json("pause --list")).pauses).toHaveLength(1);
    for (const line of ["resume sub --key root", "pause --key root"])
      expectFailure(await desk.run(line), 1, "is a root only until");
    // Written to the ledger by someone who does not give the trust file.
    await desk.run("resume sub --key root --root root", { env: { TRUSTCHAIN_TRUST: undefined } });
    expect((await desk.json("pause --list")).pauses).toHaveLength(1);
    await desk.ok("resume sub --key next");
    expect((await desk.json("pause --list")).pauses).toEqual([]);
  });

  test("its key cannot void the history", async () => {
    const desk = await deskWithHistory();
    await desk.ok("revoke --subject recorder --key root --compromised-at 30d --list revoked.jsonl");
    await desk.ok("audit --revocations revoked.jsonl", "audit log --agent sub", "pause --key next");
  });

  test("a recorder's term ends its records too", async () => {
    const desk = await deskWithHistory();
    const east = { name: "east", key: desk.read("home/keys/recorder.pub").trim(), roles: ["recorder"] };
    await desk.ok("audit export -o custody.jsonl");
    trust(desk, ROOT, { ...east, until: inDays(0) });
    await desk.ok("audit verify custody.jsonl");
    expectFailure(await desk.run("verify proof.json --record"), 2, "is a recorder only until");
    trust(desk, ROOT, { ...east, until: inDays(-1) });
    expect(await desk.json("audit verify custody.jsonl")).toMatchObject({
      exit: 1,
      error: { code: "untrusted_recorder" },
    });
  });
});
