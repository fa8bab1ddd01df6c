import { spawnSync } from "node:child_process";
import { describe, expect, it, vi } from "vitest";
import { ASSESSMENT, claimSubject } from "../../src/core/statements/assessment.js";
import { secretPem } from "../../src/keys/export.js";
import { deskWithChain, expectFailure } from "../cli/story.js";
import { finished } from "../support/cli.js";
import { edited, seedOf, stranger } from "../support/core.js";
import { lastRecord, opened } from "../support/custody.js";
import { AT_LEVEL } from "./findings.js";

function newDesk() {
  const desk = deskWithChain();
  for (const [level, findings] of AT_LEVEL.entries()) desk.write(`${level}.json`, JSON.stringify(findings));
  return desk;
}

const asking = (model: string, ...more: string[]) => [
  ...["mediate", "The disk is full.", "--key", "stranger", "-o", "a.json", "--model-command", model],
  ...more,
];

/** A process that has ended may wait a while to be reaped. */
const isRunning = (pid: string) => /^[^Z]/.test(String(spawnSync("ps", ["-o", "stat=", "-p", pid]).stdout).trim());
const HELPER = "sleep 100 & echo $! > helper";

describe("mediate, with a model", () => {
  it("sends the prompt, signs the level, records it and prints the shaped claim", async () => {
    const desk = newDesk();
    const ran = await desk.run(asking("cat > prompt; cat 1.json", "--context", "$(touch made)"));
    expect(ran).toMatchObject({ status: 0, stderr: expect.stringContaining("stranger assessed it at level 1") });
    expect(ran.stdout).toContain('The disk is full.\n\nAnother explanation: "a quota was hit"');
    const shown = await desk.ok(["mediate", "The disk is full.", "--context", "$(touch made)", "--show-prompt"]);
    expect([desk.read("prompt"), desk.exists("made")]).toEqual([shown, false]);
    const assessment = ASSESSMENT.open(JSON.parse(desk.read("a.json")));
    expect(assessment).toMatchObject({ signer: stranger.did, payload: { level: 1 } });
    const { payload } = await lastRecord<"assessment">(await opened(desk.path("home/ledger.db")));
    expect(JSON.parse(payload.statement)).toEqual(assessment.wire);
  });

  it("keeps the signing key from the model, and ends what it left running", async () => {
    const desk = newDesk();
    const env = { TRUSTCHAIN_KEY: secretPem(seedOf("stranger")), MODEL_NAME: "mine" };
    const ran = await desk.json(["mediate", "x", "--model-command", `env > env; ${HELPER}; cat 0.json`], { env });
    expect(ran).toMatchObject({ ok: true, level: 0, output: "x" });
    expect(desk.read("env")).toContain("MODEL_NAME=mine");
    expect(desk.read("env")).not.toContain("PRIVATE KEY");
    await vi.waitFor(() => expect(isRunning(desk.read("helper").trim())).toBe(false), 10_000);
  });

  it("bears a model that leaves a long prompt unread and fills stderr", async () => {
    const desk = newDesk();
    desk.write("long", "x".repeat(900_000));
    const ran = await desk.json(asking("yes | head -c 3000000 >&2; cat 2.json", "--context", "@long"));
    expect(ran).toMatchObject({ exit: 0, level: 2 });
  });

  it.each([
    ["hangs", "trap '' TERM; cat 0.json; wait", "did not answer within 2s"],
    ["fails after answering", "cat 0.json; exit 7", "exited with status 7"],
    ["is not there", "./no-such-model", "exited with status 127"],
    ["is killed", "cat 0.json; kill -9 $$", "was ended by SIGKILL"],
    ["floods", "yes", "wrote more than 256 KiB"],
    ["says nothing", "true", "answered out of shape: empty"],
    ["repeats its prompt", "cat", "answered out of shape"],
    ["sets its own level", `sed 's/^{/{"level":0,/' 2.json`, 'unknown field "level"'],
  ])("yields nothing from a model that %s, and ends its group", async (name, model, cause) => {
    const desk = newDesk();
    const ran = await desk.run(asking(`${HELPER}; ${model}`, "--timeout", name === "hangs" ? "2s" : "1m"));
    expectFailure(ran, 2, cause);
    expect([desk.exists("a.json"), desk.exists("home/ledger.db")]).toEqual([false, false]);
    await vi.waitFor(() => expect(isRunning(desk.read("helper").trim())).toBe(false), 10_000);
  });

  it.each(["SIGINT", "SIGTERM"] as const)("ends the model on %s", async (signal) => {
    const desk = newDesk();
    const child = desk.start(["--json", ...asking(`${HELPER}; touch started; wait`)]);
    const ran = finished(child);
    await vi.waitFor(() => expect(desk.exists("started")).toBe(true), 30_000);
    expect(isRunning(desk.read("helper").trim())).toBe(true);
    child.kill(signal);
    expect(JSON.parse((await ran).stdout)).toMatchObject({ ok: false, error: { code: "model_failed" } });
    await vi.waitFor(() => expect(isRunning(desk.read("helper").trim())).toBe(false), 10_000);
  });

  it("lets no control character through from the claim, the findings or stderr", async () => {
    const desk = newDesk();
    const nasty = "a\u001b[2J\u009b\u202e\rb";
    desk.write("nasty.json", JSON.stringify(edited(AT_LEVEL[1], "test", nasty)));
    for (const model of ["cat nasty.json", `printf '${nasty}' >&2; exit 1`]) {
      for (const more of [[], ["--json"], ["-o", "-"]]) {
        const { stdout, stderr } = await desk.run([
          "mediate",
          nasty,
          "--key",
          "sub",
          "--model-command",
          model,
          ...more,
        ]);
        expect(stdout + stderr).toMatch(/^[\n -~]+$/);
        expect(stdout + stderr).toContain("u001b[2J");
      }
    }
  });
});

describe("mediate, with findings from a file", () => {
  it("declines at level 3, and still writes the assessment", async () => {
    const desk = newDesk();
    const ran = await desk.json("mediate secret --key sub --findings 3.json -o a.json");
    expect(ran).toMatchObject({ exit: 1, ok: false, level: 3, record: 1, error: { code: "assessment_declined" } });
    expect(JSON.parse(desk.read("a.json"))).toEqual(ran.assessment);
  });

  it("reads YAML, and files as Windows saves them", async () => {
    const desk = newDesk();
    const yaml = Object.entries(AT_LEVEL[0]).map(([name, value]) => `${name}: ${JSON.stringify(value)}\r\n`);
    desk.write("f.yaml", `\uFEFF# mine\r\n${yaml.join("")}`);
    desk.write("claim.txt", Buffer.from("\uFEFFone\r\n\ttwo\r\n", "utf16le"));
    expect(await desk.ok("mediate @claim.txt --key sub --findings f.yaml -o a.json --no-record")).toBe("one\n\ttwo\n");
    expect(JSON.parse(desk.read("a.json")).statement.payload.subject).toBe(claimSubject("one\n\ttwo"));
  });

  it("warns a holder who assesses a call under their own token", async () => {
    const ran = await newDesk().run("mediate --action status --token sub.token --key coder --findings 0.json -o -");
    expect(ran.stderr).toContain("coder is a holder");
    expect(ASSESSMENT.open(JSON.parse(ran.stdout)).payload.token).toMatch(/^[0-9a-f]{64}$/);
  });

  it.each([
    ["x", "--model-command or --findings is required"],
    ["x --findings 0.json --model-command true", "cannot be used with"],
    ["--findings 0.json", "give either a claim, or a call"],
    ["x --action deploy --findings 0.json", "give either a claim, or a call"],
    ["--arg a=1 --findings 0.json", "--action is required"],
    ["x --findings proof.json", "proof.json: not a valid set of findings"],
    ["x --findings 0.json --context 1.json", "--context is the name of a file"],
    ["x --findings 0.json --context @home/keys/sub.key", "holds a key"],
    ["x --findings 0.json --context @/dev/zero", "larger than the limit"],
    ["x --findings 0.json --ttl 2d", "a day at most"],
  ])("refuses mediate %s", async (words, cause) => {
    expectFailure(await newDesk().run(`mediate --key sub ${words}`), 2, cause);
  });
});
