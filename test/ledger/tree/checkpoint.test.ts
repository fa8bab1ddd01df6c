import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import { attempt, Refusal } from "../../../src/core/base/refusal.js";
import { parseVerifierKey, verifierKey } from "../../../src/core/crypto/verifier-key.js";
import { isSignedBy, parseCheckpoint, signCheckpoint, treeHeadOf } from "../../../src/ledger/tree/checkpoint.js";
import { proveConsistency, proveInclusion } from "../../../src/ledger/tree/merkle-proofs.js";
import { refusalOf, seedOf, stranger } from "../../support/core.js";
import { newLedger, recorder, recordsOf, smallLog } from "../../support/custody.js";
import { needs, STRICT } from "../../support/programs.js";
import { flipped, sampleTree, treeOf, upTo } from "./tree.js";

const ORIGIN = "trustchain/example";
const tree = sampleTree(64);
const note = signCheckpoint(recorder, ORIGIN, tree.head(5));
const key = verifierKey(ORIGIN, recorder.publicKey);
const [body, signature] = note.split("\n\n");
const base64 = (hex: string) => Buffer.from(hex, "hex").toString("base64");

describe("a checkpoint", () => {
  test("reads back, and is signed by its recorder alone", () => {
    const checkpoint = parseCheckpoint(note);
    expect(checkpoint).toMatchObject({ origin: ORIGIN, ...tree.head(5) });
    expect([recorder, stranger].map(({ publicKey }) => isSignedBy(checkpoint, publicKey))).toEqual([true, false]);
  });

  test("does not survive a change to any character", () => {
    const survivors = [...note].flatMap((character, at) => {
      const read = attempt(() =>
        parseCheckpoint(note.slice(0, at) + (character === "7" ? "A" : "7") + note.slice(at + 1)),
      );
      return read instanceof Refusal || !isSignedBy(read, recorder.publicKey) ? [] : [at];
    });
    expect(survivors).toEqual([]);
  });

  test("is not signed by a signature with bytes after it", () => {
    const checkpoint = parseCheckpoint(note);
    const signatures = [{ name: ORIGIN, hex: `${checkpoint.signatures[0].hex}00` }];
    expect(isSignedBy({ ...checkpoint, signatures }, recorder.publicKey)).toBe(false);
  });

  test.each([
    ["CRLF", note.replaceAll("\n", "\r\n")],
    ["a byte-order mark", `\ufeff${note}`],
    ["no last newline", note.trimEnd()],
    ["indents and blank lines", `\n${note.replaceAll("\n", " \n\n  ")}`],
    ["a witness's signature", `${body}\n\n— witness.example ${base64("ab".repeat(76))}\n${signature}`],
  ])("still holds with %s", (_, saved) => {
    const checkpoint = parseCheckpoint(saved);
    expect([checkpoint.size, isSignedBy(checkpoint, recorder.publicKey)]).toEqual([5, true]);
  });

  test.each([
    ["nothing", ""],
    ["no signature", `${body}\n`],
    ["a padded size", note.replace("\n5\n", "\n05\n")],
    ["a negative size", note.replace("\n5\n", "\n-5\n")],
    ["a size past exact numbers", note.replace("\n5\n", "\n9007199254740993\n")],
    ["a short root", note.replace(base64(tree.head(5).root), "AAAA")],
    ["text after its signature", `${note}more\n`],
    ["two notes in one file", note + note],
    ["over a hundred signatures", note + signature.repeat(100)],
  ])("is unreadable with %s", (_, text) => {
    expect(refusalOf(() => parseCheckpoint(text)).code).toBe("unreadable");
  });

  test("of a ledger covers the ids of its records", async () => {
    const { ledger } = await smallLog();
    expect(await treeHeadOf(ledger)).toEqual(treeOf((await recordsOf(ledger)).map(({ id }) => id)).head(6));
    expect(await treeHeadOf(await newLedger())).toEqual(tree.head(0));
  });

  test("has a verifier key that reads back, unless any part is changed", () => {
    expect(parseVerifierKey(key)).toBe(recorder.publicKey);
    const otherKey = key.slice(0, -44) + base64(`01${stranger.publicKey}`);
    const otherAlgorithm = key.slice(0, -44) + base64(`02${recorder.publicKey}`);
    for (const text of [`x${key}`, `${key}A`, otherKey, otherAlgorithm, recorder.publicKey, ""]) {
      expect(parseVerifierKey(text)).toBeUndefined();
    }
  });
});

const GOPATH = "/usr/share/gocode";

function needsSumdb() {
  const found = existsSync(`${GOPATH}/src/golang.org/x/mod/sumdb`);
  if (!found && STRICT) throw new Error("these tests need golang-golang-x-mod-dev");
  if (!found) console.warn("skipping the tests that need golang-golang-x-mod-dev");
  return found;
}

function askGo(questions: object[]) {
  const answers = execFileSync("go", ["run", fileURLToPath(new URL("sumdb/main.go", import.meta.url))], {
    env: { ...process.env, GO111MODULE: "off", GOPATH, GOFLAGS: "" },
    input: questions.map((question) => JSON.stringify(question)).join("\n"),
    encoding: "utf8",
  });
  return answers
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

describe.runIf(needs("go") && needsSumdb())("Go's sumdb packages", () => {
  test("open our note with our key, refuse an altered one, and sign the very same bytes", () => {
    const answers = askGo([
      { ask: "open", key, note },
      { ask: "open", key, note: note.replace("\n5\n", "\n4\n") },
      { ask: "open", key: verifierKey(ORIGIN, stranger.publicKey), note },
      { ask: "sign", key: ORIGIN, seed: seedOf("recorder").toString("base64"), note: `${body}\n` },
    ]);
    expect(answers).toEqual([`${ORIGIN}\n5\n${base64(tree.head(5).root)}\n`, "refused", "refused", note]);
  });

  test("accept our inclusion and consistency proofs at every size up to 64", async () => {
    const questions = [];
    for (const size of upTo(64)) {
      for (const seq of upTo(size)) {
        const [root, older, id] = [tree.head(size).root, tree.head(seq).root, tree.ids[seq - 1]].map(base64);
        const proofs = {
          inclusion: await proveInclusion(tree.source, seq, size),
          consistency: await proveConsistency(tree.source, seq, size),
        };
        for (const [ask, proof] of Object.entries(proofs)) {
          questions.push({ ask, seq, size, root, older, id, proof: proof.map(base64) });
        }
      }
    }
    const wrong = questions.slice(-2).map((question) => ({ ...question, root: base64(flipped(tree.head(64).root)) }));
    expect(askGo([...questions, ...wrong])).toEqual([...Array(64 * 65).fill("ok"), "refused", "refused"]);
  });
});
