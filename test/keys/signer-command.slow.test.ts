import { generateKeyPairSync, sign } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text as textOf } from "node:stream/consumers";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { commandSigner } from "../../src/index.js";
import { secretPem } from "../../src/keys/export.js";
import { deskWithKeys, expectFailure } from "../cli/story.js";
import { seedOf, signer } from "../support/core.js";
import { blocks } from "../support/docs.js";
import { freePort } from "../support/postgres.js";
import { needs } from "../support/programs.js";
import { hasTerminal, Terminal } from "../support/terminal.js";

const MINT = "delegate --key kms --to coder --action deploy --any-resource -o coder.token";
const OPENSSL = "cat /dev/stdin > message; openssl pkeyutl -sign -rawin -in message -inkey";

async function deskWithSigner(command: string) {
  const desk = deskWithKeys();
  desk.write("kms.pem", secretPem(seedOf("kms")));
  await desk.ok(["key", "import", "kms", signer("kms").publicKey, "--signer", command]);
  return desk;
}

describe.runIf(needs("openssl"))("a signer command", () => {
  test.for(["base64", "od -An -v -tx1"])("may print its signature through %s, from any folder", async (encoder) => {
    const desk = await deskWithSigner(`${OPENSSL} kms.pem | ${encoder}`);
    desk.write("elsewhere/kms.pem", "not this one");
    expect((await desk.run(MINT, { cwd: desk.path("elsewhere") })).status).toBe(0);
    await desk.ok("verify --token elsewhere/coder.token --root kms");
    expect(await desk.ok("key list")).toMatch(/kms .* signer command/);
  });

  test.for([
    [`${OPENSSL} home/keys/root.key | base64`, "signature"],
    ["echo denied >&2; exit 3", "exited with status 3"],
    ["echo vault:v1:abc", "did not print a signature"],
    ["yes", "signer command"],
  ])("that runs %s signs nothing", async ([command, cause]) => {
    const desk = await deskWithSigner(command);
    expectFailure(await desk.run(MINT), 2, cause);
    expect([desk.exists("coder.token"), desk.exists("home/ledger.db")]).toEqual([false, false]);
  });
});

test("a signer command that hangs is ended", async () => {
  const hanging = commandSigner(signer("kms").publicKey, { command: "sleep 60", cwd: "/" }, 50);
  await expect(hanging.sign("text")).rejects.toMatchObject({ code: "signer_failed" });
});

test("key remove deletes a secret only when told to, and takes a signer command with its key", async () => {
  const desk = await deskWithSigner("false");
  expectFailure(await desk.run("key remove root"), 2, "no terminal to ask on");
  expect(desk.exists("home/keys/root.key")).toBe(true);
  await desk.ok("key remove root --yes", "key remove kms", `key import kms ${signer("kms").publicKey}`);
  const { keys } = await desk.json("key list");
  expect(keys.map(({ name, where }) => `${name} ${where}`)).toEqual([
    "coder file",
    "kms elsewhere",
    "stranger file",
    "sub file",
  ]);
  expectFailure(await desk.run("key remove ../ledger"), 2, "no key named");
});

test.runIf(needs("vault", "jq"))(
  "the manual's recipe signs with a real Vault",
  async () => {
    const [desk, address] = [deskWithKeys(), `127.0.0.1:${await freePort()}`];
    Object.assign(desk.env, { HOME: desk.folder, VAULT_ADDR: `http://${address}`, VAULT_TOKEN: "test" });
    const vault = desk.spawn("vault", ["server", "-dev", "-dev-root-token-id=test", `-dev-listen-address=${address}`]);
    onTestFinished(() => void vault.kill());
    let said = "";
    vault.stdout.on("data", (chunk) => (said += chunk));
    vault.stderr.resume();
    await vi.waitFor(() => expect(said).toContain("Root Token"), 60_000);

    const recipe = await desk.sh(
      `set -eo pipefail\n${blocks("docs/advanced/managing-keys.md", "sh").find((text) => text.startsWith("vault"))}`,
    );
    expect(recipe.status, recipe.stderr).toBe(0);
    await desk.ok("delegate --key vault-root --to vault-root --action put --any-resource -o own.token");
    const put = (bytes: number) => {
      desk.write("args.json", JSON.stringify({ text: "x".repeat(bytes) }));
      return desk.run("invoke own.token --key vault-root --action put --args @args.json -o proof.json");
    };
    expectFailure(await put(800 * 1024), 2, "signer command");
    expect((await put(760 * 1024)).status).toBe(0);
    await desk.ok("verify proof.json --root vault-root");
  },
  120_000,
);

/** Answers as AWS KMS does for one Ed25519 key. */
async function mockKms() {
  const { publicKey, privateKey } = generateKeyPairSync("ed25519");
  const server = createServer(async (request, response) => {
    const { Message = "" } = JSON.parse(await textOf(request));
    const message = Buffer.from(Message, "base64");
    const answer = {
      KeyMetadata: { KeyId: "KEY_ID" },
      PublicKey: publicKey.export({ type: "spki", format: "der" }).toString("base64"),
      Signature: sign(null, message, privateKey).toString("base64"),
    };
    if (message.length > 4096) response.writeHead(400).end('{"__type": "ValidationException"}');
    else response.end(JSON.stringify(answer));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

test.runIf(needs("aws", "openssl"))(
  "the manual's recipe signs with the real aws command, and a message past its limit is named as that",
  async () => {
    const desk = deskWithKeys();
    for (const name of Object.keys(desk.env)) if (/^AWS_|_proxy$/i.test(name)) delete desk.env[name];
    const login = { AWS_ACCESS_KEY_ID: "test", AWS_SECRET_ACCESS_KEY: "test", AWS_DEFAULT_REGION: "us-east-1" };
    Object.assign(desk.env, login, { HOME: desk.folder, AWS_EC2_METADATA_DISABLED: "true" });
    // Older releases of aws take an endpoint only as a flag.
    const recipe = blocks("docs/advanced/managing-keys.md", "sh")
      .find((text) => text.startsWith("aws"))
      .replaceAll("aws kms", `aws --endpoint-url ${await mockKms()} kms`);
    const ran = await desk.sh(`set -eo pipefail\n${recipe}`);
    expect(ran.status, ran.stderr).toBe(0);
    await desk.ok("delegate --key aws-root --to aws-root --action put --any-resource -o own.token");
    await desk.ok("verify --token own.token --root aws-root");
    const long = await desk.run(`invoke own.token --key aws-root --action put --arg text=${"x".repeat(4096)}`);
    expectFailure(long, 2, "AWS KMS signs at most 4096");
  },
  120_000,
);

test.runIf(hasTerminal()).for([
  ["y", 0, "removed root"],
  ["", 2, "nothing was deleted"],
  ["\x03", 2, "nothing was deleted"],
] as const)("key remove on a terminal, answered %j", async ([answer, status, said]) => {
  const desk = await deskWithSigner("false");
  const terminal = new Terminal(desk, "trustchain key remove root");
  await terminal.answer("for good?", answer);
  expect(await terminal.status()).toBe(status);
  expect(terminal.text).toContain(said);
  expect(desk.exists("home/keys/root.key")).toBe(status !== 0);
});
