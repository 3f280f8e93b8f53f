// Tables that sort, filter and turn pages.

const collator = new Intl.Collator("en", { numeric: true });
const isMissing = (value) => value === null || value === undefined || Number.isNaN(value);

/** The rows in the order of a column. Missing values come last either way. */
function sortedRows(rows, values, direction) {
  return [...rows].sort((first, second) => {
    const [a, b] = [values[first], values[second]];
    if (isMissing(a) || isMissing(b)) return isMissing(a) - isMissing(b);
    return direction * (typeof a === "string" ? collator.compare(a, b) : a - b);
  });
}

/** A column that was rounded to two decimals or fewer keeps its zeros, so that its digits line up. */
function formatterOf(values) {
  const numbers = values.filter((value) => typeof value === "number");
  const digits = [0, 1, 2].find((count) => numbers.every((value) => Number(value.toFixed(count)) === value));
  return (value) => (digits && !isMissing(value) ? value.toFixed(digits) : formatted(value));
}

/** `table.rows` lists columns: a `name`, its `values`, and optionally `cell(row, rows)` to show one. */
function tableBlock(table) {
  const { rows: columns, hints = {}, opens = {}, pageSize = 10 } = table;
  const all = (columns[0]?.values ?? []).map((_, row) => row);
  const classes = columns.map(({ values }) => (values.some((value) => typeof value === "number") ? "number" : ""));
  const formats = columns.map(({ values }) => formatterOf(values));
  let [ordered, shown, start, searchable] = [all, all, 0, null];

  const body = element("tbody");
  const position = element("span", { className: "grow" });
  const turn = (pages) => () => show(start + pages * pageSize);
  const [back, forward] = [button("Previous", turn(-1)), button("Next", turn(1))];
  const filter = element("input", { type: "search", placeholder: "Filter", ariaLabel: "Filter", oninput: narrow });

  function cell({ name, values, cell: custom }, row, place) {
    const value = values[row];
    const content = custom ? custom(row, shown) : opens[name] && !isMissing(value) ? linkTo(opens[name], value) : formats[place](value);
    return element("td", { className: classes[place], title: value?.length > 18 ? value : "" }, content);
  }

  function show(first) {
    start = first;
    const page = shown.slice(start, start + pageSize);
    body.replaceChildren(...page.map((row) => element("tr", {}, columns.map((column, place) => cell(column, row, place)))));
    const span = page.length ? `${formatted(start + 1)} to ${formatted(start + page.length)} of ${formatted(shown.length)}` : "No rows";
    const cut = table.total > all.length ? `. All ${formatted(table.total)} are in ${table.file || "the result folder"}.` : "";
    position.textContent = span + cut;
    back.disabled = start === 0;
    forward.disabled = start + pageSize >= shown.length;
    back.hidden = forward.hidden = all.length <= pageSize;
  }

  function narrow() {
    const words = filter.value.toLowerCase().split(/\s+/).filter(Boolean);
    if (words.length) searchable ??= all.map((row) => columns.map(({ values }, place) => formats[place](values[row])).join("\n").toLowerCase());
    shown = ordered.filter((row) => words.every((word) => searchable[row].includes(word)));
    show(0);
  }

  const headings = columns.map(({ name, values }, place) => {
    const heading = element("th", { className: classes[place], ...(Object.hasOwn(hints, name) && hints[name] && { title: hints[name] }) });
    const sort = () => {
      const rising = heading.ariaSort !== "ascending";
      headings.forEach((other) => other.removeAttribute("aria-sort"));
      heading.ariaSort = rising ? "ascending" : "descending";
      ordered = sortedRows(all, values, rising ? 1 : -1);
      narrow();
    };
    heading.append(button(name, sort, "link"));
    return heading;
  });

  // Links can be made only once every section has said what it opens.
  queueMicrotask(() => show(0));
  const grid = element("table", {}, element("thead", {}, element("tr", {}, headings)), body);
  const pages = element("div", { className: "bar pages" }, position, back, forward);
  return card(table, filter, element("div", { className: "scroll" }, grid), pages);
}
