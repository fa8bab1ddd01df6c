import { describe, expect, it } from "vitest";
import { Audit, type AuditOptions, headlineOf, revokeKey } from "../../../src/index.js";
import { secretPem } from "../../../src/keys/export.js";
import { deskWithKeys } from "../../cli/story.js";
import { pauseOf, resumeOf, site } from "../../gate/oversight.js";
import { coder, link, NOW, proofOf, root, seedOf, signer, stranger, sub, tokenOf } from "../../support/core.js";
import { linesOf, logOf, present, recorder, rewritten, sourceOf } from "../../support/custody.js";
import { deskWithLog, leakLog, REPORT } from "../report/logs.js";

const NAMES = new Map(["root", "coder", "sub", "stranger", "intruder"].map((name) => [signer(name).did, name]));
const NOON = "12:00 UTC on 1 Jan 2030";
const token = tokenOf({ action_scope: ["deploy"] });
const leakOf = (key, by = root, compromisedAt = NOW) => revokeKey(by, key.did, { now: NOW + 1, compromisedAt });

async function told(logs: string[][], options: Partial<AuditOptions> = {}) {
  const sources = logs.map((lines, at) => sourceOf(lines, `log ${at + 1}`));
  const audit = new Audit(sources, { roots: [root.publicKey], recorders: [recorder.publicKey], ...options });
  try {
    return (await headlineOf(audit, { nameOf: (did) => NAMES.get(did), now: NOW })).headline;
  } finally {
    audit.close();
  }
}

/** The log of a gate that was shown these proofs, and then recorded these statements. */
async function logWith(proofs, statements, options = {}) {
  const { ledger, gate, record } = await site(undefined, options);
  await present(gate, ...proofs);
  await record(...statements);
  return linesOf(ledger);
}

describe("the headline", () => {
  it("names the key, the damage, the state of the key and the next step", async () => {
    expect(await told([await leakLog()])).toMatchObject({
      level: "grave",
      text: "coder's key leaked: 6 calls were allowed after 12:30 UTC on 1 Jan 2030",
      integrity: "The log is intact: 12 records verified.",
      incidents: [
        {
          type: "leak",
          key: coder.did,
          count: 6,
          deeds: [
            { calls: 1, agents: [coder.did] },
            { action: "logs", calls: 5, agent_count: 1, records: [{ seq: 6 }, { seq: 7 }, { seq: 8 }] },
          ],
          state: { stopped: "yes", text: expect.stringContaining("Since the leak, 1 call was refused") },
          leaked_at: "2030-01-01T12:30:00.000Z",
          revoked_at: "2030-01-01T13:00:00.000Z",
        },
      ],
    });
  });

  it("says that a quiet log is quiet", async () => {
    expect(await told([await logOf(proofOf(token), proofOf(token))])).toMatchObject({
      level: "quiet",
      text: "All quiet: 2 calls were allowed, with no findings",
      incidents: [],
    });
  });

  it("puts a broken log first, tells of its verified part, and does not vouch that the key is stopped", async () => {
    const lines = await leakLog();
    expect(await told([lines.with(-1, lines.at(-1).replace("logs", "lags"))])).toMatchObject({
      level: "broken",
      text: "The log was tampered with",
      incidents: [{ text: expect.stringContaining("6 verified calls"), state: { stopped: "unknown" } }],
    });
  });

  it("does not let a finding that fails the audit hide a torn log", async () => {
    const lines = await leakLog();
    const headline = await told([lines.with(-1, lines.at(-1).slice(0, 300))], { failOn: ["after-compromise"] });
    expect(headline).toMatchObject({ level: "incomplete", text: "The log could not be fully checked" });
  });

  it("puts a gate that allowed what it should not before a leak, and a leak before lesser findings", async () => {
    const [proof, wide] = [proofOf(token), proofOf(token, { action: "drop" })];
    const lines = rewritten(await logWith([proof, proof, wide], [leakOf(coder)]), 4, {
      fields: { verdict: "allowed" },
    });
    const { text, incidents } = await told([lines]);
    expect(text).toBe("1 call was allowed that should have been refused");
    expect(incidents.map(({ type }) => type)).toEqual(["wrongly-allowed", "leak", "replay"]);
  });

  it("puts the worse of two leaks first, and counts each key's own calls", async () => {
    const bySub = () => proofOf(link(root, sub), { by: sub });
    const { incidents } = await told([await logWith([proofOf(token), bySub(), bySub()], [leakOf(coder), leakOf(sub)])]);
    expect(incidents.map(({ text }) => text)).toEqual([
      `sub's key leaked: 2 calls were allowed after ${NOON}`,
      `coder's key leaked: 1 call was allowed after ${NOON}`,
    ]);
  });

  it.each([
    [
      "a leak with no call after it",
      leakOf(coder, root, NOW + 1),
      `coder's key leaked: no call under it was allowed after ${NOON}`,
    ],
    ["a revocation with no date", revokeKey(root, coder.did, { now: NOW }), `coder's key was revoked at ${NOON}`],
    ["a pause", pauseOf(coder.did), `coder has been paused since ${NOON}`],
    ["a pause of every gate", pauseOf(null), `Every gate has been paused since ${NOON}`],
  ])("tells of %s", async (_what, statement, text) => {
    const lines = await logWith([proofOf(token)], [statement]);
    for (const roots of [[root.publicKey], []])
      expect(await told([lines], { roots })).toMatchObject({
        level: "review",
        text,
        incidents: [{ state: { stopped: "yes" } }],
      });
  });

  it("does not call a key stopped if only one of two ledgers pauses it", async () => {
    const logs = [await logWith([proofOf(token)], [pauseOf(coder.did)]), await logOf(proofOf(token))];
    expect((await told(logs)).incidents).toMatchObject([{ type: "pause", state: { stopped: "unknown" } }]);
  });

  it("takes no leak from a stranger, and no pause that has ended", async () => {
    const pause = pauseOf(coder.did);
    const lines = await logWith([proofOf(token)], [leakOf(coder, stranger), pause, resumeOf(pause)]);
    for (const roots of [[root.publicKey], []]) expect((await told([lines], { roots })).level).toBe("quiet");
  });

  it("says that a key is not stopped while it holds a token from another root", async () => {
    const roots = [root.publicKey, stranger.publicKey];
    const lines = await logWith([proofOf(token), proofOf(link(stranger, coder), { by: coder })], [leakOf(coder)], {
      roots,
    });
    const [{ state, next }] = (await told([lines], { roots })).incidents;
    expect(state.stopped).toBe("no");
    expect(next[0].command).toContain("revoke --subject coder --key stranger --compromised-at 2030");
  });

  it("does not call a key stopped at a gate whose ledger lacks the revocation", async () => {
    const [aware, unaware] = [await logWith([proofOf(token)], [leakOf(coder)]), await logOf(proofOf(token))];
    expect((await told([aware, unaware])).incidents[0].state).toEqual({
      stopped: "unknown",
      text: expect.stringContaining("the revocation is not in log 2."),
    });
    expect((await told([unaware], { revocations: [leakOf(coder)] })).incidents[0].state.stopped).toBe("unknown");
  });
});

describe("audit", () => {
  it("leads as the report does, in words and in JSON", async () => {
    const desk = deskWithLog(await leakLog());
    const verify = "audit verify custody.jsonl --root root --recorder recorder";
    const { headline } = await desk.json(verify);
    expect((await desk.json(REPORT)).headline).toEqual(headline);
    expect(await desk.ok(verify)).toMatch(
      /^coder's key leaked: 6 calls .*\n {2}calls .*\n +5 × logs, by intruder\n {2}stopped +yes: .*\n {2}next .*\n\nintact: /s,
    );
  });

  it("does not take a pruned log's silence for no damage", async () => {
    const desk = deskWithKeys();
    const call = "exec --token coder.token --root root --action deploy -- true";
    const text = async (more = "") => (await desk.json(`audit --root root ${more}`)).headline.text;
    const prune = "audit prune --before now --archive old --key root --root root";
    await desk.ok("delegate --key root --to coder --action deploy --any-resource -o coder.token", call, prune, call);
    expect(await text()).toBe("All quiet since the prune: 1 call was allowed, with no findings");
    await desk.ok("revoke --subject coder --key root --compromised-at 1h --list revoked.jsonl");
    expect(await text()).toMatch(/^coder's key leaked: at least 1 call was allowed/);
    const page = await desk.ok("audit report --root root");
    for (const part of [
      "Records 1 to 3 were pruned",
      "record 4; root pruned",
      "audit the archives too",
      "Trusted root</p>",
    ])
      expect(page).toContain(part);
    await desk.ok(prune);
    expect(await text()).toMatch(/^coder's key leaked: any call allowed after .* is in an archive$/);
    expect(await text("--archive old")).toMatch(/^coder's key leaked: 2 calls were allowed/);
  });

  it("reports on a pruned call that has no outcome", async () => {
    const { ledger, gate } = await site(undefined, { clock: Date.now });
    await gate.admit({ proof: proofOf(link(root, coder), { by: coder, now: Date.now() }), via: "exec" });
    const desk = deskWithLog(await linesOf(ledger));
    desk.write("home/keys/recorder.key", secretPem(seedOf("recorder")));
    await desk.ok(
      "audit import custody.jsonl --recorder recorder",
      "audit prune --before now --archive old --key root --root root",
    );
    expect(await desk.ok("audit report --root root")).toContain("<h1>1 call started, with no outcome on record</h1>");
  });

  it("gives commands that run as they are printed, from a pause to an erasure", async () => {
    const desk = deskWithKeys();
    const follow = async (lead: RegExp) => {
      const { text, incidents } = (await desk.json("audit --root root")).headline;
      expect(text).toMatch(lead);
      for (const { command } of incidents[0].next.filter(({ command }) => command))
        await desk.ok(command.replace("trustchain ", "").replace("TIME", "1h"));
    };
    await desk.ok(
      "delegate --key root --to coder --action deploy --any-resource -o coder.token",
      "exec --token coder.token --root root --action deploy -- true",
      "pause coder",
    );
    await follow(/^coder has been paused/);
    await follow(/^coder's key leaked: 1 call was allowed/);
    await desk.ok("audit erase 2 --key root --reason private");
    expect(await desk.ok("audit report --root root")).toContain("A root had the arguments of 1 record erased");
    await follow(/^coder's key leaked: 1 call was allowed/);
  });
});
