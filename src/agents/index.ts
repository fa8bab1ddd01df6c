/**
 * All that is particular to each coding agent: its tools, its settings, how it is set up, and what it needs inside a
 * sandbox. To add an agent, write a folder like these and list it here.
 */

import type { Agent } from "./agent.js";
import { claudeCode } from "./claude-code/index.js";
import { codex } from "./codex/index.js";
import { gemini } from "./gemini/index.js";

export const AGENTS: readonly Agent[] = [claudeCode, codex, gemini];
