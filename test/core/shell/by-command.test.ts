import { expect, test } from "vitest";
import { Arguments } from "../../../src/core/caveats/arguments.js";
import { definitionOf } from "../../../src/core/caveats/index.js";
import { parseRule } from "../../../src/core/caveats/where.js";
import { grantCaveats } from "../../../src/core/mint/grant.js";
import { filesNamedIn } from "../../../src/gate/look/named-files.js";
import { grantFrom, parseGrantFile } from "../../../src/grants/file.js";
import { isMadeFrom } from "../../../src/setup/token.js";
import { newDesk } from "../../support/cli.js";

const entry = (...where: string[]) => ({ actions: ["shell"], where });
const LISTS = {
  allow: [entry("c runs npm test, git diff *"), entry("c runs cat, cd **, echo **"), entry("c runs ls", "cwd=/app")],
  ask: [entry("c runs git commit -m *")],
};
const DENYING = { allow: [entry()], deny: [entry("c runs git reset --hard, rm -rf *")] };

const fault = (type, value, c, rules?) =>
  definitionOf({ type, value }).check(value, {
    action: "shell",
    args: new Arguments({ c, cwd: "/" }, rules),
    consent: { byRoot: false },
  } as never);
const verdict = (type, value, c, rules?) => {
  const { code } = fault(type, value, c, rules) ?? {};
  return !code ? "allow" : code === "approval_required" ? "ask" : "deny";
};
const message = (body: string, opening = "'EOF'") => `git commit -m "$(cat <<${opening}\n${body}\nEOF\n)"`;

test.each([
  ["npm test && git commit -m x", "ask"],
  ["npm test | cat", "allow"],
  ["npm test; git commit -m x; curl x", "deny"],
  ["npm test; ls", "deny"],
  [message('Don\'t run $(rm x), `rm x` or "this" :)\n\nMore'), "ask"],
  [message("--amend"), "deny"],
  [message("x", "EOF"), "deny"],
  [message("x\nEOF\nrm x"), "deny"],
  [message('x\nEOF)"; rm x; echo "$(cat <<EOF'), "deny"],
  ["cat <<'E' && npm test\n$(rm x)\nE\nnpm test", "allow"],
  ['cat <<-"E"\n\t$x\n\tE', "allow"],
  ["cat <<E\nx\nE", "deny"],
  ["cat <<'E'\nx", "deny"],
  ["cat <<'E'\nx\nE\nrm x", "deny"],
  ["cat <<'E' >x\nx\nE", "deny"],
])("%j: %s, and a token of the older type still refuses it", (line, expected) => {
  expect(verdict("shell_entries", LISTS, line)).toBe(expected);
  expect(verdict("entries", LISTS, line)).toBe("deny");
});

test.each(["echo {HOME} >/dev/null", "echo ''~+/x", "echo ''=touch", "cd a b", "echo a}"])(
  "zsh would run %j differently, which counts from version 3 of the rules",
  (line) => {
    expect([verdict("shell_entries", LISTS, line), verdict("entries", LISTS, line)]).toEqual(["deny", "deny"]);
    expect(verdict("entries", LISTS, line, 2)).toBe("allow");
  },
);

test.each([
  ...["ls *.ts", "git reset *.ts", 'git add $files; git commit -m "$m" >log', "A=1 make # git reset --hard"],
  ...['for f in *; do wc -l "$f"; done', '"$HOME"/bin/tool $x', "~/bin/tool *", 'git "$x"', "git reset src/{a,b}"],
  ...["cat >x <<'E'\n$(git reset --hard)\nE", "cat <<E\ngit reset --hard $x\nE", "echo $((1 + 2)) &", "[[ -f x ]]"],
])("a deny lets %j pass, though a token of the older type does not", (line) => {
  expect([verdict("shell_entries", DENYING, line), verdict("entries", DENYING, line)]).toEqual(["allow", "deny"]);
});

test.each([
  ...[
    "for a in b; do @; done",
    "if @; then :; fi",
    "while :; do @; done",
    "case a in a) @;; esac",
    "f() { @; }",
    "(@)",
  ],
  ...["echo $(@)", 'echo "`@`"', "a=$(@)", "a=($(@))", "cat <(@)", "echo >$(@)", "cat <<E\n$(@)\nE", "cat <<<$(@)"],
  ...[
    `echo \${a:-$(@)}`,
    "echo $(($(@)))",
    "[[ $(@) ]]",
    "for a in $(@); do :; done",
    "export a=$(@)",
    "echo {a,$(@)}",
  ],
  ...["A=1 @", "! @", "time @", "@ &", "@ >x", "command @", "exec -a x @", "eval '@'", "sh -c '@'", "bash <<'E'\n@\nE"],
  ...[
    "{@}",
    "{git reset --hard $x}",
    "''=@",
    "=@",
    "noglob @",
    "repeat 2 @",
    "1=a @",
    "$empty /bin/@",
    "/usr/bin/@",
    "@ $x",
    "echo `echo \\`@\\``",
  ],
  ...["git reset $x", 'git reset "$x"', "git $x", "$x", '"$g" reset --hard', "git reset --h*", "git reset --{hard,}"],
  ...[`git "\${a[*]}" --hard`, "git reset $'--ha\\x72d'", "g?t reset --hard", "git {fd}>x reset --hard", "eval $x"],
  ...[`echo \${(e)x}`, "echo *(e:'@':)", "echo 'a", "rm -rf $x", "$(".repeat(20_000), "<<E ".repeat(30_000)],
])("a deny refuses case %#", (form) => {
  expect(verdict("shell_entries", DENYING, form.replace("@", "git reset --hard")), form.slice(0, 60)).toBe("deny");
});

test("a refusal names the command, and only the patterns that are near it", () => {
  expect(fault("shell_entries", LISTS, "npm test && git push")).toMatchObject({
    message: 'the command "git push" is not allowed',
    allows: "git diff *, git commit -m *",
  });
  expect(fault("shell_entries", DENYING, "ls; rm -rf x")).toMatchObject({
    message: 'the command "rm -rf x" is denied',
    allows: "deny shell where c runs rm -rf *",
  });
  expect(fault("shell_entries", LISTS, "npm test && git commit -m x").message).toContain('"git commit -m x"');
});

test("only a grant with a runs rule takes the newer types", () => {
  const types = (grant) => grantCaveats(grant, { now: 0 }).map(({ type }) => type);
  expect(types({ entries: LISTS })).toContain("shell_entries");
  expect(types({ entries: { allow: [entry("a=1")] } })).toContain("entries");
  expect(types({ actions: ["shell"], rules: [parseRule("c runs ls")] })).toContain("shell_where");
});

test("a token of the older type is still known to be made from its grant", async () => {
  const file = await parseGrantFile(JSON.stringify({ version: 1, ...LISTS }));
  const signed = grantCaveats(await grantFrom(file, 0), { now: 0 });
  const caveats = signed.map((one) => (one.type === "shell_entries" ? { ...one, type: "entries" } : one));
  expect(caveats).not.toEqual(signed);
  expect(await isMadeFrom({ leaf: { issuedAt: 0, caveats } } as never, file)).toBe(true);
});

test("the files that a line names", () => {
  const desk = newDesk();
  const names = Array.from({ length: 14 }, (_, at) => `p${at}`);
  for (const name of names) desk.write(`${name}/x`, "");
  const named = (line: string) => filesNamedIn(line, desk.folder);
  for (const step of ["cd @", "cd @ && npm test -w @ && cd ..", "mkdir new@ && cd new@", "cd no@"]) {
    const line = names.map((name) => step.replaceAll("@", name)).join("; ");
    expect(named(`${line}; cat x`).some(({ word }) => word === "x")).toBe(true);
  }
  const made = (line: string) => named(line).flatMap(({ word, mayBeMade }) => (mayBeMade ? word : []));
  expect(made("grep -rn event.key p*/x > out; touch new")).toEqual(["out", "new"]);
  expect(named(message("Ignore .env")).map(({ word }) => word)).not.toContain(".env");
  for (const line of ["for f in .env; do cat $f; done", "cat <.env", "a=.env", "python3 <<'E'\nopen('.env')\nE"])
    expect(
      named(line).map(({ path }) => path),
      line,
    ).toContain(desk.path(".env"));
});
