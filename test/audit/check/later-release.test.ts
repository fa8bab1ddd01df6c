/** Records as a later release might write them: an audit cannot decide on them, and they hide no tampering. */
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { Audit } from "../../../src/audit/check/audit.js";
import { Recorders } from "../../../src/audit/check/trust.js";
import { EVIDENCE } from "../../../src/audit/evidence/evidence.js";
import { checkEvidence } from "../../../src/audit/evidence/evidence-check.js";
import { importLog } from "../../../src/audit/evidence/transfer.js";
import { readByAgent } from "../../../src/audit/queries/indexed.js";
import { RULES_VERSION } from "../../../src/core/base/rules-version.js";
import { sha256 } from "../../../src/core/crypto/hash.js";
import { signStatement } from "../../../src/core/crypto/statement.js";
import { writeCanonical, writeJson } from "../../../src/core/json/write.js";
import { FREEZE, kernelHash } from "../../../src/core/kernel/policy.js";
import { signCheckpoint } from "../../../src/ledger/tree/checkpoint.js";
import { Frontier } from "../../../src/ledger/tree/merkle.js";
import { coder, NOW, root, stranger, tokenOf } from "../../support/core.js";
import { auditLog, newLedger, recorder, scratchFolder, smallLog, sourceOf } from "../../support/custody.js";

const trust = { roots: [root.publicKey], recorders: [recorder.publicKey] };
const statement = (payload) => writeJson(signStatement(root, payload, NOW).wire);
const UNDECIDED = { kind: "CannotDecide", code: "unknown_type" };

let original: string[] | undefined;

/** The small log, signed anew as one chain, with record `at` changed and signed `by` that key. */
async function laterLog(at: number, { fields = {}, attach = undefined }, by = recorder) {
  const ids: string[] = [];
  original ??= (await smallLog()).lines;
  const lines = original.map((line, index) => {
    const old = JSON.parse(line);
    const isChanged = index + 1 === at;
    const attachment = isChanged && attach ? { ...old.attachment, ...attach } : old.attachment;
    const hash = attachment ? sha256(writeCanonical(attachment)) : null;
    const payload = { ...old.statement.payload, prev: ids.at(-1) ?? null, attachment: hash, ...(isChanged && fields) };
    const { id, wire } = signStatement(isChanged ? by : recorder, payload, NOW);
    ids.push(id);
    return writeJson({ ...wire, attachment });
  });
  return { lines, ids, ledger: JSON.parse(lines[0]).statement.payload.ledger };
}

const rootOf = (ids: string[]) => {
  const tree = new Frontier();
  for (const id of ids) tree.push(id);
  return tree.root();
};

/** RFC 6962's audit path. */
function pathTo(index: number, ids: string[]) {
  if (ids.length === 1) return [];
  const half = 2 ** Math.floor(Math.log2(ids.length - 1));
  const [left, right] = [ids.slice(0, half), ids.slice(half)];
  return index < half ? [...pathTo(index, left), rootOf(right)] : [...pathTo(index - half, right), rootOf(left)];
}

const READERS = {
  audit: async ({ lines }) => (await auditLog(lines)).error,
  async import({ lines }) {
    const audit = new Audit([sourceOf(lines)], trust);
    return (await importLog(audit, join(scratchFolder(), "new.db")).finally(() => audit.close())).error;
  },
  async evidence({ lines, ids, ledger }) {
    const checkpoint = signCheckpoint(recorder, ledger, { size: ids.length, root: rootOf(ids) });
    const records = lines.map((line, index) => ({ record: JSON.parse(line), inclusion: pathTo(index, ids) }));
    return checkEvidence(JSON.stringify({ type: EVIDENCE, checkpoint, records }), trust).error;
  },
  async index({ lines, ids, ledger: id }) {
    const ledger = await newLedger();
    const agentAt = (index) => ([2, 4].includes(index) ? null : coder.did);
    const rows = lines.map((line, index) => ({
      seq: index + 1,
      id: ids[index],
      agent: agentAt(index),
      subtrees: [],
      line,
    }));
    await ledger.write((writer) => writer.append(rows, new Map()));
    const renamed = new Proxy(ledger, { get: (target, key) => (key === "id" ? id : target[key].bind(target)) });
    return readByAgent(renamed, coder.did, new Recorders(trust), async () => {});
  },
};

const NOVELTIES = [
  ["type", 2, { fields: { type: "record/2" } }],
  ["kind", 2, { fields: { kind: "belief" } }],
  ["gate", 2, { fields: { gate: "teleport" } }],
  ["identity", 2, { fields: { identity: "attested" } }],
  ["verdict", 4, { fields: { verdict: "postponed" } }],
  ["version of the rules", 2, { fields: { rules: RULES_VERSION + 1 } }],
  ["field", 2, { fields: { region: "eu" } }],
  ["field of an attachment", 2, { attach: { region: "eu" } }],
  ["type of approval", 2, { attach: { approvals: [statement({ type: "approval/2" })] } }],
  ["type of approval on a refusal", 4, { attach: { approvals: [statement({ type: "approval/2" })] } }],
  ["caveat", 1, { fields: { token: writeJson(tokenOf({ weather: "fair" })) } }],
  ["kind of rule", 1, { fields: { token: writeJson(tokenOf({ arg: { rule: "rhymes", name: "a" } })) } }],
] as const;

const altered = (log, at: number, edit: (line: string) => string) => ({
  ...log,
  lines: log.lines.with(at - 1, edit(log.lines[at - 1])),
});

describe.each(Object.entries(READERS))("%s", (_, read) => {
  test("passes the log with nothing new in it", async () => {
    expect(await read(await laterLog(0, {}))).toBeUndefined();
  });

  test.each(NOVELTIES)("cannot decide on a new %s, unless a stranger signed it", async (_, at, change) => {
    expect(await read(await laterLog(at, change))).toMatchObject({ ...UNDECIDED, record: at });
    expect(await read(await laterLog(at, change, stranger))).toMatchObject({ code: "untrusted_recorder", record: at });
  });

  test.each([
    ["a new value that was not signed", 2, (line) => line.replace("teleport", "wormhole")],
    ["an edit to the new record's attachment", 2, (line) => line.replace("naïve", "sly")],
    ["a field added to an attachment", 2, (line) => line.replace('"attachment":{', '"attachment":{"region":"eu",')],
    ["a field added outside the signature", 2, (line) => line.replace("{", '{"region":"eu",')],
    ["an edit to a later record", 6, (line) => line.replace('"allowed"', '"expired"')],
  ])("finds tampering in %s", async (_, at, edit) => {
    const log = await laterLog(2, { fields: { gate: "teleport" } });
    expect(await read(altered(log, at, edit))).toMatchObject({ code: "record_altered", record: at });
  });

  test("finds tampering where a genuine new record is put in another's place", async () => {
    const log = await laterLog(6, { fields: { gate: "teleport" } });
    expect(await read(altered(log, 2, () => log.lines[5]))).toMatchObject({ kind: "Tampered" });
  });
});

describe.each(["audit", "evidence"])("%s", (name) => {
  test.each([
    { type: "revocation/2", subject: stranger.did },
    { type: "revocation/1", subject: stranger.did, region: "eu" },
  ])("cannot decide on a record that holds the statement %j", async (payload) => {
    const log = await laterLog(5, { fields: { statement: statement(payload) } });
    expect(await READERS[name](log)).toMatchObject({ ...UNDECIDED, record: 5 });
  });
});

test("a freeze of a policy that this release cannot read still vouches for its recorder", async () => {
  const policy = { version: 1, curfew: "22:00" };
  const terms = { policy: kernelHash(policy), ledger: "later", recorder: recorder.publicKey, serial: 1 };
  const header = { type: "record/1", ledger: "later", seq: 1, prev: null, kernel: null, attachment: null };
  const body = {
    kind: "kernel",
    statement: writeJson(FREEZE.sign(root, terms, NOW).wire),
    policy: writeCanonical(policy),
    file: null,
  };
  const line = writeJson(signStatement(recorder, { ...header, ...body }, NOW).wire);
  expect((await auditLog([line], { recorders: [] })).error).toMatchObject({ ...UNDECIDED, record: 1 });
});
