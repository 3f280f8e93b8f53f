// The map of the network. Each zoom redraws it, with as many edges and labels as can be read.

const MAP_HEIGHT = 560;
const MOST_DRAWN_EDGES = 3000;

const edgePath = (edges) => edges.map(({ source: a, target: b }) => `M${a.x},${a.y}L${b.x},${b.y}`).join("");
const edgeShape = (edges, line) => (edges.length ? [{ type: "path", path: edgePath(edges), layer: "below", line }] : []);

function boxAround(discs) {
  const ends = (axis, side) => discs.map((disc) => disc[axis] + side * disc.radius);
  return ["x", "y"].map((axis) => [Math.min(...ends(axis, -1)), Math.max(...ends(axis, 1))]);
}

/** The box widened to the plot's shape, so that discs stay round, and its pixels to one unit. */
function fitted(box, width, margin) {
  const sizes = [width, MAP_HEIGHT];
  const scale = Math.min(...box.map(([low, high], axis) => (sizes[axis] - 2 * margin) / (high - low)));
  const [x, y] = box.map(([low, high], axis) => [-1, 1].map((side) => (low + high + (side * sizes[axis]) / scale) / 2));
  return { x, y, scale };
}

/** Keeps each label that covers no earlier one. */
function uncrowded(labels, scale) {
  const kept = [];
  const height = (label) => label.y * scale + (label.yshift ?? -label.ay);
  const clash = (a, b) =>
    Math.abs(a.x - b.x) * scale < 4.2 * (a.text.length + b.text.length) + 4 && Math.abs(height(a) - height(b)) < (a.ay && b.ay ? 28 : 18);
  for (const label of labels) if (kept.length < 50 && !kept.some((other) => clash(label, other))) kept.push(label);
  return kept.map((label) => ({ showarrow: false, borderpad: 0, ...label }));
}

function mapLabels(catalogue, nodes, chosen, inView, scale) {
  const pointer = { showarrow: true, ax: 0, ay: -20, arrowhead: 6, arrowwidth: 1.2, arrowcolor: "#1c2530" };
  const named = ({ x, y, label }) => ({ x, y, ...pointer, text: label, bgcolor: "rgba(255,255,255,0.92)", font: { size: 11 } });
  const modules = catalogue.discs.map(({ group, x, y, radius }) => {
    const text = group ? `${radius * scale > 30 ? "Module " : ""}${group}` : nodes[0]?.module ? "Small modules" : "";
    return { x, y: y + radius, yshift: 8, text, font: { size: 12, weight: 700 } };
  });
  const genes = nodes.filter((item) => item.isGene);
  const leaders = catalogue.discs.flatMap(({ group }) => (group && genes.find((item) => item.group === group)) || []);
  const regulators = [...leaders, ...genes.slice(0, scale < 12 ? 20 : 200)];
  const events = scale > 28 ? nodes.filter((item) => !item.isGene).map((item) => ({ ...named(item), text: item.gene ?? item.label })) : [];
  const first = chosen ? [{ ...named(chosen), ay: -26, bgcolor: "#1c2530", borderpad: 2, font: { size: 12, color: "white" } }] : [];
  return uncrowded([...first, ...modules, ...regulators.map(named), ...events].filter((label) => label.text && inView(label)), scale);
}

function mapTraces(catalogue, nodes, chosen, scale) {
  const size = Math.min(Math.max(scale, 2.5), 13);
  const trace = (members, marker) => ({
    mode: "markers",
    x: members.map((item) => item.x),
    y: members.map((item) => item.y),
    customdata: members.map((item) => item.number),
    hovertext: members.map((item) => `${item.title}\n${item.isGene ? "regulator" : "event"}${item.module ? `, module ${item.module}` : ""}`),
    hoverinfo: "text",
    marker,
  });
  const looks = [{ size }, { size: Math.min(size + 1.5, 15), symbol: "diamond", line: { color: "#1c2530", width: size > 4 ? 1 : 0.6 } }];
  const traces = [false, true].flatMap((isGene) =>
    catalogue.discs.map(({ group, colour }) =>
      trace(nodes.filter((item) => item.group === group && item.isGene === isGene), { color: colour, ...looks[Number(isGene)] }),
    ),
  );
  const ring = { size: size + 12, symbol: "circle-open", color: "#1c2530", line: { width: 2 } };
  return [...traces, trace(chosen ? [chosen] : [], ring)].filter(({ x }) => x.length);
}

function networkMap(catalogue, onChoose) {
  const [plot, status] = [plotArea(MAP_HEIGHT), element("div", { className: "pages" })];
  const placed = catalogue.items.filter((item) => item.x !== undefined);
  const byStrength = [...catalogue.edges].sort((a, b) => Math.abs(b.partial_correlation) - Math.abs(a.partial_correlation));
  const whole = boxAround(catalogue.discs);
  let [box, margin, chosen, seen] = [whole, 20, null, false];

  function redraw() {
    if (!seen) return null;
    const { x, y, scale } = fitted(box, plot.clientWidth, margin);
    const inView = (point) => point.x > x[0] && point.x < x[1] && point.y > y[0] && point.y < y[1];
    const [nodes, edges] = [placed.filter(inView), byStrength.filter((edge) => inView(edge.source) && inView(edge.target))];
    const own = chosen?.pairs.filter((pair) => pair.isEdge) ?? [];
    const discs = catalogue.discs.map(({ x: across, y: up, radius, colour }) => {
      const corners = { x0: across - radius, x1: across + radius, y0: up - radius, y1: up + radius };
      return { type: "circle", ...corners, fillcolor: colour, opacity: 0.09, line: { width: 0 }, layer: "below" };
    });
    const shapes = [
      ...discs,
      ...edgeShape(edges.slice(0, MOST_DRAWN_EDGES), { color: "rgba(110,120,135,0.3)", width: edges.length > 1000 ? 0.5 : 1 }),
      ...edgeShape(own, { color: "rgba(28,37,48,0.6)", width: own.length > 150 ? 0.4 : own.length > 40 ? 0.7 : 1.3 }),
    ];
    const share = edges.length > MOST_DRAWN_EDGES ? `the strongest ${formatted(MOST_DRAWN_EDGES)} of ` : "";
    status.textContent = `In view: ${counted(nodes.length, "node")} and ${share}${counted(edges.length, "edge")}.`;
    const layout = {
      shapes,
      annotations: mapLabels(catalogue, nodes, chosen, inView, scale),
      showlegend: false,
      margin: { l: 0, r: 0, t: 0, b: 0 },
      xaxis: { visible: false, range: x },
      yaxis: { visible: false, range: y },
    };
    const config = { doubleClick: false, modeBarButtons: [["zoom2d", "pan2d", "zoomIn2d", "zoomOut2d"]] };
    const dragmode = plot.layout?.dragmode ?? "zoom";
    return draw(plot, { traces: mapTraces(catalogue, nodes, chosen, scale), layout: { ...layout, dragmode }, height: MAP_HEIGHT, config });
  }

  function look(at, space) {
    [box, margin] = [at, space];
    redraw();
  }

  const modules = catalogue.discs.filter(({ group }) => group);
  const views = ["Whole network", ...modules.map(({ group }) => `Module ${group}`)];
  const menu = element("select", { ariaLabel: "Zoom to" }, views.map((name) => element("option", {}, name)));
  menu.onchange = () => look(menu.selectedIndex ? boxAround([modules[menu.selectedIndex - 1]]) : whole, 20);
  const reset = () => {
    menu.selectedIndex = 0;
    menu.onchange();
  };

  whenSeen(plot, async () => {
    seen = true;
    await redraw();
    plot.on("plotly_click", ({ points: [point] }) => onChoose(catalogue.items[point.customdata]));
    plot.on("plotly_doubleclick", reset);
    plot.on("plotly_relayout", (change) => {
      if (Object.keys(change).some((key) => key.includes("range"))) look([plot.layout.xaxis.range, plot.layout.yaxis.range], 0);
      else if (change.autosize) redraw();
    });
  });
  const caption = "Diamonds are regulators and dots are events. Click one to see its edges; drag to zoom.";
  const tools = [menu, button("Reset", reset), saveButton(plot, "network")];
  return {
    block: Object.assign(card({ title: "The network", caption }, tools, plot, status), { id: "map" }),
    highlight(item) {
      chosen = item.x === undefined ? null : item;
      const outside = chosen && [chosen.x, chosen.y].some((value, axis) => value < box[axis][0] || value > box[axis][1]);
      return outside ? reset() : redraw();
    },
  };
}
