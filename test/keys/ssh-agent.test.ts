import { describe, expect, test } from "vitest";
import { delegate, loadSigner, openToken } from "../../src/index.js";
import { deskWithKeys, expectFailure } from "../cli/story.js";
import { coder } from "../support/core.js";
import { needs } from "../support/programs.js";
import { startAgent } from "../support/ssh-agent.js";

const MINT = "delegate --key ./boss.pub --to coder --action deploy --any-resource -o coder.token";

/** The agent holds an RSA key, `other` and `boss`, whose secret is then on no disk. It does not hold `absent`. */
async function deskWithAgent(options = "") {
  const desk = deskWithKeys();
  const socket = await startAgent(desk);
  const made = await desk.sh(`set -e; ssh-keygen -qt rsa -b 2048 -N '' -f rsa
    for name in other boss absent; do ssh-keygen -qt ed25519 -N '' -f $name; done
    ssh-add -q rsa other; ssh-add -q ${options} boss; rm boss absent`);
  expect(made.status, made.stderr).toBe(0);
  return { desk, socket };
}

describe.runIf(needs("ssh-agent", "ssh-add", "ssh-keygen"))("a key in ssh-agent", () => {
  test("signs for a token's holder with no --key, once the home has its public half", async () => {
    const { desk } = await deskWithAgent();
    await desk.ok("delegate --key root --to boss.pub --action deploy --any-resource -o boss.token");
    const invoke = "invoke boss.token --action deploy -o proof.json";
    expectFailure(await desk.run(invoke), 2, "--key is required");
    await desk.ok("key import boss boss.pub", invoke, "verify proof.json --root root");
  });

  test("signs in every command that signs", async () => {
    const { desk } = await deskWithAgent();
    await desk.ok(
      "key import boss boss.pub",
      "delegate --key ./boss.pub --to other.pub --action deploy --any-resource --depth 1 --require-approval deploy --approvers boss -o other.token",
      "attenuate other.token --key ./other.pub --to coder --action deploy -o coder.token",
    );
    expect((await desk.run("invoke other.token --key ./other.pub --action deploy -o proof.json")).status).toBe(3);
    expect((await desk.run("verify proof.json --root boss --record")).status).toBe(3);
    await desk.ok(
      "approve --pending --yes --key boss",
      "verify proof.json --root boss --record",
      "kernel init",
      "kernel freeze --key boss",
      "pause coder --key boss",
      "resume coder --key boss",
      "revoke coder.token --key boss --list revoked.jsonl",
      "revoke --seal --key boss --list revoked.jsonl",
      "audit --root boss",
    );
    expect((await desk.json("key list")).keys).toContainEqual(
      expect.objectContaining({ name: "boss", where: "ssh-agent" }),
    );
  });

  test("signs from the library", async () => {
    const { desk, socket } = await deskWithAgent();
    const boss = await loadSigner(desk.path("boss.pub"), { socket });
    expect(openToken(await delegate(boss, { to: coder.did, caveats: [], now: Date.now() })).root).toBe(boss.did);
    await expect(boss.sign("x".repeat(256 * 1024))).rejects.toThrow("whose limit is 256 KiB");
    expect(await boss.sign("x".repeat(256 * 1024 - 64))).toMatch(/^[0-9a-f]{128}$/);
  });

  test("says what it waits for, and writes nothing if its user says no", async () => {
    const { desk } = await deskWithAgent("-c");
    desk.write("askpass", "#!/bin/sh\nexit 1\n");
    expectFailure(await desk.run(MINT), 2, "declined to sign");
    expect([desk.exists("coder.token"), desk.exists("home/ledger.db")]).toEqual([false, false]);

    desk.write("askpass", `#!/bin/sh\nuntil [ -e '${desk.path("yes")}' ]; do sleep 0.05; done\n`);
    const child = desk.start(MINT);
    child.stderr.on("data", (said) => String(said).includes("waiting for ssh-agent") && desk.write("yes", ""));
    expect(await new Promise((resolve) => child.on("close", resolve))).toBe(0);
  });

  test("names the cause when it cannot sign", async () => {
    const { desk } = await deskWithAgent();
    expectFailure(await desk.run(MINT.replace("boss", "absent")), 2, "does not hold");
    expectFailure(await desk.run(MINT, { env: { SSH_AUTH_SOCK: undefined } }), 2, "there is no ssh-agent");
    expectFailure(await desk.run(MINT, { env: { SSH_AUTH_SOCK: desk.path("gone") } }), 2, "cannot be reached");
    const type = "sk-ssh-ed25519@openssh.com";
    const parts = [Buffer.from(type), Buffer.from(coder.publicKey, "hex"), Buffer.from("ssh:")];
    const blob = Buffer.concat(parts.flatMap((part) => [Buffer.of(0, 0, 0, part.length), part]));
    desk.write("sk.pub", `${type} ${blob.toString("base64")} me\n`);
    expectFailure(await desk.run(MINT.replace("boss", "sk")), 2, "sk-");
  });
});
