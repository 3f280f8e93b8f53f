// The explorer: the map, the search box, and the partners of the regulator or event that is chosen.

const LEAST_TARGET_PROBABILITY = 0.1;

const isSupported = (pair) => pair.probability >= LEAST_TARGET_PROBABILITY || pair.isEdge || pair.binding !== undefined;

/** Rows of { pair, partner, indirect }, the likeliest first. */
function partnersOf(catalogue, item) {
  const rowsOf = (node) => node.pairs.map((pair) => ({ pair, partner: pair.source === node ? pair.target : pair.source, indirect: node !== item }));
  let rows = rowsOf(item);
  if (item.isGene) {
    if (item.pairs.some(isSupported)) rows = rows.filter(({ pair }) => isSupported(pair));
    // A regulator can also act through its own splicing.
    const listed = new Set(rows.map(({ partner }) => partner));
    for (const row of catalogue.items.filter((other) => !other.isGene && other.gene === item.label).flatMap(rowsOf)) {
      if (!row.partner.isGene && row.partner.gene !== item.label && !listed.has(row.partner)) rows.push(row);
      listed.add(row.partner);
    }
  }
  const weight = ({ pair, partner, indirect }) =>
    4 * (partner.isGene !== item.isGene) - indirect + 2 * (pair.probability ?? 0) + 0.01 * Math.abs(pair.correlation ?? 0);
  return rows.sort((a, b) => weight(b) - weight(a));
}

function partnerTable(catalogue, item) {
  const rows = partnersOf(catalogue, item);
  const column = (name, value, cell) => ({ name, values: rows.map(value), cell });
  const fixed = (value) => (value === undefined ? null : Number(value.toFixed(2)));
  const open = (row, shown) => () => showEvidence(catalogue, shown.map((place) => rows[place].pair), shown.indexOf(row));
  const remark = ({ indirect, partner }) => (indirect ? "via own event" : item.gene && partner.gene === item.gene ? "same gene" : null);
  const through = (row) => remark(row) && element("span", { className: "mark" }, remark(row));
  const columns = [
    column(item.isGene ? "Target" : "Partner", ({ partner }) => partner.label, (row, shown) => button(rows[row].partner.label, open(row, shown), "link")),
    column("Gene", ({ partner }) => (partner.isGene ? "(regulator)" : (partner.gene ?? null))),
    column("Probability", ({ pair }) => fixed(pair.probability), (row) => rows[row].pair.probability?.toFixed(2)),
    column("Sign", ({ pair }) => ["−", null, "+"][directionOf(pair) + 1]),
    column("Evidence", ({ pair }) => marksOf(pair).map(([, words]) => words).join(", "), (row) => [...markElements(rows[row].pair), through(rows[row])]),
  ];
  const hints = {
    Probability: "That the regulator drives the event",
    Sign: "+ if PSI rises with the regulator (or the two rise together), − if it falls",
    Evidence: `Co-variation: an edge, or a probability of 0.5 or more. Binding: a direct target, or a prior of 0.5 or more. Knock-down: PSI moves by ${LEAST_CHANGE} or more, as predicted.`,
  };
  const kind = item.isGene ? "Regulator" : "Event";
  const title = item.isGene ? `Targets of ${item.label}` : `Partners of ${item.title}`;
  const edges = item.pairs.filter((pair) => pair.isEdge).length;
  const caption = [
    `${kind}${item.module ? ` in module ${item.module}` : ""}, with ${counted(edges, "edge")}.`,
    item.stand_in && `In the network, ${item.stand_in} stands for it.`,
    !rows.some(({ pair }) => marksOf(pair).length) && (rows.length ? "None of these has support: they are only its closest matches." : "Nothing is linked to it."),
    rows.length && "Click a name to see the evidence.",
    !catalogue.complete && "The weakest pairs of this large network are only in edges.tsv and regulation.tsv.",
  ];
  const useful = columns.filter(({ values }) => !values.length || values.some((value) => value !== null));
  return tableBlock({ title, caption: caption.filter(Boolean).join(" "), rows: useful, hints, pageSize: 16 });
}

function connectSearch(catalogue, open) {
  const [box, list] = [document.getElementById("search"), document.getElementById("matches")];
  const pick = (item) => {
    list.hidden = true;
    open(item);
  };
  box.oninput = box.onfocus = () => {
    const found = searchItems(catalogue.items, box.value).slice(0, 10);
    const entries = found.map((item) => button([item.title, element("small", {}, item.isGene ? "regulator" : "event")], () => pick(item)));
    const none = `Nothing by that name ${catalogue.complete ? "passed the filters" : "is in this page"}.`;
    list.replaceChildren(...(entries.length ? entries : [element("p", {}, none)]));
    list.hidden = !box.value.trim();
  };
  box.onkeydown = ({ key }) => {
    if (key === "Enter") list.querySelector("button")?.click();
    if (key === "Escape") list.hidden = true;
  };
  document.addEventListener("click", (click) => box.parentElement.contains(click.target) || (list.hidden = true));
}

widgets.explorer = (data) => {
  const catalogue = readCatalogue(data);
  const details = element("div", { id: "details" });
  const map = catalogue.discs.length ? networkMap(catalogue, choose) : null;
  const block = element("div", { className: "blocks wide explorer" }, map?.block, details);

  function choose(item) {
    details.replaceChildren(partnerTable(catalogue, item));
    map?.highlight(item);
  }

  function open(item) {
    block.scrollIntoView();
    choose(item);
  }

  openers.node = { has: (name) => catalogue.byName.has(name), open: (name) => open(catalogue.byName.get(name)) };
  connectSearch(catalogue, open);
  const busiest = catalogue.items.filter((item) => item.isGene).reduce((a, b) => (b.pairs.length > a.pairs.length ? b : a), catalogue.items[0]);
  choose(catalogue.byName.get(data.first) ?? busiest);
  return block;
};
