# Generated from the command definitions by `npm run generate`.

_trustchain_describe() {
  case $1 in
    trustchain)
      commands=' keygen delegate attenuate invoke verify revoke audit init run doctor hook exec spawn mcp serve request approve pause resume inspect key trust grant kernel belief mediate completion '
      flags='--json --trust --config --help --version'
      values=' --trust=<file> --config=<file> '
      operand='<text>' ;;
    'trustchain keygen')
      commands='  '
      flags='--passphrase-file --no-passphrase --output --json --trust --config --help'
      values=' --passphrase-file=<file> -o=<file> --output=<file> --trust=<file> --config=<file> '
      operand='<text>' ;;
    'trustchain delegate')
      commands='  '
      flags='--key --to --grant --action --read --resource --any-resource --ttl --depth --output --where --only-args --context --custom --expires --not-before --audience --max-uses --max-cost --budget --intent --require-approval --approvers --threshold --reversible --decay --no-decay --catalogue --class --tool --under --compact --portable --key-encoding --gate --gate-key --ledger --recorder --no-record --passphrase-file --project --json --trust --config --help'
      values=' --key=<key> --to=<key> --grant=<file> --action=<text> --read=<text> --resource=<text> --ttl=<text> --depth=<text> -o=<file> --output=<file> --where=<text> --only-args=<text> --context=<text> --custom=<text> --expires=<text> --not-before=<text> --audience=<text> --max-uses=<text> --max-cost=<text> --budget=<text> --intent=<text> --require-approval=<text> --approvers=<key> --threshold=<text> --reversible=<text> --decay=<text> --catalogue=<file> --class=read,reversible,write --tool=<text> --under=<text> --key-encoding=bytes,hex --gate=<text> --gate-key=<key> --ledger=<file> --recorder=<key> --passphrase-file=<file> --project=<file> --trust=<file> --config=<file> '
      operand='<text>' ;;
    'trustchain attenuate')
      commands='  '
      flags='--key --to --grant --action --read --resource --any-resource --ttl --depth --output --where --only-args --context --custom --expires --not-before --audience --max-uses --max-cost --budget --intent --require-approval --approvers --threshold --reversible --decay --no-decay --catalogue --class --tool --under --compact --portable --key-encoding --gate --gate-key --ledger --recorder --no-record --passphrase-file --project --json --trust --config --help'
      values=' --key=<key> --to=<key> --grant=<file> --action=<text> --read=<text> --resource=<text> --ttl=<text> --depth=<text> -o=<file> --output=<file> --where=<text> --only-args=<text> --context=<text> --custom=<text> --expires=<text> --not-before=<text> --audience=<text> --max-uses=<text> --max-cost=<text> --budget=<text> --intent=<text> --require-approval=<text> --approvers=<key> --threshold=<text> --reversible=<text> --decay=<text> --catalogue=<file> --class=read,reversible,write --tool=<text> --under=<text> --key-encoding=bytes,hex --gate=<text> --gate-key=<key> --ledger=<file> --recorder=<key> --passphrase-file=<file> --project=<file> --trust=<file> --config=<file> '
      operand='<file>' ;;
    'trustchain invoke')
      commands='  '
      flags='--key --passphrase-file --action --args --arg --audience --approval --assessment --belief --input --force --portable --compact --output --json --trust --config --help'
      values=' --key=<key> --passphrase-file=<file> --action=<text> --args=<text> --arg=<text> --audience=<text> --approval=<file> --assessment=<file> --belief=<file> --input=<file> -o=<file> --output=<file> --trust=<file> --config=<file> '
      operand='<file>' ;;
    'trustchain verify')
      commands='  '
      flags='--action --args --arg --record --wait --token --at --root --audience --max-age --revocations --revoked-id --require-sealed --kernel --ledger --recorder --passphrase-file --gate --gate-key --json --trust --config --help'
      values=' --action=<text> --args=<text> --arg=<text> --wait=<text> --at=<text> --root=<key> --audience=<text> --max-age=<text> --revocations=<file> --revoked-id=<text> --kernel=<file> --ledger=<file> --recorder=<key> --passphrase-file=<file> --gate=<text> --gate-key=<key> --trust=<file> --config=<file> '
      operand='<file>' ;;
    'trustchain revoke')
      commands='  '
      flags='--key --passphrase-file --link --subject --reason --compromised-at --from-seq --list --seal --ttl --output --ledger --recorder --no-record --gate --gate-key --json --trust --config --help'
      values=' --key=<key> --passphrase-file=<file> --link=<text> --subject=<key> --reason=<text> --compromised-at=<text> --from-seq=<text> --list=<file> --ttl=<text> -o=<file> --output=<file> --ledger=<file> --recorder=<key> --gate=<text> --gate-key=<key> --trust=<file> --config=<file> '
      operand='<file>' ;;
    'trustchain audit')
      commands=' verify tokens runs log show exposure trace report export checkpoint init import add erase prune '
      flags='--root --recorder --checkpoint --audited --revocations --archive --allow-redacted --ledger --gate --gate-key --key --passphrase-file --fail-on --json --trust --config --help'
      values=' --root=<key> --recorder=<key> --checkpoint=<file> --audited=<file> --revocations=<file> --archive=<file> --ledger=<file> --gate=<text> --gate-key=<key> --key=<key> --passphrase-file=<file> --fail-on=wrongly-allowed,authority-spoofing,off-limits,scope-creep,replay,double-spend,after-compromise,after-revocation,flagged,unauthenticated,observed,erased,no-outcome,clock-backwards,any,none --trust=<file> --config=<file> '
      operand='<text>' ;;
    'trustchain audit verify')
      commands='  '
      flags='--root --recorder --checkpoint --audited --revocations --archive --allow-redacted --ledger --gate --gate-key --key --passphrase-file --fail-on --json --trust --config --help'
      values=' --root=<key> --recorder=<key> --checkpoint=<file> --audited=<file> --revocations=<file> --archive=<file> --ledger=<file> --gate=<text> --gate-key=<key> --key=<key> --passphrase-file=<file> --fail-on=wrongly-allowed,authority-spoofing,off-limits,scope-creep,replay,double-spend,after-compromise,after-revocation,flagged,unauthenticated,observed,erased,no-outcome,clock-backwards,any,none --trust=<file> --config=<file> '
      operand='<file>' ;;
    'trustchain audit tokens')
      commands='  '
      flags='--all --root --recorder --checkpoint --audited --revocations --archive --allow-redacted --ledger --gate --gate-key --key --passphrase-file --json --trust --config --help'
      values=' --root=<key> --recorder=<key> --checkpoint=<file> --audited=<file> --revocations=<file> --archive=<file> --ledger=<file> --gate=<text> --gate-key=<key> --key=<key> --passphrase-file=<file> --trust=<file> --config=<file> '
      operand='<file>' ;;
    'trustchain audit runs')
      commands='  '
      flags='--agent --since --root --recorder --checkpoint --audited --revocations --archive --allow-redacted --ledger --gate --gate-key --key --passphrase-file --json --trust --config --help'
      values=' --agent=<key> --since=<text> --root=<key> --recorder=<key> --checkpoint=<file> --audited=<file> --revocations=<file> --archive=<file> --ledger=<file> --gate=<text> --gate-key=<key> --key=<key> --passphrase-file=<file> --trust=<file> --config=<file> '
      operand='<file>' ;;
    'trustchain audit log')
      commands='  '
      flags='--run --agent --descendants --action --token --verdict --since --until --finding --format --redact --cursor --follow --full --quick --root --recorder --checkpoint --audited --revocations --archive --allow-redacted --ledger --gate --gate-key --key --passphrase-file --json --trust --config --help'
      values=' --run=<text> --agent=<key> --action=<text> --token=<file> --verdict=allowed,refused,needs-human,cannot-decide,unauthenticated,observed --since=<text> --until=<text> --finding=wrongly-allowed,authority-spoofing,off-limits,scope-creep,replay,double-spend,after-compromise,after-revocation,flagged,unauthenticated,observed,erased,no-outcome,clock-backwards --format=table,jsonl,csv,ocsf --cursor=<file> --root=<key> --recorder=<key> --checkpoint=<file> --audited=<file> --revocations=<file> --archive=<file> --ledger=<file> --gate=<text> --gate-key=<key> --key=<key> --passphrase-file=<file> --trust=<file> --config=<file> '
      operand='<file>' ;;
    'trustchain audit show')
      commands='  '
      flags='--root --recorder --checkpoint --audited --revocations --archive --allow-redacted --ledger --gate --gate-key --key --passphrase-file --json --trust --config --help'
      values=' --root=<key> --recorder=<key> --checkpoint=<file> --audited=<file> --revocations=<file> --archive=<file> --ledger=<file> --gate=<text> --gate-key=<key> --key=<key> --passphrase-file=<file> --trust=<file> --config=<file> '
      operand='<file>' ;;
    'trustchain audit exposure')
      commands='  '
      flags='--since --root --recorder --checkpoint --audited --revocations --archive --allow-redacted --ledger --gate --gate-key --key --passphrase-file --json --trust --config --help'
      values=' --since=<text> --root=<key> --recorder=<key> --checkpoint=<file> --audited=<file> --revocations=<file> --archive=<file> --ledger=<file> --gate=<text> --gate-key=<key> --key=<key> --passphrase-file=<file> --trust=<file> --config=<file> '
      operand='<file>' ;;
    'trustchain audit trace')
      commands='  '
      flags='--root --recorder --checkpoint --audited --revocations --archive --allow-redacted --ledger --gate --gate-key --key --passphrase-file --json --trust --config --help'
      values=' --root=<key> --recorder=<key> --checkpoint=<file> --audited=<file> --revocations=<file> --archive=<file> --ledger=<file> --gate=<text> --gate-key=<key> --key=<key> --passphrase-file=<file> --trust=<file> --config=<file> '
      operand='<file>' ;;
    'trustchain audit report')
      commands='  '
      flags='--output --run --agent --since --trace --root --recorder --checkpoint --audited --revocations --archive --allow-redacted --ledger --gate --gate-key --key --passphrase-file --fail-on --json --trust --config --help'
      values=' -o=<file> --output=<file> --run=<text> --agent=<key> --since=<text> --trace=<file> --root=<key> --recorder=<key> --checkpoint=<file> --audited=<file> --revocations=<file> --archive=<file> --ledger=<file> --gate=<text> --gate-key=<key> --key=<key> --passphrase-file=<file> --fail-on=wrongly-allowed,authority-spoofing,off-limits,scope-creep,replay,double-spend,after-compromise,after-revocation,flagged,unauthenticated,observed,erased,no-outcome,clock-backwards,any,none --trust=<file> --config=<file> '
      operand='<file>' ;;
    'trustchain audit export')
      commands='  '
      flags='--output --redact --evidence --agent --descendants --action --token --verdict --since --until --root --recorder --checkpoint --audited --revocations --archive --allow-redacted --ledger --gate --gate-key --key --passphrase-file --json --trust --config --help'
      values=' -o=<file> --output=<file> --agent=<key> --action=<text> --token=<file> --verdict=allowed,refused,needs-human,cannot-decide,unauthenticated,observed --since=<text> --until=<text> --root=<key> --recorder=<key> --checkpoint=<file> --audited=<file> --revocations=<file> --archive=<file> --ledger=<file> --gate=<text> --gate-key=<key> --key=<key> --passphrase-file=<file> --trust=<file> --config=<file> '
      operand='<file>' ;;
    'trustchain audit checkpoint')
      commands='  '
      flags='--ledger --recorder --passphrase-file --gate --gate-key --key --output --json --trust --config --help'
      values=' --ledger=<file> --recorder=<key> --passphrase-file=<file> --gate=<text> --gate-key=<key> --key=<key> -o=<file> --output=<file> --trust=<file> --config=<file> '
      operand='<text>' ;;
    'trustchain audit init')
      commands='  '
      flags='--ledger --recorder --passphrase-file --json --trust --config --help'
      values=' --ledger=<file> --recorder=<key> --passphrase-file=<file> --trust=<file> --config=<file> '
      operand='<text>' ;;
    'trustchain audit import')
      commands='  '
      flags='--root --recorder --checkpoint --audited --revocations --archive --allow-redacted --ledger --fail-on --json --trust --config --help'
      values=' --root=<key> --recorder=<key> --checkpoint=<file> --audited=<file> --revocations=<file> --archive=<file> --ledger=<file> --fail-on=wrongly-allowed,authority-spoofing,off-limits,scope-creep,replay,double-spend,after-compromise,after-revocation,flagged,unauthenticated,observed,erased,no-outcome,clock-backwards,any,none --trust=<file> --config=<file> '
      operand='<file>' ;;
    'trustchain audit add')
      commands='  '
      flags='--root --ledger --recorder --passphrase-file --gate --gate-key --json --trust --config --help'
      values=' --root=<key> --ledger=<file> --recorder=<key> --passphrase-file=<file> --gate=<text> --gate-key=<key> --trust=<file> --config=<file> '
      operand='<file>' ;;
    'trustchain audit erase')
      commands='  '
      flags='--key --passphrase-file --reason --archive --root --ledger --recorder --gate --gate-key --json --trust --config --help'
      values=' --key=<key> --passphrase-file=<file> --reason=<text> --archive=<file> --root=<key> --ledger=<file> --recorder=<key> --gate=<text> --gate-key=<key> --trust=<file> --config=<file> '
      operand='<text>' ;;
    'trustchain audit prune')
      commands='  '
      flags='--before --key --passphrase-file --root --recorder --checkpoint --revocations --archive --allow-redacted --ledger --fail-on --gate --gate-key --json --trust --config --help'
      values=' --before=<text> --key=<key> --passphrase-file=<file> --root=<key> --recorder=<key> --checkpoint=<file> --revocations=<file> --archive=<file> --ledger=<file> --fail-on=wrongly-allowed,authority-spoofing,off-limits,scope-creep,replay,double-spend,after-compromise,after-revocation,flagged,unauthenticated,observed,erased,no-outcome,clock-backwards,any,none --gate=<text> --gate-key=<key> --trust=<file> --config=<file> '
      operand='<text>' ;;
    'trustchain init')
      commands='  '
      flags='--key --sandbox --no-sandbox --rescan --wait --sub --yes --accept-grant --dry-run --undo --ledger --recorder --passphrase-file --gate --gate-key --json --trust --config --help'
      values=' --key=<key> --wait=<text> --sub=<file> --ledger=<file> --recorder=<key> --passphrase-file=<file> --gate=<text> --gate-key=<key> --trust=<file> --config=<file> '
      operand='claude-code,codex,gemini' ;;
    'trustchain run')
      commands='  '
      flags='--token --key --env --credential --wait --dry-run --sub --timeout --auto-approve --observe --root --audience --max-age --revocations --revoked-id --require-sealed --kernel --ledger --recorder --passphrase-file --gate --gate-key --json --trust --config --help'
      values=' --token=<file> --key=<key> --env=<text> --credential=<text> --wait=<text> --sub=<file> --timeout=<text> --root=<key> --audience=<text> --max-age=<text> --revocations=<file> --revoked-id=<text> --kernel=<file> --ledger=<file> --recorder=<key> --passphrase-file=<file> --gate=<text> --gate-key=<key> --trust=<file> --config=<file> '
      operand='<file>' ;;
    'trustchain doctor')
      commands='  '
      flags='--ledger --json --trust --config --help'
      values=' --ledger=<file> --trust=<file> --config=<file> '
      operand='claude-code,codex,gemini' ;;
    'trustchain hook')
      commands=' claude-code codex gemini '
      flags='--json --trust --config --help'
      values=' --trust=<file> --config=<file> '
      operand='<text>' ;;
    'trustchain hook claude-code')
      commands='  '
      flags='--token --key --grant --sub --wait --timeout --auto-approve --observe --root --audience --max-age --revocations --revoked-id --require-sealed --kernel --ledger --recorder --passphrase-file --gate --gate-key --json --trust --config --help'
      values=' --token=<file> --key=<key> --grant=<file> --sub=<file> --wait=<text> --timeout=<text> --root=<key> --audience=<text> --max-age=<text> --revocations=<file> --revoked-id=<text> --kernel=<file> --ledger=<file> --recorder=<key> --passphrase-file=<file> --gate=<text> --gate-key=<key> --trust=<file> --config=<file> '
      operand='<text>' ;;
    'trustchain hook codex')
      commands='  '
      flags='--token --key --grant --sub --wait --timeout --auto-approve --observe --root --audience --max-age --revocations --revoked-id --require-sealed --kernel --ledger --recorder --passphrase-file --gate --gate-key --json --trust --config --help'
      values=' --token=<file> --key=<key> --grant=<file> --sub=<file> --wait=<text> --timeout=<text> --root=<key> --audience=<text> --max-age=<text> --revocations=<file> --revoked-id=<text> --kernel=<file> --ledger=<file> --recorder=<key> --passphrase-file=<file> --gate=<text> --gate-key=<key> --trust=<file> --config=<file> '
      operand='<text>' ;;
    'trustchain hook gemini')
      commands='  '
      flags='--token --key --grant --sub --wait --timeout --auto-approve --observe --root --audience --max-age --revocations --revoked-id --require-sealed --kernel --ledger --recorder --passphrase-file --gate --gate-key --json --trust --config --help'
      values=' --token=<file> --key=<key> --grant=<file> --sub=<file> --wait=<text> --timeout=<text> --root=<key> --audience=<text> --max-age=<text> --revocations=<file> --revoked-id=<text> --kernel=<file> --ledger=<file> --recorder=<key> --passphrase-file=<file> --gate=<text> --gate-key=<key> --trust=<file> --config=<file> '
      operand='<text>' ;;
    'trustchain exec')
      commands='  '
      flags='--proof --token --action --args --arg --declared --wait --key --approval --assessment --belief --input --root --audience --max-age --revocations --revoked-id --require-sealed --kernel --ledger --recorder --passphrase-file --gate --gate-key --json --trust --config --help'
      values=' --proof=<file> --token=<file> --action=<text> --args=<text> --arg=<text> --declared=<text> --wait=<text> --key=<key> --approval=<file> --assessment=<file> --belief=<file> --input=<file> --root=<key> --audience=<text> --max-age=<text> --revocations=<file> --revoked-id=<text> --kernel=<file> --ledger=<file> --recorder=<key> --passphrase-file=<file> --gate=<text> --gate-key=<key> --trust=<file> --config=<file> '
      operand='<file>' ;;
    'trustchain spawn')
      commands='  '
      flags='--token --grant --name --project --key --passphrase-file --ledger --recorder --gate --gate-key --json --trust --config --help'
      values=' --token=<file> --grant=<file> --name=<text> --project=<file> --key=<key> --passphrase-file=<file> --ledger=<file> --recorder=<key> --gate=<text> --gate-key=<key> --trust=<file> --config=<file> '
      operand='<file>' ;;
    'trustchain mcp')
      commands=' tools guard sign '
      flags='--json --trust --config --help'
      values=' --trust=<file> --config=<file> '
      operand='<text>' ;;
    'trustchain mcp tools')
      commands='  '
      flags='--upstream --upstream-headers --output --json --trust --config --help'
      values=' --upstream=<text> --upstream-headers=<file> -o=<file> --output=<file> --trust=<file> --config=<file> '
      operand='<text>' ;;
    'trustchain mcp guard')
      commands='  '
      flags='--root --audience --max-age --revocations --revoked-id --require-sealed --kernel --ledger --recorder --passphrase-file --gate --gate-key --key --mode --declared --allow-method --wait --observe --upstream --upstream-headers --real-paths --listen --behind-tls --allow-origin --allow-host --json --trust --config --help'
      values=' --root=<key> --audience=<text> --max-age=<text> --revocations=<file> --revoked-id=<text> --kernel=<file> --ledger=<file> --recorder=<key> --passphrase-file=<file> --gate=<text> --gate-key=<key> --key=<key> --mode=required,enforce,strict,optional,disabled,off,none --declared=<text> --allow-method=<text> --wait=<text> --upstream=<text> --upstream-headers=<file> --listen=<text> --allow-origin=<text> --allow-host=<text> --trust=<file> --config=<file> '
      operand='<text>' ;;
    'trustchain mcp sign')
      commands='  '
      flags='--key --passphrase-file --token --audience --proof-in --no-cite --upstream --upstream-headers --listen --behind-tls --allow-origin --allow-host --secret-file --json --trust --config --help'
      values=' --key=<key> --passphrase-file=<file> --token=<file> --audience=<text> --proof-in=arguments,meta --upstream=<text> --upstream-headers=<file> --listen=<text> --allow-origin=<text> --allow-host=<text> --secret-file=<file> --trust=<file> --config=<file> '
      operand='<text>' ;;
    'trustchain serve')
      commands='  '
      flags='--listen --tls-cert --tls-key --behind-tls --trust-proxy --on-request --root --audience --max-age --revocations --revoked-id --require-sealed --kernel --ledger --recorder --passphrase-file --json --trust --config --help'
      values=' --listen=<text> --tls-cert=<file> --tls-key=<file> --trust-proxy=<text> --on-request=<text> --root=<key> --audience=<text> --max-age=<text> --revocations=<file> --revoked-id=<text> --kernel=<file> --ledger=<file> --recorder=<key> --passphrase-file=<file> --trust=<file> --config=<file> '
      operand='<text>' ;;
    'trustchain request')
      commands='  '
      flags='--grant --token --wait --project --key --passphrase-file --gate --gate-key --output --compact --json --trust --config --help'
      values=' --grant=<file> --token=<file> --project=<file> --key=<key> --passphrase-file=<file> --gate=<text> --gate-key=<key> -o=<file> --output=<file> --trust=<file> --config=<file> '
      operand='<text>' ;;
    'trustchain approve')
      commands='  '
      flags='--key --passphrase-file --pending --watch --request --yes --accept-grant --deny --reason --ttl --root --revocations --kernel --output --ledger --recorder --no-record --gate --gate-key --json --trust --config --help'
      values=' --key=<key> --passphrase-file=<file> --request=<text> --reason=<text> --ttl=<text> --root=<key> --revocations=<file> --kernel=<file> -o=<file> --output=<file> --ledger=<file> --recorder=<key> --gate=<text> --gate-key=<key> --trust=<file> --config=<file> '
      operand='<file>' ;;
    'trustchain pause')
      commands='  '
      flags='--key --passphrase-file --reason --root --output --ledger --recorder --no-record --gate --gate-key --list --json --trust --config --help'
      values=' --key=<key> --passphrase-file=<file> --reason=<text> --root=<key> -o=<file> --output=<file> --ledger=<file> --recorder=<key> --gate=<text> --gate-key=<key> --trust=<file> --config=<file> '
      operand='<key>' ;;
    'trustchain resume')
      commands='  '
      flags='--key --passphrase-file --reason --root --output --ledger --recorder --no-record --gate --gate-key --pause --json --trust --config --help'
      values=' --key=<key> --passphrase-file=<file> --reason=<text> --root=<key> -o=<file> --output=<file> --ledger=<file> --recorder=<key> --gate=<text> --gate-key=<key> --pause=<text> --trust=<file> --config=<file> '
      operand='<key>' ;;
    'trustchain inspect')
      commands='  '
      flags='--ledger --json --trust --config --help'
      values=' --ledger=<file> --trust=<file> --config=<file> '
      operand='<file>' ;;
    'trustchain key')
      commands=' list show import remove '
      flags='--json --trust --config --help'
      values=' --trust=<file> --config=<file> '
      operand='<text>' ;;
    'trustchain key list')
      commands='  '
      flags='--json --trust --config --help'
      values=' --trust=<file> --config=<file> '
      operand='<text>' ;;
    'trustchain key show')
      commands='  '
      flags='--format --json --trust --config --help'
      values=' --format=did,hex,did-key,pem,jwk,did-document --trust=<file> --config=<file> '
      operand='<key>' ;;
    'trustchain key import')
      commands='  '
      flags='--passphrase-file --signer --seed --json --trust --config --help'
      values=' --passphrase-file=<file> --signer=<text> --trust=<file> --config=<file> '
      operand='<file>' ;;
    'trustchain key remove')
      commands='  '
      flags='--yes --json --trust --config --help'
      values=' --trust=<file> --config=<file> '
      operand='<key>' ;;
    'trustchain trust')
      commands=' check '
      flags='--json --trust --config --help'
      values=' --trust=<file> --config=<file> '
      operand='<text>' ;;
    'trustchain trust check')
      commands='  '
      flags='--json --trust --config --help'
      values=' --trust=<file> --config=<file> '
      operand='<file>' ;;
    'trustchain grant')
      commands=' diff test suggest '
      flags='--json --trust --config --help'
      values=' --trust=<file> --config=<file> '
      operand='<text>' ;;
    'trustchain grant diff')
      commands='  '
      flags='--project --json --trust --config --help'
      values=' --project=<file> --trust=<file> --config=<file> '
      operand='<file>' ;;
    'trustchain grant test')
      commands='  '
      flags='--project --calls --agent --descendants --action --token --verdict --since --until --root --recorder --ledger --gate --gate-key --key --passphrase-file --json --trust --config --help'
      values=' --project=<file> --calls=<file> --agent=<key> --action=<text> --token=<file> --verdict=allowed,refused,needs-human,cannot-decide,unauthenticated,observed --since=<text> --until=<text> --root=<key> --recorder=<key> --ledger=<file> --gate=<text> --gate-key=<key> --key=<key> --passphrase-file=<file> --trust=<file> --config=<file> '
      operand='<file>' ;;
    'trustchain grant suggest')
      commands='  '
      flags='--read --grant --project --calls --agent --descendants --action --token --verdict --since --until --root --recorder --ledger --gate --gate-key --key --passphrase-file --output --json --trust --config --help'
      values=' --read=<text> --grant=<file> --project=<file> --calls=<file> --agent=<key> --action=<text> --token=<file> --verdict=allowed,refused,needs-human,cannot-decide,unauthenticated,observed --since=<text> --until=<text> --root=<key> --recorder=<key> --ledger=<file> --gate=<text> --gate-key=<key> --key=<key> --passphrase-file=<file> -o=<file> --output=<file> --trust=<file> --config=<file> '
      operand='<text>' ;;
    'trustchain kernel')
      commands=' init check freeze '
      flags='--json --trust --config --help'
      values=' --trust=<file> --config=<file> '
      operand='<text>' ;;
    'trustchain kernel init')
      commands='  '
      flags='--kernel --json --trust --config --help'
      values=' --kernel=<file> --trust=<file> --config=<file> '
      operand='<file>' ;;
    'trustchain kernel check')
      commands='  '
      flags='--kernel --ledger --recorder --gate --gate-key --key --passphrase-file --json --trust --config --help'
      values=' --kernel=<file> --ledger=<file> --recorder=<key> --gate=<text> --gate-key=<key> --key=<key> --passphrase-file=<file> --trust=<file> --config=<file> '
      operand='<file>' ;;
    'trustchain kernel freeze')
      commands='  '
      flags='--key --passphrase-file --for --ledger-id --serial --signed --output --root --kernel --ledger --recorder --gate --gate-key --json --trust --config --help'
      values=' --key=<key> --passphrase-file=<file> --for=<key> --ledger-id=<text> --serial=<text> --signed=<file> -o=<file> --output=<file> --root=<key> --kernel=<file> --ledger=<file> --recorder=<key> --gate=<text> --gate-key=<key> --trust=<file> --config=<file> '
      operand='<file>' ;;
    'trustchain belief')
      commands=' sign verify '
      flags='--json --trust --config --help'
      values=' --trust=<file> --config=<file> '
      operand='<text>' ;;
    'trustchain belief sign')
      commands='  '
      flags='--key --passphrase-file --from --confidence --note --input --ttl --expires --output --json --trust --config --help'
      values=' --key=<key> --passphrase-file=<file> --from=<file> --confidence=<text> --note=<text> --input=<file> --ttl=<text> --expires=<text> -o=<file> --output=<file> --trust=<file> --config=<file> '
      operand='<text>' ;;
    'trustchain belief verify')
      commands='  '
      flags='--source --min-confidence --at --revocations --root --ledger --json --trust --config --help'
      values=' --source=<key> --min-confidence=<text> --at=<text> --revocations=<file> --root=<key> --ledger=<file> --trust=<file> --config=<file> '
      operand='<file>' ;;
    'trustchain mediate')
      commands='  '
      flags='--key --passphrase-file --action --args --arg --token --context --intent --model-command --timeout --findings --show-prompt --ttl --output --ledger --recorder --no-record --gate --gate-key --json --trust --config --help'
      values=' --key=<key> --passphrase-file=<file> --action=<text> --args=<text> --arg=<text> --token=<file> --context=<text> --intent=<text> --model-command=<text> --timeout=<text> --findings=<file> --ttl=<text> -o=<file> --output=<file> --ledger=<file> --recorder=<key> --gate=<text> --gate-key=<key> --trust=<file> --config=<file> '
      operand='<text>' ;;
    'trustchain completion')
      commands='  '
      flags='--json --trust --config --help'
      values=' --trust=<file> --config=<file> '
      operand='bash,zsh,fish' ;;
  esac
}

_trustchain() {
  local name=trustchain commands flags values operand offer= words= word at current=$2
  _trustchain_describe "$name"
  for ((at = 1; at < COMP_CWORD; at++)); do
    word=${COMP_WORDS[at]}
    if [[ $offer ]]; then
      # Bash makes three words of --flag=value.
      [[ $word == = ]] || offer=
    elif [[ $word == -- ]]; then
      offer='<file>'
      break
    elif [[ $values == *" $word="* ]]; then
      offer=${values#*" $word="}
      offer=${offer%% *}
    elif [[ $commands == *" $word "* ]]; then
      name="$name $word"
      _trustchain_describe "$name"
    fi
  done
  if [[ ! $offer && $current == -* ]]; then
    words=$flags
  elif [[ ! $offer ]]; then
    words=$commands offer=$operand
  fi
  case $offer in
    '<key>') words="$words $(command trustchain key list 2>/dev/null | cut -d ' ' -f 1)" ;;
    '<'*) ;;
    *) words="$words ${offer//,/ }" ;;
  esac
  COMPREPLY=($(compgen -W "$words" -- "$current"))
  if [[ $offer == '<file>' || $offer == '<key>' ]]; then
    while IFS= read -r word; do
      COMPREPLY+=("$word")
    done < <(compgen -f -- "$current")
    compopt -o filenames 2>/dev/null
  fi
  return 0
}

complete -F _trustchain trustchain
