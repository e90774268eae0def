// Chooses what the flow diagram shows.
"use strict";

const WHOLE_EDGES = 45; // Past this, a diagram of every skill is a tangle.
const MOST_TYPES = 20;
const MOST_BESIDE_TYPE = 10;
const MOST_BESIDE_SKILL = 3;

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
  isFan = false;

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
      const verb = isRead(alike[0]) ? "reads" : "writes";
      this.join({ verb, state, text: counted(skillCount(alike), "skill") }, key, typeKey);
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
  for (const edge of edges) picture.join(edge, picture.box(edge.skill), picture.box(edge.type));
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
    picture.box(id, "", { note, outside });
  }
  const flows = flowsBetweenTypes(edges).sort((a, b) => skillCount(b) - skillCount(a));
  const drawable = flows.filter(([way]) => picture.boxes.has(way.from) && picture.boxes.has(way.to));
  // Each type gets its busiest flow, or one that has some would look cut off.
  const firsts = busiest.map(([id]) => drawable.find(([way]) => way.from === id || way.to === id));
  const drawn = [...new Set([...firsts.filter(Boolean), ...drawable])].slice(0, Math.ceil(busiest.length * 1.2));
  for (const ways of drawn) {
    // Declared ways share one arrow, so that those outside a contract stand out beside it.
    for (const [isOutside, alike] of groupBy(ways, (way) => way.line === "outside")) {
      const line = isOutside ? "outside" : alike.some((way) => way.line === "used") ? "used" : "unused";
      const count = skillCount(alike);
      const title = `${nodes.get(ways[0].from).name} to ${nodes.get(ways[0].to).name}: ${counted(count, "skill")}`;
      picture.arrow({ ...ways[0], line, title, weight: count, width: 1 + (2.2 * count) / skillCount(flows[0]) });
    }
  }
  const part = (some, all, noun) => (some < all ? `${some} of ` : "") + counted(all, noun);
  picture.caption =
    `${part(busiest.length, byType.size, "type")}, ${part(drawn.length, flows.length, "flow")}. ` +
    "A thicker arrow is more skills that read one type and write the next. Choose a type to see its skills.";
  return picture;
}

function typePicture(nodes, edges, id, expanded) {
  const picture = new Picture(nodes);
  const centre = picture.box(id, "", { centre: true });
  const own = edges.filter((edge) => edge.type === id).sort(byConcern);
  picture.isFan = true;
  const sides = { writer: own.filter((edge) => !isRead(edge)), reader: own.filter(isRead) };
  for (const [side, itsEdges] of Object.entries(sides)) {
    const skills = [...groupBy(itsEdges, (edge) => edge.skill).values()];
    const shown = expanded || skills.length <= MOST_BESIDE_TYPE + 1 ? skills.length : MOST_BESIDE_TYPE;
    for (const edge of skills.slice(0, shown).flat()) picture.join(edge, picture.box(edge.skill, side), centre);
    if (shown < skills.length) {
      const rest = skills.slice(shown);
      picture.group(side, counted(rest.length, `more ${side}`), `#${id}/all`, rest.flat(), centre);
    }
  }
  const [writers, readers] = Object.keys(sides).map((side) => counted(skillCount(sides[side]), side));
  picture.caption = `${writers} on the left, ${readers} on the right.`;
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
