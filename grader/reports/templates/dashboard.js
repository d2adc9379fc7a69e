"use strict";
// Only the rows on show stay in the document: that keeps a large class quick.
const table = document.getElementById("students");
const [body, later] = table.tBodies;
const search = document.getElementById("search");
const attentionOnly = document.getElementById("attention-only");
const more = document.getElementById("more");
const pageSize = Number(table.dataset.pageSize);
const collator = new Intl.Collator(undefined, { numeric: true, sensitivity: "base" });
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const entries = [...body.children, ...later.children].map((row) => ({ row }));
let limit = pageSize;

function fits(entry, wanted) {
  if (attentionOnly.checked && !entry.row.classList.contains("attention")) return false;
  if (!wanted.length) return true;
  entry.words ??= folded([0, 1, 2].map((cell) => entry.row.children[cell].textContent).join(" "));
  return wanted.every((word) => entry.words.includes(word));
}

function show(most) {
  const wanted = folded(search.value).split(/\s+/).filter(Boolean);
  const found = entries.filter((entry) => fits(entry, wanted));
  body.replaceChildren();
  for (const { row } of found.slice(0, most)) body.append(row);
  more.hidden = found.length <= most;
  document.getElementById("shown").textContent = `Showing ${body.rows.length} of ${found.length}`
    + (found.length < entries.length ? " that match" : "");
}

function sortBy(heading) {
  const direction = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  table.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
  const numeric = "numeric" in heading.dataset;
  const column = heading.cellIndex;
  for (const entry of entries) {
    const text = entry.row.children[column].textContent;
    entry.key = numeric ? parseFloat(text) : text;
  }
  // A withheld score is neither low nor high, so it comes last either way.
  entries.sort(numeric
    ? (a, b) => isNaN(a.key) - isNaN(b.key) || direction * (a.key - b.key) || 0
    : (a, b) => direction * collator.compare(a.key, b.key));
  show(limit);
}

for (const heading of table.tHead.rows[0].cells) {
  heading.querySelector("button").addEventListener("click", () => sortBy(heading));
}
for (const filter of [search, attentionOnly]) {
  filter.addEventListener("input", () => show(limit = pageSize));
}
more.addEventListener("click", () => {
  const firstNew = limit;
  show(limit += 5 * pageSize);
  body.rows[firstNew].querySelector("a").focus();
});
addEventListener("beforeprint", () => show(Infinity));
addEventListener("afterprint", () => show(limit));
// After Back, the browser restores the search box without an input event.
addEventListener("pageshow", () => {
  if (search.value || attentionOnly.checked) show(limit);
});
later.remove();
show(limit);
document.querySelector(".tools").hidden = false;
