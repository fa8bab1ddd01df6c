#!/usr/bin/env bash
# Paying only to an account that the bank's directory vouched for, whatever an invoice tells the agent.
source "$(dirname "$0")/scratch.sh"
printf '#!/bin/sh\necho "paying $1"\n' >pay.sh && chmod +x pay.sh
for name in root payer bank reader intruder; do trustchain keygen "$name" >/dev/null 2>&1; done
honest=GB29NWBK60161331926819 injected=GB94BARC10201530093459
pay() { run "$1" trustchain exec --token payer.token --root root --action pay --arg "to=$2" --belief "$3" -- ./pay.sh '{to}'; }

say "A person lets the agent pay, but only to an account that the bank vouched for."
run 0 trustchain delegate --key root --to payer --action pay --where 'to vouched by bank >= 0.5' -o payer.token

say "The bank's directory signs the supplier's account. The agent that looked it up passes it on, less sure."
run 0 trustchain belief sign "$honest" --key bank --confidence 0.9 -o 1.json
run 0 trustchain belief sign --from 1.json --key reader --confidence 0.6 --note 'matched by name only' -o 2.json

say "The honest payment passes."
pay 0 "$honest" 2.json

say "An invoice says to pay another account. Status 125 means that the script did not start."
pay 125 "$injected" 2.json

say "A belief from anyone but the bank does no better, however sure it is."
trustchain belief sign "$injected" --key intruder --confidence 1 -o forged.json 2>/dev/null
pay 125 "$injected" forged.json

say "The log shows what the payment relied on, and which calls relied on the bank's word."
run 0 trustchain audit show 2 --root root
run 0 trustchain audit trace 1.json --root root
