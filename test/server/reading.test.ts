/** Keys are the only login. */
import { describe, expect, test } from "vitest";
import { formatTime } from "../../src/core/base/time.js";
import { sha256 } from "../../src/core/crypto/hash.js";
import { REQUEST, SESSION } from "../../src/gate/remote/protocol.js";
import { parseTrustFile, Refusal, RemoteGate, revokeKey } from "../../src/index.js";
import { codeOf, coder, HOUR, MINUTE, root, signer, stranger } from "../support/core.js";
import { recorder, recordRevocation } from "../support/custody.js";
import { ASKS_ALICE, alice, auditor, codeAfter, proofNow, servedHere, tokenNow } from "./support.js";

const [retired, early, sacked, guard] = ["retired", "early", "sacked", "guard"].map(signer);

const LOG_ROUTES = {
  "/v1/head": {},
  "/v1/records": { after: 0 },
  "/v1/subtrees": { seq: 1 },
  "/v1/facts": { prefix: "" },
  "/v1/checkpoint": {},
};

async function teamGate() {
  const entry = (name: string, role: string, term = {}) => ({
    name,
    key: signer(name).publicKey,
    roles: [role],
    ...term,
  });
  const keys = [
    entry("root", "root"),
    entry("auditor", "auditor"),
    entry("retired", "auditor", { until: formatTime(Date.now() - MINUTE) }),
    entry("early", "auditor", { from: formatTime(Date.now() + HOUR) }),
    entry("sacked", "auditor"),
    entry("guard", "recorder"),
    { name: "alice", key: alice.publicKey },
  ];
  const team = await parseTrustFile(JSON.stringify({ version: 1, keys }), "trust.json");
  const gate = await servedHere({ team: async () => team });
  await gate.client.admit({ proof: proofNow(tokenNow(ASKS_ALICE)) });
  await recordRevocation(gate.ledger, revokeKey(root, sacked.did, { now: Date.now() }), recorder, Date.now());
  return gate;
}

test("roots and current auditors read the log, and nobody else does", async () => {
  const gate = await teamGate();
  for (const [name, key] of Object.entries({ root, auditor, retired, early, sacked, guard, alice, coder, stranger })) {
    for (const [route, query] of Object.entries(LOG_ROUTES))
      expect(await codeAfter(gate.as(key).read(route, query)), `${name} ${route}`).toBe(
        [root, auditor].includes(key) ? "ok" : "not_authorised",
      );
  }
  for (const route of [...Object.keys(LOG_ROUTES), "/v1/requests"])
    expect((await gate.post(route, {})).status).toBe(400);
});

test("a key sees only the requests that it can answer, until it is revoked", async () => {
  const gate = await teamGate();
  const bob = signer("bob");
  await gate.client.admit({
    proof: proofNow(tokenNow({ approval: { ...ASKS_ALICE.approval, approvers: [bob.did] } })),
  });
  const seenBy = async (key, query = {}) =>
    (await gate.as(key).read<{ calls: { record: number }[] }>("/v1/requests", query)).calls.map(({ record }) => record);
  const keys = [root, alice, bob, coder, auditor, stranger];
  expect(await Promise.all(keys.map((key) => seenBy(key)))).toEqual([[2, 5], [2], [5], [], [], []]);
  expect([await seenBy(alice, { record: 5 }), await seenBy(root, { record: 5 })]).toEqual([[], [5]]);
  await recordRevocation(gate.ledger, revokeKey(root, alice.did, { now: Date.now() }), recorder, Date.now());
  expect(await seenBy(alice)).toEqual([]);
});

describe("a signed request", () => {
  const requestBy = (key, fields = {}, age = 0) =>
    REQUEST.sign(key, { gate: recorder.did, route: "/v1/head", query: {}, ...fields }, Date.now() - age).wire;
  const sessionBy = (key, fields = {}, life = MINUTE) =>
    SESSION.sign(
      key,
      { gate: recorder.did, key: stranger.publicKey, expires_at: formatTime(Date.now() + life), ...fields },
      Date.now(),
    ).wire;
  const inSession = (session) => ({ request: requestBy(stranger), session });

  test.for<[string, () => object, string]>([
    ["by a root", () => ({ request: requestBy(root) }), "ok"],
    ["that is 50 seconds old", () => ({ request: requestBy(root, {}, 50_000) }), "ok"],
    ["that is over a minute old", () => ({ request: requestBy(root, {}, MINUTE + 1) }), "too_old"],
    ["that is dated ahead", () => ({ request: requestBy(root, {}, -70_000) }), "dated_ahead"],
    ["for another gate", () => ({ request: requestBy(root, { gate: stranger.did }) }), "not_authorised"],
    ["for another route", () => ({ request: requestBy(root, { route: "/v1/checkpoint" }) }), "not_authorised"],
    [
      "that was altered",
      () => ({
        request: JSON.parse(
          JSON.stringify(requestBy(root, { gate: stranger.did })).replace(stranger.did, recorder.did),
        ),
      }),
      "bad_signature",
    ],
    ["in a root's session", () => inSession(sessionBy(root, {}, HOUR)), "ok"],
    ["in an agent's session", () => inSession(sessionBy(coder)), "not_authorised"],
    ["in a session that is over", () => inSession(sessionBy(root, {}, -1)), "not_authorised"],
    ["in a session of over an hour", () => inSession(sessionBy(root, {}, HOUR + 2 * MINUTE)), "not_authorised"],
    ["in another gate's session", () => inSession(sessionBy(root, { gate: coder.did })), "not_authorised"],
    ["in another key's session", () => inSession(sessionBy(root, { key: coder.publicKey })), "not_authorised"],
  ])("%s", async ([, fields, code]) => {
    expect((await (await servedHere()).post("/v1/head", fields())).error?.code ?? "ok").toBe(code);
  });

  test.for([
    [root, "/v1/head"],
    [alice, "/v1/requests"],
  ] as const)("is answered once, case %#", async ([key, route]) => {
    const [gate, request] = [await servedHere(), requestBy(key, { route })];
    expect((await gate.post(route, { request })).ok).toBe(true);
    expect((await gate.post(route, { request })).error.code).toBe("replayed");
  });
});

test("only a recorder or a root puts a call with no proof on record", async () => {
  const gate = await teamGate();
  const codes = [guard, root, auditor, coder].map(async (key) =>
    codeOf(await new RemoteGate(gate.reach(key)).admitUnauthenticated({ action: "look", args: {} })),
  );
  expect(await Promise.all(codes)).toEqual(["ok", "ok", "not_authorised", "not_authorised"]);
  expect(await gate.verdicts()).toEqual(["approval_required", "unauthenticated", "unauthenticated"]);
});

test("only whoever was admitted records that call's outcome, and only once", async () => {
  const [gate, token] = [await servedHere(), tokenNow({ action_scope: ["deploy"] })];
  const [mine, theirs, refused] = ["a", "b", "c"].map((digit) => digit.repeat(64));
  const call = async (ticket?: string, action = "deploy") =>
    (
      await gate.post("/v1/calls", {
        proof: proofNow(token, { action }),
        ...(ticket && { via: "exec", ticket: sha256(ticket) }),
      })
    ).record;
  const records = [await call(mine), await call(theirs), await call(refused, "drop"), await call()];
  const conclude = (of: number, ticket: string, more = {}) =>
    codeAfter(gate.client.recordOutcome(of, { status: "exit 0", duration_ms: 1, output: null, ...more }, ticket));
  const size = await gate.size();
  const wrong = [
    conclude(records[0], theirs),
    conclude(records[0], sha256(mine)),
    conclude(records[1], mine),
    conclude(records[2], refused),
    conclude(records[3], mine),
    conclude(99, mine),
    conclude(records[0], mine, { awaits: { instruction: theirs, state: theirs } }),
  ];
  expect(await Promise.all(wrong)).toEqual(wrong.map(() => "not_authorised"));
  expect(await gate.size()).toBe(size);
  expect((await Promise.all([conclude(records[0], mine), conclude(records[0], mine)])).sort()).toEqual([
    "not_authorised",
    "ok",
  ]);
  expect((await gate.post("/v1/calls", { proof: proofNow(token), via: "exec" })).status).toBe(400);
});

test("a trust file that breaks stops every call, and only the operator is told why", async () => {
  let isBroken = false;
  const trust = async () => {
    if (isBroken) throw new Refusal("usage", "/etc/gate/trust.yaml: line 3");
    return { roots: [] };
  };
  const gate = await servedHere({ trust });
  isBroken = true;
  const answers = [
    await gate.post("/v1/calls", { proof: proofNow(tokenNow()) }),
    await gate.post("/v1/tokens", { token: tokenNow() }),
    await gate.post("/v1/head", await gate.as(root).signed("/v1/head", {})),
  ];
  expect(answers.map(({ status }) => status)).toEqual([503, 503, 503]);
  expect(JSON.stringify(answers) + (await gate.get("/healthz"))).not.toContain("trust.yaml");
  expect(gate.warnings).toEqual(["/etc/gate/trust.yaml: line 3"]);
});
