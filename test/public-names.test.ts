/** The names that the package exports are the names that the manual shows. */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import * as library from "../src/index.js";
import { PROJECT } from "./support/cli.js";

/** What the manual of 37fbbb5 shows. Programs rely on these, so never take one off. */
const RELEASED_VALUES =
  `answerCall assess attenuate Audit authenticate carryIn challenge challengeAll checkConsistency checkEvidence
  checkInclusion commandSigner compareFindings createKey createLedger createMcpProof decide delegate describeCaveat
  didOf exportEvidence exposureOf extractProof freezeKernel Gate GateConnection generateSeed grantCaveats grantFrom
  guardFunction headlineOf injectProof invoke kernelCopyAt ledgerSource listRecords loadIdentity loadRecorder
  loadSigner logSource materialOf openLedger openLogs openToken parseAuthMode parseCheckpoint parseGrantFile
  parseJson parseKernelFile parseRevocationList parseRule parseTrustFile passBelief pauseCalls pausesInForce
  promptFor proveConsistency proveInclusion readGrantFile recordDetailOf recordedCalls Refusal remoteClerk
  RemoteGate remoteLedger remoteRequests resumeCalls reviewProof revokeKey revokeLink rightsOf sealList sealListFile
  serveGate signAnswer signApproval signBelief signCheckpoint signerFromSeed signingTransport sshAgentSigner
  storeStatement storeToken suggestGrant testGrant toCompact traceOf treeHeadOf verifierKey verifyBelief
  verifyingTransport verifyMcpCall verifyMcpToolCall verifyProof verifyToken waitingCalls watchLists watchTrust
  writeJson`.split(/\s+/);
const RELEASED_TYPES = ["AsyncSigner", "Signer", "Outcome", "Findings"];

const read = (path: string) => readFileSync(join(PROJECT, path), "utf8");
const exported = [...read("src/index.ts").matchAll(/^export (?:type )?\{([^}]*)\}/gm)].flatMap(([, names]) =>
  names.match(/\w+(?=\s*(?:,|$))/g),
);

test("every name that a released manual shows is exported", () => {
  expect(RELEASED_VALUES.filter((name) => !Object.keys(library).includes(name))).toEqual([]);
  expect(RELEASED_TYPES.filter((name) => !exported.includes(name))).toEqual([]);
});

test("the manual shows every exported name", () => {
  const pages = readdirSync(join(PROJECT, "docs"), { recursive: true }).filter((name) => name.endsWith(".md"));
  const code = pages.flatMap((page) => read(`docs/${page}`).match(/```[\s\S]*?```|`[^`]+`/g) ?? []);
  const inPrograms = code.filter((text) => !text.startsWith("```") || /^```[jt]s\n/.test(text));
  const shown = new Set(inPrograms.join(" ").match(/\w+/g));
  expect(exported).toEqual(expect.arrayContaining(Object.keys(library)));
  expect(exported.filter((name) => !shown.has(name))).toEqual([]);
});
