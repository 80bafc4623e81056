// All the text that is neither a finding nor a node, whichever section it is in. A passage is a row
// of a table, an item of a list, a paragraph, a label or a shape with a title.

const WITHIN_A_PHRASE = "a:not(.hop), b, code, em, i, strong, tspan";
const WITHIN_A_PASSAGE = `${WITHIN_A_PHRASE}, span, td, th, dt, dd, title`;
const NO_PASSAGE = "article, button, #details, #directory, #shown, .on-paper";
const BY_WIDTH = ".when-wide, .when-narrow";

function outside(element, selector) {
  return element.matches(selector) ? outside(element.parentElement, selector) : element;
}

class Passages {
  constructor() {
    this.marked = [];
    this.found = [];
  }

  // A large page has many, so they are read only once somebody searches.
  static read() {
    const texts = new Map();
    const skip = (node) => (node.matches?.(NO_PASSAGE) ? NodeFilter.FILTER_REJECT : NodeFilter.FILTER_ACCEPT);
    const walker = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_ALL, skip);
    for (let node, lastPhrase; (node = walker.nextNode()); ) {
      if (node.nodeType !== Node.TEXT_NODE) continue;
      const phrase = outside(node.parentElement, WITHIN_A_PHRASE);
      const passage = outside(phrase, WITHIN_A_PASSAGE);
      texts.set(passage, `${texts.get(passage) ?? ""}${phrase === lastPhrase ? "" : " "}${node.data}`);
      lastPhrase = phrase;
    }
    return Array.from(texts, ([element, text]) => ({ element, text: searchable(text) }));
  }

  // Marks and unfolds those that match, and returns how many they are.
  show(query) {
    for (const element of this.marked) element.classList.remove("hit", "unfolded");
    this.marked = [];
    this.at = -1;
    const matches = query.empty ? [] : (this.all ??= Passages.read()).filter(({ text }) => query.matches(text));
    // Some figures are there twice, for a wide screen and for a narrow one.
    const unused = new Set(all(document, BY_WIDTH).filter((each) => !each.getClientRects().length));
    this.found = matches.map(({ element }) => element).filter((each) => !unused.has(each.closest(BY_WIDTH)));
    for (const element of this.found.slice(0, MOST_MARKED)) this.mark(element);
    return this.found.length;
  }

  mark(element) {
    element.classList.add("hit");
    for (let around = element; around; around = around.parentElement.closest(".off, details")) {
      if (around.matches("details")) around.open = true;
      around.classList.add("unfolded");
      this.marked.push(around);
    }
  }

  // A table or a figure holds what no finding does, whereas the summary repeats the findings.
  get firstOfItsOwn() {
    return this.found.find((element) => element.closest("table, figure"));
  }

  reveal(element = this.found[(this.at + 1) % this.found.length]) {
    this.at = this.found.indexOf(element);
    this.mark(element);
    element.scrollIntoView({ block: "center" });
    return element;
  }
}
