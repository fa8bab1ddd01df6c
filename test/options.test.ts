/** Every exported function refuses an option that it does not know. */
import { join } from "node:path";
import { expect, test } from "vitest";
import * as library from "../src/index.js";
import { PROJECT } from "./support/cli.js";

// biome-ignore lint/suspicious/noExplicitAny: these calls break the types on purpose, as plain JavaScript can.
const lib: any = library;
const now = Date.now();
const key = lib.signerFromSeed(lib.generateSeed());
const link = { to: key.did, caveats: lib.grantCaveats({ actions: ["a"], anyResource: true }, { now }), now };
const token = lib.delegate(key, link);
const proof = lib.invoke(key, token, { action: "a", now });
const roots = [key.did];
const opened = lib.authenticate(proof, roots);
const belief = lib.signBelief(key, "so", { confidence: 1, now });
const gateAt = { url: "http://127.0.0.1:1", gateKey: key.did };

/** Stands for an argument that is not looked at before the options are. */
const _ = {};
const BAD = { misspelt: 1 };
const bad = (options: object) => ({ ...options, ...BAD });

/** For each function or class that takes options, arguments in which they have an unknown field. */
const CLOSED: Record<string, unknown[]> = {
  answerCall: [_, key, { proof: opened }, BAD],
  assess: [key, _, _, BAD],
  attenuate: [key, token, bad(link)],
  Audit: [[], BAD],
  challenge: [_, BAD],
  challengeAll: [_, [BAD]],
  checkEvidence: ["", BAD],
  commandSigner: [key.publicKey, BAD],
  createKey: ["k", BAD],
  createMcpProof: [key, token, BAD],
  decide: [opened, {}, bad({ roots }), {}, now],
  delegate: [key, BAD],
  eraseRecord: [_, key, BAD],
  exportEvidence: [_, { filter: BAD }],
  exposureOf: [_, key.did, BAD],
  freezeKernel: [_, key, BAD],
  Gate: [BAD],
  GateConnection: [bad(gateAt)],
  grantCaveats: [BAD, { now }],
  headlineOf: [_, BAD],
  invoke: [key, token, BAD],
  listRecords: [_, BAD],
  loadIdentity: [key.did, BAD],
  loadRecorder: ["k", BAD],
  loadSigner: ["k", BAD],
  materialOf: [BAD],
  openLogs: [[], BAD],
  parseGrantFile: ["", "grant", BAD],
  passBelief: [key, belief, BAD],
  pauseCalls: [_, key, BAD],
  pruneLedger: [_, key, BAD],
  readGrantFile: ["grant.yaml", BAD],
  recordedCalls: [_, BAD],
  RemoteGate: [bad(gateAt)],
  resumeCalls: [_, key, BAD],
  reviewProof: [opened, BAD],
  revokeKey: [key, key.did, BAD],
  revokeLink: [key, opened.chain, BAD],
  sealList: [key, _, BAD],
  serveGate: [bad({ listen: { host: "127.0.0.1", port: 0 } })],
  signAnswer: [key, { proof: opened }, BAD],
  signApproval: [key, opened, BAD],
  signBelief: [key, "so", BAD],
  signingTransport: [_, BAD],
  sshAgentSigner: [key.publicKey, bad({ socket: join(PROJECT, "no-such-socket") })],
  suggestGrant: [[], BAD],
  verifyBelief: [belief, BAD],
  verifyingTransport: [_, bad({ roots })],
  verifyMcpCall: [proof, bad({ roots })],
  verifyMcpToolCall: ["a", {}, bad({ roots, mode: "optional" })],
  verifyProof: [proof, bad({ roots, now })],
  verifyToken: [token, bad({ roots, now })],
  waitingCalls: [_, BAD],
};

/** These take only values, and things that the library made or that give access to a ledger. */
const WITHOUT_OPTIONS = `authenticate carryIn checkConsistency checkInclusion compareFindings createLedger Cursor
  describeCaveat didOf extractProof generateSeed grantFrom guardFunction injectProof kernelCopyAt ledgerSource
  logSource openLedger openToken parseAuthMode parseCheckpoint parseJson parseKernelFile
  parseRevocationList parseRule parseTrustFile pausesInForce promptFor proveConsistency proveInclusion RawNumber
  recordDetailOf Refusal remoteClerk remoteLedger remoteRequests rightsOf sealListFile signCheckpoint
  signerFromSeed storeStatement storeToken testGrant toCompact traceOf treeHeadOf verifierKey watchLists watchTrust
  withArchives writeJson`.split(/\s+/);

async function faultOf(work: () => Promise<{ error?: Error }>): Promise<string | undefined> {
  try {
    return (await work()).error?.message;
  } catch (error) {
    return (error as Error).message;
  }
}

test("each exported function is listed here", () => {
  const exported = Object.keys(lib).filter((name) => typeof lib[name] === "function");
  expect([...Object.keys(CLOSED), ...WITHOUT_OPTIONS].sort()).toEqual(exported.sort());
});

test.each(WITHOUT_OPTIONS)("%s has no parameter for options", (name) => {
  expect(/^[^(]*\(([^)]*)\)/.exec(String(lib[name]))?.[1] ?? "").not.toMatch(/options|filter/i);
});

test.each(Object.entries(CLOSED))("%s refuses an unknown field", async (name, args) => {
  const call = () => (/^[A-Z]/.test(name) ? new lib[name](...args) : lib[name](...args));
  expect(await faultOf(call)).toContain('unknown field "misspelt"');
});

test.each([
  ["Audit", "run", [BAD]],
  ["Gate", "admitUnauthenticated", [BAD]],
  ["Gate", "recordOutcome", [1, BAD]],
  ["RemoteGate", "admitUnauthenticated", [BAD]],
  ["RemoteGate", "recordOutcome", [1, BAD, "ticket"]],
])("%s.%s refuses an unknown field", async (name, method, args) => {
  expect(await faultOf(() => lib[name].prototype[method].apply({}, args))).toContain('unknown field "misspelt"');
});
