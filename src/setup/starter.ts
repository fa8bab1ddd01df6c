/** The grant file that a project starts with. */

import { realpathSync } from "node:fs";
import { isAbsolute, resolve } from "node:path";
import { exists } from "../system/files.js";
import { notesOn } from "./agent-notes.js";
import { type CommandLines, EVERYDAY, GIT_CHANGES, SED_RANGES, toolchainsIn } from "./commands.js";
import { initCommand, OWN_FOLDER, type Project } from "./project.js";

/** A folded YAML block, so that no pattern needs YAML's quotes. */
function runsBlock(lines: CommandLines): string {
  const wrapped = lines.flatMap((patterns) => {
    const rows: string[] = [];
    for (const pattern of patterns) {
      const fits = rows.length > 0 && `${rows.at(-1)}${pattern}`.length < 108;
      rows.push(fits ? `${rows.pop()}, ${pattern}` : pattern);
    }
    return rows;
  });
  return `>-\n      command runs\n      ${wrapped.join(",\n      ")}`;
}

/** The user's shell may have reached the project through a link, and an agent may then name its files in that way. */
function spellingsOf(folder: string): string[] {
  const { PWD: shown = "" } = process.env;
  const isSame = isAbsolute(shown) && exists(shown) && realpathSync(shown) === folder;
  return [...new Set([folder, ...(isSame ? [resolve(shown)] : [])])];
}

const yamlText = (text: string): string => `'${text.replaceAll("'", "''")}'`;

export function starterGrant(project: Project): string {
  const { agent, folder } = project;
  const { plans, readsByShell } = notesOn(agent);
  const toolchains = toolchainsIn(folder);
  const inProject = yamlText(
    `path under ${spellingsOf(folder)
      .map((path) => JSON.stringify(path))
      .join(", ")}`,
  );
  const planEntry = (action: string, kind: string): string =>
    plans ? `  - actions: [${action}]\n    class: ${kind}\n    where: ${yamlText(plans())}\n` : "";
  const planFiles = planEntry("read", "read") + planEntry("write", "reversible");
  return `# What ${agent.name} may do in this project. A change counts once you sign it, with: ${initCommand(project)}
# A call is refused if a deny entry matches. Otherwise allow lets it run, ask holds it for you, and all else is refused.
version: 1
intent: everyday work on this project
ttl: 7d
# Sub-agents and helpers may be given part of this. The classes let their work go on at the second hop.
depth: 2

allow:
  - actions: [read]
    class: read
    where: ${inProject}

  - actions: [write]
    class: reversible
    where: ${inProject}

  # Each command of a line must fit a pattern of this one rule. A * stands for any words that are not options, so to
  # allow another option, add a pattern that has it. Tests run whatever the agent has written into the project.
${toolchains.length > 0 ? "" : "  # No test command was found in this project, so add yours.\n"}  - actions: [shell]
    class: reversible
    where: ${runsBlock([...toolchains.map(({ checks }) => checks), ...EVERYDAY, readsByShell ? SED_RANGES : []])}

  # The agent's own tools for planning and for asking you.
  - actions: [${agent.planning.join(", ")}]
    class: read
${planFiles}
# Answer these in another terminal, with: trustchain approve --watch --key root
ask:
  - actions: [shell]
    where: ${runsBlock([...GIT_CHANGES, ...toolchains.map(({ installs }) => installs), ["cd *", "git status *", "tail -n *", "tail -5", "tail -20"]])}

  - actions: [fetch]

deny:
  # Secrets. A shell command that names one of these is refused too.
  - actions: [read, write]
    where: >-
      path matches **/.env*, **/*.pem, **/*.key, **/*.p12, **/id_rsa*, **/id_ecdsa*, **/id_ed25519*,
      **/.ssh/**, **/.aws/**, **/.gnupg/**, **/.netrc, **/.npmrc, **/.pypirc, **/.git-credentials,
      **/.credentials.json, **/.codex/auth.json, **/.gemini/oauth_creds.json

  # Files that make git or the agent run other programs, and these grants.
  - actions: [write]
    where: path matches **/.git, **/.git/**, **/.husky/**, **/.mcp.json, **/${OWN_FOLDER}/**

  # Skills, commands and sub-agents' definitions can bring hooks of their own.
  - actions: [write]
    where: path matches **/.claude/skills/**, **/.claude/commands/**, **/.claude/agents/**
`;
}
