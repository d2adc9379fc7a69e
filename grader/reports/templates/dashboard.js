"use strict";
// Every row is in the page, but only the first few are laid out: that keeps a large class quick.
const table = document.getElementById("students");
const body = table.tBodies[0];
const search = document.getElementById("search");
const attentionOnly = document.getElementById("attention-only");
const more = document.getElementById("more");
const pageSize = Number(table.dataset.pageSize);
const collator = new Intl.Collator(undefined, { numeric: true, sensitivity: "base" });
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const rows = Array.from(body.rows, (row) => ({
  row,
  words: folded([0, 1, 2].map((column) => row.cells[column].textContent).join(" ")),
}));
let limit = pageSize;

function show() {
  const wanted = folded(search.value).split(/\s+/);
  let found = 0;
  for (const { row, words } of rows) {
    const matches = wanted.every((word) => words.includes(word))
      && (!attentionOnly.checked || row.classList.contains("attention"));
    found += matches;
    row.hidden = !matches;
    row.classList.toggle("later", found > limit);
  }
  more.hidden = found <= limit;
  document.getElementById("shown").textContent =
    `Showing ${Math.min(found, limit)} of ${found}` + (found < rows.length ? " that match" : "");
}

function sortBy(heading) {
  const direction = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  table.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
  const numeric = "numeric" in heading.dataset;
  for (const entry of rows) {
    const text = entry.row.cells[heading.cellIndex].textContent;
    entry.key = numeric ? parseFloat(text) : text;
  }
  // A withheld score is neither low nor high, so it comes last either way.
  rows.sort(numeric
    ? (a, b) => isNaN(a.key) - isNaN(b.key) || direction * (a.key - b.key) || 0
    : (a, b) => direction * collator.compare(a.key, b.key));
  body.replaceChildren();
  show();
  for (const { row } of rows) body.append(row);
}

for (const heading of table.tHead.rows[0].cells) {
  heading.querySelector("button").addEventListener("click", () => sortBy(heading));
}
for (const filter of [search, attentionOnly]) {
  filter.addEventListener("input", () => { limit = pageSize; show(); });
}
more.addEventListener("click", () => {
  const next = body.querySelector(".later:not([hidden]) a");
  limit += 5 * pageSize;
  show();
  next.focus();
});
document.querySelector(".tools").hidden = false;
show();
