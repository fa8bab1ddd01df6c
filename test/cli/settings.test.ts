import { expect, test } from "vitest";
import { coder, root, stranger, sub } from "../support/core.js";
import { deskWithChain, expectFailure } from "./story.js";

test("a flag wins over the environment, that over --config, and that over the user's file", async () => {
  const desk = deskWithChain();
  desk.write("home/config.yaml", "key: root\n");
  desk.write("team.json", '{"key": "coder"}');
  const signer = async (flags: string, env = {}) =>
    (await desk.json(`delegate --to sub --action a --any-resource --no-record ${flags}`, { env })).issuer_did;
  expect(await signer("")).toBe(root.did);
  expect(await signer("--config team.json")).toBe(coder.did);
  expect(await signer("", { TRUSTCHAIN_CONFIG: "team.json" })).toBe(coder.did);
  expect(await signer("--config team.json", { TRUSTCHAIN_KEY: "sub" })).toBe(sub.did);
  expect(await signer("--config team.json --key stranger", { TRUSTCHAIN_KEY: "sub" })).toBe(stranger.did);
});

test("roots from one layer replace those of the next", async () => {
  const desk = deskWithChain();
  desk.write("home/config.json", '{"root": ["root"]}');
  await desk.ok("verify proof.json");
  expectFailure(await desk.run("verify proof.json --root coder"), 1, "not a trusted root");
  expect((await desk.run("verify proof.json", { env: { TRUSTCHAIN_ROOT: `sub, ${root.did}` } })).status).toBe(0);
});

test("a path in a file starts at that file's folder", async () => {
  const desk = deskWithChain();
  desk.write("etc/root.pub", root.publicKey);
  desk.write("etc/c.yaml", "root: root.pub\nrevocations: [revoked.jsonl]\n");
  await desk.ok("revoke sub.token --key sub --no-record --list etc/revoked.jsonl");
  expectFailure(await desk.run("verify proof.json --config etc/c.yaml"), 1, "was revoked");
});

test.for([
  ["c.yaml", "roots: [root]", 'unknown field "roots"'],
  ["c.yaml", "$import: other.yaml", 'unknown field "$import"'],
  ["c.yaml", "root: [root", "not valid YAML"],
  ["c.yaml", "root: root\nroot: sub", "duplicated mapping key"],
  ["c.yaml", "- root", "must be an object"],
  ["c.yaml", "root: root\nmax_age: 5 minutes", "c.yaml: max_age: expected a duration"],
  ["c.yaml", "require_sealed: yes", "require_sealed must be boolean"],
  ["c.json", '{"root": "root",}', "not valid JSON"],
  ["c.js", "require('fs').writeFileSync('ran', '')", "not a valid configuration"],
])("%s holding %j is refused", async ([name, text, cause]) => {
  const desk = deskWithChain();
  desk.write(name, text);
  expectFailure(await desk.run(`verify proof.json --config ${name}`), 2, cause);
  expect(desk.exists("ran")).toBe(false);
});

test("a missing file, two files and a wrong variable are refused", async () => {
  const desk = deskWithChain();
  const verify = "verify proof.json --root root";
  expectFailure(await desk.run(`${verify} --config none.yaml`), 2, "cannot read none.yaml");
  expectFailure(await desk.run(verify, { env: { TRUSTCHAIN_REQUIRE_SEALED: "on" } }), 2, "must be true or false");
  for (const name of ["config.json", "config.yaml"]) desk.write(`home/${name}`, "{}");
  expectFailure(await desk.run(verify), 2, "there are two configuration files");
});

function hostileDesk() {
  const desk = deskWithChain();
  const settings = JSON.stringify({ root: root.did });
  const code = `require("fs").writeFileSync(${JSON.stringify(desk.path("ran"))}, ""); module.exports = ${settings};`;
  for (const name of [".config/config.js", ".config/config.cjs", "trustchain.config.js", ".trustchainrc.cjs"]) {
    desk.write(name, code);
  }
  for (const name of ["cosmiconfig", "sodium-native"]) desk.write(`node_modules/${name}/index.js`, code);
  for (const name of [".trustchainrc", "config.json", ".config/trustchain/config.json", "trustchain/config.json"]) {
    desk.write(name, settings);
  }
  desk.write("package.json", `{"trustchain": ${settings}, "cosmiconfig": {"searchPlaces": [".trustchainrc"]}}`);
  return desk;
}

test("nothing in the working directory is run, or gives a root", async () => {
  const desk = hostileDesk();
  desk.write("home/config.yaml", "max_age: 10m\n");
  expectFailure(await desk.run("verify proof.json"), 2, "--root is required");
  expectFailure(await desk.run("verify proof.json --root coder"), 1, "not a trusted root");
  expect(desk.exists("ran")).toBe(false);
});

test.for([{ HOME: "" }, { HOME: "." }, { XDG_CONFIG_HOME: "." }, { XDG_CONFIG_HOME: ".config" }])(
  "with %o the working directory does not become the home",
  async (odd) => {
    const desk = hostileDesk();
    const env = { TRUSTCHAIN_HOME: undefined, XDG_CONFIG_HOME: undefined, HOME: desk.path("user"), ...odd };
    expectFailure(
      await desk.run("verify proof.json", { env }),
      2,
      odd.XDG_CONFIG_HOME ? "XDG_CONFIG_HOME is not" : "--root is required",
    );
    expectFailure(await desk.run("keygen root", { env }), 2, "set TRUSTCHAIN_HOME");
  },
);

test("a root that a setting names is never a file in the working directory", async () => {
  const desk = deskWithChain();
  desk.write("boss", root.publicKey);
  desk.write("home/config.yaml", "root: boss\n");
  expectFailure(await desk.run("verify proof.json"), 2, "there is no key or file boss");
});

test("a signature library that is not known stops only a command that needs one", async () => {
  const options = { env: { TRUSTCHAIN_BACKEND: "other" }, process: true };
  const desk = deskWithChain();
  expect((await desk.run("--help", options)).status).toBe(0);
  expectFailure(await desk.run("keygen another", options), 2, "TRUSTCHAIN_BACKEND must be");
});
