/**
 * The page's only script. It filters the records, and opens folded sections for printing. It holds no data from the
 * log, and the page is complete without it.
 */
export const SCRIPT = `
addEventListener("beforeprint", () => {
  for (const details of document.querySelectorAll("details")) details.open = true;
});
const form = document.getElementById("filters");
if (form) {
  const { words, result, shown } = form.elements;
  const rows = [...document.querySelectorAll("#records tbody tr")].map((row) => ({
    row,
    text: [row.textContent, ...[...row.querySelectorAll("[title]")].map(({ title }) => title)].join(" ").toLowerCase(),
  }));
  const filter = () => {
    const wanted = words.value.toLowerCase().split(/\\s+/).filter(Boolean);
    for (const { row, text } of rows) {
      row.hidden = !(wanted.every((word) => text.includes(word)) && ["", row.dataset.group].includes(result.value));
    }
    const count = rows.filter(({ row }) => !row.hidden).length;
    const terms = [words.value.trim(), result.value].filter(Boolean).join(", ");
    shown.value = terms && count + " of " + rows.length + " match: " + terms;
  };
  form.hidden = false;
  form.addEventListener("input", filter);
  form.addEventListener("submit", (event) => event.preventDefault());
  document.addEventListener("click", ({ target }) => {
    if (!target.closest('a[href^="#record-"]')) return;
    form.reset();
    filter();
  });
}
`;
