/**
 * Every name that is signed, hashed or stored. Files that users already hold depend on these, so a name here never
 * changes. When you add a name to the source, add it here too.
 */

import { createHash } from "node:crypto";
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { describe, expect, test } from "vitest";
import { Refusal } from "../src/core/base/refusal.js";
import { readCaveat } from "../src/core/caveats/index.js";
import { FREEZE, readKernel } from "../src/core/kernel/policy.js";
import { APPROVAL, callId } from "../src/core/statements/approval.js";
import { ASSESSMENT, callSubject, claimSubject } from "../src/core/statements/assessment.js";
import { BELIEF_LINK } from "../src/core/statements/belief.js";
import { PAUSE, RESUME } from "../src/core/statements/pause.js";
import { ERASURE, PRUNE } from "../src/core/statements/retention.js";
import { REVOCATION } from "../src/core/statements/revocation.js";
import { RESEAL, SEAL } from "../src/core/statements/revocation-list.js";
import { TOKEN_DENIAL, TOKEN_REQUEST } from "../src/core/statements/token-request.js";
import { REQUEST, SESSION } from "../src/gate/remote/protocol.js";
import { materialOf, toCompact } from "../src/index.js";
import { FACT } from "../src/ledger/facts/keys.js";
import { attachmentShape, PAYLOAD_SHAPES } from "../src/ledger/records/kinds.js";
import { lineOf, openRecord, signRecord } from "../src/ledger/records/record.js";
import { unpackLine } from "../src/ledger/stores/packed-line.js";
import { deskWithChain } from "./cli/story.js";
import { newDesk, PROJECT } from "./support/cli.js";
import { NOW, root, tokenOf } from "./support/core.js";
import { smallLog } from "./support/custody.js";

const hash = (text) => createHash("sha256").update(text).digest("hex");
const words = (text: string) => text.trim().split(/\s+/).sort();
const fieldsOf = (value: object) => Object.keys(value).sort();
const [HASH, DID, TIME] = ["a".repeat(64), `did:agent:${"b".repeat(32)}`, "2030-01-01T00:00:00.000Z"];
const RELEASED = join(PROJECT, "test/fixtures/released");

describe("tokens and proofs", () => {
  test("keep their fields", async () => {
    const call = `--action status --arg resource=staging/web --audience gate --input ${HASH}`;
    const desk = deskWithChain();
    await desk.ok("attenuate coder.token --to sub -o made.token");
    const proof = JSON.parse(await desk.ok(`invoke made.token ${call}`));
    const { invocation } = proof;
    const token = invocation.delegation;
    expect([proof, invocation, invocation.proof, invocation.proof.payload].map(fieldsOf)).toEqual([
      words("invocation invoker_public_key"),
      words("invoker_did action args delegation proof"),
      words("payload signer_did nonce timestamp signature"),
      words("invoker_did action args delegation_hash audience inputs"),
    ]);
    expect([token, token.proof.payload, token.caveats[0]].map(fieldsOf)).toEqual([
      words("issuer_did delegate_did issuer_public_key caveats parent_proof proof"),
      words("issuer_did delegate_did caveats parent_hash"),
      words("type value"),
    ]);
    expect([root.did.slice(0, 10), toCompact(proof).slice(0, 4)]).toEqual(["did:agent:", "tc1."]);
  });

  const aimed = { name: "n", actions: ["a"] };

  // Every shape is closed, so each of these is refused if a type, a field or a word in it is renamed.
  test.for([
    ["action_scope", ["a"]],
    ["audience", ["a"]],
    ["resource_in", ["a"]],
    ["expires_at", TIME],
    ["not_before", TIME],
    ["max_cost", 1.5],
    ["budget", 1.5],
    ["max_depth", 1],
    ["max_uses", 1],
    ["resource", "a/*"],
    ["intent", "a"],
    ["where", "a!=1"],
    ["entries", { allow: [{ actions: ["a"], where: ["b=1"] }], ask: [], deny: [] }],
    ["entries", { ask: [{ actions: ["a"], approvers: [DID], threshold: 1 }] }],
    ["decay_approvers", { approvers: [DID], threshold: 1 }],
    ["name", "a"],
    ["shell_where", "c runs ls"],
    ["shell_entries", { allow: [{ actions: ["a"], where: ["c runs ls"] }], ask: [], deny: [] }],
    ["any_resource", true],
    ["context", { key: "a", value: "b" }],
    ["custom", { key: "a", value: 1 }],
    ["scope_decay", { classes: { a: "read", b: "reversible", c: "write" }, hops: [["read", "reversible", "write"]] }],
    ["approval", { actions: ["a"], approvers: [DID], threshold: 1 }],
    ["arg", { ...aimed, rule: "equals", value: 1 }],
    ["arg", { ...aimed, rule: "one_of", values: [1] }],
    ["arg", { ...aimed, rule: "range", min: 1, max: 2, above: 0, below: 3 }],
    ["arg", { ...aimed, rule: "prefix", prefix: "a" }],
    ["arg", { ...aimed, rule: "under", folders: ["/a"] }],
    ["arg", { ...aimed, rule: "host", hosts: ["example.com"] }],
    ["arg", { rule: "only", names: ["n"], actions: ["a"] }],
  ])("the caveat %s takes %j", ([type, value]) => expect(readCaveat({ type, value })).toEqual({ type, value }));
});

describe("statements", () => {
  const call = { root: DID, token: HASH, action: "a", args_hash: HASH, audience: "gate" };
  const assessed = { subject: HASH, token: HASH, material: HASH, findings: HASH, level: 3, expires_at: TIME };
  const STATEMENTS = [
    [
      "revocation/1",
      REVOCATION,
      { subject: DID, reason: "r", compromised_at: TIME, records_from: { ledger: "l", seq: 1 } },
    ],
    ["revocation-list/1", SEAL, { expires_at: TIME, ids: [HASH] }],
    ["revocation-list/2", RESEAL, { expires_at: TIME, extends: [HASH], ids: [HASH] }],
    ["approval/1", APPROVAL, { ...call, expires_at: TIME, decision: "approve" }],
    ["approval/1", APPROVAL, { ...call, expires_at: TIME, decision: "deny", reason: "r" }],
    ["assessment/1", ASSESSMENT, assessed],
    ["kernel/1", FREEZE, { policy: HASH, ledger: "l", recorder: HASH, serial: 1 }],
    ["pause/1", PAUSE, { subject: DID, reason: "r" }],
    ["resume/1", RESUME, { subject: DID, pauses: [HASH], reason: "r" }],
    ["erasure/1", ERASURE, { ledger: "l", seq: 1, id: HASH, reason: "r" }],
    [
      "prune/1",
      PRUNE,
      {
        ledger: "l",
        size: 1,
        head: HASH,
        tree_root: HASH,
        archives: [{ file: "a.jsonl.gz", last: 1 }],
        snapshot: { hash: HASH, parts: 1 },
      },
    ],
    [
      "belief/1",
      BELIEF_LINK,
      { claim: "c", parent: HASH, confidence: 0.5, expires_at: "2030-01-01T00:00:00.000Z", inputs: [HASH], note: "n" },
    ],
    ["token-request/1", TOKEN_REQUEST, { gate: DID, caveats: [{ type: "intent", value: "a" }], ttl: 1 }],
    ["token-denial/1", TOKEN_DENIAL, { request: HASH, reason: "r" }],
    ["request/1", REQUEST, { gate: DID, route: "/v1/head", query: {} }],
    ["session/1", SESSION, { gate: DID, key: HASH, expires_at: "2030-01-01T00:00:00.000Z" }],
  ] as const;

  test.for(STATEMENTS)("%s keeps its type and its fields", ([type, definition, fields]) => {
    const { wire } = definition.sign(root, fields, NOW);
    expect(fieldsOf(wire)).toEqual(words(`statement public_key${type === "revocation/1" ? " reason" : ""}`));
    expect(definition.open(wire).payload).toEqual({ type, ...fields });
  });

  test("the source has no versioned type but these", () => {
    const files = readdirSync(join(PROJECT, "src"), { recursive: true }).filter((name) => name.endsWith(".ts"));
    const source = files.map((name) => readFileSync(join(PROJECT, "src", name), "utf8")).join("\n");
    const pinned = [...STATEMENTS.map(([type]) => type), "record/1", "trustchain-evidence/1", "catalogue/1"];
    expect(new Set(source.match(/(?<=")[a-z-]+\/\d+(?=")/g))).toEqual(new Set(pinned));
  });

  test("a kernel keeps its fields", () => {
    const kernel = {
      version: 1,
      deny: [{ actions: ["a"], where: [{ rule: "equals", name: "n", value: 1 }], reason: "r" }],
      classes: { a: "read" },
      decay: [["read"]],
      max_lifetime: 1,
      max_depth: 1,
      require_fields: true,
      mediation: { mediators: [DID], actions: ["a"], threshold: 1 },
    };
    expect(readKernel(kernel)).toEqual(kernel);
  });

  test("what is hashed keeps its spelling", () => {
    expect(callSubject("a", {})).toBe(hash(`["call","a","${hash("{}")}"]`));
    expect(claimSubject("a")).toBe(hash('["claim","a"]'));
    expect(callId(call)).toBe(hash(`["${DID}","${HASH}","a","${HASH}","gate"]`));
    expect(materialOf({ claim: "a" }).hash).toBe(hash('{"claim":"a","context":[]}'));
    expect(materialOf({ action: "a", intent: "i", token: tokenOf({ intent: "w" }) }).text).toBe(
      '{"call":{"action":"a","args":{}},"context":[],"signed_intents":[{"link":1,"words":"w"}],"stated_intent":"i"}',
    );
  });
});

describe("records", () => {
  test("keep their kinds and their fields", () => {
    const own = {
      action: `gate identity agent delegator instruction token root nonce action verdict rules roots terms audience max_age
        revocations charges approvals call level continues presented unmet ticket run`,
      grant: "id agent delegator token",
      outcome: "of status duration_ms output awaits ticket",
      revocation: "statement",
      approval: "statement",
      assessment: "statement",
      pause: "statement",
      resume: "statement",
      kernel: "statement policy file",
      erasure: "statement call",
      prune: "statement",
      request: "statement agent last",
      reply: "of agent by token denial",
    };
    const header = "type ledger seq prev kernel attachment kind";
    expect(
      Object.fromEntries(Object.entries(PAYLOAD_SHAPES).map(([kind, { entries }]) => [kind, fieldsOf(entries)])),
    ).toEqual(Object.fromEntries(Object.entries(own).map(([kind, fields]) => [kind, words(`${header} ${fields}`)])));
    expect(fieldsOf(attachmentShape.entries)).toEqual(
      words("invocation invoker_key approvals assessments beliefs args touches proof message"),
    );
  });

  test("keep the fields and the words inside their fields", async () => {
    const { lines } = await smallLog();
    expect(fieldsOf(JSON.parse(lines[1]))).toEqual(words("statement public_key attachment"));
    const [action, outcome] = [openRecord(lines[1]).payload, openRecord(lines[2]).payload];
    expect(action).toMatchObject({ type: "record/1", verdict: "allowed" });
    const bodies = [
      ...["verify", "exec", "mcp", "function", "hook", "request", "run"].map((gate) => ({ ...action, gate })),
      ...["verified", "claimed", "none"].map((identity) => ({ ...action, identity })),
      { ...action, charges: [{ link: HASH, cost: "1" }], approvals: [{ id: HASH, by: DID }] },
      { ...action, unmet: "expired", continues: { of: 1, state: HASH }, presented: { hash: HASH, bytes: 1 } },
      { ...outcome, awaits: { instruction: HASH, state: HASH } },
    ];
    for (const body of bodies)
      expect(openRecord(lineOf(signRecord(root, {}, body, undefined, NOW))).payload).toEqual(body);
  });

  test.for([
    [
      "DelegationChainBroken",
      `malformed too_large unknown_caveat invalid_key key_mismatch field_mismatch link_mismatch not_holder
        untrusted_root not_authorised no_proof`,
    ],
    ["SignatureInvalid", "bad_signature"],
    ["DelegationRevoked", "link_revoked key_revoked"],
    ["CallMismatch", "action_mismatch args_mismatch audience_mismatch argument_unbound argument_unsafe"],
    ["NotFresh", "dated_ahead too_old replayed"],
    [
      "CaveatViolation",
      `action_not_allowed expired not_yet_valid cost_not_allowed resource_not_allowed argument_not_allowed
        audience_not_allowed depth_exceeded uses_exhausted budget_exceeded would_widen denied`,
    ],
    ["KernelDenied", "kernel_denied paused assessment_missing assessment_invalid assessment_declined"],
    ["NeedsHuman", "scope_decayed approval_required doubted"],
    [
      "CannotDecide",
      `kernel_unusable model_failed needs_ledger ledger_unavailable recorder_revoked revocations_unusable unknown_type
        server_unavailable unreadable usage cancelled internal`,
    ],
  ])("keep the verdicts of the kind %s", ([kind, codes]) => {
    for (const code of words(codes)) expect([code, new Refusal(code, "").kind]).toEqual([code, kind]);
  });
});

describe("a ledger", () => {
  test("keeps the keys of its facts", () => {
    const spelled = Object.entries(FACT).map(([name, key]) => [name, typeof key === "string" ? key : key(DID, "x")]);
    expect(Object.fromEntries(spelled)).toEqual({
      nonce: `nonce:${"b".repeat(32)}:x`,
      grant: `grant:${DID}`,
      ticket: `ticket:${DID}`,
      usage: `usage:${DID}`,
      revoked: `revoked:${DID}`,
      awaits: `awaits:${DID}:x`,
      pending: `pending:${DID}`,
      asked: `asked:${DID}`,
      answers: `answers:${DID}`,
      spent: `spent:${DID}`,
      assessed: `assessed:${DID}`,
      assessment: `assessment:${DID}`,
      paused: `paused:${DID}`,
      kernel: `kernel:${DID}`,
      latestFreeze: "freeze",
      roots: "roots",
      terms: "terms",
      recorded: `recorded:${DID}`,
      erased: `erased:${DID}`,
      unscrubbed: `unscrubbed:${DID}`,
      answered: `answered:${DID}:x`,
      probed: "probed",
      pruned: "pruned",
      unswept: "unswept",
      snapshots: "snapshots",
      snapshot: `snapshot:${DID}:x`,
    });
    expect(FACT.paused(null)).toBe("paused:all");
  });

  test("stores the released log in the tables, columns and fact values that the release did", async () => {
    const desk = newDesk();
    cpSync(RELEASED, desk.folder, { recursive: true });
    await desk.ok("audit import custody.jsonl --ledger new.db --recorder home/keys/recorder.pub");
    const [made, released] = ["new.db", "home/ledger.db"].map((name) => {
      const database = new DatabaseSync(desk.path(name));
      const rows = (query: string) => database.prepare(query).all();
      const tables = {
        ledger: rows("SELECT id FROM ledger"),
        records: rows("SELECT seq, id, agent, subtrees, line FROM records ORDER BY seq").map((row) => ({
          ...row,
          line: unpackLine(row.line),
        })),
        // The release did not keep when a statement was recorded.
        facts: rows("SELECT key, value FROM facts WHERE key NOT LIKE 'recorded:%' ORDER BY key").map(
          ({ key, value }) => [
            key,
            JSON.parse(value, (name, inner) => (["recordedAt", "resumedAt"].includes(name) ? undefined : inner)),
          ],
        ),
      };
      database.close();
      return tables;
    });
    expect(released.records).toHaveLength(19);
    expect(made).toEqual(released);
  });
});
