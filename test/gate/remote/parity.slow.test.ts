/** Output and exit statuses are as with a local ledger. */
import { expect, test } from "vitest";
import { secretPem } from "../../../src/keys/export.js";
import { deskWithKeys } from "../../cli/story.js";
import { AT_LEVEL } from "../../mediation/findings.js";
import { ASKS_ALICE, alice, linkNow, proofNow, tokenNow } from "../../server/support.js";
import { inTurn } from "../../support/cli.js";
import { coder, edited, HOUR, seedOf, stranger, sub } from "../../support/core.js";
import { recorder } from "../../support/custody.js";
import { startGate } from "../../support/served.js";

const token = tokenNow({ action_scope: ["status", "deploy", "drop", "send"], max_uses: 4, ...ASKS_ALICE });
const proof = (action: string, more = {}) => proofNow(token, { action, ...more });

const FILES = {
  token,
  "sub.token": linkNow(coder, sub, [], token),
  status: proof("status"),
  second: proof("status"),
  third: proof("status"),
  deploy: proof("deploy"),
  drop: proof("drop"),
  wider: proof("purge"),
  old: proof("status", { now: Date.now() - 3 * HOUR }),
  forged: edited(proof("status"), "invocation.proof.signature", "0".repeat(128)),
  foreign: proofNow(linkNow(stranger, coder)),
  junk: "junk",
  "kernel.json": {
    version: 1,
    deny: [{ actions: ["drop"] }],
    mediation: { mediators: [stranger.did], actions: ["send"] },
  },
  "other.json": { version: 1 },
  "findings.json": AT_LEVEL[1],
};

/** `+` stands for what only a local ledger needs, and `?` for the key that only a served one does. */
const STORY: [string, number][] = [
  ["verify status --record +", 0],
  ["verify status --record +", 1],
  ["verify second --record --action deploy +", 1],
  ["verify second --record --arg n=1 +", 1],
  ["verify wider old forged foreign junk token missing --record +", 1],
  ["verify deploy --record +", 3],
  ["approve --pending --key alice", 0],
  ["approve --pending --key alice --yes", 0],
  ["verify deploy --record +", 0],
  ["approve --pending --key root", 0],
  ["pause coder --key root --reason odd", 0],
  ["pause --list ?", 0],
  ["verify second --record +", 1],
  ["resume coder --key root", 0],
  ["resume coder --key root", 2],
  ["kernel freeze kernel.json --key root", 0],
  ["kernel check kernel.json ?", 0],
  ["kernel check other.json ?", 1],
  ["verify drop --record +", 1],
  ["mediate --action send --key stranger --model-command 'cat findings.json'", 0],
  ["exec --proof second --action status + -- sh -c 'echo ran; exit 7'", 7],
  ["exec --proof second --action status + -- echo ran", 125],
  ["revoke token --key root", 0],
  ["verify third --record +", 1],
  ["audit --root root ?", 0],
  ["audit log --root root ?", 0],
  ["audit log --agent coder --verdict refused --root root ?", 0],
  ["audit show 2 --root root ?", 0],
  ["audit exposure coder --root root ?", 0],
  ["grant suggest --root root ?", 0],
];

/** Takes out what differs between any two ledgers: their places, times, ids and signatures. */
const general = (text: string, places: string[]) =>
  places
    .reduce((rest, place) => rest.replaceAll(place, "PLACE"), text)
    .replace(/\d{4}-\d\d-\d\d[T ][\d:.]+Z?/g, "TIME")
    .replace(/[0-9a-f]{8}-[0-9a-f-]{27}|(?<!agent:)\b[0-9a-f]{8,}\b/g, "ID")
    .replace(/\b\d+(?:\.\d+)? ?(?:ms|s)\b|(?<=3h) ?\d+[ms]|(?<="duration_ms":)\d+/g, "")
    .replace(/ --gate PLACE --gate-key ID --key did:agent:\w+/g, "")
    .replace(/ {2,}/g, " ");

async function transcript(isServed: boolean, json: string) {
  const desk = deskWithKeys();
  for (const [name, value] of Object.entries(FILES)) desk.write(name, JSON.stringify(value));
  for (const [name, { publicKey }] of Object.entries({ alice, recorder })) {
    desk.write(`home/keys/${name}.key`, secretPem(seedOf(name)));
    desk.write(`home/keys/${name}.pub`, publicKey);
  }
  await desk.ok("audit init");
  const gate = isServed ? await startGate(desk, "--root root", { home: "home" }) : undefined;
  const places = [gate?.url ?? desk.path("home/ledger.db"), desk.folder];
  return inTurn(STORY, async ([line]) => {
    const words = line.replace("+", gate ? "" : "--root root").replace("?", gate ? "--key root" : "");
    const { status, stdout, stderr } = await desk.run(json + words, { env: gate?.env });
    return { line, status, stdout: general(stdout, places), stderr: general(stderr, places) };
  });
}

test.for(["", "--json "])("one story reads the same at a ledger and at a served gate: trustchain %s", async (json) => {
  const [local, served] = [await transcript(false, json), await transcript(true, json)];
  expect(local.map(({ line, status }) => [line, status])).toEqual(STORY);
  expect(JSON.stringify(local)).not.toContain("coder (coder");
  expect(served).toEqual(local);
});
