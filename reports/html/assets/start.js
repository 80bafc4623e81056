// Puts the parts together. Whatever the reader does changes the address, and the page follows that.

class Page {
  constructor() {
    const choose = (change) => this.choose(change);
    this.directory = new Directory();
    this.findings = new Findings(choose);
    this.picture = new Picture(this.directory, choose);
    this.passages = new Passages();
    this.details = new Details(this.findings, () => this.closeDetails());
    this.box = make("input", { type: "search", placeholder: "Search by name, GUID, LID or any text" });
    this.box.setAttribute("aria-label", "Search");
    this.status = make("span", { id: "found" });
    this.status.setAttribute("role", "status");
    byId("search").append(this.box, this.status);

    // One search is one step of Back, however many keys it took.
    this.box.oninput = () => {
      this.choose({ q: this.box.value, node: "", finding: "" }, { replace: this.typing });
      this.typing = true;
      this.reveal();
    };
    this.box.onchange = () => (this.typing = false);
    document.onkeydown = (event) => this.press(event);
    document.onclick = (event) => this.follow(event);
    window.onhashchange = () => this.arrive();
  }

  choose(change, { replace = false } = {}) {
    const choice = { ...this.choice, ...change };
    writeAddress(choice, { replace });
    this.typing = false;
    this.show(choice);
    if (change.node) this.reveal();
  }

  arrive() {
    this.typing = false;
    this.show(readAddress());
    this.reveal({ focus: true });
  }

  show(choice) {
    this.choice = choice;
    if (this.box.value !== choice.q) this.box.value = choice.q;
    const query = Query.parse(choice.q, this.directory);
    const entries = this.findings.show(choice, query);
    const passages = this.passages.show(query);
    const { nodes, exact } = this.directory.search(query);
    const clicked = this.directory.withGuid(choice.node);
    const few = nodes.length === 1 || (exact && nodes.length <= MOST_DESCRIBED);
    this.chosen = clicked ? [clicked] : few ? nodes : [];
    this.picture.mark(nodes, this.chosen);
    this.details.show(this.chosen.length > 0 ? this.chosen : nodes, this.chosen.length > 0);
    this.node = clicked ?? (exact || entries === 0 ? nodes[0] : undefined);
    this.passage = this.passages.firstOfItsOwn ?? (entries === 0 ? this.passages.found[0] : undefined);
    this.status.replaceChildren(...(query.empty ? [] : this.tally(nodes.length, entries, passages)));
    document.documentElement.style.scrollPaddingTop = `${byId("bar").offsetHeight + 10}px`;
  }

  tally(nodes, entries, passages) {
    const link = (id, text) => make("a", { href: `#${id}` }, text);
    const next = { title: "Go to the next", onclick: () => this.passages.reveal() };
    const parts = [
      nodes > 0 && link("fabric", countOf(nodes, "node")),
      entries > 0 && link("findings", countOf(entries, "entry", "entries")),
      passages > 0 && make("button", next, countOf(passages, nodes + entries > 0 ? "other place" : "place")),
    ].filter(Boolean);
    if (parts.length === 0) return [this.findings.filter ? "Nothing matches under this filter." : "Nothing matches."];
    return parts.flatMap((part) => [", ", part]).slice(1);
  }

  // Brings into view what the address is about.
  reveal({ focus = false } = {}) {
    const entry = this.findings.target?.element;
    if (entry) {
      entry.scrollIntoView();
      if (focus) moveFocusTo(entry);
    } else if (this.node) {
      this.node.element.scrollIntoView({ block: "nearest" });
      if (focus) moveFocusTo(this.node.element);
    } else if (this.passage) {
      this.passages.reveal(this.passage);
      if (focus) moveFocusTo(this.passage);
    } else if (this.choice.q.trim() || this.choice.filter || this.choice.finding) {
      byId("findings").scrollIntoView();
    }
  }

  closeDetails() {
    const back = this.chosen[0]?.element ?? this.box;
    this.choose(this.choice.node ? { node: "" } : { q: "" });
    moveFocusTo(back);
  }

  press(event) {
    if (event.target === this.box) {
      if (event.key === "Enter") this.reveal({ focus: true });
    } else if (event.key === "/" && !event.ctrlKey && !event.metaKey) {
      event.preventDefault();
      this.box.focus({ preventScroll: true });
      this.box.select();
    } else if (event.key === "Escape" && !this.details.element.hidden) {
      this.closeDetails();
    }
  }

  // A link to a section keeps the search and the filter.
  follow(event) {
    const address = event.target.closest("a")?.getAttribute("href");
    if (!address || event.ctrlKey || event.metaKey || event.shiftKey) return;
    if (!address.includes("=")) {
      event.preventDefault();
      byId(address.slice(1)).scrollIntoView();
      moveFocusTo(byId(address.slice(1)));
    } else if (address === location.hash) {
      this.reveal({ focus: true });
    }
  }
}

function start() {
  for (const list of all(document, "[data-at-first]")) {
    new Fold(list, Array.from(list.children), Number(list.dataset.atFirst)).show();
  }
  new Page().arrive();
}
