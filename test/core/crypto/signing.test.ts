import { describe, expect, test } from "vitest";
import { FREEZE } from "../../../src/core/kernel/policy.js";
import { APPROVAL } from "../../../src/core/statements/approval.js";
import { PAUSE, RESUME } from "../../../src/core/statements/pause.js";
import { REVOCATION } from "../../../src/core/statements/revocation.js";
import { SEAL } from "../../../src/core/statements/revocation-list.js";
import { SigningProxy } from "../../../src/guards/mcp/client/signing-proxy.js";
import {
  type AsyncSigner,
  attenuate,
  authenticate,
  createMcpProof,
  delegate,
  invoke,
  openToken,
  REFUSAL_META,
  revokeKey,
  revokeLink,
  type Signer,
  sealList,
  signApproval,
  signingTransport,
} from "../../../src/index.js";
import { coder, NOW, outcome, proofOf, root, stranger, sub, tokenOf } from "../../support/core.js";

const later = (key: Signer, sign = async (message: string) => key.sign(message)): AsyncSigner => ({
  did: key.did,
  publicKey: key.publicKey,
  sign,
});
const now = NOW;
const token = tokenOf();
const hash = "0".repeat(64);

test("an asynchronous signer signs links and proofs that verify", async () => {
  const top = await delegate(later(root), { to: coder.did, caveats: [], now });
  const child = await attenuate(later(coder), top, { to: sub.did, caveats: [], now });
  expect(outcome(await invoke(later(sub), child, { action: "deploy", now }))).toBe("ok");
  expect(outcome(await createMcpProof(later(sub), child, { action: "deploy", now }))).toBe("ok");
});

test.each([
  ["an approval", APPROVAL, (by) => signApproval(by, authenticate(proofOf(token), [root.did]), { now })],
  ["a link's revocation", REVOCATION, (by) => revokeLink(by, openToken(token), { now })],
  ["a key's revocation", REVOCATION, (by) => revokeKey(by, coder.did, { now })],
  ["a seal", SEAL, (by) => sealList(by, { name: "list", revocations: [], seals: [] }, { now, expiresAt: now })],
  ["a pause", PAUSE, (by) => PAUSE.sign(by, { subject: null }, now)],
  ["a resume", RESUME, (by) => RESUME.sign(by, { subject: null, pauses: [] }, now)],
  ["a freeze", FREEZE, (by) => FREEZE.sign(by, { policy: hash, ledger: "l", recorder: hash, serial: 1 }, now)],
])("%s says the same from either kind of signer", async (_, type, sign) => {
  const { wire } = await sign(later(root));
  expect(type.open(wire)).toMatchObject({ signer: root.did, payload: sign(root).payload });
});

test.each([
  ["uses another key", async (message) => stranger.sign(message), "does not verify"],
  ["signs other bytes", async (message) => coder.sign(`${message}\n`), "does not verify"],
  ["adds a line break", async (message) => `${coder.sign(message)}\n`, "128 lowercase hex digits"],
  ["returns nothing", async () => undefined, "128 lowercase hex digits"],
  ["fails", () => Promise.reject(new Error("the device is locked")), "the device is locked"],
])("a signer that %s is refused", async (_, sign, cause) => {
  await expect(invoke(later(coder, sign), token, { action: "deploy", now })).rejects.toMatchObject({
    kind: "CannotDecide",
    code: "signer_failed",
    message: expect.stringContaining(cause),
  });
});

describe("over MCP", () => {
  const call = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "deploy", arguments: {} } } as const;
  const verdictOn = (message) => outcome(message.params.arguments._proof, { now: Date.now() });

  async function proxied(signer: AsyncSigner) {
    const proxy = new SigningProxy({ signer, token: () => openToken(token), cite: false, warn() {} }, () => {});
    try {
      return await proxy.request(call);
    } finally {
      proxy.close();
    }
  }

  test("the transport and the proxy wait for the signer", async () => {
    const sent = [];
    const transport = { start: async () => {}, send: async (message) => void sent.push(message) };
    await signingTransport(transport, { signer: later(coder), token }).send(call);
    expect([...sent, (await proxied(later(coder))).forward].map(verdictOn)).toEqual(["ok", "ok"]);
  });

  test("the proxy answers with the signer's failure", async () => {
    const { result } = await proxied(later(coder, async (message) => stranger.sign(message)));
    expect(result._meta[REFUSAL_META].code).toBe("signer_failed");
  });
});
