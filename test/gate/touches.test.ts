/** How a gate judges and keeps what a guard says that a call touches. */
import { mkdirSync, symlinkSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { readKernel } from "../../src/core/kernel/policy.js";
import { authenticate, withEnclosures } from "../../src/core/verify/authenticate.js";
import { decide, decideUnauthenticated } from "../../src/core/verify/decide.js";
import { lookAt } from "../../src/gate/look/index.js";
import { maskCall } from "../../src/gate/masked-call.js";
import { createLedger, Gate, openLedger, openToken } from "../../src/index.js";
import { newDesk } from "../support/cli.js";
import { codeOf, coder, NOW, proofOf, root, signer, tokenOf } from "../support/core.js";

const token = tokenOf({
  entries: {
    allow: [
      { actions: ["read"], where: ["path under /app"] },
      { actions: ["fetch"], where: ["method = GET"] },
      { actions: ["shell", "tool"] },
    ],
    ask: [
      { actions: ["read"], where: ["path under /app, /review"] },
      { actions: ["fetch"], where: ["method = PUT"] },
    ],
    deny: [
      { actions: ["read"], where: ["path matches **/.env, /app/keys/**"] },
      { actions: ["write"], where: ["path under /app/.git"] },
      { actions: ["drop"] },
    ],
  },
});
const kernel = readKernel({
  version: 1,
  deny: [{ where: [{ rule: "under", name: "path", folders: ["/vault"] }] }],
});
const policy = { roots: [root.did] };
const read = { action: "read", args: { path: "/app/a" } };
const shell = { action: "shell", args: { command: "x" } };
const get = { action: "fetch", args: { method: "GET" } };
const leads = (...places: string[]) => ({ paths: { "/app/a": places } });
const names = (use: string, path: string) => ({ files: [{ word: "x", use, paths: [path] }] });

test.for<[string, object, object]>([
  ["ok", read, leads("/app/b")],
  ["ok", read, { ...leads("/real/a"), folders: { "/app": ["/real"] } }],
  ["approval_required", read, leads("/review/a")],
  ["argument_not_allowed", read, leads("/app/b", "/etc/a")],
  ["argument_not_allowed", read, leads("/app/.env")],
  ["argument_not_allowed", read, { folders: { "/app/keys": ["/app"] } }],
  ["argument_not_allowed", read, { folders: { "/app": [] } }],
  ["kernel_denied", read, leads("/vault/a")],
  ["kernel_denied", read, leads()],
  ["kernel_denied", { action: "read", args: { path: `/app/${"./".repeat(3000)}a` } }, {}],
  ["ok", shell, names("read", "/app/.git/HEAD")],
  ["argument_not_allowed", shell, names("write", "/app/.git/new")],
  ["argument_not_allowed", shell, names("write", "/app/.env")],
  ["kernel_denied", shell, names("read", "/vault/a")],
  ["action_not_allowed", { action: "tool" }, { aliases: [{ action: "drop", args: {} }] }],
  ["approval_required", get, { variants: [{ method: "PUT" }] }],
  ["argument_not_allowed", get, { variants: [{ method: "PUT" }, { method: "DELETE" }] }],
])("case %#: %s", ([code, call, touches]) => {
  const proof = authenticate(proofOf(token, call), policy.roots);
  expect(codeOf(decide(proof, {}, policy, { kernel }, NOW))).toBe("ok");
  expect(codeOf(decide(withEnclosures(proof, { touches }), {}, policy, { kernel }, NOW))).toBe(code);
});

test("the kernel judges where the path of a call with no proof leads", () => {
  const codeFor = (touches?: object) => decideUnauthenticated({ ...read, touches }, policy, { kernel }, NOW)?.code;
  expect([codeFor(), codeFor(leads("/vault/a"))]).toEqual([undefined, "kernel_denied"]);
});

test("a guard says only what is not as it seems", () => {
  const desk = newDesk();
  mkdirSync(desk.path("real"));
  symlinkSync("real", desk.path("link"));
  symlinkSync("loop", desk.path("loop"));
  const look = (folder: string, path: string) => {
    const chain = openToken(tokenOf({ where: `path under ${desk.path(folder)}` }));
    return lookAt(chain, { action: "read", args: { deep: [{ path: desk.path(path) }] } });
  };
  expect(look("real", "real/new")).toBeUndefined();
  expect(look("real", "link/new")).toEqual({ paths: { [desk.path("link/new")]: [desk.path("real/new")] } });
  expect(look("real", "loop")).toEqual({ paths: { [desk.path("loop")]: [] } });
  expect(look("link", "real/new")).toEqual({ folders: { [desk.path("link")]: [desk.path("real")] } });
});

test("a secret in the arguments is masked in what they touch", async () => {
  const secret = `ghp_${"a1B2".repeat(9)}`;
  const touches = { paths: { [`/${secret}`]: [`/b/${secret}`] }, ...names("write", `/app/${secret}`) };
  const masking = { signer: coder, chain: openToken(token), denials: async () => [], inTime: (work) => work() };
  const masked = await maskCall({ action: "shell", args: { command: `touch ${secret}` }, touches }, masking);
  expect(JSON.stringify(masked)).not.toContain(secret);
  expect(masked.touches.files[0].paths).toEqual([`/app/${masked.args.command.slice("touch ".length)}`]);
});

test("a call waits because of what its record says that it touches, and bad touches refuse it", async () => {
  const path = newDesk().path("ledger.db");
  await createLedger(path);
  const ledger = await openLedger(path);
  onTestFinished(() => ledger.close());
  const gate = new Gate({ ledger, recorder: signer("gate"), roots: [root.did], clock: () => NOW });
  const proof = proofOf(token, read);
  expect(codeOf(await gate.admit({ proof, touches: leads("/review/a") }))).toBe("approval_required");
  expect((await gate.stopOf(authenticate(proof, policy.roots)))?.code).toBe("approval_required");
  expect(codeOf(await gate.admit({ proof, touches: { path: {} } as object }))).toBe("malformed");
  expect(codeOf(await gate.admit({ proof, touches: leads(`/${"a".repeat(2 ** 21)}`) }))).toBe("too_large");
});
