// The list of findings: what a search and a filter leave of it.

const ROWS_AT_FIRST = 8;
const NAMES_AT_FIRST = 6;

const textOf = (elements) => searchable(Array.from(elements, (each) => each.textContent).join(" "));

function searchableFold(list, selector, atFirst) {
  if (!list) return null;
  const fold = new Fold(list, all(list, selector), atFirst);
  for (const item of fold.items) item.text = textOf(item.element.cells ?? [item.element]);
  return fold;
}

class Entry {
  constructor(element) {
    this.element = element;
    this.id = element.id.replace("finding=", "");
    this.label = element.dataset.label;
    this.routine = element.classList.contains("routine");
    this.title = element.querySelector("h3").textContent;
    this.link = element.querySelector(".own-link");
    this.link.setAttribute("aria-label", `Link to ${this.title}`);
    this.head = textOf(all(element, "h3, p, th"));
    this.names = searchableFold(element.querySelector(".names"), "li", NAMES_AT_FIRST);
    this.rows = searchableFold(element.querySelector("table"), "tbody tr", ROWS_AT_FIRST);
    this.allNames = this.names?.items.map((item) => item.text).join(" ") ?? "";
  }

  // Leaves the names and rows that match, or all of them if something else does.
  narrowTo(query) {
    const forNames = query.beyond(this.head);
    const forRows = forNames.beyond(this.allNames);
    const narrow = (fold, rest) => {
      const wanted = (item) => rest.matches(item.text);
      const any = fold?.items.some(wanted) ?? false;
      fold?.show(any ? wanted : undefined);
      return any;
    };
    narrow(this.names, forNames);
    return narrow(this.rows, forRows) || forRows.matches("");
  }

  mentions(node) {
    const has = (text) => node.guids.some((guid) => text.includes(guid));
    return has(this.head) || (this.rows?.items.some((item) => has(item.text)) ?? false);
  }
}

class Findings {
  constructor(choose) {
    this.entries = all(document, "article").map((element) => new Entry(element));
    this.buttons = all(byId("filters"), "button");
    for (const button of this.buttons) {
      button.onclick = () => choose({ filter: button.value === this.filter ? "" : button.value, finding: "" });
    }
    byId("filters").hidden = false;
  }

  // Returns how many entries match. The one that the address names is shown in any case.
  show(choice, query) {
    const pressed = this.buttons.find((button) => button.value === choice.filter) ?? this.buttons[0];
    this.filter = pressed.value;
    for (const button of this.buttons) button.setAttribute("aria-pressed", button === pressed);
    this.target = this.entries.find((entry) => entry.id === choice.finding);
    let shown = 0;
    let filtered = 0;
    for (const entry of this.entries) {
      const found = entry.narrowTo(query);
      const passes = this.filter ? entry.label === this.filter : !entry.routine || !query.empty;
      const on = (found && passes) || entry === this.target;
      entry.element.classList.toggle("off", !on);
      entry.element.classList.toggle("target", entry === this.target);
      entry.link.href = addressOf({ q: choice.q, filter: this.filter, finding: entry.id });
      if (on) shown++;
      else if (found && this.filter && !query.empty) filtered++;
    }
    byId("shown").textContent = this.sentence(choice, query, shown, filtered);
    return shown;
  }

  sentence(choice, query, shown, filtered) {
    if (choice.finding && !this.target) return `This report has no finding "${choice.finding}".`;
    if (filtered > 0) return `The filter hides ${countOf(filtered, "entry", "entries")} that the search found.`;
    if (shown > 0) return this.filter ? `Only "${this.filter}" is shown.` : "";
    return query.empty ? "There are none." : "No finding or case mentions it.";
  }

  about(node) {
    return this.entries.filter((entry) => !entry.routine && entry.mentions(node));
  }
}
