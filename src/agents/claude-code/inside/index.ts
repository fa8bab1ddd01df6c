/** Claude Code inside a run. */

import type { AgentInside } from "../../agent.js";
import { withFlags } from "../../inside/flags.js";
import { modelUrls } from "./model.js";
import { OVERRIDES } from "./overrides.js";

export const inside: AgentInside = {
  modelUrls,
  provide: async (folders) => (await import("./provide.js")).provide(folders),
  // Only a flag outranks the project's settings.
  command: (words) =>
    withFlags(words, [{ words: [`--settings=${JSON.stringify(OVERRIDES)}`], unless: /^--settings(=|$)/ }]),
};
