import { appendFileSync, renameSync, rmSync, truncateSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { finished, newDesk } from "../support/cli.js";
import { root } from "../support/core.js";
import { recorder, textOf } from "../support/custody.js";
import { logOf, spoiled } from "./logs.js";

const TRUST = `--root ${root.publicKey} --recorder ${recorder.publicKey}`;
const LOG = `trustchain audit log log ${TRUST} --format jsonl`;
const LOST = { status: 2, stderr: expect.stringMatching(/^error: cannot write the output: [^\n]*\n$/) };
const numbers = (text: string) =>
  text
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line).seq);
/** Runs a command whose reader has already gone. */
const unread = (command: string) => `exec 3> >(true); wait $!; ${command} >&3`;

async function deskWithLog() {
  const desk = newDesk();
  const lines = await logOf(5);
  desk.write("log", textOf(lines));
  return { desk, lines };
}

test.for(["audit export log", `audit report log ${TRUST}`, `audit log log ${TRUST} --json`, "completion bash"])(
  "%s fails on a disk that fills, and claims nothing",
  async (words) => {
    const { desk } = await deskWithLog();
    expect(await desk.sh(`ulimit -f 1; trustchain ${words} > out`)).toMatchObject(LOST);
  },
);

test("exec fails if its command's output did not fit", async () => {
  const desk = newDesk();
  await desk.keys("root", "coder");
  await desk.ok("delegate --key root --to coder --action a --any-resource -o t");
  desk.write("out", "x".repeat(1024 * 1024 - 2));
  const ran = await desk.sh("ulimit -f 1024; trustchain exec --token t --root root --action a -- echo hello >> out");
  expect(ran).toMatchObject({ status: 2, stderr: expect.stringContaining("cannot write the output") });
});

test("-o keeps the old file on a disk that fills, and adds to a file that the shell opened", async () => {
  const { desk } = await deskWithLog();
  desk.write("out", "old\n");
  expect((await desk.sh("ulimit -f 1; trustchain audit export log -o out")).status).toBe(2);
  await desk.sh("trustchain audit export log -o /dev/stdout >> out");
  expect(desk.read("out")).toBe(`old\n${desk.read("log")}`);
});

test("a closed pipe fails an export and a cursor, and does not hide a listing's verdict", async () => {
  const { desk, lines } = await deskWithLog();
  expect(await desk.sh(unread("trustchain audit export log"))).toMatchObject(LOST);
  expect(await desk.sh(unread(`${LOG} --cursor c`))).toMatchObject(LOST);
  expect(desk.exists("c")).toBe(false);
  expect((await desk.sh(unread(LOG))).status).toBe(0);
  desk.write("log", textOf(lines.with(3, spoiled(lines[3]))));
  expect((await desk.sh(unread(LOG))).status).toBe(1);
});

test("a full disk leaves no torn event, and the next run gives each of the rest once", async () => {
  const { desk } = await deskWithLog();
  expect(await desk.sh(`ulimit -f 2; ${LOG} --cursor c >> events`)).toMatchObject(LOST);
  expect(numbers(desk.read("events")).at(-1)).toBe(JSON.parse(desk.read("c")).seq);
  await desk.sh(`${LOG} --cursor c >> events`);
  expect(numbers(desk.read("events"))).toEqual([1, 2, 3, 4, 5, 6]);
});

test.runIf(process.platform === "linux")("a follower's file may be torn, truncated, renamed or deleted", async () => {
  const { desk, lines } = await deskWithLog();
  desk.write("log", textOf(lines.slice(0, 1)));
  const follower = desk.spawn("bash", ["-c", `exec > events; printf '{"torn'; exec ${LOG} --follow --cursor c`]);
  const ended = finished(follower);
  onTestFinished(() => void follower.kill());
  const reaches = (seq: number) => vi.waitFor(() => expect(JSON.parse(desk.read("c")).seq).toBe(seq), 30_000);
  await reaches(1);
  expect(desk.read("events")).toMatch(/^\{"torn\n\{.*\}\n$/);
  const rotations = [truncateSync, (path: string) => renameSync(path, `${path}.1`), rmSync];
  for (const [at, rotate] of rotations.entries()) {
    rotate(desk.path("events"));
    appendFileSync(desk.path("log"), textOf([lines[at + 1]]));
    await reaches(at + 2);
    expect(numbers(desk.read("events"))).toEqual([at + 2]);
  }
  renameSync(desk.write("newer", textOf(lines)), desk.path("log"));
  expect(await ended).toMatchObject({ status: 2, stderr: expect.stringContaining("replaced while it was being") });
});
