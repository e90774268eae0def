// Lays a picture out with dagre, and draws it. Names are only ever set as text.

const LONGEST_LABEL = 28;
const SMALLEST_SCALE = 0.75;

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
  const boxWidth = (box) => Math.max(44, widthOf(shortened(box.name), "600 13px"), widthOf(box.note, "11px")) + 28;
  const widest = Math.max(...[...picture.boxes.values()].map(boxWidth));
  const graph = new dagre.graphlib.Graph({ multigraph: true });
  const usual = direction === "LR" ? { nodesep: 22, ranksep: 60 } : { nodesep: 40, ranksep: 44 };
  const spacing = picture.isFan ? { nodesep: 10, ranksep: 150 } : usual;
  graph.setGraph({ rankdir: direction, ...spacing, edgesep: 16, marginx: 8, marginy: 8, acyclicer: "greedy" });
  for (const [key, box] of picture.boxes) {
    const height = picture.isFan && box.centre ? 72 : box.note ? 43 : 30;
    graph.setNode(key, { box, width: picture.isFan ? widest : boxWidth(box), height });
  }
  // dagre stacks a fan from the bottom, and the first arrows matter most.
  for (const [key, arrow] of picture.isFan ? [...picture.arrows].reverse() : picture.arrows) {
    const size = arrow.label ? { width: widthOf(arrow.label, "11px") + 4, height: 12 } : {};
    graph.setEdge(arrow.from, arrow.to, { arrow, weight: arrow.weight, labelpos: "c", ...size }, key);
  }
  dagre.layout(graph);
  attachToSides(graph);
  return graph;
}

// The names of the coordinate that the flow runs along and the one across it, then of those sizes.
const axesOf = (graph) => (graph.graph().rankdir === "LR" ? ["x", "y", "width", "height"] : ["y", "x", "height", "width"]);

// dagre aims each arrow at a box's centre. Spread along the facing side, they stay apart.
function attachToSides(graph) {
  const [along, across, length, breadth] = axesOf(graph);
  const ends = graph.edges().flatMap((edge) => {
    const { points } = graph.edge(edge);
    const end = (key, [point, next, ...beyond], other) => {
      const goal = beyond.length > 1 ? beyond[0] : graph.node(other);
      return { key, point, next, goal, side: Math.sign(next[along] - graph.node(key)[along]) };
    };
    return [end(edge.v, points, edge.w), end(edge.w, [...points].reverse(), edge.v)];
  });
  for (const shared of groupBy(ends, (end) => `${end.key} ${end.side}`).values()) {
    const node = graph.node(shared[0].key);
    const gap = Math.min(along === "x" ? 9 : 18, (node[breadth] * 0.7) / shared.length);
    shared.sort((a, b) => a.goal[across] - b.goal[across] || a.next[across] - b.next[across]);
    shared.forEach(({ point, side }, place) => {
      point[along] = node[along] + side * (node[length] / 2 + 2);
      point[across] = node[across] + (place - (shared.length - 1) / 2) * gap;
    });
  }
}

// Every other point lies in a gap between boxes. Leaving those out gives each bend the whole gap.
function drawArrow({ arrow, points }, along) {
  const stops = points.filter((_, index) => index % 2 === 0);
  const at = ({ x, y }) => `${x},${y}`;
  const bends = stops.slice(1).map((to, index) => {
    const half = { [along]: (stops[index][along] + to[along]) / 2 };
    return `C${at({ ...stops[index], ...half })} ${at({ ...to, ...half })} ${at(to)}`;
  });
  const path = shape("path", {
    class: `edge ${arrow.line}`,
    d: `M${at(stops[0])} ${bends.join(" ")}`,
    "stroke-width": arrow.width ?? 1.6,
    "marker-end": `url(#head-${arrow.line})`,
  });
  const middle = path.getPointAtLength(path.getTotalLength() / 2);
  const label = shape("text", { class: `edge-label ${arrow.line}`, x: middle.x, y: middle.y }, arrow.label ?? "");
  return shape("g", { "data-keys": `${arrow.from} ${arrow.to}` }, shape("title", {}, arrow.title), path, label);
}

function drawBox(key, { box, x, y, width, height }) {
  const corner = { x: x + width / 2 - 3, y: y - height / 2 + 3 };
  const rx = box.classes.includes("type") ? 15 : 5;
  const alarm = box.outside && `${counted(box.outside, "skill")} outside a contract`;
  const link = shape(
    "a",
    { href: box.href, class: ["node", ...box.classes, box.centre ? "centre" : ""].join(" ") },
    shape("title", {}, [box.name, box.note, alarm].filter(Boolean).join(", ")),
    shape("rect", { x: x - width / 2, y: y - height / 2, width, height, rx }),
    shape("text", { class: "name", x, y: box.note ? y - 7 : y }, shortened(box.name)),
    shape("text", { class: "note", x, y: y + 9 }, box.note),
  );
  if (alarm) {
    link.append(shape("circle", { cx: corner.x, cy: corner.y, r: 10 }), shape("text", { class: "alarm", ...corner }, box.outside));
  }
  return shape("g", { "data-key": key }, link);
}

function arrowHead(line) {
  const size = { viewBox: "0 0 8 8", refX: 6, refY: 4, markerWidth: 9, markerHeight: 9 };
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

// dagre's own size leaves out arrows that pass outside all the boxes.
function frameOf(graph) {
  const { width, height } = graph.graph();
  const points = graph.edges().flatMap((edge) => graph.edge(edge).points);
  const span = (axis, size) => {
    const start = Math.min(0, ...points.map((point) => point[axis] - 4));
    return [start, Math.max(size, ...points.map((point) => point[axis] + 4)) - start];
  };
  const [[left, wide], [top, high]] = [span("x", width), span("y", height)];
  return { viewBox: `${left} ${top} ${wide} ${high}`, width: wide, height: high };
}

function draw(picture, room, mayTurn) {
  let graph = layOut(picture, "LR");
  if (mayTurn && graph.graph().width * SMALLEST_SCALE > room) {
    const turned = layOut(picture, "TB");
    if (turned.graph().width < graph.graph().width) graph = turned;
  }
  const { viewBox, width, height } = frameOf(graph);
  const scale = Math.max(SMALLEST_SCALE, Math.min(1, room / width));
  const inOrder = graph.nodes().sort((a, b) => graph.node(a).x - graph.node(b).x || graph.node(a).y - graph.node(b).y);
  const svg = shape(
    "svg",
    { viewBox, width: width * scale, height: height * scale, role: "group", "aria-label": "Flow diagram" },
    shape("defs", {}, ...["used", "unused", "outside"].map(arrowHead)),
    ...graph.edges().map((edge) => drawArrow(graph.edge(edge), axesOf(graph)[0])),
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
