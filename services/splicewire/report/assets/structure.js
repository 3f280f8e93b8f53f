// A sketch of an event's two forms, 5' to 3', not to scale.

const TERMINAL_TYPES = ["first_exon", "last_exon", "polya_5"];

/** "101-200,261-400" as half-open spans. */
const spansOf = (text) => (text ? text.split(",").map((span) => span.split("-").map((end, side) => Number(end) + side)) : []);

function structureShapes(event) {
  const segment = [event.start, event.end + 1];
  const forms = [spansOf(event.skipping_introns), spansOf(event.inclusion_introns)];
  const cuts = [-Infinity, ...new Set([...segment, ...forms.flat(2)].sort((a, b) => a - b)), Infinity];
  const within = (piece, [start, end]) => cuts[piece] >= start && cuts[piece + 1] <= end;
  const shapes = forms.flatMap((introns, y) => {
    const spliced = introns.map((intron) => intron.map((cut) => cuts.indexOf(cut)));
    const [first, last] = [Math.min(...spliced.flat()), Math.max(...spliced.flat())];
    const exons = cuts.slice(1).flatMap((_, piece) => {
      const alternative = y === 1 && within(piece, segment);
      // A form with its own first or last exon does not run on to the other form's.
      const beyond = TERMINAL_TYPES.includes(event.type) && spliced.length && (piece < first - 1 || piece > last);
      if (introns.some((intron) => within(piece, intron)) || (beyond && !alternative)) return [];
      const fillcolor = alternative ? COLOURS[1] : "#8a9099";
      return { type: "rect", x0: piece, x1: piece + 1, y0: y - 0.16, y1: y + 0.16, fillcolor, line: { width: 0 } };
    });
    const line = { color: "#566170", width: 1.5 };
    return [...exons, ...spliced.map(([a, b]) => ({ type: "path", path: `M${a},${y}L${(a + b) / 2},${y + 0.32}L${b},${y}`, line }))];
  });
  return { shapes, pieces: cuts.length - 1 };
}

function structureBlock(event, height) {
  const title = "The event's structure";
  if (!event.place) return card({ title, caption: "The PSI table gave no coordinates for this event." });
  const length = `${formatted(event.end - event.start + 1)} nt`;
  const caption = [event.type?.replaceAll("_", " "), event.place, event.strand && `${event.strand} strand`, length].filter(Boolean).join(", ");
  if (!event.inclusion_introns && !event.skipping_introns) {
    return card({ title, caption }, null, element("p", {}, "The PSI table did not say where the flanking introns lie."));
  }
  const { shapes, pieces } = structureShapes(event);
  const range = event.strand === "-" ? [pieces + 0.1, -0.1] : [-0.1, pieces + 0.1];
  const bare = { showgrid: false, showline: false, fixedrange: true };
  const layout = {
    shapes,
    xaxis: { ...bare, range, showticklabels: false },
    yaxis: { ...bare, range: [-0.5, 1.6], tickvals: [0, 1], ticktext: ["Skipped ", "Included "] },
  };
  const x = "5′ to 3′, not to scale. PSI is the share with the orange part.";
  return figureBlock({ title, caption, traces: [], layout, height, x, config: { displayModeBar: false } });
}
