// Search and filters. The page is complete without this script.
"use strict";

const ROWS_AT_FIRST = 8;
const CONSEQUENCES_AT_FIRST = 3;
const controls = document.getElementById("controls");

function add(parent, tag, properties) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

function wordsOf(elements) {
  return Array.from(elements, (element) => element.textContent).join(" ").toLowerCase();
}

const entries = Array.from(document.querySelectorAll("article"), (element) => ({
  element,
  label: element.dataset.label,
  words: wordsOf(element.querySelectorAll("h3, p")),
  rows: Array.from(element.querySelectorAll("tbody tr"), (row) => ({ row, words: wordsOf(row.cells) })),
  more: add(element, "button"),
  open: false,
}));

const nodes = Array.from(document.querySelectorAll(".node"), (element) => ({
  element,
  words: `${element.firstChild.textContent} ${element.dataset.guids}`.toLowerCase(),
}));

const search = add(controls, "input", {
  type: "search",
  placeholder: "Search by name, GUID, check or symptom",
  ariaLabel: "Search",
});

// A label's state is true or false once it is clicked. Until then it follows the search.
const labels = new Map();
for (const { element, label } of entries) {
  if (!labels.has(label)) {
    const button = add(controls, "button", { className: element.dataset.tone });
    const state = { button, routine: element.classList.contains("routine"), chosen: null };
    button.onclick = () => {
      state.chosen = button.ariaPressed !== "true";
      update();
    };
    labels.set(label, state);
  }
}
const status = add(controls, "p", { id: "status", role: "status" });

// Every word must occur. "a | b" finds either.
function matcher(query) {
  const choices = query.toLowerCase().split("|").map((part) => part.split(/\s+/).filter(Boolean));
  const given = choices.filter((words) => words.length > 0);
  return (text) => !given.length || given.some((words) => words.every((word) => text.includes(word)));
}

// A row that starts with an arrow is a consequence of the last row that does not.
function showRows(entry, matches) {
  let found = 0;
  let shown = 0;
  let cause = null;
  let underCause = 0;
  for (const { row, words } of entry.rows) {
    const follows = words.startsWith("↳");
    if (!follows) [cause, underCause] = [row, 0];
    row.hidden = true;
    if (!matches(`${entry.words} ${words}`)) continue;
    found++;
    if (!entry.open && (shown >= ROWS_AT_FIRST || (follows && ++underCause > CONSEQUENCES_AT_FIRST))) continue;
    shown++;
    row.hidden = cause.hidden = false;
  }
  entry.more.hidden = shown === found && !entry.open;
  entry.more.textContent = entry.open ? "Show fewer" : `Show all ${found}`;
  return found > 0 || matches(entry.words);
}

function update() {
  const searching = search.value.trim() !== "";
  const matches = matcher(search.value);
  for (const state of labels.values()) {
    state.on = state.chosen ?? (searching || !state.routine);
    state.count = 0;
  }
  for (const entry of entries) {
    const state = labels.get(entry.label);
    const found = showRows(entry, matches);
    if (found) state.count++;
    entry.element.hidden = !found || !state.on;
  }
  for (const [label, { button, on, count }] of labels) {
    button.textContent = `${label} ${count}`;
    button.ariaPressed = String(on);
  }
  for (const { element, words } of nodes) element.classList.toggle("found", searching && matches(words));
  status.textContent = searching ? "Nothing matches." : "No findings to show.";
  status.hidden = entries.some((entry) => !entry.element.hidden);
}

for (const entry of entries) {
  entry.more.onclick = () => {
    entry.open = !entry.open;
    update();
  };
}

for (const { element } of nodes) {
  element.onclick = () => {
    search.value = element.dataset.guids.split(" ").join(" | ");
    update();
    controls.scrollIntoView();
  };
}

// report.html#q=node17 opens with that search.
search.value = new URLSearchParams(location.hash.slice(1)).get("q") ?? "";
search.oninput = update;
update();
