// The nodes of the picture: finding them, and saying where each is.

const MOST_DESCRIBED = 16;
const MOST_LISTED = 60;

const bothMemberships = (key) => [key, `0x${(key ^ 0x8000).toString(16).padStart(4, "0")}`];

// Reads what node_directory.cpp wrote.
class Directory {
  constructor() {
    const { words, nodes } = JSON.parse(byId("directory")?.textContent ?? '{"nodes":[]}');
    this.nodes = nodes.map(([guid, name]) => ({ guid: guid.padStart(16, "0"), name }));
    for (const [index, node] of this.nodes.entries()) {
      node.ports = nodes[index][2].map(([number, link, peer, peerPort, guid, lid, lmc, partitions]) => ({
        number, peerPort, lid, lmc,
        link: words[link],
        peer: this.nodes[peer],
        guid: guid?.padStart(16, "0"),
        partitions: words[partitions],
      }));
      const ends = node.ports.filter((port) => port.guid);
      const name = node.name.toLowerCase();
      node.guids = [node.guid, ...ends.map((port) => port.guid)];
      // A host is "node01 mlx5_0", and a managed switch "MF0;leaf1:MQM8700/U1".
      node.firstWord = name.replace(/^mf0;([^:]*).*/, "$1").split(" ")[0];
      const keys = ends.flatMap((port) => port.partitions.match(/0x\w+/g) ?? []).flatMap(bothMemberships);
      node.text = [name, ...node.guids.map((guid) => `0x${guid}`), ...keys].join(" ");
    }
    for (const element of all(document, ".node")) {
      this.nodes[element.value].element = element;
      this.nodes[element.value].text += ` ${element.textContent.toLowerCase()}`;
    }
  }

  named({ word, identifier, lid }) {
    const holdsLid = (port) => port.lid > 0 && lid >= port.lid && lid < port.lid + 2 ** port.lmc;
    return this.nodes.filter(
      (node) => node.firstWord === word || node.guids.includes(identifier) || (lid && node.ports.some(holdsLid)),
    );
  }

  // The nodes that a search names, or else those that have its words in them.
  search(query) {
    if (query.empty) return { nodes: [], exact: false };
    const found = this.nodes.filter((node) => query.matches(node.text));
    const named = found.filter((node) => query.names(node));
    return named.length > 0 ? { nodes: named, exact: true } : { nodes: found, exact: false };
  }

  withGuid(text) {
    const guid = identifierOf(text.toLowerCase());
    return this.nodes.find((node) => node.guids.includes(guid));
  }
}

class Details {
  constructor(findings, close) {
    this.findings = findings;
    this.close = close;
    this.element = make("aside", { id: "details", hidden: true });
    this.element.setAttribute("aria-label", "Details of the chosen node");
    this.element.setAttribute("aria-live", "polite");
    byId("fabric")?.append(this.element);
  }

  show(nodes, inFull) {
    this.element.hidden = nodes.length === 0;
    const parts = inFull ? nodes.flatMap((node) => this.describe(node)) : this.list(nodes);
    this.element.replaceChildren(make("button", { className: "more", onclick: this.close }, "Close"), ...parts);
    this.element.scrollTop = 0;
  }

  static linkTo(node) {
    return make("a", { href: addressOf({ node: `0x${node.guid}` }) }, node.name);
  }

  list(nodes) {
    const links = nodes.slice(0, MOST_LISTED).map((node) => make("li", {}, Details.linkTo(node)));
    if (nodes.length > MOST_LISTED) links.push(make("li", {}, `and ${nodes.length - MOST_LISTED} more`));
    return [make("h3", {}, `${countOf(nodes.length, "node")} found`), make("ul", { className: "names" }, ...links)];
  }

  describe(node) {
    const marks = node.element.classList;
    const kind = marks.contains("switch") ? "Switch" : "Host";
    const gone = marks.contains("gone") ? " It is gone; this is how it was recorded." : "";
    const mentions = this.findings.about(node).slice(0, MOST_DESCRIBED).map((entry) => {
      const href = addressOf({ q: `0x${node.guid}`, finding: entry.id });
      return make("li", {}, make("a", { href }, entry.title));
    });
    return [
      make("h3", {}, node.name),
      make("p", { className: "note" }, `${kind} with node GUID 0x${node.guid}.${gone}`),
      mentions.length > 0 ? make("ul", {}, ...mentions) : make("p", {}, "No finding names it."),
      Details.tableOf(node.ports, kind === "Host"),
    ];
  }

  static cellsOf(port, ofHost) {
    const unknown = ofHost || port.guid ? "not in this report" : "";
    const lids = port.lmc > 0 ? `${port.lid} to ${port.lid + 2 ** port.lmc - 1}` : `${port.lid || ""}`;
    return {
      Port: [`${port.number}`],
      "Cabled to": port.peer ? [Details.linkTo(port.peer), ` port ${port.peerPort}`] : [ofHost ? unknown : ""],
      Link: [port.link || (port.number > 0 ? unknown : "")],
      LID: [lids],
      "Port GUID": port.guid ? [`0x${port.guid}`] : [],
      Partitions: [port.partitions || unknown],
    };
  }

  static tableOf(ports, ofHost) {
    const rows = ports.map((port) => Details.cellsOf(port, ofHost));
    const lineOf = (row) =>
      Object.entries(row).map(([column, parts]) => {
        const cell = make("td", {}, ...parts.filter(Boolean));
        cell.dataset.of = column;
        return cell;
      });
    const head = Object.keys(rows[0] ?? {}).map((column) => make("th", {}, column));
    const body = rows.map((row) => make("tr", {}, ...lineOf(row)));
    return make("table", {}, make("thead", {}, make("tr", {}, ...head)), make("tbody", {}, ...body));
  }
}
