/** The command as a container runs it: under a uid with no passwd entry, with a secret mounted for its group. */
import { spawn } from "node:child_process";
import { chmodSync, chownSync, mkdirSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { secretPem } from "../../src/keys/export.js";
import { BIN, type Desk, finished, wordsOf } from "../support/cli.js";
import { coder, root, seedOf } from "../support/core.js";
import { deskWithChain, expectFailure } from "./story.js";

const [UID, GID] = [54_321, 54_322];
const VERIFY = `verify proof.json --root ${root.publicKey}`;
const MINT = `delegate --to ${coder.did} --action deploy --any-resource --no-record --key mounted.key`;

function sharedDesk() {
  const desk = deskWithChain();
  for (const name of [".", "proof.json"]) chownSync(desk.path(name), UID, GID);
  return desk;
}

function runAsStranger(desk: Desk, words: string, env = {}) {
  const child = spawn(process.execPath, [BIN, ...wordsOf(words)], { cwd: desk.folder, uid: UID, gid: GID, env });
  child.stdin.end();
  return finished(child);
}

/** Only root can start a process as another user, and that user must be able to read Node and the checkout. */
const canSwitchUser =
  process.getuid?.() === 0 &&
  (await finished(spawn(process.execPath, ["--check", BIN], { uid: UID, gid: GID })).catch(() => undefined))?.status ===
    0;

describe.runIf(canSwitchUser)("a user with no passwd entry", () => {
  test.for([undefined, "", "/nonexistent", "/dev/null", "closed"])("verifies with HOME=%j", async (given) => {
    const desk = sharedDesk();
    mkdirSync(desk.path("closed"), 0o700);
    const ran = await runAsStranger(desk, VERIFY, { HOME: given === "closed" ? desk.path(given) : given });
    expect(ran.status, ran.stderr).toBe(0);
  });

  test("runs a whole gate from named files, and is told when a command needs a home", async () => {
    const desk = sharedDesk();
    desk.write("gate.yaml", `root: "${root.publicKey}"\nledger: gate.db\nrecorder: keys/gate.key\n`, 0o644);
    const configured = ["audit init", "verify proof.json --record", "audit"].map(
      (words) => `${words} --config gate.yaml`,
    );
    for (const words of ["--version", "keygen gate -o keys", ...configured]) {
      const ran = await runAsStranger(desk, words);
      expect(ran.status, `${words}: ${ran.stderr}`).toBe(0);
    }
    expectFailure(await runAsStranger(desk, "keygen gate"), 2, "no usable home directory; set TRUSTCHAIN_HOME");
    desk.write("boss", root.publicKey, 0o644);
    expectFailure(await runAsStranger(desk, "verify proof.json --root boss"), 2, "the home has no key named boss");
  });

  test("cannot decide if its own home holds a folder that it cannot read", async () => {
    const desk = sharedDesk();
    mkdirSync(desk.path(".config"), 0o700);
    expectFailure(await runAsStranger(desk, VERIFY, { HOME: desk.folder }), 2, "permission denied");
  });

  test.for([
    [0, GID, "440", undefined],
    [0, GID, "640", undefined],
    [0, GID, "460", "defaultMode: 0440"],
    [0, GID, "444", "defaultMode: 0440"],
    [UID, GID, "440", "chmod 600"],
  ] as const)("a key of %i:%i with mode %s", async ([uid, gid, mode, hint]) => {
    const desk = sharedDesk();
    chownSync(desk.write("mounted.key", secretPem(seedOf("root"))), uid, gid);
    chmodSync(desk.path("mounted.key"), mode);
    const ran = await runAsStranger(desk, MINT);
    if (!hint) return expect(ran.status, ran.stderr).toBe(0);
    expectFailure(ran, 2, "a secret key that others can read");
    expect(ran.stderr).toContain(hint);
  });

  test("a key that is shared with a group of someone else's is refused", async () => {
    const desk = sharedDesk();
    chownSync(desk.write("mounted.key", secretPem(seedOf("root"))), UID, GID);
    chmodSync(desk.path("mounted.key"), "440");
    expectFailure(await desk.run(MINT), 2, "a secret key that others can read");
  });
});
