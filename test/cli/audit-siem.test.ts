import { once } from "node:events";
import { expect, test, vi } from "vitest";
import { newDesk } from "../support/cli.js";
import { root } from "../support/core.js";
import { recorder, rewritten, textOf } from "../support/custody.js";
import { logOf, spoiled } from "./logs.js";

const eventsIn = (text: string) =>
  text
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
const numbers = (text: string) => eventsIn(text).map(({ metadata }) => metadata.sequence);
const LOG = `audit log log.jsonl --root ${root.publicKey} --recorder ${recorder.publicKey} --format ocsf`;
const CALL = "exec --token t --root root --action deploy --arg resource=staging/web -- true {resource}";

async function story() {
  const desk = newDesk();
  const dids = await desk.keys("root", "coder");
  await desk.ok("delegate --key root --to coder --action deploy --resource staging/* --ttl 1h -o t", CALL);
  await desk.ok("invoke t --action deploy --arg resource=staging/web --arg password=hunter2 -o p");
  desk.write("forged", spoiled(desk.read("p")));
  await desk.run("verify forged --root root --record");
  await desk.run("exec --token t --root root --action deploy --arg resource=prod/hunter2 -- true {resource}");
  await desk.ok("pause --key root", "resume --key root", "revoke t --key root");
  return { desk, dids };
}

test("each record is one API Activity event, with what the schema requires", async () => {
  const { desk, dids } = await story();
  const events = eventsIn(await desk.ok("audit log --root root --format ocsf"));
  const rows = eventsIn(await desk.ok("audit log --root root --format jsonl"));
  expect(events.map(({ metadata }) => metadata.uid)).toEqual(rows.map(({ id }) => id));
  for (const [at, event] of events.entries()) {
    expect(event).toMatchObject({
      category_uid: 6,
      class_uid: 6003,
      type_uid: 600300 + event.activity_id,
      time: Date.parse(rows[at].time),
      severity_id: expect.any(Number),
      metadata: { version: "1.8.0", product: { name: "trustchain" }, sequence: at + 1 },
      actor: { user: { name: expect.any(String) } },
      src_endpoint: { name: expect.any(String) },
    });
    expect(JSON.stringify(event)).not.toContain("null");
  }
  expect(events.map((event) => [event.api.operation, event.actor.user.name, event.action_id, event.status_id])).toEqual(
    [
      ["trustchain.grant", "root", undefined, 1],
      ["deploy", "coder", 1, 1],
      ["trustchain.outcome", "recorder", undefined, 1],
      ["deploy", "unverified", 2, 2],
      ["deploy", "coder", 2, 2],
      ["trustchain.pause", "root", undefined, 1],
      ["trustchain.resume", "root", undefined, 1],
      ["trustchain.revocation", "root", undefined, 1],
    ],
  );
  const [, call, outcome, forged] = events;
  expect(call.api.request.data).toEqual({ resource: "staging/web" });
  expect(outcome.metadata.correlation_uid).toBe(call.metadata.correlation_uid);
  expect(forged).toMatchObject({
    status_code: "bad_signature",
    severity_id: 3,
    unmapped: { claimed_agent: dids.coder },
  });
  expect(forged.actor.user.uid).toBeUndefined();
  expect(eventsIn(await desk.ok("audit log --agent coder --format ocsf")).at(1)).toEqual(call);
});

test("--redact leaves out arguments and the messages that quote them, in every format, and keeps the ids", async () => {
  const { desk } = await story();
  for (const format of [
    "--format ocsf",
    "--format jsonl",
    "--format csv",
    "--format table",
    "--json",
    "--agent coder",
  ]) {
    expect(await desk.ok(`audit log ${format}`)).toContain("hunter2");
    expect(await desk.ok(`audit log ${format} --redact`)).not.toMatch(/hunter2|staging/);
  }
  const ids = async (more = "") =>
    eventsIn(await desk.ok(`audit log --format ocsf${more}`)).map(({ metadata }) => metadata.uid);
  expect(await ids(" --redact")).toEqual(await ids());
});

test("a cursor resumes after the last record written, across daily exports", async () => {
  const [desk, lines] = [newDesk(), await logOf(5)];
  const next = async (size: number) => {
    desk.write("log.jsonl", textOf(lines.slice(0, size)));
    return numbers(await desk.ok(`${LOG} --cursor c`));
  };
  expect(await next(2)).toEqual([1, 2]);
  expect(await next(2)).toEqual([]);
  desk.write("c", Buffer.from(`\ufeff${desk.read("c").replace("\n", "\r\n")}`, "utf16le"));
  expect(await next(6)).toEqual([3, 4, 5, 6]);
});

test("a cursor that does not fit the log lists nothing, says why, and stays as it was", async () => {
  const [desk, lines] = [newDesk(), await logOf(5)];
  desk.write("log.jsonl", textOf(lines.slice(0, 4)));
  await desk.ok(`${LOG} --cursor c`);
  const saved = desk.read("c");
  for (const [log, status, cause] of [
    [lines.slice(0, 3), 1, "ends at record 3"],
    [rewritten(lines, 4, { time: 1 }), 1, "history was rewritten"],
    [await logOf(5), 2, "its own cursor"],
    [lines.with(2, spoiled(lines[2])), 1, "record 3 was altered"],
  ] as const) {
    desk.write("log.jsonl", textOf(log));
    expect(await desk.run(`${LOG} --cursor c`)).toMatchObject({
      status,
      stdout: "",
      stderr: expect.stringContaining(cause),
    });
    expect(desk.read("c")).toBe(saved);
  }
  for (const text of ["", "4", "{}", lines[0]]) {
    desk.write("c", text);
    expect(await desk.run(`${LOG} --cursor c`)).toMatchObject({
      status: 2,
      stdout: "",
      stderr: expect.stringContaining("c is not a cursor"),
    });
  }
});

test("the cursor does not move past what could not be written", async () => {
  const desk = newDesk();
  desk.write("log.jsonl", textOf(await logOf(3)));
  expect((await desk.sh(`trustchain ${LOG} --cursor c > /dev/full`)).status).toBe(2);
  expect(desk.exists("c")).toBe(false);
  await desk.sh(`trustchain ${LOG} --cursor c >> events`);
  expect([numbers(desk.read("events")), JSON.parse(desk.read("c")).seq]).toEqual([[1, 2, 3, 4], 4]);
});

test("a follower that is killed and started again loses nothing", async () => {
  const desk = newDesk();
  await desk.keys("root", "coder");
  await desk.ok("delegate --key root --to coder --action deploy --resource staging/* --ttl 1h -o t");
  let written = "";
  for (const last of [5, 9]) {
    await desk.ok(CALL);
    const follower = desk.start("audit log --root root --format ocsf --follow --cursor c");
    follower.stdout.on("data", (chunk) => {
      written += chunk;
    });
    await desk.ok(CALL);
    await vi.waitFor(() => expect(JSON.parse(desk.read("c")).seq).toBe(last), 20_000);
    follower.kill("SIGKILL");
    await once(follower, "close");
  }
  expect(numbers(written)).toEqual([1, 2, 3, 4, 5, 6, 7, 8, 9]);
});
