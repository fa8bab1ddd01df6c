/** A client believes only what the gate signed for its own request. A proxy here stands between the two. */
import type { ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import { describe, expect, test } from "vitest";
import { answerMessage, HEADER } from "../../../src/gate/remote/protocol.js";
import { guardFunction, RemoteGate } from "../../../src/index.js";
import { mockServer, proofNow, servedHere, tokenNow } from "../../server/support.js";
import { newDesk } from "../../support/cli.js";
import { codeOf, coder, link, stranger } from "../../support/core.js";
import { recorder } from "../../support/custody.js";
import { freePort } from "../../support/postgres.js";

type Passed = { path: string; request: string; headers: Record<string, string>; body: string };
type Change = (passed: Passed, response: ServerResponse) => Partial<Passed> | undefined;

/** `change` gives what to alter in the gate's answer, or undefined if it has dealt with the response itself. */
function proxyTo(url: string, change: Change) {
  return mockServer(async (incoming, response) => {
    const [path, request] = [incoming.url as string, await text(incoming)];
    const reply = await fetch(url + path, { method: "POST", body: request });
    const headers = Object.fromEntries(Object.values(HEADER).map((name) => [name, reply.headers.get(name) as string]));
    const passed = { path, request, headers, body: await reply.text() };
    const changed = change(passed, response);
    if (changed) response.writeHead(200, changed.headers ?? headers).end(changed.body ?? passed.body);
  });
}

async function execAt(url: string, proof: object, desk = newDesk()) {
  desk.write("proof.json", JSON.stringify(proof));
  const ran = await desk.run(
    `exec --json --gate ${url} --gate-key ${recorder.publicKey} --proof proof.json --action deploy -- touch ran`,
  );
  return { ...JSON.parse(ran.stdout), status: ran.status, ran: desk.exists("ran") };
}

const ALLOWED = '{"ok":true,"record":2,"ledger":"x"}';

const signedBy = (key: string) => (passed: Passed) => ({
  body: ALLOWED,
  headers: {
    [HEADER.key]: key,
    [HEADER.signature]: stranger.sign(answerMessage(passed.path, passed.request, ALLOWED)),
  },
});

describe("cannot decide, exit 2", () => {
  test.for<[string, Change, string]>([
    ["is unsigned", () => ({ headers: {}, body: ALLOWED }), "is not signed"],
    ["is signed by another key", signedBy(stranger.publicKey), `is signed by ${stranger.did}`],
    ["only names the gate's key", signedBy(recorder.publicKey), "was altered"],
    ["was turned from a refusal into an admission", () => ({ body: ALLOWED }), "was altered"],
    ["has one more byte", ({ body }) => ({ body: `${body} ` }), "was altered"],
    ["is a redirect", ({ path }, to) => void to.writeHead(307, { location: path }).end(), "its status is 307"],
    [
      "is cut short",
      (_, to) => void to.writeHead(200, { "content-length": 99 }).write("{", () => to.destroy()),
      "gave no answer",
    ],
    ["is too large", (_, to) => void to.writeHead(200, { "content-length": 2 ** 27 + 1 }).write("{"), "128 MiB"],
  ])("if the answer %s", async ([, change, cause]) => {
    const [gate, desk] = [await servedHere(), newDesk()];
    const url = await proxyTo(gate.url, change);
    const input = JSON.stringify(proofNow(tokenNow({ action_scope: ["status"] })));
    expect(
      await desk.json(`verify - --record --gate ${url} --gate-key ${recorder.publicKey}`, { input }),
    ).toMatchObject({
      exit: 2,
      error: { kind: "CannotDecide", message: expect.stringContaining(cause) },
    });
  });

  test("if it is the gate's own answer to an earlier request for the same proof", async () => {
    const gate = await servedHere();
    let first: Passed | undefined;
    const url = await proxyTo(gate.url, (passed) => (first ??= passed));
    const [client, proof] = [new RemoteGate({ ...gate.reach(), url }), proofNow(tokenNow())];
    expect(codeOf(await client.admit({ proof }))).toBe("ok");
    expect(codeOf(await client.admit({ proof }))).toBe("server_unavailable");
  });

  test("if the request was changed on its way", async () => {
    const gate = await servedHere();
    const url = await mockServer(async (incoming, response) => {
      const body = JSON.stringify({ ...JSON.parse(await text(incoming)), action: undefined });
      const reply = await fetch(`${gate.url}/v1/calls`, { method: "POST", body });
      response.writeHead(200, Object.fromEntries(reply.headers)).end(await reply.text());
    });
    const attempt = { proof: proofNow(tokenNow()), call: { action: "drop" } };
    expect(codeOf(await new RemoteGate({ ...gate.reach(), url }).admit(attempt))).toBe("server_unavailable");
  });

  test.for<[string, Change]>([
    ["never starts", () => undefined],
    ["never ends", (_, response) => void response.write("{")],
  ])("if the answer %s", async ([, change]) => {
    const gate = await servedHere();
    const client = new RemoteGate({ ...gate.reach(), url: await proxyTo(gate.url, change), timeout: 200 });
    expect(await client.admit({ proof: proofNow(tokenNow()) })).toMatchObject({
      error: { kind: "CannotDecide", code: "timed_out" },
    });
  });
});

test("nothing runs when the gate is down, or its admission is stripped of its signature", async () => {
  const gate = await servedHere();
  for (const url of [`http://127.0.0.1:${await freePort()}`, await proxyTo(gate.url, () => ({ headers: {} }))])
    expect(await execAt(url, proofNow(tokenNow()))).toMatchObject({
      error: { code: "server_unavailable" },
      ran: false,
    });
  expect(await execAt(gate.url, proofNow(tokenNow()))).toMatchObject({ status: 0, ran: true });
});

describe("a lost answer", () => {
  test("runs nothing, and the retry of that proof is a replay", async () => {
    const [gate, proof] = [await servedHere(), proofNow(tokenNow())];
    const losing = await proxyTo(gate.url, (_, response) => void response.destroy());
    expect(await execAt(losing, proof)).toMatchObject({ error: { code: "server_unavailable" }, ran: false });
    expect(await execAt(gate.url, proof)).toMatchObject({ error: { code: "replayed" }, ran: false });
    expect(await gate.verdicts()).toEqual(["allowed", "replayed"]);
  });

  test("on a connection that was kept open is asked for again, and the call is not admitted twice", async () => {
    const [gate, token] = [await servedHere(), tokenNow()];
    let count = 0;
    const url = await proxyTo(gate.url, (_, response) => (++count === 2 ? void response.destroy() : {}));
    const client = new RemoteGate({ ...gate.reach(), url });
    expect(codeOf(await client.admit({ proof: proofNow(token) }))).toBe("ok");
    expect(codeOf(await client.admit({ proof: proofNow(token) }))).toBe("replayed");
    expect(await gate.verdicts()).toEqual(["allowed", "allowed", "replayed"]);
  });
});

test("text that is no proof, such as a key given by mistake, never leaves the client", async () => {
  const [gate, sent] = [await servedHere(), [] as string[]];
  const url = await proxyTo(gate.url, ({ request }) => (sent.push(request) ? {} : undefined));
  const client = new RemoteGate({ ...gate.reach(), url });
  for (const proof of ["hunter2-hunter2", '{"seed":"hunter2"}'])
    expect(await client.admit({ proof })).toMatchObject({ ok: false, record: sent.length });
  expect([sent.length, sent.join().includes("hunter2")]).toEqual([2, false]);
});

test("a client's own roots and revocations can refuse, on record, and never allow", async () => {
  const gate = await servedHere();
  const wary = new RemoteGate({ ...gate.reach(), roots: [stranger.did] });
  for (const token of [tokenNow(), link(stranger, coder, [], undefined, Date.now())])
    expect(codeOf(await wary.admit({ proof: proofNow(token) }))).toBe("untrusted_root");
  expect(await gate.verdicts()).toEqual(["untrusted_root", "untrusted_root"]);
});

test("the library's client guards a function as a local gate does", async () => {
  const [gate, proof] = [await servedHere(), proofNow(tokenNow(), { args: { n: 2 } })];
  const double = guardFunction(gate.client, "deploy", (args) => (args as { n: number }).n * 2);
  expect(await double(proof)).toMatchObject({ ok: true, value: 4, record: 2, outcomeRecord: 3 });
  expect(await double(proof)).toMatchObject({ ok: false, error: { code: "replayed" } });
});
