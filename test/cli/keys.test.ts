import { createPrivateKey, createPublicKey } from "node:crypto";
import { chmodSync, readdirSync, readFileSync, statSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { didOf } from "../../src/core/crypto/identity.js";
import { secretPem } from "../../src/keys/export.js";
import { type Desk, newDesk, type Ran } from "../support/cli.js";
import { coder, root, seedOf } from "../support/core.js";
import { needs } from "../support/programs.js";
import { deskWithChain, deskWithKeys, expectFailure } from "./story.js";

const MINT = `delegate --to ${coder.did} --action deploy --any-resource --no-record`;
const ROOT_PEM = secretPem(seedOf("root"));
const ROOT_JWK = JSON.stringify(createPrivateKey(ROOT_PEM).export({ format: "jwk" }));

/** A token signed with `secret` verifies under `shared`. */
async function expectPair(desk: Desk, secret: string, shared: string) {
  await desk.ok(`${MINT} --key ${secret} -o t.token`);
  expect(await desk.json(`verify --token t.token --root ${shared}`)).toMatchObject({ ok: true, exit: 0 });
}

describe("keygen", () => {
  test("writes a private PKCS#8 file and its public half, and prints the DID", async () => {
    const desk = newDesk();
    const printed = await desk.ok("keygen root");
    const { x = "" } = createPublicKey(desk.read("home/keys/root.key")).export({ format: "jwk" });
    const hex = Buffer.from(x, "base64url").toString("hex");
    expect(desk.read("home/keys/root.pub")).toBe(`${hex}\n`);
    expect(printed).toBe(`${didOf(hex)}\n`);
    expect(statSync(desk.path("home/keys/root.key")).mode & 0o777).toBe(0o600);
    expect(statSync(desk.home).mode & 0o777).toBe(0o700);
  });

  test("of several that race for a name, one wins, and its two files match", async () => {
    const desk = newDesk();
    const runs = await Promise.all([1, 2, 3, 4].map(() => desk.run("keygen root", { process: true })));
    expect(runs.map(({ status }) => status).sort()).toEqual([0, 2, 2, 2]);
    expect(readdirSync(desk.path("home/keys"))).toEqual(["root.key", "root.pub"]);
    await expectPair(desk, "root", "root");
  });

  test("never overwrites, and takes no path as a name", async () => {
    const desk = deskWithKeys();
    expectFailure(await desk.run("keygen root"), 2, "a key is never overwritten");
    expectFailure(await desk.run("key import root home/keys/sub.key"), 2, "a key is never overwritten");
    expectFailure(await desk.run("keygen ../outside"), 2, "is not a path");
    expect(desk.read("home/keys/root.key")).toBe(ROOT_PEM);
  });

  test("-o writes to a folder, and leaves the home alone", async () => {
    const desk = newDesk();
    await desk.ok("keygen ci -o out");
    await expectPair(desk, "out/ci.key", "out/ci.pub");
    expect(desk.exists("home")).toBe(false);
  });

  test("a key under a passphrase signs only with it", async () => {
    const desk = newDesk();
    desk.write("right", "correct horse\r\n");
    desk.write("wrong", "battery staple\n");
    await desk.ok("keygen root --passphrase-file right");
    expect(desk.read("home/keys/root.key")).toMatch(/^-----BEGIN AGE ENCRYPTED FILE-----/);
    expectFailure(await desk.run(`${MINT} --key root`), 2, "it needs a passphrase");
    expectFailure(await desk.run(`${MINT} --key root --passphrase-file wrong`), 2, "the passphrase is wrong");
    await expectPair(desk, "root --passphrase-file right", "root");
  });

  test("an empty passphrase file makes no key in the clear", async () => {
    const desk = newDesk();
    expectFailure(await desk.run("keygen root --passphrase-file -", { input: "\n" }), 2, "has no passphrase");
    expect(desk.exists("home")).toBe(false);
  });
});

describe("key show, list and import", () => {
  const hex = "d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a";
  const did = "did:agent:21fe31dfa154a261626bf854046fd227";

  test("shows the key of RFC 8032's first test in each form", async () => {
    expect(await newDesk().json(`key show ${hex}`)).toMatchObject({
      did,
      public_key: hex,
      did_key: "did:key:z6MktwupdmLXVVqTzCw4i46r4uGyosGXRnR3XjN4Zq7oMMsw",
      jwk: { kty: "OKP", crv: "Ed25519", x: "11qYAYKxCrfVS_7TyWQHOg7hcvPapiMlrwIaaPcHURo" },
      did_document: { id: did },
    });
  });

  test.for(["hex", "did-key", "pem", "jwk", "did-document"])("reads back its own %s", async (form) => {
    const ran = await newDesk().sh(`trustchain key show ${hex} --format ${form} | trustchain key show - --format did`);
    expect(ran.stdout).toBe(`${did}\n`);
  });

  test("imports a JWK, a seed and a public key, and lists which can sign", async () => {
    const desk = newDesk();
    desk.write("root.jwk", ROOT_JWK);
    desk.write("seed", seedOf("coder").toString("hex"));
    await desk.ok("key import root root.jwk", "key import coder seed --seed", `key import peer ${hex}`);
    expect(await desk.ok("key list")).toBe(
      `coder  ${coder.did}  can sign: its secret is in a file\npeer   ${did}  public only\nroot   ${root.did}  can sign: its secret is in a file\n`,
    );
    await expectPair(desk, "root", root.publicKey);
    expectFailure(await desk.run(`${MINT} --key peer`), 2, "is not a secret key");
  });

  test("a name in the home wins over a file, and ./NAME is the file", async () => {
    const desk = deskWithKeys();
    desk.write("root", coder.publicKey);
    expect(await desk.ok("key show root --format did")).toBe(`${root.did}\n`);
    expect(await desk.ok("key show ./root --format did")).toBe(`${coder.did}\n`);
  });

  test.for([
    ["0".repeat(64), "not a valid Ed25519 public key"],
    ["did:key:zQ3shokFTS3brHcDQrn82RUDfCZESWL1ZdCEJwekUDPQiYBme", "SECP256K1"],
    ["ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAH9damAGCsQq31Uv+08lkBzoO4XLz2qYjJa8CGmj3B1Ea", "cut short or damaged"],
    ["did:agent:1234", "32 lowercase hex digits"],
    ["nobody", "there is no key or file nobody"],
    ["/srv/a-long-name/of-some-folder/and-more-of-it/key", "and-more-of-it/key"],
  ])("refuses %s", async ([key, cause]) => {
    expectFailure(await newDesk().run(["key", "show", key]), 2, cause);
  });
});

describe.runIf(needs("openssl", "ssh-keygen"))("keys from other tools", () => {
  const OPENSSL = "openssl genpkey -algorithm ed25519 -out k";

  test.for([
    `${OPENSSL} && openssl pkey -in k -pubout -out k.pub`,
    `${OPENSSL} -aes256 -pass file:pw && openssl pkey -in k -passin file:pw -pubout -out k.pub`,
    "ssh-keygen -qt ed25519 -C 'a comment' -N '' -f k",
    "ssh-keygen -qt ed25519 -a 2 -N 'pass phrase' -f k",
  ])("%s", async (make) => {
    const desk = newDesk();
    desk.write("pw", "pass phrase\n");
    await desk.sh(make);
    await expectPair(desk, "k --passphrase-file pw", "k.pub");
  });

  test("an imported key keeps its passphrase", async () => {
    const desk = newDesk();
    await desk.sh("echo secret > pw; ssh-keygen -qt ed25519 -a 2 -N secret -f k");
    expect(await desk.ok("key import root k --passphrase-file pw")).toBe(await desk.ok("key show k.pub --format did"));
    expect(desk.read("home/keys/root.key")).toContain("AGE ENCRYPTED FILE");
    expect((await desk.run("key show k")).stderr).toContain("give its public half");
  });

  test.for([
    ["ssh-keygen -qt rsa -b 1024 -N '' -f k", "k", "RSA"],
    ["ssh-keygen -qt rsa -b 1024 -m PEM -N 'pass phrase' -f k", "k", "RSA"],
    ["ssh-keygen -qt ecdsa -N '' -f k", "k.pub", "ECDSA"],
    ["openssl genpkey -algorithm x25519 -out k", "k", "X25519"],
    ["openssl genpkey -algorithm ed448 | openssl pkey -pubout -out k", "k", "ED448"],
    ["openssl genpkey -algorithm ec -pkeyopt group:P-256 -out k", "k", "EC PRIME256V1"],
  ])("names the type from %s", async ([make, file, type]) => {
    const desk = newDesk();
    await desk.sh(make);
    expectFailure(await desk.run(`key show ${file}`), 2, type);
  });

  test("says how to convert DER", async () => {
    const ran = await newDesk().sh(`${OPENSSL} -outform der; trustchain key show k`);
    expect(ran.stderr).toContain("openssl pkey -inform DER");
  });
});

describe("secrets", () => {
  test("a key that others can read is refused, with a chmod that mends it", async () => {
    const desk = newDesk();
    chmodSync(desk.write("it's my.key", ROOT_PEM), 0o640);
    const mint = `trustchain ${MINT} --key "it's my.key"`;
    const ran = await desk.sh(mint);
    expectFailure(ran, 2, "a secret key that others can read");
    expect((await desk.sh(`${ran.stderr.split("run: ")[1]}${mint}`)).status).toBe(0);
  });

  test.for([
    ["PEM", ROOT_PEM],
    ["PEM on one line", ROOT_PEM.replaceAll("\n", " ")],
    ["PEM with escaped line breaks", ROOT_PEM.replaceAll("\n", "\\n")],
    ["a JWK", ROOT_JWK],
  ])("TRUSTCHAIN_KEY may hold %s", async ([, TRUSTCHAIN_KEY]) => {
    expect(await newDesk().json(MINT, { env: { TRUSTCHAIN_KEY } })).toMatchObject({ issuer_did: root.did, exit: 0 });
  });

  test("a public key is never taken as a seed", async () => {
    expectFailure(await newDesk().run(`${MINT} --key ${root.publicKey}`), 2, "is not a secret key");
  });

  test("no output or ledger holds one, wherever it was put by mistake", async () => {
    const desk = deskWithChain();
    const [body, wrapped] = [ROOT_PEM.split("\n")[1], Buffer.from(ROOT_PEM).toString("base64")];
    const runs: Ran[] = [];
    for (const secret of [ROOT_PEM, ROOT_JWK, body, wrapped]) {
      runs.push(await desk.run(["verify", secret, "--root", "root", "--json"]));
      runs.push(await desk.run(["delegate", "--ttl", secret]));
      runs.push(await desk.run(MINT, { env: { TRUSTCHAIN_KEY: secret.slice(0, -8) } }));
    }
    runs.push(await desk.run("inspect home/keys/root.key --json"));
    runs.push(await desk.run("key list --config home/keys/root.key"));
    runs.push(await desk.run("delegate --key root --to coder --action deploy --any-resource"));
    runs.push(await desk.run("verify home/keys/root.key --root root --record"));
    const everything = JSON.stringify(runs) + readFileSync(desk.path("home/ledger.db"), "latin1");
    const spellings = [body.slice(24, 50), wrapped.slice(70, 100), JSON.parse(ROOT_JWK).d.slice(0, 20)];
    for (const spelling of [...spellings, seedOf("root").toString("hex")]) expect(everything).not.toContain(spelling);
  });
});
