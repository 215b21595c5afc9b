// What the theme lacks: wide tables on a phone, sidebars that behave, downloads from disk, and printing.

const [SQUEEZE_ABOVE, PIN_AT_MOST] = [0.5, 0.62]; // the share of a table's box that its row labels take

// How many leading columns name a table's rows. In a guide's table, whose labels are plain cells, a
// column with gaps only groups the rows, and the first one without a gap tells them apart.
function labelColumns(table) {
  const rows = [...table.tBodies[0].rows];
  const headers = rows[0].querySelectorAll("th").length;
  if (headers) return headers;
  const filled = (_, n) => rows.every((row) => row.cells[n]?.textContent.trim());
  return Math.max(0, [...rows[0].cells].findIndex(filled)) + 1;
}

// The cells of those columns, each with its column.
function rowLabels(table, columns) {
  const labels = [];
  for (const row of table.rows) {
    // A row under a label that spans several has fewer cells, and its first ones are the missing.
    const headers = row.parentNode === table.tHead ? 0 : row.querySelectorAll("th").length;
    let column = headers ? columns - headers : 0;
    for (const cell of row.cells) {
      if (column < columns) labels.push([cell, column]);
      column += cell.colSpan;
    }
  }
  return labels;
}

// Lets a long name break between its parts, as in german_|numeric, and never inside one.
function markJoints(part) {
  const walker = document.createTreeWalker(part, NodeFilter.SHOW_TEXT);
  const texts = [];
  while (walker.nextNode()) texts.push(walker.currentNode);
  for (const text of texts) {
    const pieces = text.data.split(/(?<=[a-z][_./=])(?=\w)|(?<=[a-z]{4})(?=[A-Z]|\(\w)/);
    if (pieces.length > 1) text.replaceWith(...pieces.flatMap((piece) => [document.createElement("wbr"), piece]).slice(1));
  }
}

function fitTable(box) {
  const table = box.querySelector("table");
  const columns = labelColumns(table);
  const labels = rowLabels(table, columns);
  const scrolls = () => box.scrollWidth > box.clientWidth + 1;
  const widthOf = (column) => labels.findLast(([, own]) => own === column)[0].getBoundingClientRect().width;
  const widthFrom = (column) => (column < columns ? widthOf(column) + widthFrom(column + 1) : 0);

  box.classList.remove("edc-scrolls", "edc-squeezed");
  box.classList.toggle("edc-scrolls", scrolls());
  for (const [cell, column] of labels) {
    cell.classList.add("edc-label");
    cell.classList.toggle("edc-label-edge", column + cell.colSpan === columns);
    cell.classList.toggle("edc-short", cell.textContent.length < 6);
  }
  box.classList.toggle("edc-squeezed", scrolls() && widthFrom(0) > SQUEEZE_ABOVE * box.clientWidth);

  // If the labels still leave too little room, the outer ones scroll away.
  let firstPinned = 0;
  while (firstPinned < columns - 1 && widthFrom(firstPinned) > PIN_AT_MOST * box.clientWidth) firstPinned += 1;
  const lefts = Array.from({ length: columns }, (_, column) => widthFrom(firstPinned) - widthFrom(column));
  for (const [cell, column] of labels) cell.style.left = `${lefts[column]}px`;

  box.previousElementSibling.hidden = !scrolls(); // with its labels squeezed, the table may fit
  box.tabIndex = scrolls() ? 0 : -1;
  markMore(box);
}

function markMore(box) {
  box.classList.toggle("edc-more", box.scrollLeft + box.clientWidth < box.scrollWidth - 1);
}

// A browser shows a local file instead of saving it, and lets no page read one. It does run a local
// script, so offline_site.py wraps each source in one, which calls this.
function saveSource(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
}

// A line never breaks between a number and its per cent sign.
function bindPercentSigns(paragraph) {
  for (const text of paragraph.childNodes)
    if (text.data?.includes(" %")) text.data = text.data.replace(/(\d) %/g, "$1\u00a0%");
}

document.addEventListener("DOMContentLoaded", () => {
  document.querySelectorAll("article :is(p, strong, em)").forEach(bindPercentSigns);
  for (const cell of document.querySelectorAll("table.table td"))
    cell.classList.toggle("edc-words", cell.textContent.length > 40);
  document.querySelectorAll("article table :is(td, tbody th):not(:has(.math)), .page-toc .pre").forEach(markJoints);
  const resized = new ResizeObserver((entries) => requestAnimationFrame(() => entries.forEach(({ target }) => fitTable(target))));
  for (const box of document.querySelectorAll(".edc-table, .pst-scrollable-table-container")) {
    if (!box.querySelector("tbody tr")) continue;
    box.insertAdjacentHTML("beforebegin", '<p class="edc-hint" hidden>This table scrolls sideways ⟷</p>');
    box.addEventListener("scroll", () => markMore(box), { passive: true });
    resized.observe(box); // also fires when a folded table is opened
  }
  document.querySelector(".btn-download-source-button")?.addEventListener("click", (event) => {
    event.preventDefault();
    document.head.append(Object.assign(document.createElement("script"), { src: `${event.currentTarget.href}.js` }));
  });
});

// A drawer stays open after a jump within the page, which it then covers.
document.addEventListener("click", ({ target }) => target.closest("dialog a[href^='#']")?.closest("dialog").close());

// The sidebar stands beside the text from 960 pixels on, but up to 991 its button would open it as a drawer.
document.addEventListener("click", (event) => {
  if (!event.target.closest(".primary-toggle") || !matchMedia("(min-width: 960px)").matches) return;
  event.stopPropagation();
  document.getElementById("pst-primary-sidebar").classList.toggle("pst-sidebar-hidden");
}, { capture: true });

// Paper is white, whatever the screen is, and cannot be unfolded. Browsers announce printing in one
// of two ways, or in both.
let onScreen;
function printing(starts) {
  const { dataset } = document.documentElement;
  if (starts && !onScreen) {
    onScreen = { theme: dataset.theme, folded: document.querySelectorAll("article details:not([open])") };
    dataset.theme = "light";
    onScreen.folded.forEach((fold) => (fold.open = true));
  } else if (!starts && onScreen) {
    dataset.theme = onScreen.theme;
    onScreen.folded.forEach((fold) => (fold.open = false));
    onScreen = undefined;
  }
}
addEventListener("beforeprint", () => printing(true));
addEventListener("afterprint", () => printing(false));
matchMedia("print").addEventListener("change", (event) => printing(event.matches));
