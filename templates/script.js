"use strict";
// Conveniences only: the whole report reads the same without this script.
const words = document.body.dataset;
const all = (selector, root = document) => [...root.querySelectorAll(selector)];

function button(text, action) {
  const element = document.createElement("button");
  element.type = "button";
  element.textContent = text;
  element.addEventListener("click", action);
  return element;
}

function sortBy(table, header) {
  const column = header.cellIndex, numeric = header.classList.contains("n");
  const previous = header.getAttribute("aria-sort");
  const descending = previous ? previous === "ascending" : numeric;
  const text = (row) => row.cells[column]?.textContent.trim() ?? "";
  const number = (row) => parseFloat(text(row).replaceAll(",", ""));
  const rows = [...table.tBodies[0].rows].sort((a, b) => {
    if (numeric && (isNaN(number(a)) || isNaN(number(b)))) return isNaN(number(a)) - isNaN(number(b));
    const order = numeric ? number(a) - number(b) : text(a).localeCompare(text(b));
    return descending ? -order : order;
  });
  table.tBodies[0].append(...rows);
  all("[aria-sort]", table).forEach((cell) => cell.removeAttribute("aria-sort"));
  header.setAttribute("aria-sort", descending ? "descending" : "ascending");
}

for (const table of all("table.sortable")) {
  for (const header of all("thead tr:last-child th", table)) {
    const control = button("", () => sortBy(table, header));
    control.append(...header.childNodes);
    header.append(control);
  }
}

const dialog = document.body.appendChild(document.createElement("dialog"));
dialog.setAttribute("aria-label", words.enlarge);
dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());
dialog.addEventListener("close", () => dialog.replaceChildren());
for (const panel of all(".panel:has(.plot)")) {
  const control = button("⤢", () => {
    const copy = document.createElement("div");
    copy.className = "panel";
    copy.append(...all(":scope > :not(button)", panel).map((part) => part.cloneNode(true)));
    dialog.replaceChildren(button(words.close, () => dialog.close()), copy);
    dialog.showModal();
  });
  control.className = "enlarge";
  control.setAttribute("aria-label", `${words.enlarge}: ${panel.querySelector("b").textContent}`);
  panel.append(control);
}

for (const group of all(".layer-switches")) group.hidden = false;
for (const box of all("[data-layer]")) {
  const off = box.dataset.layer === "wrong" ? "hidden" : "none";
  box.addEventListener("change", () =>
    document.body.style.setProperty(`--${box.dataset.layer}`, box.checked ? "" : off));
}

for (const figure of all("figure[data-levels]")) {
  const deepest = Number(figure.dataset.levels), svg = figure.querySelector(".plot");
  const scroller = svg.parentElement, whole = svg.getAttribute("viewBox");
  // A tree that is wider than a phone starts at its root, not at its left edge.
  const centre = () => {
    const root = svg.querySelector(".level0").getBoundingClientRect();
    const frame = scroller.getBoundingClientRect();
    scroller.scrollLeft += (root.left + root.right - frame.left - frame.right) / 2;
  };
  centre();
  figure.closest("details").addEventListener("toggle", centre);
  if (deepest < 2) continue;
  const controls = document.createElement("div");
  controls.className = "levels";
  controls.append(words.levels);
  for (let levels = 1; levels <= deepest; levels++) {
    const control = button(levels, () => {
      for (let depth = 1; depth <= deepest; depth++) {
        all(`.level${depth}`, svg).forEach((part) => (part.style.display = depth > levels ? "none" : ""));
      }
      const box = svg.getBBox(), width = whole.split(" ")[2];
      svg.setAttribute("viewBox", levels === deepest ? whole : `0 0 ${width} ${box.y + box.height + 4}`);
      all("button", controls).forEach((other) => other.setAttribute("aria-pressed", other === control));
    });
    control.setAttribute("aria-pressed", levels === deepest);
    controls.append(control);
  }
  scroller.before(controls);
}

let folded = [];
addEventListener("beforeprint", () => (folded = all("details:not([open])")).forEach((d) => (d.open = true)));
addEventListener("afterprint", () => folded.forEach((d) => (d.open = false)));
