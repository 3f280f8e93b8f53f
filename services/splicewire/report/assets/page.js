// Puts each section's blocks on the page.

/** Put back the lists of names that were written only once. */
function expanded(value, shared) {
  if (Array.isArray(value)) return value.some((one) => one && typeof one === "object") ? value.map((one) => expanded(one, shared)) : value;
  if (value?.constructor !== Object) return value;
  if ("$shared" in value) return shared[value.$shared];
  return Object.fromEntries(Object.entries(value).map(([key, one]) => [key, expanded(one, shared)]));
}

function choiceBlock({ label, options, opens }) {
  const menu = element("select", {}, options.map(([name]) => element("option", {}, name)));
  const content = element("div");
  const block = element("div", { className: "choice wide" }, element("label", {}, label, menu), content);
  menu.onchange = () => refill(content, blocksOf(options[menu.selectedIndex]?.[1] ?? []));
  menu.onchange();
  if (opens) {
    openers[opens] = {
      has: (number) => number >= 1 && number <= options.length,
      open(number) {
        menu.selectedIndex = number - 1;
        menu.onchange();
        block.scrollIntoView();
      },
    };
  }
  return block;
}

const BLOCKS = {
  Text: ({ text, style }) => element("p", { className: `wide ${style}` }, text),
  Table: tableBlock,
  Figure: figureBlock,
  Choice: choiceBlock,
  Widget: ({ name, data }) => widgets[name](data),
};

function blocksOf(blocks) {
  const made = blocks.map((block) => BLOCKS[block.block](block));
  const isHalf = (block) => block && !block.classList.contains("wide");
  // Half-width blocks go in pairs, and one that is left over takes the whole row.
  for (let place = 0; place < made.length; place++) {
    if (isHalf(made[place]) && isHalf(made[place + 1])) place++;
    else made[place].classList.add("wide");
  }
  return element("div", { className: "blocks" }, made);
}

const stored = JSON.parse(document.getElementById("data").textContent);
const { colours: COLOURS, sections } = expanded(stored.content, stored.shared);
sections.forEach((blocks, place) => document.getElementById(`section-${place}`).append(blocksOf(blocks)));
