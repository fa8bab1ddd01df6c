import { expect, test } from "vitest";
import { deskWithChain } from "./story.js";

async function deskWithCall() {
  const desk = deskWithChain();
  await desk.ok("audit init", "keygen next", "verify proof.json --root root --record");
  return desk;
}

const REVOKE = "revoke --subject recorder --key root --from-seq 3 --list revoked.jsonl";

test("a recorder does not record its own revocation, which would end the log's audit", async () => {
  const desk = await deskWithCall();
  expect(await desk.run(REVOKE)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("written, but not recorded: the recorder"),
  });
  expect(await desk.json("audit add revoked.jsonl")).toMatchObject({ exit: 2, error: { code: "recorder_revoked" } });
  await desk.ok("audit add revoked.jsonl --recorder next");
  expect(await desk.json("audit --root root --recorder next")).toMatchObject({ exit: 0, records: 3 });
});

test("once it is revoked, no command signs with it, and its successor carries the log on", async () => {
  const desk = await deskWithCall();
  await desk.ok(`${REVOKE} --recorder next`, "kernel init k.yaml");
  const writers = [
    "delegate --key root --to sub --action a --any-resource",
    "revoke sub.token --key root",
    "pause",
    "resume --key root",
    "audit checkpoint",
    "kernel freeze k.yaml --key root",
  ];
  for (const words of [...writers, "verify proof.json --root root --record"])
    expect(await desk.json(words), words).toMatchObject({ exit: 2, error: { code: "recorder_revoked" } });
  await desk.ok(...writers.map((words) => `${words} --recorder next`));
  expect(await desk.json("audit --root root --recorder next")).toMatchObject({ exit: 0, records: 8 });
});

test("a stranger's word stops no recorder, and draws a warning", async () => {
  const desk = await deskWithCall();
  const ran = await desk.run("revoke --subject recorder --key stranger");
  expect(ran).toMatchObject({
    status: 0,
    stderr: expect.stringMatching(/^warning: .*this ledger knows no such chain/),
  });
  await desk.ok("pause", "audit");
});

test("an audit with no --root still heeds the gate's own root", async () => {
  const desk = await deskWithCall();
  await desk.ok("revoke --subject recorder --key root --recorder next");
  for (const words of ["audit", "audit show 2", "audit log --agent sub"]) {
    const error = { code: "untrusted_recorder" };
    expect(await desk.json(`${words} --recorder next`), words).toMatchObject({ exit: 1, error });
  }
});
