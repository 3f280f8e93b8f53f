// The evidence for one pair, in a dialog.

const LEAST_CHANGE = 0.05;
const PANEL_HEIGHT = 225;

const directionOf = (pair) => Math.sign(pair.effect ?? pair.correlation ?? 0);

/** Each kind of evidence that a pair has, as [class, words]. */
function marksOf(pair) {
  const marks = [];
  if (pair.isEdge || pair.probability >= 0.5) marks.push(["varies", "co-variation"]);
  if (pair.binding !== undefined) marks.push(["binds", "binding"]);
  else if (pair.prior >= 0.5) marks.push(["binds", "binding (prior)"]);
  if (Math.abs(pair.delta_psi) >= LEAST_CHANGE) {
    // Losing a regulator should undo its effect.
    marks.push(pair.delta_psi * directionOf(pair) > 0 ? ["opposes", "knock-down opposes"] : ["confirms", "knock-down"]);
  }
  return marks;
}

const markElements = (pair) => marksOf(pair).map(([kind, words]) => element("span", { className: `mark ${kind}` }, words));

function factsOf(catalogue, pair, samples) {
  const { source, correlation, partial_correlation: partial, stability, probability, delta_psi: change } = pair;
  const adjusted = catalogue.paper ? "" : " after adjustment";
  const known = (value, sentence) => (value === undefined ? [] : sentence);
  return [
    pair.isEdge ? `Correlation ${correlation.toFixed(2)}${adjusted}, partial ${partial.toFixed(3)}.` : "The network has no edge here.",
    samples,
    known(stability, `The edge is in ${Math.round(100 * stability)}% of resamples.`),
    known(probability, `Probability that ${source.label} drives it: ${probability?.toFixed(2)}.`),
    known(pair.binding, `A bound, direct target with probability ${pair.binding?.toFixed(2)}.`),
    known(pair.prior, `Prior weight ${pair.prior}.`),
    known(change, `Knock-down changes PSI by ${change > 0 ? "+" : ""}${change?.toFixed(2)}.`),
  ].flat().join(" ");
}

function measureOf(catalogue, item) {
  if (!item.isGene) return `PSI, ${item.gene ?? item.label}`;
  return `${item.label} expression${catalogue.paper ? "" : " (log2)"}`;
}

function scatterTraces(catalogue, across, up, imputedToo) {
  const rows = catalogue.samples.map((_, row) => row);
  const measured = (row) => across.measured[row] && up.measured[row];
  const trace = (name, chosen, marker) => ({
    name,
    mode: "markers",
    marker: { size: rows.length > 150 ? 5 : 7, ...marker },
    x: chosen.map((row) => across.values[row]),
    y: chosen.map((row) => up.values[row]),
    text: chosen.map((row) => catalogue.samples[row]),
    hovertemplate: "%{text}\n%{x:.3~r}, %{y:.3~r}",
  });
  const groups = [...new Set(catalogue.groups)];
  const traces = groups.map((group, place) =>
    trace(groups.length > 1 ? group : "measured", rows.filter((row) => measured(row) && catalogue.groups[row] === group), {
      color: COLOURS[place % COLOURS.length],
    }),
  );
  if (imputedToo) traces.push(trace("imputed", rows.filter((row) => !measured(row)), { symbol: "x-thin-open", color: "#1c2530" }));
  return traces.filter(({ x }) => x.length);
}

function courseBlock(catalogue, items, profiles) {
  const colours = [COLOURS[0], COLOURS[5]];
  const traces = profiles.map(({ values, measured }, side) => ({
    x: catalogue.samples,
    y: values,
    yaxis: side ? "y2" : "y",
    mode: catalogue.in_time ? "lines+markers" : "markers",
    line: { width: 1.2 },
    marker: { color: colours[side], size: 5, symbol: measured.map((seen) => (seen ? ["diamond", "circle"][side] : "x-thin-open")) },
    hovertemplate: "%{x}: %{y:.3~r}",
  }));
  const axis = (side) => ({ ...AXIS, color: colours[side], title: { text: measureOf(catalogue, items[side]), standoff: 6, font: { size: 12 } } });
  const layout = {
    showlegend: false,
    shapes: catalogue.dividers,
    xaxis: { showgrid: false, tickfont: { size: 9 }, showticklabels: catalogue.samples.every((name) => name.length <= 10) },
    yaxis: axis(0),
    yaxis2: { ...axis(1), overlaying: "y", side: "right", showgrid: false, tickmode: "auto" },
  };
  const caption = "Crosses are imputed. Hover for a sample's name.";
  return figureBlock({ title: "Across the samples", caption, traces, layout, height: PANEL_HEIGHT });
}

function hostBlock(catalogue, event, profile) {
  const [title, host] = ["PSI against its own gene", catalogue.host(event)];
  if (!host) return card({ title, caption: "This page has no expression for the event's gene." });
  return figureBlock({
    title,
    caption: "A close fit here means that PSI may only follow the gene's expression.",
    traces: scatterTraces(catalogue, host, profile, false),
    x: `${event.gene} expression (log2)`,
    y: "PSI",
    layout: { showlegend: false },
    height: PANEL_HEIGHT,
  });
}

function evidenceBlocks(catalogue, { source, target }, profiles) {
  const structure = target.isGene ? [] : [structureBlock(target, PANEL_HEIGHT - 30)];
  if (profiles.includes(null)) {
    const text = "These profiles were left out to keep the page small. They are in profiles.tsv.";
    return [element("p", { className: "wide warning" }, text), ...structure];
  }
  const scatter = figureBlock({
    title: `${target.isGene ? target.label : "PSI"} against ${source.title}`,
    caption: `Each point is a sample, before any adjustment${catalogue.rounded ? ", rounded to 128 steps" : ""}.`,
    traces: scatterTraces(catalogue, ...profiles, true),
    x: measureOf(catalogue, source),
    y: measureOf(catalogue, target),
    layout: { legend: { x: 1.02, y: 1 } },
    height: PANEL_HEIGHT,
  });
  const host = target.isGene ? [] : [hostBlock(catalogue, target, profiles[1])];
  return [scatter, courseBlock(catalogue, [source, target], profiles), ...structure, ...host];
}

/** Show `pairs[place]`, with buttons to step through the others. */
function showEvidence(catalogue, pairs, place) {
  const dialog = document.getElementById("evidence") ?? document.body.appendChild(element("dialog", { id: "evidence" }));
  dialog.onclick = (click) => click.target === dialog && dialog.close();
  const pair = pairs[place];
  const profiles = [pair.source, pair.target].map(catalogue.profile);
  const both = profiles[0]?.measured.filter((seen, row) => seen && profiles[1]?.measured[row]).length;
  const samples = profiles.includes(null) ? [] : `Both are measured in ${both} of ${catalogue.samples.length} samples.`;
  const step = (label, to) => Object.assign(button(label, () => showEvidence(catalogue, pairs, to)), { disabled: !pairs[to] });
  const tools = [step("Previous", place - 1), step("Next", place + 1), button("Close", () => dialog.close())];
  const heading = element("h2", { className: "grow" }, `${pair.source.title} and ${pair.target.title}`);
  refill(
    dialog,
    element(
      "div",
      {},
      element("div", { className: "bar" }, heading, markElements(pair), tools),
      element("p", { className: "facts" }, factsOf(catalogue, pair, samples)),
      element("div", { className: "blocks" }, evidenceBlocks(catalogue, pair, profiles)),
    ),
  );
  if (!dialog.open) dialog.showModal();
}
