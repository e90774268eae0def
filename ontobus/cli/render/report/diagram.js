// Chooses what the flow diagram shows, and draws it. Names are only ever set as text.
"use strict";

const WHOLE_EDGES = 45; // Past this, a diagram of every skill is a tangle.
const MOST_TYPES = 20;
const MOST_BESIDE_TYPE = 10;
const MOST_BESIDE_SKILL = 3;
const LONGEST_LABEL = 28;
const SMALLEST_SCALE = 0.75;

const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const isRead = (edge) => edge.verb === "reads";
const byConcern = (a, b) => concern(b) - concern(a);
const concern = (edge) => ["possible", "unused", "used", "outside"].indexOf(edge.state);
const lineOf = (edge) => (edge.state === "possible" ? "unused" : edge.state);
const skillCount = (edges) => new Set(edges.map((edge) => edge.skill)).size;

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

// A picture is boxes and arrows. One node can have a box on each side of the focus, so boxes have keys.
class Picture {
  boxes = new Map();
  arrows = new Map();
  caption = "";

  constructor(nodes) {
    this.nodes = nodes;
  }

  box(id, side = "", more = {}) {
    const { name, sort, marks } = this.nodes.get(id);
    const classes = [sort, ...marks.filter((mark) => mark === "sealed" || mark === "observed")];
    if (!this.boxes.has(side + id)) {
      this.boxes.set(side + id, { name, classes, note: marks.join(" · "), href: `#${id}`, ...more });
    }
    return side + id;
  }

  // One box for many skills, with an arrow for each kind of line among them.
  group(key, name, href, edges, typeKey) {
    this.boxes.set(key, { name, classes: ["group"], note: "", href });
    for (const [state, alike] of groupBy(edges, lineOf)) {
      this.join({ verb: isRead(alike[0]) ? "reads" : "writes", state, text: counted(skillCount(alike), "skill") }, key, typeKey);
    }
  }

  join(edge, skillKey, typeKey) {
    const [from, to] = isRead(edge) ? [typeKey, skillKey] : [skillKey, typeKey];
    const label = edge.state === "possible" ? "*" : edge.verb === "updates" ? "updates" : "";
    this.arrow({ from, to, line: lineOf(edge), label, title: edge.text, weight: label ? 1 : 3 });
  }

  arrow(arrow) {
    this.arrows.set(`${arrow.from} ${arrow.to} ${arrow.line}`, arrow);
  }
}

function wholePicture(nodes, edges) {
  const picture = new Picture(nodes);
  const seenFirst = edges.toSorted((a, b) => isRead(a) - isRead(b));
  for (const edge of seenFirst) picture.join(edge, picture.box(edge.skill), picture.box(edge.type));
  picture.caption = "Arrows run from writer to type to reader. Choose a skill or a type to focus on it.";
  return picture;
}

// How many skills read one type and write another, and in what state that way is.
function flowsBetweenTypes(edges) {
  const ways = [];
  for (const own of groupBy(edges, (edge) => edge.skill).values()) {
    for (const read of own.filter(isRead)) {
      for (const write of own.filter((edge) => !isRead(edge) && edge.type !== read.type)) {
        const line = ["outside", "unused", "used"].find((state) => state === read.state || state === write.state);
        ways.push({ from: read.type, to: write.type, skill: read.skill, line });
      }
    }
  }
  return [...groupBy(ways, (way) => `${way.from} ${way.to}`).values()];
}

function typesPicture(nodes, edges) {
  const picture = new Picture(nodes);
  const byType = groupBy(edges, (edge) => edge.type);
  const busiest = [...byType].sort((a, b) => b[1].length - a[1].length).slice(0, MOST_TYPES);
  for (const [id, own] of busiest) {
    const reads = own.filter(isRead);
    const note = `${skillCount(own.filter((edge) => !isRead(edge)))} write · ${skillCount(reads)} read`;
    const outside = skillCount(own.filter((edge) => edge.state === "outside"));
    picture.box(id, "", { note, alarm: outside ? `${outside} outside a contract` : "" });
  }
  const flows = flowsBetweenTypes(edges).sort((a, b) => skillCount(b) - skillCount(a));
  const drawable = flows.filter(([way]) => picture.boxes.has(way.from) && picture.boxes.has(way.to));
  const drawn = drawable.slice(0, Math.ceil(busiest.length * 1.2));
  for (const ways of drawn) {
    // Declared ways share one arrow, so that those outside a contract stand out beside it.
    for (const [isOutside, alike] of groupBy(ways, (way) => way.line === "outside")) {
      const line = isOutside ? "outside" : alike.some((way) => way.line === "used") ? "used" : "unused";
      const count = skillCount(alike);
      picture.arrow({ ...ways[0], line, label: String(count), title: counted(count, "skill"), weight: count });
    }
  }
  const part = (some, all, noun) => (some < all ? `the busiest ${some} of ` : "") + counted(all, noun);
  picture.caption =
    `Each arrow counts the skills that read one type and write another. This shows ` +
    `${part(busiest.length, byType.size, "type")} and ${part(drawn.length, flows.length, "flow")}; ` +
    `choose a type for all its skills.`;
  return picture;
}

function typePicture(nodes, edges, id, expanded) {
  const picture = new Picture(nodes);
  const centre = picture.box(id, "", { centre: true });
  const own = edges.filter((edge) => edge.type === id).sort(byConcern);
  const sides = { writer: own.filter((edge) => !isRead(edge)), reader: own.filter(isRead) };
  for (const [side, itsEdges] of Object.entries(sides)) {
    const skills = [...groupBy(itsEdges, (edge) => edge.skill).values()];
    const shown = expanded || skills.length <= MOST_BESIDE_TYPE + 1 ? skills.length : MOST_BESIDE_TYPE;
    for (const edge of skills.slice(0, shown).flat()) picture.join(edge, picture.box(edge.skill, side), centre);
    if (shown < skills.length) {
      picture.group(side, counted(skills.length - shown, `more ${side}`), `#${id}/all`, skills.slice(shown).flat(), centre);
    }
  }
  picture.caption = `${counted(skillCount(sides.writer), "writer")} on the left, ${counted(skillCount(sides.reader), "reader")} on the right.`;
  return picture;
}

function skillPicture(nodes, edges, id) {
  const picture = new Picture(nodes);
  const centre = picture.box(id, "", { centre: true });
  const byType = groupBy(edges, (edge) => edge.type);
  for (const own of edges.filter((edge) => edge.skill === id && edge.state !== "possible")) {
    const side = isRead(own) ? "writer" : "reader";
    const typeKey = picture.box(own.type, side);
    picture.join(own, centre, typeKey);
    const beyond = byType.get(own.type).filter((edge) => edge.skill !== id && isRead(edge) !== isRead(own));
    if (skillCount(beyond) > MOST_BESIDE_SKILL) {
      picture.group(`group${typeKey}`, counted(skillCount(beyond), side), `#${own.type}`, beyond, typeKey);
    } else {
      for (const edge of beyond) picture.join(edge, picture.box(edge.skill, side), typeKey);
    }
  }
  picture.caption = "What it reads, and from whom, on the left. What it writes, and for whom, on the right.";
  return picture;
}

function choosePicture(nodes, edges, focus, expanded) {
  if (focus) return (focus.sort === "type" ? typePicture : skillPicture)(nodes, edges, focus.id, expanded);
  const named = edges.filter((edge) => edge.state !== "possible");
  return (named.length <= WHOLE_EDGES ? wholePicture : typesPicture)(nodes, named);
}

function shape(tag, attributes = {}, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

function shortened(name) {
  const letters = [...name];
  return letters.length > LONGEST_LABEL ? `${letters.slice(0, LONGEST_LABEL - 1).join("")}…` : name;
}

function layOut(picture, direction) {
  const ruler = document.createElement("canvas").getContext("2d");
  const family = getComputedStyle(document.body).fontFamily;
  const widthOf = (text, font) => ((ruler.font = `${font} ${family}`), ruler.measureText(text).width);
  const graph = new dagre.graphlib.Graph({ multigraph: true });
  const spacing = direction === "LR" ? { nodesep: 10, ranksep: 56 } : { nodesep: 22, ranksep: 40 };
  graph.setGraph({ rankdir: direction, ...spacing, edgesep: 14, marginx: 4, marginy: 4, acyclicer: "greedy" });
  for (const [key, box] of picture.boxes) {
    const notes = [box.note, box.alarm].filter(Boolean);
    const widths = [widthOf(shortened(box.name), "600 13px"), ...notes.map((note) => widthOf(note, "11px"))];
    graph.setNode(key, { box, notes, width: Math.max(44, ...widths) + 28, height: 30 + 13 * notes.length });
  }
  for (const [key, arrow] of picture.arrows) {
    const size = arrow.label ? { width: widthOf(arrow.label, "11px") + 4, height: 12 } : {};
    graph.setEdge(arrow.from, arrow.to, { arrow, weight: arrow.weight, labelpos: "c", ...size }, key);
  }
  dagre.layout(graph);
  return graph;
}

// A curve that follows the layout's points without its corners.
function curve(points) {
  const at = (a, b, share) => `${a.x + (b.x - a.x) * share},${a.y + (b.y - a.y) * share}`;
  const bends = points.slice(1, -1).map((point, index) => {
    const isLast = index === points.length - 3;
    return `Q${at(point, point, 0)} ${at(point, points[index + 2], isLast ? 1 : 0.5)}`;
  });
  return `M${at(points[0], points[0], 0)} ${bends.join(" ")}`;
}

function drawArrow({ arrow, points, x, y }) {
  const path = { class: `edge ${arrow.line}`, d: curve(points), "marker-end": `url(#head-${arrow.line})` };
  const label = arrow.label ? [shape("text", { class: "edge-label", x, y }, arrow.label)] : [];
  return shape("g", { "data-keys": `${arrow.from} ${arrow.to}` }, shape("title", {}, arrow.title), shape("path", path), ...label);
}

function drawBox(key, { box, notes, x, y, width, height }) {
  const top = y - 7 * notes.length;
  const rx = box.classes.includes("type") ? Math.min(height / 2, 20) : 6;
  const link = shape(
    "a",
    { href: box.href, class: ["node", ...box.classes, box.centre ? "centre" : ""].join(" ") },
    shape("title", {}, [box.name, ...notes].join(", ")),
    shape("rect", { x: x - width / 2, y: y - height / 2, width, height, rx }),
    shape("text", { class: "name", x, y: top }, shortened(box.name)),
    ...notes.map((note, line) =>
      shape("text", { class: note === box.alarm ? "note alarm" : "note", x, y: top + 15 + 13 * line }, note),
    ),
  );
  return shape("g", { "data-key": key }, link);
}

function arrowHead(line) {
  const size = { viewBox: "0 0 8 8", refX: 7.5, refY: 4, markerWidth: 8, markerHeight: 8 };
  const marker = { id: `head-${line}`, class: line, orient: "auto", markerUnits: "userSpaceOnUse", ...size };
  return shape("marker", marker, shape("path", { d: "M0,0.5 L8,4 L0,7.5 z" }));
}

// Dims all but one box, its arrows and their other ends.
function trace(svg, key) {
  const near = new Set([key]);
  for (const arrow of svg.querySelectorAll("[data-keys]")) {
    const ends = arrow.dataset.keys.split(" ");
    if (arrow.classList.toggle("near", ends.includes(key))) ends.forEach((end) => near.add(end));
  }
  for (const box of svg.querySelectorAll("[data-key]")) box.classList.toggle("near", near.has(box.dataset.key));
  svg.classList.toggle("tracing", key !== undefined);
}

function draw(picture, room, mayTurn) {
  let graph = layOut(picture, "LR");
  if (mayTurn && graph.graph().width * SMALLEST_SCALE > room) {
    const turned = layOut(picture, "TB");
    if (turned.graph().width < graph.graph().width) graph = turned;
  }
  const { width, height } = graph.graph();
  const scale = Math.max(SMALLEST_SCALE, Math.min(1.15, room / width));
  const inOrder = graph.nodes().sort((a, b) => graph.node(a).x - graph.node(b).x || graph.node(a).y - graph.node(b).y);
  const svg = shape(
    "svg",
    { viewBox: `0 0 ${width} ${height}`, width: width * scale, height: height * scale, role: "group", "aria-label": "Flow diagram" },
    shape("defs", {}, ...["used", "unused", "outside"].map(arrowHead)),
    ...graph.edges().map((edge) => drawArrow(graph.edge(edge))),
    ...inOrder.map((key) => drawBox(key, graph.node(key))),
  );
  const onEnter = (event) => trace(svg, event.target.closest("[data-key]")?.dataset.key);
  const onLeave = () => trace(svg, undefined);
  svg.addEventListener("pointermove", onEnter);
  svg.addEventListener("pointerleave", onLeave);
  // A focus listener on the drawing itself would make it a tab stop.
  for (const link of svg.querySelectorAll("a")) {
    link.addEventListener("focus", onEnter);
    link.addEventListener("blur", onLeave);
  }
  return svg;
}
