// The picture by mouse and by keyboard. In a small one every node is a tab stop. A large one is a
// single stop, and the arrow keys move within it.

const MOST_TAB_STOPS = 100;
// The first letters of a search match nearly every node, and marking them all would slow the typing.
const MOST_MARKED = 1000;

class Picture {
  constructor(directory, choose) {
    this.marked = [];
    const picture = byId("picture");
    if (!picture) return;
    this.buttons = all(picture, ".node");
    this.roving = this.buttons.length > MOST_TAB_STOPS;
    this.stop = this.buttons[0];
    for (const button of this.roving ? [this.stop] : this.buttons) button.tabIndex = 0;

    const help = " Choose a node for its links and partitions. The arrow keys move between nodes." +
      " What is chosen or found gets a blue ring.";
    picture.parentElement.querySelector("figcaption").append(make("span", { id: "keys", className: "on-screen" }, help));
    picture.setAttribute("aria-describedby", "keys");
    picture.onclick = ({ target }) => {
      if (target.matches(".node")) choose({ node: `0x${directory.nodes[target.value].guid}`, finding: "" });
    };
    picture.addEventListener("focusin", ({ target }) => this.moveStopTo(target));
    picture.onkeydown = (event) => this.move(event);
  }

  moveStopTo(button) {
    if (this.roving) this.stop.tabIndex = -1;
    this.stop = button;
    button.tabIndex = 0;
  }

  move(event) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const at = this.buttons.indexOf(event.target);
    const isSwitch = (button) => button.classList.contains("switch");
    const moves = {
      ArrowRight: () => this.buttons[at + 1],
      ArrowLeft: () => this.buttons[at - 1],
      ArrowDown: () => this.buttons.slice(at + 1).find(isSwitch),
      ArrowUp: () => this.buttons.slice(0, at).reverse().find(isSwitch),
      Home: () => this.buttons[0],
      End: () => this.buttons.at(-1),
    };
    if (!(event.key in moves)) return;
    event.preventDefault();
    const next = moves[event.key]();
    next?.focus({ preventScroll: true });
    next?.scrollIntoView({ block: "nearest" });
  }

  mark(matching, chosen) {
    const found = matching.length > MOST_MARKED ? [] : matching;
    for (const node of this.marked) node.element.classList.remove("found", "chosen");
    for (const node of found) node.element.classList.add("found");
    for (const node of chosen) node.element.classList.add("chosen");
    this.marked = [...found, ...chosen];
    if (chosen.length > 0) this.moveStopTo(chosen[0].element);
  }
}
