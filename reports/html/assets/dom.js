// Small helpers. Every .js file here goes into the page, and start() runs after them all. The page
// can be read without them.

const byId = (id) => document.getElementById(id);
const all = (parent, selector) => Array.from(parent.querySelectorAll(selector));
const countOf = (count, noun, plural = `${noun}s`) => `${count} ${count === 1 ? noun : plural}`;

// Text from the fabric only ever goes in as text.
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function moveFocusTo(element) {
  if (!element.hasAttribute("tabindex")) element.tabIndex = -1;
  element.focus({ preventScroll: true });
}

// A list or table that shows its first few items, and has a button for the rest. An item of class
// "follows" is a consequence of the last one that is not, and is never shown without it.
class Fold {
  static FOLLOWERS_AT_FIRST = 5;

  constructor(list, elements, atFirst) {
    this.items = elements.map((element) => ({ element, follows: element.classList.contains("follows") }));
    this.atFirst = atFirst;
    this.wanted = () => true;
    this.open = false;
    if (elements.length <= Math.min(atFirst, Fold.FOLLOWERS_AT_FIRST + 1)) return;
    this.button = make("button", { className: "more" });
    this.button.onclick = () => {
      this.open = !this.open;
      this.show(this.wanted);
      this.button.scrollIntoView({ block: "nearest" });
    };
    list.after(this.button);
  }

  show(wanted = () => true) {
    this.wanted = wanted;
    const found = new Set();
    const first = new Set();
    let leader = null;
    for (const item of this.items) {
      if (!item.follows || !leader) leader = { item, wanted: wanted(item), followers: 0 };
      if (!leader.wanted && !wanted(item)) continue;
      found.add(leader.item).add(item);
      if (first.size >= this.atFirst) continue;
      if (!item.follows || leader.followers++ < Fold.FOLLOWERS_AT_FIRST) first.add(leader.item).add(item);
    }
    const shown = this.open ? found : first;
    for (const item of this.items) item.element.classList.toggle("off", !shown.has(item));
    if (!this.button) return;
    this.button.hidden = first.size === found.size;
    this.button.textContent = this.open ? "Show fewer" : `Show all ${found.size}`;
    this.button.setAttribute("aria-expanded", this.open);
  }
}
