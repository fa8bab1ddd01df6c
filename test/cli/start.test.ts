/** What makes a command start quickly must never change what it does. */
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { finished, newDesk, PROJECT } from "../support/cli.js";

const SPY = `process.on("exit", () =>
  require("fs").writeFileSync("loaded", [...Object.keys(require.cache), ...process.moduleLoadList].join("\\n")));`;

/** A copy of the package that a test may damage, and a proof to verify with it. */
async function installed() {
  const desk = newDesk();
  for (const folder of ["bin", "dist/cli"])
    cpSync(join(PROJECT, folder), desk.path(`package/${folder}`), { recursive: true });
  symlinkSync(join(PROJECT, "node_modules"), desk.path("node_modules"));
  await desk.keys("root", "coder");
  await desk.ok("delegate --key root --to coder --action status --any-resource -o t", "invoke t --action status -o p");
  const bundle = desk.path("package/dist/cli/verify.cjs");
  const spy = desk.write("spy.cjs", SPY);
  mkdirSync(desk.path("tmp"));
  const verify = async (...flags: string[]) => {
    const words = [...flags, "-r", spy, "package/bin/trustchain.js", "verify", "p", "--root", "root"];
    const ran = await finished(desk.spawn(process.execPath, words, { env: { TMPDIR: desk.path("tmp") } }));
    return { ...ran, usedCache: !desk.read("loaded").includes(bundle) };
  };
  return { desk, bundle, cache: `${bundle}.${process.version}-${process.platform}-${process.arch}.cache`, verify };
}

test("a cache that is refused, damaged or missing is passed over, and none is made outside the package", async () => {
  const { desk, cache, verify } = await installed();
  const usual = await verify();
  expect(usual).toMatchObject({ status: 0, usedCache: true });
  const plain = { ...usual, usedCache: false };
  expect(await verify("--no-opt")).toEqual(plain);
  const whole = readFileSync(cache);
  for (const bytes of [Buffer.from(whole).fill(7, 5000, 6000), whole.subarray(0, 5000), ""]) {
    writeFileSync(cache, bytes);
    expect(await verify()).toEqual(plain);
  }
  rmSync(cache);
  expect(await verify()).toEqual(plain);
  expect(readdirSync(desk.path("tmp"))).toEqual([]);
});

test("a bundle that changed runs as it now is, though its length is the same", async () => {
  const { bundle, verify } = await installed();
  writeFileSync(bundle, readFileSync(bundle, "utf8").replaceAll(" is allowed", " is ALLOWED"));
  expect((await verify()).stdout).toContain("status is ALLOWED");
});

test("code from the cache can import a package", async () => {
  const { desk, verify } = await installed();
  const key = Buffer.from(`0000000b7373682d6564323535313900000020${desk.read("home/keys/root.pub").trim()}`, "hex");
  desk.write("home/keys/root.pub", `ssh-ed25519 ${key.toString("base64")}\n`);
  expect(await verify()).toMatchObject({ status: 0, usedCache: true, stderr: expect.not.stringContaining("arning") });
  expect(desk.read("loaded")).toContain("sshpk");
});

test("verify loads nothing for running programs", async () => {
  const { desk, verify } = await installed();
  expect(await verify()).toMatchObject({ status: 0 });
  expect(desk.read("loaded")).not.toContain("child_process");
});

test("a package with a binary runs from the bundle, unless another release of it is installed", async () => {
  const { desk, verify } = await installed();
  desk.env.TRUSTCHAIN_BACKEND = "sodium";
  const usual = await verify();
  expect(usual.status).toBe(0);
  expect(desk.read("loaded")).not.toMatch(/require-addon|node-gyp-build/);
  for (const name of ["sodium-native", "@photostructure/sqlite"]) {
    const folder = `package/node_modules/${name}`;
    cpSync(join(PROJECT, "node_modules", name), desk.path(folder), {
      recursive: true,
      filter: (path) => !/prebuilds\/./.test(path) || path.includes(`${process.platform}-${process.arch}`),
    });
    const manifest = JSON.parse(desk.read(`${folder}/package.json`));
    desk.write(`${folder}/package.json`, JSON.stringify({ ...manifest, version: "99.0.0" }));
  }
  expect(await verify()).toEqual(usual);
  expect(desk.read("loaded")).toMatch(/node-gyp-build.*require-addon/s);
});
