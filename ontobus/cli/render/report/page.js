// Focus and search. The focus lives in the address, so links, the keyboard and Back all just work.

const MOST_MATCHES = 12;
const UNKNOWN_MARKS = ["no contract", "broken", "observed"];

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("graph").textContent);
const nodes = new Map(data.nodes.map((node) => [node.id, node]));
const searchWords = () => byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
let focused = null;
let expanded = false;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const linkTo = (node) => element("a", { href: `#${node.id}` }, node.name);

function showDiagram() {
  const lines = [...document.querySelectorAll(".legend :checked")].map((box) => box.value);
  const edges = data.edges.filter((edge) => lines.includes(lineOf(edge)));
  const picture = choosePicture(nodes, edges, focused, expanded);
  const canvas = byId("canvas");
  const nothing = element("p", { className: "empty" }, "There is no flow to draw.");
  canvas.replaceChildren(picture.boxes.size ? draw(picture, canvas.clientWidth - 34, !focused) : nothing);
  byId("caption").textContent = picture.boxes.size ? picture.caption : "";
}

function rightsList(heading, edges) {
  const items = edges.map((edge) => {
    const other = nodes.get(focused.sort === "type" ? edge.skill : edge.type);
    return element("li", { className: edge.state }, linkTo(other), element("small", {}, edge.text));
  });
  return items.length ? [element("h4", {}, heading), element("ul", {}, ...items)] : [];
}

function badges(node) {
  return node.marks.flatMap((mark) => {
    const badge = element("span", { className: "badge" }, mark);
    badge.dataset.word = mark;
    return [" ", badge];
  });
}

function showDetails() {
  byId("details").hidden = byId("focus").hidden = !focused;
  if (!focused) return;
  const isType = focused.sort === "type";
  const own = data.edges.filter((edge) => edge[focused.sort] === focused.id && (isType || edge.state !== "possible"));
  const unknown = data.nodes.filter((node) => node.marks.some((mark) => UNKNOWN_MARKS.includes(mark)));
  const facts = [
    focused.description,
    focused.path && element("code", {}, focused.path),
    focused.records && `Records written: ${focused.records}`,
    isType && unknown.length && `Unknown: ${counted(unknown.length, "skill")} observed, broken or with no contract.`,
  ];
  own.sort(byConcern);
  byId("focus").textContent = `${shortened(focused.name)} ✕`;
  byId("focus").ariaLabel = `Clear the focus on ${focused.name}`;
  byId("details").replaceChildren(
    element("h3", {}, focused.name),
    element("div", {}, ...badges(focused)),
    ...facts.filter(Boolean).map((fact) => element("p", {}, fact)),
    ...rightsList(isType ? "Readers" : "Reads", own.filter(isRead)),
    ...rightsList(isType ? "Writers" : "Writes", own.filter((edge) => !isRead(edge))),
  );
}

const idsOf = (row) => row.dataset.about.split(" ");
const cellTexts = (row) => [...row.cells].map((cell) => cell.textContent);

function isAboutFocus(row) {
  if (idsOf(row).includes(focused.id)) return true;
  // A finding is tied to a file, and names other skills and types only in its words.
  return "mentions" in row.dataset && ` ${row.cells[1].textContent.replace(/[,;:]/g, " ")} `.includes(` ${focused.name} `);
}

function hasWords(row, words) {
  const names = idsOf(row).map((id) => nodes.get(id)?.name ?? "");
  const text = [...cellTexts(row), ...names].join(" ").toLowerCase();
  return words.every((word) => text.includes(word));
}

function filterTables() {
  const words = searchWords();
  for (const section of document.querySelectorAll("[data-filtered]:has(table)")) {
    const rows = [...section.querySelectorAll("tbody tr")];
    for (const row of rows) row.hidden = (focused && !isAboutFocus(row)) || (words.length > 0 && !hasWords(row, words));
    const shown = rows.filter((row) => !row.hidden).length;
    section.querySelector("output").value = (shown < rows.length ? `${shown} of ` : "") + counted(rows.length, "row");
    section.querySelector(".scroll").hidden = !shown;
    section.querySelector(".empty").hidden = shown > 0;
  }
  const matrix = document.querySelector(".matrix");
  if (matrix) fitColumns(matrix);
}

// Empty columns go, and if the rest still don't fit, their headings stand upright.
function fitColumns(matrix) {
  const rows = [...matrix.tBodies[0].rows].filter((row) => !row.hidden);
  const inUse = new Set(rows.flatMap(idsOf));
  for (const link of matrix.tHead.querySelectorAll("a")) {
    const heading = link.parentNode;
    const [id, column] = [link.hash.slice(1), heading.cellIndex];
    for (const row of [heading.parentNode, ...rows]) {
      row.cells[column].hidden = !inUse.has(id);
      row.cells[column].classList.toggle("chosen", id === focused?.id);
    }
  }
  matrix.classList.remove("crowded");
  matrix.classList.toggle("crowded", matrix.offsetWidth > matrix.parentNode.clientWidth + 1);
}

function showMatches() {
  const words = searchWords();
  const holdsAll = (text) => words.every((word) => text.toLowerCase().includes(word));
  const named = data.nodes.filter((node) => holdsAll(node.name)).sort((a, b) => a.name.length - b.name.length);
  const described = data.nodes.filter((node) => !holdsAll(node.name) && holdsAll(`${node.name} ${node.description ?? ""}`));
  const found = [...named, ...described];
  byId("matches").hidden = !words.length;
  byId("matches").replaceChildren(
    found.length ? "Focus on" : "No skill or type matches.",
    ...found.slice(0, MOST_MATCHES).map(linkTo),
    found.length > MOST_MATCHES ? `and ${found.length - MOST_MATCHES} more` : "",
  );
}

function search(text) {
  byId("search").value = text;
  showMatches();
  filterTables();
}

function showAddress() {
  const [id, rest] = location.hash.slice(1).split("/");
  focused = nodes.get(id) ?? null;
  expanded = rest === "all";
  search("");
  showDetails();
  showDiagram();
}

addEventListener("hashchange", () => {
  if (byId(location.hash.slice(1))?.matches("section")) return;
  showAddress();
  scrollTo(0, 0);
  byId("flow-heading").focus({ preventScroll: true });
});
addEventListener("resize", showDiagram);
addEventListener("keydown", (event) => {
  const inSearch = event.target === byId("search");
  if (event.key === "/" && !inSearch && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    byId("search").focus();
  } else if (event.key === "Enter" && inSearch && searchWords().length) {
    byId("matches").querySelector("a")?.click();
  } else if (event.key === "Escape" && byId("search").value) {
    search("");
  } else if (event.key === "Escape" && focused) {
    location.hash = "all";
  }
});
byId("search").addEventListener("input", (event) => search(event.target.value));
byId("matches").addEventListener("click", (event) => event.target.closest("a") && search(""));
document.querySelector(".legend").addEventListener("change", showDiagram);
showAddress();
