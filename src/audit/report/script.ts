/**
 * The page's only script. It filters the records, opens the one that a link names, and opens folded sections for
 * printing. It holds no data from the log, and the page is complete without it. The filter is kept in the tab's
 * history, so that a reload finds it.
 */
export const SCRIPT = `
addEventListener("beforeprint", () => {
  for (const details of document.querySelectorAll("details:not(.chain)")) details.open = true;
});
const form = document.getElementById("filters");
if (form) {
  const { words, agent, finding, result, shown } = form.elements;
  const fields = [words, agent, finding, result];
  const textOf = (node) =>
    node.matches?.(".chain") ? "" : (node.title ? " " + node.title + " " : "") + (node.data ?? [...node.childNodes].map(textOf).join(""));
  const rows = [...document.querySelectorAll("#records tbody tr")].map((row) => ({ row, text: textOf(row).toLowerCase() }));
  const keep = () => history.replaceState(fields.map(({ value }) => value), "");
  const filter = () => {
    const wanted = words.value.toLowerCase().split(/\\s+/).filter(Boolean);
    for (const { row, text } of rows) {
      row.hidden = !(
        wanted.every((word) => text.includes(word)) &&
        ["", row.dataset.agent].includes(agent.value) &&
        ["", ...row.dataset.findings.split(" ")].includes(finding.value) &&
        ["", ...row.dataset.results.split("|")].includes(result.value)
      );
    }
    const count = rows.filter(({ row }) => !row.hidden).length;
    const chosen = [agent, finding, result].map((select) => select.value && select.selectedOptions[0].text);
    const terms = [words.value.trim(), ...chosen].filter(Boolean).join(", ");
    shown.value = terms && count + " of " + rows.length + " match: " + terms;
    keep();
  };
  const rowAt = (hash) => document.getElementById(hash.slice(1))?.closest("#records tr");
  const reveal = (row) => {
    if (!row) return;
    if (row.hidden) {
      form.reset();
      filter();
    }
    row.querySelector(".chain")?.setAttribute("open", "");
    row.scrollIntoView({ block: "center" });
  };
  form.hidden = false;
  form.addEventListener("input", filter);
  form.addEventListener("submit", (event) => event.preventDefault());
  document.addEventListener("click", ({ target }) => {
    const link = target.closest('a[href^="#record-"], a[data-finding]');
    if (!link) return;
    if (!link.dataset.finding) return reveal(rowAt(link.hash));
    form.reset();
    finding.value = link.dataset.finding;
    filter();
  });
  addEventListener("hashchange", () => {
    reveal(rowAt(location.hash));
    keep();
  });
  for (const [at, value] of (history.state ?? []).entries()) {
    const { options } = fields[at];
    // The page may have been made again since, with other choices.
    if (!options || [...options].some((option) => option.value === value)) fields[at].value = value;
  }
  filter();
  const linked = rowAt(location.hash);
  if (!linked?.hidden) reveal(linked);
}
`;
