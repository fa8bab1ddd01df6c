/** `trustchain/verify`, as a user's bundler and a browser take it. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { deflateRawSync, gzipSync } from "node:zlib";
import { buildSync } from "esbuild";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import * as node from "../../src/core/base/platform.js";
import * as portable from "../../src/core/base/platform.portable.js";
import { toCompact, verifyProof } from "../../src/index.js";
import { useBrowser } from "../audit/report/browser.js";
import { newDesk, PROJECT } from "../support/cli.js";
import { edited, NOW, proofOf, root, seeded, tokenOf } from "../support/core.js";
import { needs } from "../support/programs.js";

const bundle = () =>
  buildSync({
    stdin: { contents: 'export * from "trustchain/verify";', resolveDir: PROJECT },
    ...{ bundle: true, platform: "browser", minify: true, globalName: "trustchain", write: false },
  }).outputFiles[0].text;

test("it bundles for a browser in 80 KB gzipped, and names nothing of Node", () => {
  expect(gzipSync(bundle()).length).toBeLessThanOrEqual(80_000);
  expect(readFileSync(join(PROJECT, "dist/verify.js"), "utf8")).not.toMatch(/node:|\bBuffer\b|\bprocess\.|\brequire\(/);
});

test("both platforms read a packed text alike, whole or damaged", () => {
  const cut = fc.integer({ min: -3, max: 3 });
  const property = fc.property(fc.json({ maxDepth: 4 }), fc.nat(9), cut, fc.nat(300), (text, level, extra, limit) => {
    const whole = deflateRawSync(text.repeat(3), { level });
    const packed = extra < 0 ? whole.subarray(0, extra) : Buffer.concat([whole, Buffer.alloc(extra)]);
    const [ours, theirs] = [portable, node].map(({ unpack }) => unpack(packed.toString("base64url"), limit + 1));
    // A stream that is both too large and damaged is refused as either.
    if (typeof theirs === "string") expect(ours).toEqual(extra === 0 ? theirs : expect.any(String));
    else expect(Buffer.from(ours)).toEqual(theirs);
  });
  fc.assert(property, seeded(500));
  expect(node.unpack(portable.pack("é"), 9)).toEqual(Buffer.from("é"));
  expect(portable.unpack(node.pack("0".repeat(2 ** 26)), 2 ** 20)).toBe("too large");
});

describe.runIf(needs("chromium"))("in Chromium", () => {
  const open = useBrowser();

  test("it gives the verdicts that Node does", async () => {
    const rules = ["command runs git diff *", "optional url host *.example.com", "optional path under /srv"];
    const token = tokenOf(
      rules.map((value) => ({ type: value.includes("runs") ? "shell_where" : "where", value })),
      {},
    );
    const proofs = [
      { command: "git diff a && git diff é" },
      { command: "git diff $(id)" },
      { command: "git diff", url: "https://a.example.com/" },
      { command: "git diff", url: "https://a.example.com@example.org/" },
      { command: "git diff", path: "/srv/%2e%2e/etc" },
    ].map((args) => proofOf(token, { args }));
    const texts = [
      ...proofs.flatMap((proof) => [JSON.stringify(proof), toCompact(proof)]),
      JSON.stringify(edited(proofs[0], "invocation.proof.payload.action", "other")),
      `${toCompact(proofs[0])}AAAA`,
    ];
    const options = { roots: [root.publicKey], now: NOW };
    const { page } = await open(newDesk().write("page.html", "<!doctype html><title>verify</title>"));
    await page.addScriptTag({ content: bundle() });
    const there = await page.evaluate(
      ([all, given]) => JSON.stringify(all.map((text) => globalThis.trustchain.verifyProof(text, given))),
      [texts, options] as const,
    );
    const here = texts.map((text) => verifyProof(text, options));
    expect(JSON.parse(there)).toEqual(JSON.parse(JSON.stringify(here)));
    expect(here.filter(({ ok }) => ok)).toHaveLength(4);
  });
});
