/** What setting an agent up takes, beyond the hook's entry in its settings. */

import type { Agent } from "../agents/agent.js";

export interface AgentNotes {
  /** What the user must do or know for the hook to run. No file of ours shows whether they have. */
  readonly step: string;
  /** A rule for the files outside the project in which the agent keeps its plans. */
  readonly plans?: string;
  /** Whether its events say which sub-agent makes a call. */
  readonly namesSubAgents?: boolean;
}

const NOTES: Readonly<Record<string, AgentNotes>> = {
  "claude-code": {
    step: "Restart claude if it is running. With --bare, --safe-mode or --restricted it does not run the hook.",
    namesSubAgents: true,
    plans: "path under ~/.claude/plans",
  },
  codex: {
    step: 'Codex skips a hook until you trust it. Start codex here, trust the folder, and accept the hook at "Hooks need review".',
    namesSubAgents: true,
  },
  gemini: {
    step: "Gemini CLI runs the hook only in a folder that you trust. Start gemini here: from a subfolder it is unguarded.",
    plans: "path matches ~/.gemini/tmp/**/plans/**",
  },
};

export const notesOn = ({ name }: Agent): AgentNotes => NOTES[name] as AgentNotes;
