/** The grant file that a project starts with. It holds no path of the machine that made it. */

import { AGENTS } from "../agents/index.js";
import { MACHINE_PARTS } from "../grants/file.js";
import { OWN_FOLDER } from "../grants/places.js";
import { initCommand, type Project } from "./project.js";

/** The items of a YAML list between [ and ], in rows that fit a screen. */
const wrapped = (names: readonly string[]): string => names.join(", ").replace(/(.{80,}?,) /g, "$1\n      ");

const heading = (project: Project): string =>
  `# What ${project.agent.name} may do here. A change counts once you sign it, with: ${initCommand(project)}
# A deny entry refuses a call. Otherwise allow lets it run, ask holds it for you, and all else is refused.
version: 1
intent: everyday work on this project
ttl: 7d
depth: 2 # Sub-agents and helpers may be given part of this. The classes let their work go on.`;

const SECRETS = `  - actions: [read, write]
    where: >-
      path matches **/.env*, **/*.pem, **/*.key, **/*.p12, **/id_rsa*, **/id_ecdsa*, **/id_ed25519*, **/.ssh/**,
      **/.aws/**, **/.gnupg/**, **/.netrc, **/.pypirc, **/.git-credentials,
      ${AGENTS.map(({ setup }) => `**/${setup.login}`).join(", ")}
      except **/.env*.example, **/.env*.sample, **/.env*.template, **/.env*.dist, **/cacert.pem, **/cert.pem,
      **/node_modules/**, **/site-packages/**, **/lib/python2.*/**, **/lib/python3.*/**,
      **/vendor/**, **/testdata/**, **/fixtures/**, **/__fixtures__/**`;

function sandboxed(project: Project): string {
  return `${heading(project)}

# For each machine, init adds reading its toolchains, this repository and its registries, and reaching the model.
machine: [${MACHINE_PARTS.join(", ")}]

# Each of these holds only inside trustchain run. A path may start with . for the project, or ~ for the home.
allow:
  - { actions: [shell], class: reversible, where: sandboxed=true }
  - { actions: [read], class: read, where: [sandboxed=true, path under .] }
  - { actions: [write], class: reversible, where: [sandboxed=true, path under .] }
  # The run's own /tmp and home, and the agent's own tools.
  - { actions: [read], class: read, where: [sandboxed=true, private=true] }
  - { actions: [write], class: reversible, where: [sandboxed=true, private=true] }
  - actions: [${wrapped(project.agent.planning)}]
    class: read
    where: sandboxed=true

# Any other request, such as a push or a new host, and any other tool. Answer with: trustchain approve --watch
ask:
  - { actions: [fetch, tool], where: sandboxed=true }

# Secrets are hidden from every program. Examples, installed packages and test data are not.
deny:
${SECRETS}
`;
}

function unsandboxed(project: Project): string {
  const { agent } = project;
  const { plans } = agent.setup;
  const planFiles = `  - { actions: [read], class: read, where: ${plans} }
  - { actions: [write], class: reversible, where: ${plans} }\n`;
  const launchFiles = [".git", ".husky", OWN_FOLDER, ...agent.sandbox.launchFiles].map((name) => `**/${name}/**`);
  return `${heading(project)}

# A path may start with . for the project, or ~ for the home.
allow:
  - { actions: [read], class: read, where: path under . }
  - { actions: [write], class: reversible, where: path under . }
  # The agent's own tools.
  - actions: [${wrapped(agent.planning)}]
    class: read
${plans ? planFiles : ""}
# With no sandbox, a command can do all that you can. Answer with: trustchain approve --watch
ask:
  - actions: [shell, fetch, tool]

deny:
  # Secrets. A command that names one is refused too, but one that finds it in another way can read it.
${SECRETS}
  - { actions: [read, write], where: path matches **/.npmrc }
  # Files that make git or the agent run other programs, and these grants.
  - actions: [write]
    where: >-
      path matches ${wrapped(launchFiles)}
`;
}

export const starterGrant = (project: Project, hasSandbox: boolean): string =>
  hasSandbox ? sandboxed(project) : unsandboxed(project);
