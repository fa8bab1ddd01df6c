/** The mounts of a run, beside the verifier's verdict on each file. */
import { dirname } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { signedEntries } from "../../../src/core/caveats/entries.js";
import { parseCondition, signedSpelling } from "../../../src/core/caveats/rules/parse.js";
import { Boundary } from "../../../src/guards/sandbox/boundary/boundary.js";
import { tokenRights } from "../../../src/guards/sandbox/boundary/token-rights.js";
import { Repository } from "../../../src/guards/sandbox/git/repository.js";
import { attenuate, delegate, openToken, signerFromSeed, verifyToken } from "../../../src/index.js";
import { newDesk } from "../../support/cli.js";

const FILES = [
  "a/x.ts",
  "a/.env",
  "a/.ENV.local",
  "a/b/y.md",
  "a/b/k.pem",
  "a/b/c/z.ts",
  "ab/x.ts",
  "d/.env",
  "d/b/w.md",
  "d/%2eenv",
  "top.md",
];
const FOLDERS = ["a", "a/b", "a/b/c", "ab", "d", "d/b"];
const NO_GUARD = { secret: [], fixed: [], closed: [], programs: [], shown: [] };
const root = signerFromSeed(new Uint8Array(32).fill(1));

test.runIf(process.platform === "linux")(
  "the sandbox gives no file that the verifier refuses, and all of them where rules name folders",
  async () => {
    const desk = newDesk();
    const top = desk.path("t");
    for (const file of FILES) desk.write(`t/${file}`, "");
    const repository = await Repository.at("/");

    const folder = fc.constantFrom(top, ...FOLDERS.map((name) => `${top}/${name}`));
    const file = fc.constantFrom(...FILES.filter((name) => !name.includes("%")).map((name) => `${top}/${name}`));
    const ending = fc.constantFrom("**", "*", "*.ts", "**/*.md", "**/.env*", "b/**", "*/b/**", "**/*.pem", "a**z.ts");
    const glob = fc.oneof(
      fc.tuple(folder, ending).map((parts) => parts.join("/")),
      ending.map((one) => `**/${one}`),
      file,
    );
    const whole = fc.oneof(
      folder.map((path) => `path under ${path}`),
      folder.map((path) => `path matches ${path}/**`),
    );
    const rule = fc.oneof(
      { arbitrary: whole, weight: 4 },
      { arbitrary: glob.map((one) => `path matches ${one}`), weight: 3 },
      fc.tuple(glob, glob).map(([one, other]) => `path matches ${one} except ${other}`),
      folder.map((path) => `path prefix ${path}`),
      file.map((path) => `path=${path}`),
      file.map((path) => `path!=${path}`),
      fc.constantFrom("sandboxed=true", "sandboxed=false", "optional note=x", "bytes<=5"),
    );
    const actions = fc.constantFrom(["read"], ["write"], ["read", "write"], ["read", "write"]);
    const entry = (one) => fc.record({ actions, where: fc.array(one, { minLength: 1, maxLength: 2 }) });
    // Each entry keeps to the scratch folder, so that no case walks the whole disk.
    const allowing = (one) =>
      entry(one).map(({ actions, where }) => ({ actions, where: [...where, `path under ${top}`] }));
    const link = (one, taker) =>
      fc.record({
        allow: fc.array(allowing(one), { minLength: 1, maxLength: 3 }),
        deny: fc.array(entry(taker), { maxLength: 2 }),
      });
    const plainTaker = fc.oneof(whole, fc.constantFrom("path matches **/.env*", "path matches **/*.md except **/b/**"));
    const cases = fc.boolean().chain((isPlain) =>
      fc.record({
        isPlain: fc.constant(isPlain),
        links: fc.array(isPlain ? link(whole, plainTaker) : link(rule, rule), { minLength: 1, maxLength: 2 }),
        kernel: fc.array(entry(isPlain ? plainTaker : rule), { maxLength: 1 }),
      }),
    );

    let given = 0;
    const property = fc.asyncProperty(cases, async ({ isPlain, links, kernel }) => {
      const now = Date.now();
      const caveatsOf = (entries) => [{ type: "entries", value: signedEntries(entries) }];
      let token = delegate(root, { to: root.did, caveats: caveatsOf(links[0]), now });
      try {
        if (links[1]) token = attenuate(root, token, { to: root.did, caveats: caveatsOf(links[1]), now });
      } catch (error) {
        if (error.code !== "would_widen") throw error;
      }
      const deny = kernel.map(({ actions, where }) => ({
        actions,
        where: where.map((text) => parseCondition(signedSpelling(text))),
      }));
      const boundary = new Boundary(tokenRights({ chain: openToken(token), deny }, undefined), NO_GUARD, repository);
      await boundary.draw().finally(() => boundary.close());
      const allows = (action, path, more = {}) =>
        verifyToken(token, {
          roots: [root.did],
          now,
          action,
          args: { path, sandboxed: true, ...more },
          kernel: { version: 1, deny },
        }).ok;

      for (const path of [...FILES, ...FOLDERS].map((name) => `${top}/${name}`)) {
        const access = boundary.mounts.accessTo(path);
        const mayWrite = [1, 100].every((bytes) => allows("write", path, { bytes }));
        const verdict = !allows("read", path) ? "hidden" : mayWrite ? "write" : "read";
        if (isPlain) expect(access, path).toBe(verdict);
        else if (access !== "hidden") expect(["write", access], `${path} in ${dirname(path)}`).toContain(verdict);
        if (access !== "hidden") given++;
      }
    });
    await fc.assert(property, {
      seed: Number(process.env.FUZZ_SEED ?? 22),
      numRuns: Number(process.env.FUZZ_RUNS ?? 300),
    });
    expect(given).toBeGreaterThan(300);
  },
);
