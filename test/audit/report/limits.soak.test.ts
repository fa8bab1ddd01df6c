/** Each bound on a report's lists, at the figure that docs/reference/audit.md states and one past it. */
import { expect, test } from "vitest";
import { invoke, revokeKey } from "../../../src/index.js";
import { inTurn } from "../../support/cli.js";
import { coder, link, NOW, proofOf, root, signer, tokenOf } from "../../support/core.js";
import { linesOf, logOf, newLedger, recordRevocation } from "../../support/custody.js";
import { deskWithLog, leakLog, REPORT } from "./logs.js";

const INPUT = "a".repeat(64);
const token = tokenOf({ action_scope: ["deploy"] });
const times = <T>(length: number, make: (at: number) => T) => Array.from({ length }, (_, at) => make(at));
const calls = (count: number, options = {}) => times(count, () => proofOf(token, options));

function byNewAgent(at: number) {
  const by = signer(`agent ${at}`);
  return proofOf(link(root, by), { by });
}

const agents = (count: number) => logOf(...times(count, byNewAgent));
const citing = (count: number) =>
  logOf(...times(count, () => invoke(coder, token, { action: "deploy", inputs: [INPUT], now: NOW })));
const replays = (count: number) => logOf(...Array(count + 1).fill(proofOf(token)));

async function revocations(count: number) {
  const ledger = await newLedger();
  for (const key of times(count, (at) => signer(`agent ${at}`)))
    await recordRevocation(ledger, revokeKey(root, key.did, { now: NOW }));
  return linesOf(ledger);
}

async function pageOf(lines: string[]) {
  const desk = deskWithLog(lines);
  await desk.run(`${REPORT} --trace ${INPUT}`);
  return desk.read("report.html");
}

test.for([
  [14, "links", agents],
  [100, "links", agents],
  [15, "agents", agents],
  [14, "calls", citing],
  [100, "calls", citing],
  [20, "events", revocations],
  [20, "findings", replays],
  [100, "findings", (leaked) => leakLog({ leaked })],
  // The first record is the token's grant.
  [1000, "verified records", (count) => logOf(...calls(count - 1))],
] as const)("a report shows %i %s, and says when it leaves one out", async ([limit, nouns, make]) => {
  const [at, past] = await inTurn([limit, limit + 1], async (count) => pageOf(await make(count)));
  const [shown, total] = [limit, limit + 1].map((count) => count.toLocaleString("en"));
  expect(at).not.toMatch(new RegExp(`>(?:${limit - 1}|${shown}) of ${shown} ${nouns} are shown`));
  expect(past).toContain(`>${shown} of ${total} ${nouns} are shown`);
});

test("a report keeps the latest 250 calls that were not allowed, however old", async () => {
  // The findings cite the earliest refusals, so the 251st from the end must not be one of those.
  const page = await pageOf(await logOf(...calls(300, { action: "drop" }), ...calls(1000)));
  expect(page.match(/<tr id="record-[^>]*>/g).filter((row) => /-5[12]"/.test(row))).toEqual([
    expect.stringContaining('-52"'),
  ]);
});

test("a report lists 5,000 grave records, and besides them only the approved call", async () => {
  const [at, past] = await inTurn([5000, 5001], async (leaked) => pageOf(await leakLog({ leaked })));
  for (const page of [at, past]) {
    expect([/<tr id="record-/g, /data-findings="after-compromise"/g].map((row) => page.match(row).length)).toEqual([
      5001, 5000,
    ]);
    const targets = new Set(page.match(/(?<=<tr id=")record-[^"]+/g));
    expect(page.match(/(?<=href="#)record-[^"]+/g).filter((id) => !targets.has(id))).toEqual([]);
  }
  expect(at).toContain("No record with a grave finding is left out");
  expect(past).toMatch(/Findings on those records: 1 after-compromise\.\s+<b>There are more grave records/);
});

test("a report holds 200 characters of a call's arguments", async () => {
  const argsOf = (letter: string, length: number) => ({ a: letter.repeat(length - "a: ".length) });
  const page = await pageOf(
    await logOf(...[argsOf("x", 200), argsOf("y", 201)].map((args) => proofOf(token, { args }))),
  );
  expect(page).toMatch(/>a: x{197}<\/code>/);
  expect(page).toMatch(/>a: y{197}…<\/code>/);
});
