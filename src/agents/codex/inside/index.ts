/** Codex inside a run. */

import type { AgentInside } from "../../agent.js";
import { type AddedFlag, withFlags } from "../../inside/flags.js";
import { modelUrls } from "./model.js";

/** Only a flag outranks the project's settings. A hook that nobody has reviewed runs inside the sandbox too. */
const FLAGS: readonly AddedFlag[] = [
  {
    words: ["--sandbox", "danger-full-access"],
    unless: /^(-s|--(sandbox|yolo|approve-for-me|dangerously-bypass-approvals-and-sandbox)(=|$))/,
  },
  { words: ["--dangerously-bypass-hook-trust"], unless: /^--dangerously-bypass-hook-trust$/ },
  { words: ["--enable", "hooks"], unless: /^(--(en|dis)able=)?hooks$/ },
];

export const inside: AgentInside = {
  modelUrls,
  provide: async (folders) => (await import("./provide.js")).provide(folders),
  command: (words) => withFlags(words, FLAGS),
};
