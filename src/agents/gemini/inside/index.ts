/** Gemini CLI inside a run. Its variables do all that the others need flags for. */

import type { AgentInside } from "../../agent.js";
import { modelUrls } from "./model.js";

export const inside: AgentInside = {
  modelUrls,
  provide: async (place) => (await import("./provide.js")).provide(place),
  command: (words) => [...words],
};
