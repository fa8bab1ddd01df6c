// Runs files of vectors through the bundle of trustchain/verify, in Chromium. Build first.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { chromium } from "playwright-core";

const lines = process.argv.slice(2).flatMap((file) => readFileSync(file, "utf8").trim().split("\n"));
const vectors = lines.map((line) => JSON.parse(line));

/** This runs in the page. */
async function wrongVerdicts([source, all]) {
  const { verifyProof, parseJson } = await import(URL.createObjectURL(new Blob([source], { type: "text/javascript" })));
  const isRight = ({ proof, root, at, call, audience, revoked = [], expect }) => {
    const given = call && { action: call.action, args: parseJson(call.args) };
    const isRevoked = (id) => revoked.includes(id);
    const verdict = verifyProof(proof, {
      roots: [root],
      now: Date.parse(at),
      maxAge: null,
      audience,
      isRevoked,
      ...given,
    });
    return expect.exit === 0 ? verdict.depth === expect.depth : expect.kinds.includes(verdict.error?.kind);
  };
  return all.filter((vector) => !isRight(vector)).map(({ name }) => name);
}

const executablePath = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
const browser = await chromium.launch({ executablePath, args: ["--disable-background-networking"] });
const page = await browser.newPage({ offline: true });
const wrong = await page.evaluate(wrongVerdicts, [readFileSync("dist/verify.js", "utf8"), vectors]);
await browser.close();
console.log(
  [...wrong, `vectors in Chromium: ${vectors.length - wrong.length} passed, ${wrong.length} failed`].join("\n"),
);
process.exitCode = wrong.length === 0 && vectors.length > 0 ? 0 : 1;
