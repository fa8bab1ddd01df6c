/** The kernel that a new gate starts from. */

import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { usage } from "../core/base/usage.js";
import { homeKernel, ifHome } from "../system/home.js";
import { createFile } from "../system/save.js";
import { parseSettingsText } from "../system/settings-text.js";

const STARTER_YAML = `# A gate's own policy. It can only tighten what tokens allow, and takes effect once a root freezes it.
version: 1

# Calls that are always refused, whatever the token or approval. Every part of one entry must match.
deny: []
#  - actions: [drop_db]
#  - actions: [deploy]
#    where: env=prod
#    reason: production goes through the release pipeline
#  - where: path under /etc

# read, reversible or write. An action has the strictest class that this or any link gives it.
classes: {}
#  status: read

# The classes allowed at hops 1, 2 and 3, where the root link has no table. Anything else needs the root's approval.
decay:
  - [read, reversible, write]
  - [read, reversible]
  - [read]

max_lifetime: 24h
max_depth: 8

# Whether the root link must state its actions, resource bounds, depth and expiry. Portable tokens state no depth.
require_fields: true

# Actions that need an assessment, and how many of these mediators must each give one. The worst level applies.
# mediation:
#   mediators: [did:agent:..., did:agent:...]
#   actions: [send_email]
#   threshold: 2
`;

/** Writes it as YAML or, if the name ends in `.json`, as JSON. It never overwrites a file. */
export async function writeStarterKernel(file: string): Promise<void> {
  const isJson = file.toLowerCase().endsWith(".json");
  const text = isJson ? `${JSON.stringify(await parseSettingsText("", STARTER_YAML), null, 2)}\n` : STARTER_YAML;
  if (file === ifHome(homeKernel)) mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  if (!createFile(file, text, 0o644)) throw usage(`${file} already exists, and is not overwritten`);
}
