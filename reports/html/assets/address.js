// The address holds all that the reader has chosen: #q=leaf2&filter=fail&finding=ID&node=GUID.

const ADDRESS_PARTS = ["q", "filter", "finding", "node"];

function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  return Object.fromEntries(ADDRESS_PARTS.map((part) => [part, given.get(part) ?? ""]));
}

function addressOf(choice) {
  const escaped = (text) => encodeURIComponent(text).replaceAll("%2F", "/");
  const parts = ADDRESS_PARTS.filter((part) => choice[part]);
  return `#${parts.map((part) => `${part}=${escaped(choice[part])}`).join("&")}`;
}

function writeAddress(choice, { replace }) {
  const address = addressOf(choice);
  if (address === addressOf(readAddress())) return;
  if (replace) history.replaceState(null, "", address);
  else history.pushState(null, "", address);
}
