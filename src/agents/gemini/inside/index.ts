/** Gemini CLI inside a run. Its variables do all that the others need flags for. */

import type { AgentInside } from "../../agent.js";
import { modelUrls } from "./model.js";

export const inside: AgentInside = {
  modelUrls,
  provide: async (folders) => (await import("./provide.js")).provide(folders),
  command: (words) => [...words],
};
