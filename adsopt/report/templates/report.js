// Sorting, searching, and opening a campaign.

const SHOWN_AT_FIRST = 25;
const list = document.querySelector("#campaign-list tbody");
const [search, onlyAttention, shown, showAll] = ["search", "only-attention", "shown", "show-all"].map((id) =>
  document.getElementById(id),
);
const details = new Map(); // a campaign's row, and the row that shows it opened
const ownRows = (body) => [...body.rows].filter((row) => !row.matches(".detail"));
let shownAtMost = SHOWN_AT_FIRST;

function drawFigures(root) {
  for (const figure of root.querySelectorAll("[data-figure]")) {
    const currency = figure.closest("[data-currency]")?.dataset.currency;
    drawChart(figure, FIGURES[figure.dataset.figure](figure.dataset, currency));
  }
  for (const bids of root.querySelectorAll(".bids")) showBid(bids.querySelector("[data-bids]"));
}

function showBid(row) {
  if (!row) return;
  const article = row.closest("article");
  const viewer = article.querySelector(".viewer");
  const [where, current, suggested] = [...row.cells].map((cell) => cell.textContent);
  article.querySelector("[aria-current]")?.removeAttribute("aria-current");
  row.setAttribute("aria-current", "true");
  viewer.querySelector("h4").textContent = where;
  viewer.querySelector("p").textContent = `${row.querySelector(".why").textContent} ${row.dataset.evidence}`;
  viewer.querySelectorAll("figure").forEach((figure, n) => {
    drawChart(figure, bidFigure(row.dataset, ["clicks", "cost"][n], { current, suggested, ...article.dataset }));
  });
}

function sortBy(heading) {
  const body = heading.closest("table").tBodies[0];
  const isNumber = heading.matches(".n");
  const was = heading.getAttribute("aria-sort");
  const sign = (was ? was === "ascending" : isNumber) ? -1 : 1;
  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const cell = (row) => row.cells[heading.cellIndex];
  const text = (row) => (cell(row).querySelector("a") ?? cell(row)).textContent;
  const number = (row) => parseFloat(text(row).replaceAll(",", ""));
  const compare = isNumber
    ? (a, b) => isNaN(number(a)) - isNaN(number(b)) || sign * (number(a) - number(b)) // unknown ones last
    : (a, b) => sign * text(a).localeCompare(text(b));
  for (const row of ownRows(body).sort(compare)) body.append(...[row, details.get(row)].filter(Boolean));
  if (search) filter();
}

// Rows beyond the first few are only folded away: they still print.
function filter() {
  const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  const wanted = words(plain(search.value));
  const rows = ownRows(list);
  let found = 0;
  for (const row of rows) {
    const text = plain([...row.cells].slice(0, 3).map((cell) => cell.textContent).join(" "));
    const matches = wanted.every((word) => text.includes(word)) && (!onlyAttention.checked || "attention" in row.dataset);
    row.hidden = !matches;
    found += matches;
    row.classList.toggle("folded", found > shownAtMost && !details.has(row));
    if (details.has(row)) details.get(row).hidden = !matches;
  }
  showAll.hidden = !list.querySelector(".folded:not([hidden])");
  shown.textContent = found < rows.length ? `${found} of ${rows.length} campaigns match.` : "";
}

async function unpack(place) {
  const packed = document.getElementById(`packed-${place}`).content.textContent;
  const bytes = Uint8Array.from(atob(packed), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
}

async function unfold(row) {
  if (details.has(row)) return;
  const detail = Object.assign(document.createElement("tr"), { className: "detail" });
  details.set(row, detail);
  row.after(detail);
  // The markup was escaped when the report was made.
  element(detail, "td", { colspan: row.cells.length }).innerHTML = await unpack(row.dataset.place);
  drawFigures(detail);
}

function toggle(row) {
  if (!details.has(row)) return unfold(row);
  details.get(row).remove();
  details.delete(row);
}

async function goTo(place) {
  const row = list.querySelector(`[data-place="${place}"]`);
  if (row.hidden) [search.value, onlyAttention.checked] = ["", false];
  await unfold(row);
  filter();
  row.scrollIntoView();
}

document.addEventListener("click", (event) => {
  const near = (selector) => event.target.closest(selector);
  if (near(".sortable th[tabindex]")) return sortBy(near("th"));
  showBid(near("[data-bids]"));
  if (!search || !near("[data-place], [data-opens]")) return;
  event.preventDefault();
  if (near("[data-place]")) toggle(near("[data-place]"));
  else goTo(near("[data-opens]").dataset.opens);
});
document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.matches("[tabindex]")) event.target.click();
});

if (search) {
  for (const control of [search, onlyAttention]) control.addEventListener("input", filter);
  showAll.addEventListener("click", () => {
    shownAtMost = Infinity;
    filter();
  });
  filter();
}
drawFigures(document);
