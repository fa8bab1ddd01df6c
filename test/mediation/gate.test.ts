/** What a gate does with assessments, through the command line. The mediator is the key named "stranger". */
import { describe, expect, it } from "vitest";
import { assess, materialOf } from "../../src/index.js";
import { secretPem } from "../../src/keys/export.js";
import { deskWithKeys } from "../cli/story.js";
import { coder, edited, HOUR, seedOf, stranger, sub } from "../support/core.js";
import { linesOf, opened, rewritten, textOf } from "../support/custody.js";
import { AT_LEVEL } from "./findings.js";

const DEPLOY = "--action deploy --arg resource=staging/web";
const STATUS = "--action status --arg resource=staging/web";

async function newGate(mediators = [stranger.did], more = "") {
  const desk = deskWithKeys();
  desk.write("home/keys/recorder.key", secretPem(seedOf("recorder")));
  for (const [level, findings] of AT_LEVEL.entries()) desk.write(`${level}.json`, JSON.stringify(findings));
  desk.write(
    "home/kernel.yaml",
    `version: 1\nmediation: {mediators: [${mediators.join(", ")}], actions: [deploy]${more}}\n`,
  );
  await desk.ok(
    "delegate --key root --to coder --action deploy --read status --resource staging/* --intent 'ship the fix' -o coder.token",
    "kernel freeze --key root",
  );
  return {
    desk,
    /** The mediator works elsewhere, so the gate learns of an assessment only when it is presented. */
    async mediate(level: number, call = DEPLOY, more = "--key stranger --no-record") {
      const ran = await desk.json(
        `mediate ${call} --model-command 'cat > prompt; cat ${level}.json' -o a.json ${more}`,
      );
      expect(ran.level).toBe(level);
    },
    /** The gate's exit status, and its code. */
    async present(call = DEPLOY, more = "--assessment a.json", token = "coder.token") {
      await desk.ok(`invoke ${token} ${call} ${more} --force -o proof.json`);
      const { exit, error } = await desk.json("verify proof.json --root root --record");
      return `${exit} ${error?.code ?? "allowed"}`;
    },
    /** The audit decides each allowed call again, so it must agree with the gate. */
    async findings() {
      const { exit, finding_counts } = await desk.json("audit verify --root root");
      expect(exit).toBe(0);
      return finding_counts;
    },
  };
}

describe("each level at a gate", () => {
  it.each([
    [0, "0 allowed", "0 allowed", {}],
    [1, "0 allowed", "0 allowed", { flagged: 2 }],
    [2, "3 doubted", "0 allowed", { flagged: 1 }],
    [3, "1 assessment_declined", "1 assessment_declined", {}],
  ])("level %i gives %s for a write and %s for a read", async (level, write, read, findings) => {
    const gate = await newGate();
    await gate.mediate(level, `${DEPLOY} --token coder.token`);
    expect(gate.desk.read("prompt")).toContain('"signed_intents":[{"link":1,"words":"ship the fix"}]');
    expect(await gate.present()).toBe(write);
    await gate.mediate(level, STATUS);
    expect(await gate.present(STATUS)).toBe(read);
    expect(await gate.findings()).toEqual(findings);
  });

  it("lets a root, and only a root, lift level 2, once", async () => {
    const gate = await newGate();
    await gate.mediate(2);
    expect(await gate.present()).toBe("3 doubted");
    for (const key of ["coder", "stranger"]) await gate.desk.run(`approve proof.json --root root --key ${key} --yes`);
    expect(await gate.present()).toBe("3 doubted");
    await gate.desk.ok("approve proof.json --key root --yes -o approval.json");
    const both = "--assessment a.json --approval approval.json";
    expect([await gate.present(DEPLOY, both), await gate.present(DEPLOY, both)]).toEqual(["0 allowed", "3 doubted"]);
    expect(await gate.findings()).toEqual({ flagged: 1 });
  });

  it("lets no approval lift level 3", async () => {
    const gate = await newGate();
    await gate.mediate(2);
    await gate.present();
    await gate.desk.ok("approve proof.json --key root --yes -o approval.json");
    await gate.mediate(3);
    expect(await gate.present(DEPLOY, "--assessment a.json --approval approval.json")).toBe("1 assessment_declined");
  });

  it("never widens a token at level 0", async () => {
    const [gate, call] = [await newGate(), "--action deploy --arg resource=prod/web"];
    await gate.mediate(0, call);
    expect(await gate.present(call)).toBe("1 resource_not_allowed");
  });
});

describe("a gate refuses an assessment that is", () => {
  it("missing, where its kernel asks for one", async () => {
    const gate = await newGate();
    expect([await gate.present(DEPLOY, ""), await gate.present(STATUS, "")]).toEqual([
      "1 assessment_missing",
      "0 allowed",
    ]);
  });

  it("for other arguments, another action, a claim or another token", async () => {
    const gate = await newGate();
    for (const other of ["--action deploy --arg resource=staging/db", STATUS, "deploy"]) {
      await gate.mediate(0, other);
      expect(await gate.present(), other).toBe("1 assessment_invalid");
    }
    await gate.desk.ok("attenuate coder.token --to coder --action deploy -o own.token");
    await gate.mediate(0, `${DEPLOY} --token own.token`);
    expect(await gate.present()).toBe("1 assessment_invalid");
    expect(await gate.present(DEPLOY, undefined, "own.token")).toBe("0 allowed");
  });

  it("signed by a key that is no mediator, or by a mediator who holds the token", async () => {
    const gate = await newGate([stranger.did, coder.did]);
    for (const key of ["sub", "coder"]) {
      await gate.mediate(0, DEPLOY, `--key ${key}`);
      expect(await gate.present(), key).toBe("1 assessment_invalid");
    }
  });

  it("signed by a revoked key", async () => {
    const gate = await newGate();
    await gate.mediate(0);
    expect(await gate.present()).toBe("0 allowed");
    await gate.desk.ok("revoke --subject stranger --key root");
    expect(await gate.present()).toBe("1 assessment_invalid");
  });

  it("expired, or edited to a lower level", async () => {
    const gate = await newGate();
    const material = materialOf({ action: "deploy", args: { resource: "staging/web" } });
    gate.desk.write(
      "a.json",
      JSON.stringify(assess(stranger, material, AT_LEVEL[0], { now: Date.now() - HOUR }).assessment.wire),
    );
    expect(await gate.present()).toBe("1 assessment_invalid");
    await gate.mediate(3);
    await gate.present();
    const proof = edited(JSON.parse(gate.desk.read("proof.json")), "assessments.0.statement.payload.level", 0);
    const ran = await gate.desk.json("verify - --root root --record", { input: JSON.stringify(proof) });
    expect(ran).toMatchObject({ exit: 1, error: { code: "bad_signature" } });
  });
});

describe("a gate applies the worst assessment", () => {
  it("that was presented to it, even under a narrowed token", async () => {
    const gate = await newGate();
    await gate.mediate(2, `${DEPLOY} --token coder.token`);
    await gate.present();
    await gate.mediate(0);
    await gate.desk.ok("attenuate coder.token --to coder --action deploy -o own.token");
    expect([await gate.present(), await gate.present(DEPLOY, undefined, "own.token")]).toEqual([
      "3 doubted",
      "3 doubted",
    ]);
  });

  it("that mediate recorded and nobody presented, unless its signer is no mediator", async () => {
    const gate = await newGate();
    await gate.mediate(3, STATUS, "--key sub");
    expect(await gate.present(STATUS, "")).toBe("0 allowed");
    await gate.mediate(3, STATUS, "--key stranger");
    expect(await gate.present(STATUS, "")).toBe("1 assessment_declined");
    expect(await gate.findings()).toEqual({});
  });
});

describe("a gate with a threshold of 2", () => {
  const BOTH = "--assessment stranger.json --assessment sub.json";

  async function gateOfThree() {
    const gate = await newGate([stranger.did, sub.did, coder.did], ", threshold: 2");
    const assessAs = (key: string, level: number, more = "--no-record") =>
      gate.desk.json(`mediate ${DEPLOY} --key ${key} --findings ${level}.json -o ${key}.json ${more}`);
    return { ...gate, assessAs };
  }

  it("needs two mediators' assessments on the proof, and applies the worse", async () => {
    const gate = await gateOfThree();
    await gate.assessAs("stranger", 0, "");
    await gate.assessAs("sub", 1, "");
    expect(await gate.present(DEPLOY, "--assessment stranger.json")).toBe("1 assessment_missing");
    expect((await gate.desk.run("verify proof.json --root root")).stderr).toContain(
      'needs 2 different mediators to assess "deploy", and the call carries the assessment of 1',
    );
    expect([await gate.present(DEPLOY, BOTH), await gate.present(STATUS, "")]).toEqual(["0 allowed", "0 allowed"]);
    expect(await gate.findings()).toEqual({ flagged: 1 });
  });

  it("counts one key once, however often it signs and however many models it asks", async () => {
    const gate = await gateOfThree();
    await gate.assessAs("stranger", 0);
    await gate.mediate(1, DEPLOY, "--key stranger --model-command 'cat 0.json'");
    expect(await gate.present(DEPLOY, "--assessment stranger.json --assessment a.json")).toBe("1 assessment_missing");
  });

  it("counts neither a holder of the token nor a revoked mediator", async () => {
    const gate = await gateOfThree();
    for (const key of ["stranger", "sub", "coder"]) await gate.assessAs(key, 0);
    expect(await gate.present(DEPLOY, "--assessment sub.json --assessment coder.json")).toBe("1 assessment_invalid");
    expect(await gate.present(DEPLOY, BOTH)).toBe("0 allowed");
    await gate.desk.ok("revoke --subject sub --key root");
    expect([await gate.present(DEPLOY, BOTH), await gate.present(DEPLOY, "--assessment stranger.json")]).toEqual([
      "1 assessment_invalid",
      "1 assessment_missing",
    ]);
    expect(await gate.findings()).toEqual({});
  });

  it("is caught by an audit if it lets a call through with one", async () => {
    const gate = await gateOfThree();
    await gate.assessAs("stranger", 0);
    await gate.present(DEPLOY, "--assessment stranger.json");
    const lines = await linesOf(await opened(gate.desk.path("home/ledger.db")));
    gate.desk.write("log", textOf(rewritten(lines, lines.length, { fields: { verdict: "allowed", level: 0 } })));
    const { exit, findings } = await gate.desk.json("audit verify log --root root");
    expect([exit, JSON.stringify(findings)]).toEqual([1, expect.stringContaining("needs 2 different mediators")]);
  });

  it("remembers a doubt that came with too few others", async () => {
    const gate = await gateOfThree();
    await gate.assessAs("sub", 2);
    expect(await gate.present(DEPLOY, "--assessment sub.json")).toBe("1 assessment_missing");
    for (const key of ["stranger", "sub"]) await gate.assessAs(key, 0);
    expect(await gate.present(DEPLOY, BOTH)).toBe("3 doubted");
  });
});
