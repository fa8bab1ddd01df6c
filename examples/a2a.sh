#!/usr/bin/env bash
# A human authorises a lead agent, which hands a task to another agent. The program is a2a.mjs. Run npm ci first.
source "$(dirname "$0")/scratch.sh"

say "The human lets the lead send tasks, and pass one tool on"
for name in root lead billing; do trustchain keygen "$name" --no-passphrase >/dev/null 2>&1; done
run 0 trustchain delegate --key root --to lead --action task --read get-sum --any-resource --depth 1 \
  --intent "settle the open invoices" -o lead.token

say "The lead instructs billing over A2A, and billing calls a guarded MCP server"
node "$project/examples/a2a.mjs"

say "The last call leads back to the human"
last=$(trustchain audit log --action get-sum --format jsonl 2>/dev/null | node -p 'JSON.parse(fs.readFileSync(0)).seq')
run 0 trustchain audit show "$last"
