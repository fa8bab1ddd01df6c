/** A home with a root and a lead, which this process then uses as its own. */
import { mkdirSync, symlinkSync } from "node:fs";
import { onTestFinished, vi } from "vitest";
import { openAgent } from "../../src/sdk/agent/index.js";
import { finished, newDesk, PROJECT } from "../support/cli.js";

export const GRANT = {
  version: 1,
  depth: 2,
  allow: [
    { actions: ["lookup"], class: "read" },
    { actions: ["task"], class: "reversible" },
    { actions: ["refund"], class: "reversible", where: "amount<=100" },
  ],
  ask: [{ actions: ["close"] }],
};

export async function leadDesk(grant: object = GRANT) {
  const desk = newDesk();
  const dids = await desk.keys("root", "lead");
  desk.write("grant.json", JSON.stringify(grant));
  await desk.ok("delegate --key root --to lead --grant grant.json -o lead.token");
  vi.stubEnv("TRUSTCHAIN_HOME", desk.home);
  onTestFinished(() => void vi.unstubAllEnvs());
  mkdirSync(desk.path("node_modules"));
  symlinkSync(PROJECT, desk.path("node_modules/trustchain"));
  const warnings: string[] = [];
  const open = async (options = {}) => {
    const warn = (message) => warnings.push(message);
    const agent = await openAgent({ key: "lead", token: desk.path("lead.token"), root: "root", warn, ...options });
    onTestFinished(() => agent.close());
    return agent;
  };
  const rows = async (flags = "") =>
    (await desk.ok(`audit log --format jsonl ${flags}`))
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
  const node = (code: string, options = {}) =>
    finished(desk.spawn(process.execPath, [desk.write("program.mjs", code)], options));
  return { desk, dids, open, rows, warnings, node };
}

export const codeOf = (result) => (result.ok ? "ok" : result.error.code);
