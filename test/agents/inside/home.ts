/** A scratch home that the agents' code takes for the user's own. */
import { onTestFinished, vi } from "vitest";
import { AGENTS } from "../../../src/agents/index.js";
import { newDesk } from "../../support/cli.js";

export function newHome(files: Record<string, unknown> = {}, variables: Record<string, string> = {}) {
  const desk = newDesk();
  for (const name of Object.keys(process.env))
    if (/^(ANTHROPIC|CLAUDE|CODEX|OPENAI|GEMINI|GOOGLE|CODE_ASSIST)/.test(name)) vi.stubEnv(name, undefined);
  const placed = (text: string) => text.replaceAll("DESK", desk.folder);
  for (const [name, value] of Object.entries({ HOME: desk.path("user"), ...variables }))
    vi.stubEnv(name, placed(value));
  onTestFinished(() => void vi.unstubAllEnvs());
  for (const [name, value] of Object.entries(files))
    desk.write(`user/${name}`, placed(typeof value === "string" ? value : JSON.stringify(value)));
  return desk;
}

export const sandboxOf = (name: string) => AGENTS.find((agent) => agent.name === name).sandbox;

/** What a run would give the agent. `visible` is all of it that the program could read. */
export async function provided(desk, name: string, before: Record<string, string> = {}) {
  const provisions = await sandboxOf(name).provide({ project: desk.path("project"), home: desk.path("user") });
  const files = Object.fromEntries(provisions.files.map(({ path, text }) => [path, text(before[path])]));
  const visible = JSON.stringify([files, provisions.env, provisions.shown]);
  return { ...provisions, files, visible, login: provisions.credentials[0] };
}

export const jwt = (claims) => `e30.${Buffer.from(JSON.stringify(claims)).toString("base64url")}.SECRET`;
