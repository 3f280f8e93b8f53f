// Regulators and events, the pairs among them, and their profiles: the reader of report/catalogue.py's data.

function unpacked(text, Kind) {
  const characters = atob(text);
  const bytes = new Uint8Array(characters.length);
  for (let place = 0; place < bytes.length; place++) bytes[place] = characters.charCodeAt(place);
  return new Kind(bytes.buffer);
}

/** A function from a row's number to its values and whether each was measured; null if the row was left out. */
function rowReader({ low, step, width, values }, length) {
  let codes;
  return (row) => {
    if (!(row < low.length)) return null;
    codes ??= unpacked(values, width === 2 ? Uint16Array : Uint8Array);
    const own = [...codes.subarray(row * length, (row + 1) * length)];
    return { values: own.map((code) => low[row] + step[row] * (code >> 1)), measured: own.map((code) => !(code & 1)) };
  };
}

function readItems(columns) {
  const fields = Object.entries(columns);
  return columns.node.map((name, number) => {
    const item = { number, pairs: [] };
    for (const [field, values] of fields) item[field] = values[number] ?? undefined;
    item.isGene = item.kind === "gene";
    item.place = item.chrom === undefined ? undefined : `${item.chrom}:${item.start}-${item.end}`;
    item.label = item.isGene ? (item.gene ?? name) : name.length > 28 ? (item.place ?? name) : name;
    item.title = item.isGene || !item.gene ? item.label : `${item.gene} ${item.label}`;
    return item;
  });
}

function readPairs(columns, items) {
  const fields = Object.entries(columns).map(([name, { scale, values }]) => [name, scale, unpacked(values, Int16Array)]);
  return Array.from(fields[0][2], (_, row) => {
    const pair = {};
    for (const [name, scale, values] of fields) pair[name] = values[row] === -32768 ? undefined : values[row] / scale;
    pair.source = items[pair.source];
    pair.target = items[pair.target];
    pair.isEdge = pair.correlation !== undefined;
    pair.source.pairs.push(pair);
    pair.target.pairs.push(pair);
    return pair;
  });
}

function readCatalogue(data) {
  const items = readItems(data.items);
  const pairs = readPairs(data.pairs, items);
  // A gene's name leads to its own node, or else to its most central event.
  const byName = new Map(items.map((item) => [item.node, item]));
  for (const item of items) if (item.gene && !byName.has(item.gene)) byName.set(item.gene, item);
  const [profiles, hosts] = [data.profiles, data.hosts].map((rows) => rowReader(rows, data.samples.length));
  return {
    ...data,
    items,
    byName,
    edges: pairs.filter((pair) => pair.isEdge),
    profile: (item) => profiles(item.number),
    host: (item) => (data.hosts.genes.includes(item.gene) ? hosts(data.hosts.genes.indexOf(item.gene)) : null),
    rounded: data.profiles.width === 1,
  };
}

/** Exact names first, then those that start with the text, then those that hold it. */
function searchItems(items, text) {
  const wanted = text.trim().toLowerCase();
  const tiers = [[], [], []];
  for (const item of wanted ? items : []) {
    item.keys ??= [item.node, item.gene, item.place].filter(Boolean).map((key) => key.toLowerCase());
    const tests = [(key) => key === wanted, (key) => key.startsWith(wanted), (key) => key.includes(wanted)];
    tiers[tests.findIndex((test) => item.keys.some(test))]?.push(item);
  }
  return tiers.flat();
}
