/**
 * The page's only script. It filters the records, and opens folded sections for printing. It holds no data from the
 * log, and the page is complete without it.
 */
export const SCRIPT = `
addEventListener("beforeprint", () => {
  for (const details of document.querySelectorAll("details:not(.chain)")) details.open = true;
});
const form = document.getElementById("filters");
if (form) {
  const { words, agent, finding, result, shown } = form.elements;
  const textOf = (node) =>
    node.matches?.(".chain") ? "" : (node.title ? " " + node.title + " " : "") + (node.data ?? [...node.childNodes].map(textOf).join(""));
  const rows = [...document.querySelectorAll("#records tbody tr")].map((row) => ({ row, text: textOf(row).toLowerCase() }));
  const filter = () => {
    const wanted = words.value.toLowerCase().split(/\\s+/).filter(Boolean);
    for (const { row, text } of rows) {
      row.hidden = !(
        wanted.every((word) => text.includes(word)) &&
        ["", row.dataset.agent].includes(agent.value) &&
        ["", ...row.dataset.findings.split(" ")].includes(finding.value) &&
        ["", row.dataset.result].includes(result.value)
      );
    }
    const count = rows.filter(({ row }) => !row.hidden).length;
    const chosen = [agent, finding, result].map((select) => select.value && select.selectedOptions[0].text);
    const terms = [words.value.trim(), ...chosen].filter(Boolean).join(", ");
    shown.value = terms && count + " of " + rows.length + " match: " + terms;
  };
  form.hidden = false;
  form.addEventListener("input", filter);
  form.addEventListener("submit", (event) => event.preventDefault());
  document.addEventListener("click", ({ target }) => {
    const link = target.closest('a[href^="#record-"], a[data-finding]');
    if (!link) return;
    form.reset();
    finding.value = link.dataset.finding ?? "";
    filter();
    if (!finding.value) document.querySelector(link.hash + " .chain")?.setAttribute("open", "");
  });
}
`;
