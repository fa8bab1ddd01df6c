/** Keys as other libraries write them, and as env files and secret stores wrap them. */
import { createPrivateKey } from "node:crypto";
import sshpk from "sshpk";
import { expect, test } from "vitest";
import { secretPem } from "../../src/keys/export.js";
import { newDesk } from "../support/cli.js";
import { coder, root, seedOf } from "../support/core.js";
import { expectFailure } from "./story.js";

const MINT = `delegate --to ${coder.did} --action deploy --any-resource --no-record`;
const PEM = secretPem(seedOf("root"));
const BODY = PEM.split("\n")[1];
const JWK = createPrivateKey(PEM).export({ format: "jwk" });
const base64 = (text: string, from: BufferEncoding = "utf8") => Buffer.from(text, from).toString("base64");
const armoured = (body: string) => `-----BEGIN PRIVATE KEY-----\n${body}\n-----END PRIVATE KEY-----\n`;

function version2(tail: string, curve = "70") {
  const content = `020101300506032b65${curve}04220420${Buffer.from(seedOf("root")).toString("hex")}${tail}`;
  return armoured(base64(`30${(content.length / 2).toString(16)}${content}`, "hex"));
}

function show(text: string) {
  const desk = newDesk();
  return desk.run(["key", "show", desk.write("k.pem", text), "--format", "hex"]);
}

test.for([
  ["as the RFC has it", version2(`812100${root.publicKey}`), root.publicKey],
  ["as ring wrote it before 0.17", version2(`a123032100${root.publicKey}`), root.publicKey],
  ["with no public half", version2(""), root.publicKey],
  [
    "with an attribute, from RFC 8410 section 10.3",
    armoured(
      "MHICAQEwBQYDK2VwBCIEINTuctv5E1hK1bbY8fdp+K06/nwoy/HU++CXqI9EdVhCoB8wHQYKKoZIhvcNAQkJFDEPDA1DdXJkbGUgQ2hhaXJzgSEAGb9ECWmEzf6FQbrBZ9w7lshQhqowtrbLDFw4rXAxZuE=",
    ),
    "19bf44096984cdfe8541bac167dc3b96c85086aa30b6b6cb0c5c38ad703166e1",
  ],
])("a PKCS#8 version 2 key is read %s", async ([, text, publicKey]) => {
  expect(await show(text)).toMatchObject({ status: 0, stdout: `${publicKey}\n` });
});

function mixedOpenSsh() {
  const key = sshpk.parsePrivateKey(PEM, "pem");
  key.parts.find(({ name }) => name === "A").data = Buffer.from(coder.publicKey, "hex");
  return key.toString("openssh");
}

test.for([
  ["PKCS#8", version2(`812100${coder.publicKey}`), "does not match its secret half"],
  ["ring's PKCS#8", version2(`a123032100${coder.publicKey}`), "does not match its secret half"],
  ["a JWK", JSON.stringify({ ...JWK, x: Buffer.from(coder.publicKey, "hex").toString("base64url") }), "does not match"],
  ["OpenSSH", mixedOpenSsh(), "does not match its secret half"],
  ["PKCS#8 that is cut short", version2(`812100${root.publicKey.slice(2)}`), "damaged"],
  ["X25519", version2(`812100${root.publicKey}`, "6e"), "its key type is X25519"],
])("the wrong public half is refused in %s", async ([, text, cause]) => {
  expectFailure(await show(text), 2, cause);
});

test.for([
  ["double quotes", `"${PEM}"`, "is inside quotes"],
  ["single quotes, on one line", `'${PEM.replaceAll("\n", "\\n")}'`, "is inside quotes"],
  ["a quoted JWK", `'${JSON.stringify(JWK)}'`, "is inside quotes"],
  ["quoted base64", `"${base64(PEM)}"`, "is inside quotes"],
  ["base64", base64(PEM), "is encoded in base64"],
  ["base64 in lines", base64(PEM).replace(/.{76}/g, "$&\n"), "is encoded in base64"],
  ["a JWK in base64", base64(JSON.stringify(JWK)), "is encoded in base64"],
  ["a PEM's body", BODY, "with no -----BEGIN"],
  ["a whole assignment", `KEY=${PEM}`, "has other text before it"],
])("TRUSTCHAIN_KEY with %s is told the cause, and is not echoed", async ([, TRUSTCHAIN_KEY, cause]) => {
  const ran = await newDesk().run(MINT, { env: { TRUSTCHAIN_KEY } });
  expectFailure(ran, 2, cause);
  expect(ran.stderr).not.toMatch(/[\w+/]{16}/);
});

test("a file that is still in base64 is told the cause", async () => {
  expectFailure(await show(base64(PEM)), 2, "k.pem is encoded in base64");
});

test("an empty file is called empty", async () => {
  expectFailure(await show("\n"), 2, "k.pem is empty");
});
