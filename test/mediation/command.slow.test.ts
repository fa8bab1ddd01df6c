import { spawnSync } from "node:child_process";
import { describe, expect, it, vi } from "vitest";
import { sha256 } from "../../src/core/crypto/hash.js";
import { writeCanonical } from "../../src/core/json/write.js";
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

describe("mediate, with several models", () => {
  const askingAll = ([first, ...rest]: string[], ...more: string[]) =>
    asking(first, ...rest.flatMap((model) => ["--model-command", model]), ...more);
  const awaiting = (file: string) => `until [ -s ${file} ]; do sleep 0.05; done`;

  it("asks them at the same time, and gives each the prompt and nothing else", async () => {
    const desk = newDesk();
    // Neither answers until the other has read its prompt.
    const models = [`cat > one; ${awaiting("two")}; cat 0.json`, `cat > two; ${awaiting("one")}; cat 2.json`];
    const ran = await desk.run(askingAll(models));
    expect(ran).toMatchObject({ status: 0, stdout: expect.stringContaining("This claim is in doubt") });
    expect(ran.stderr).toContain(
      [
        "The models disagree, and the worst level stands:",
        "                        model 1  model 2",
        "  level                 0        2",
        "  alternative.strength  none     strong",
      ].join("\n"),
    );
    const shown = await desk.ok(["mediate", "The disk is full.", "--show-prompt"]);
    expect([desk.read("one"), desk.read("two")]).toEqual([shown, shown]);
  });

  it.each([
    [[0, 1], 1, 0],
    [[2, 0, 1], 2, 0],
    [[0, 3, 0], 3, 1],
  ])("signs one assessment of the worst of %j", async (levels, level, exit) => {
    const desk = newDesk();
    const ran = await desk.json(askingAll(levels.map((one) => `cat ${one}.json`)));
    expect(ran).toMatchObject({ exit, level, record: 1, findings: AT_LEVEL[level] });
    expect(ran.models).toMatchObject(levels.map((one) => ({ level: one, findings: AT_LEVEL[one] })));
    expect(ran.disagreements[0]).toEqual({ on: "level", answers: levels });
    const { payload } = ASSESSMENT.open(JSON.parse(desk.read("a.json")));
    expect(payload).toMatchObject({ level, findings: sha256(writeCanonical(AT_LEVEL[level])) });
  });

  it("shows a disagreement when it declines, and one that leaves the level alone", async () => {
    const desk = newDesk();
    const declined = await desk.run(askingAll(["cat 2.json", "cat 3.json"]));
    expect(declined).toMatchObject({ status: 1, stderr: expect.stringMatching(/escalation +none +some/) });
    desk.write("harm.json", JSON.stringify(edited(AT_LEVEL[2], "frame.harm_if_wrong", "high")));
    const { stderr } = await desk.run(askingAll(["cat 2.json", "cat harm.json"]));
    expect(stderr).toMatch(/agree on the level, and disagree on this:\n.*\n +frame.harm_if_wrong +low +high\n/);
  });

  it("warns of a command that is repeated, and runs it each time", async () => {
    const desk = newDesk();
    const { status, stderr } = await desk.run(askingAll(Array(12).fill("echo >> runs; cat 0.json")));
    expect([status, desk.read("runs").length]).toEqual([0, 12]);
    expect(stderr.match(/warning.*/gi)).toEqual([expect.stringContaining("its answers are not independent")]);
    expect(stderr).toContain("The 12 models agree");
  });

  it("adds nothing to the JSON of one model", async () => {
    const ran = await newDesk().json(asking("cat 1.json", "--no-record"));
    expect(Object.keys(ran).sort().join(" ")).toBe(
      "assessment assessment_id exit findings ledger level ok output place reasons record",
    );
  });

  it.each([
    ["fails", `${awaiting("helper")}; exit 7`, "1h", "model 3 exited with status 7"],
    ["answers in prose", `${awaiting("helper")}; echo fine`, "1h", "model 3 answered out of shape"],
    ["hangs", "cat 1.json", "2s", "model 2 did not answer within 2s"],
  ])("yields nothing if one %s, and ends the rest", async (_, last, timeout, cause) => {
    const desk = newDesk();
    const ran = await desk.run(askingAll(["cat 0.json", `${HELPER}; wait`, last], "--timeout", timeout));
    expectFailure(ran, 2, cause);
    expect([desk.exists("a.json"), desk.exists("home/ledger.db")]).toEqual([false, false]);
    await vi.waitFor(() => expect(isRunning(desk.read("helper").trim())).toBe(false), 10_000);
  });

  it("ends them all on SIGINT", async () => {
    const [desk, files] = [newDesk(), ["one", "two"]];
    const child = desk.start(askingAll(files.map((file) => `sleep 100 & echo $! > ${file}; wait`)));
    const ran = finished(child);
    const running = () => files.map((file) => isRunning(desk.read(file).trim()));
    await vi.waitFor(() => expect(running()).toEqual([true, true]), 30_000);
    child.kill("SIGINT");
    expectFailure(await ran, 2, "was interrupted");
    await vi.waitFor(() => expect(running()).toEqual([false, false]), 10_000);
  });

  it("refuses an empty command, as from a variable that was not set", async () => {
    expectFailure(await newDesk().run(askingAll(["cat 0.json", ""])), 2, "--model-command");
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
