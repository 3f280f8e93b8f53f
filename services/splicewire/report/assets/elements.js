// Small pieces that every script uses. Text reaches the page only as text nodes, never as HTML.

const widgets = {}; // by name: (data) => element
const openers = {}; // by kind of name: { has(name), open(name) }

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat().filter((child) => child !== null && child !== undefined && child !== false));
  return made;
}

const button = (label, onclick, className = "") => element("button", { type: "button", className, onclick }, label);

/** A link where the page can open that name, and else the name alone. */
function linkTo(kind, name) {
  const opener = openers[kind];
  return opener?.has(name) ? button(String(name), () => opener.open(name), "link") : String(name);
}

function card({ title, caption, wide }, tools, ...content) {
  const header = element("header", {}, element("h3", {}, title), tools);
  const explained = caption ? element("p", { className: "caption" }, caption) : null;
  return element("div", { className: wide ? "card wide" : "card" }, header, explained, ...content);
}

const wholeNumbers = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });

function formatted(value) {
  if (value === null || value === undefined || Number.isNaN(value)) return "";
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (typeof value !== "number") return value;
  const size = Math.abs(value);
  if (Number.isInteger(value) || size >= 100) return wholeNumbers.format(value);
  return size < 0.001 ? value.toExponential(1) : String(Number(value.toPrecision(3)));
}

const counted = (number, thing) => `${formatted(number)} ${thing}${number === 1 ? "" : "s"}`;
