import { describe, expect, test } from "vitest";
import { toCompact } from "../../src/index.js";
import { secretPem } from "../../src/keys/export.js";
import { coder, link, root, seedOf } from "../support/core.js";
import { needs } from "../support/programs.js";
import { deskWithChain, expectFailure } from "./story.js";

const utf16 = (text: string) => Buffer.from(`\uFEFF${text.replaceAll("\n", "\r\n")}`, "utf16le");

test.for([
  ["a byte-order mark", (text) => `\uFEFF${text}`],
  ["PowerShell's UTF-16", utf16],
  ["big-endian UTF-16", (text) => utf16(text).swap16()],
  ["CRLF, blank lines and stray spaces", (text) => `\r\n ${text.replaceAll("\n", " \r\n\r\n ")}`],
  ["no final newline", (text) => text.trimEnd()],
] as const)("every kind of file is read with %s, from a path with spaces", async ([, saved]) => {
  const desk = deskWithChain();
  const files = {
    "sub key": secretPem(seedOf("sub")),
    "root key": `${root.publicKey}\n`,
    token: desk.read("sub.token"),
    args: '{"resource":"staging/web","note":"café ☕"}\n',
    "config.yaml": "root: root key\nrevocations:\n  - list\n",
    list: await desk.ok("revoke --subject stranger --key root --reason é --no-record"),
  };
  const put = (name: string, text: string) => desk.write(`my files/${name}`, saved(text));
  for (const [name, text] of Object.entries(files)) put(name, text);
  const call = "--action status --args '@my files/args'";
  const proof = await desk.ok(`invoke 'my files/token' --key 'my files/sub key' ${call}`);
  put("proof", proof);
  put("compact", `${toCompact(proof)}\n`);
  const verify = `verify 'my files/proof' 'my files/compact' --config 'my files/config.yaml' ${call}`;
  const allowed = { ok: true, args: { resource: "staging/web", note: "café ☕" } };
  expect((await desk.json(verify)).results).toMatchObject([allowed, allowed]);
  await desk.ok("revoke 'my files/token' --key 'my files/sub key' --list 'my files/list' --no-record");
  expect((await desk.json(verify)).error.code).toBe("link_revoked");
});

test("a list in UTF-16 becomes UTF-8 as it is added to, by one command at a time", async () => {
  const desk = deskWithChain();
  const first = await desk.ok("revoke --subject stranger --key root --reason é --no-record");
  const revoke = "revoke --subject coder --key root --list list --no-record";
  desk.write("list", utf16(first));
  desk.write("list.utf8", "");
  expect(await desk.run(revoke)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("another command is saving"),
  });
  await desk.sh("rm list.utf8");
  await desk.ok(revoke);
  expect(desk.read("list").split(/\r?\n/)).toEqual([first.trim(), expect.stringContaining("revocation/1"), ""]);
});

test.runIf(needs("jq")).for(["jq .", "jq -S --tab .", "jq -ac ."])("files survive %s", async (jq) => {
  const ran = await deskWithChain().sh(`set -eo pipefail
    ${jq} sub.token | trustchain invoke - --action status --args '{"resource":"staging/web","z":1.0,"é":1e3}' | ${jq} > p
    trustchain revoke --subject stranger --key root --reason é --list l --no-record
    trustchain revoke --seal --key root --list l
    trustchain key show root --format jwk | ${jq} > root.jwk
    trustchain verify p --root root.jwk --require-sealed --revocations <(${jq} l) --args @<(jq .invocation.args p)`);
  expect(ran).toMatchObject({ status: 0, stdout: expect.stringMatching(/^ok: p: /) });
});

test("signed text is never normalised, and the message says that it was altered", async () => {
  const desk = deskWithChain();
  const proof = await desk.ok("invoke sub.token --action status --arg resource=staging/web --arg note=café");
  for (const input of [proof.normalize("NFD"), proof.replace(/(\.\d{3})Z/g, "$1+00:00")]) {
    expectFailure(await desk.run("verify - --root root", { input }), 1, "altered");
  }
});

test("a damaged key is the verifier's trouble, and no verdict on the proof", async () => {
  const desk = deskWithChain();
  desk.write("root.jwk", '{"kty":"OKP",}');
  expectFailure(await desk.run("verify proof.json --root root.jwk"), 2, "root.jwk: not valid JSON");
});

describe("a reader that leaves early", () => {
  const long = JSON.stringify(link(root, coder, { resource_in: ["x".repeat(300_000)] }));

  test.for(["inspect long", "inspect long --json", "delegate --help", "completion bash"])(
    "ends %s quietly",
    async (words) => {
      const desk = deskWithChain();
      desk.write("long", long);
      const script = `for reader in 'head -c 1' true; do trustchain ${words} | $reader >/dev/null; echo $PIPESTATUS; done`;
      expect(await desk.sh(script)).toMatchObject({ stdout: "0\n0\n", stderr: "" });
    },
  );

  test("never turns a refusal into a success", async () => {
    const script = `trustchain verify ${"proof.json ".repeat(3)} - --root root < <(sleep 0.5) | true; exit $PIPESTATUS`;
    // The reader has gone by the time that the last file, an empty stdin, is refused.
    const ran = await deskWithChain().sh(script);
    expect(ran.status).toBe(1);
    expect(ran.stderr).toMatch(/^error: stdin: .*empty.*\n(?:(?:hint|not checked): .*\n)*$/);
  });
});

test.runIf(process.platform === "linux")("a full disk is reported", async () => {
  const ran = await deskWithChain().sh("trustchain attenuate coder.token --to sub > /dev/full");
  expect(ran).toMatchObject({ status: 2, stderr: expect.stringContaining("error: cannot write the output") });
});
