// Figures: drawn when they come into view, and saved as SVG.

const FONT = { family: "Arial, Helvetica, sans-serif", size: 12, color: "#1c2530" };
const AXIS = { automargin: true, zeroline: false, gridcolor: "#edf0f3", linecolor: "#b8c0ca", title: { standoff: 8 } };

/** plotly reads strings as a kind of HTML. This is the only way in, so every name stays text. */
function asText(value, key) {
  if (typeof value === "string") {
    const text = value.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;").replaceAll("\n", "<br>");
    return key === "hovertemplate" ? `${text}<extra></extra>` : text;
  }
  if (Array.isArray(value)) return value.map((one) => asText(one, key));
  if (value?.constructor !== Object) return value;
  return Object.fromEntries(Object.entries(value).map(([name, one]) => [name, asText(one, name)]));
}

function axisOf(figure, letter) {
  const given = figure.layout?.[`${letter}axis`];
  // Left to guess, plotly would take names like "1" or "2020-01" for numbers and dates.
  const named = figure.traces.some((trace) => typeof trace[letter]?.[0] === "string");
  return { ...AXIS, title: { ...AXIS.title, text: figure[letter] ?? "" }, ...(named && { type: "category" }), ...given };
}

function draw(plot, figure) {
  const layout = {
    font: FONT,
    height: figure.height,
    margin: { l: 10, r: 10, t: 10, b: 10 },
    colorway: COLOURS,
    hovermode: "closest",
    hoverlabel: { font: FONT, bgcolor: "white", align: "left", namelength: -1 },
    legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom", traceorder: "normal" },
    modebar: { orientation: "v" },
    ...figure.layout,
    xaxis: axisOf(figure, "x"),
    yaxis: axisOf(figure, "y"),
  };
  const modeBarButtons = [["zoom2d", "pan2d", "zoomIn2d", "zoomOut2d", "resetScale2d"]];
  const config = { responsive: true, displaylogo: false, showTips: false, modeBarButtons, ...figure.config };
  return Plotly.react(plot, asText(figure.traces), asText(layout), config);
}

const waiting = new WeakMap();
const watcher = new IntersectionObserver(
  (entries) => entries.filter((entry) => entry.isIntersecting).forEach((entry) => waiting.get(entry.target)()),
  { rootMargin: "150px" },
);

function whenSeen(target, act) {
  waiting.set(target, () => {
    watcher.unobserve(target);
    act();
  });
  watcher.observe(target);
}

/** Remove what an element holds. plotly keeps listeners on the window until it is told. */
function refill(parent, ...children) {
  parent.querySelectorAll(".figure").forEach((plot) => {
    watcher.unobserve(plot);
    Plotly.purge(plot);
  });
  parent.replaceChildren(...children);
}

function plotArea(height) {
  const plot = element("div", { className: "figure" });
  plot.style.height = `${height}px`;
  return plot;
}

function saveButton(plot, title) {
  const filename = title.replace(/[^\w.-]+/g, "_").toLowerCase();
  return button("Save SVG", () =>
    Plotly.downloadImage(plot, { format: "svg", filename, width: plot.clientWidth, height: plot.clientHeight }),
  );
}

function figureBlock(figure) {
  const plot = plotArea(figure.height);
  whenSeen(plot, async () => {
    await draw(plot, figure);
    plot.on?.("plotly_click", ({ points: [point] }) => {
      const name = figure.traces[point.curveNumber].customdata?.[point.pointNumber];
      if (openers[figure.opens]?.has(name)) openers[figure.opens].open(name);
    });
  });
  return card(figure, saveButton(plot, figure.title), plot);
}
