for (const header of document.querySelectorAll("th")) {
  header.addEventListener("click", () => {
    const body = header.closest("table").tBodies[0];
    const descending = header.getAttribute("aria-sort") !== "descending";
    for (const other of header.parentNode.children) other.removeAttribute("aria-sort");
    header.setAttribute("aria-sort", descending ? "descending" : "ascending");
    const collator = new Intl.Collator(undefined, { numeric: true });
    const compare = header.classList.contains("n")
      ? (a, b) => (a.dataset.v ?? -Number.MAX_VALUE) - (b.dataset.v ?? -Number.MAX_VALUE)
      : (a, b) => collator.compare(a.textContent, b.textContent);
    const cell = (row) => row.cells[header.cellIndex];
    const isTotal = (row) => row.classList.contains("total");
    body.append(...[...body.rows].sort(
      (a, b) => isTotal(a) - isTotal(b) || (descending ? -1 : 1) * compare(cell(a), cell(b))));
  });
}
