import type { Agent } from "./agent.js";
import { claudeCode } from "./claude-code/index.js";
import { codex } from "./codex/index.js";
import { gemini } from "./gemini/index.js";
export const AGENTS: readonly Agent[] = [claudeCode, codex, gemini];
