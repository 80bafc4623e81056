// What a search means. Every word must occur, and "a | b" finds either. A GUID, a GID or a LID is
// found in any usual spelling, and stands for its whole node.

// The digits of 0x2c90400004d20, H-0002c90400004d20, 2:c904:0:4d20, 00:02:c9:... or fe80::2:c904:0:4d20.
function digitsOf(word) {
  const bare = word.replace(/^(0x|[hsr]-(?=[0-9a-f]{16}$))/, "");
  if (/^[0-9a-f]+$/.test(bare)) return bare.length > 8 || bare !== word ? bare.padStart(16, "0") : null;
  if (/^[0-9a-f]{2}([:-][0-9a-f]{2}){7,}$/.test(bare)) return bare.replace(/[:-]/g, "").slice(-32);
  if (!/^[0-9a-f]{0,4}(:[0-9a-f]{0,4})+$/.test(bare)) return null;
  const [head, tail] = bare.split("::").map((half) => half.split(":").filter(Boolean));
  const zeros = tail ? Array(Math.max(0, 8 - head.length - tail.length)).fill("0") : [];
  return [...head, ...zeros, ...(tail ?? [])].map((group) => group.padStart(4, "0")).join("") || null;
}

// A port's GID stands for its GUID, and a group's for itself.
function identifierOf(word) {
  const digits = digitsOf(word);
  return digits?.length === 32 && !digits.startsWith("ff") ? digits.slice(16) : digits;
}

// Text as a search sees it: in lower case, with each GID also in full.
function searchable(text) {
  const lower = text.toLowerCase();
  const gids = lower.match(/\b[0-9a-f]{1,4}(:[0-9a-f]{0,4}){2,7}/g) ?? [];
  return [lower, ...gids.map(digitsOf)].join(" ");
}

const guidsIn = (text) => text.match(/[0-9a-f]{16}(?![0-9a-f])/g) ?? [];

function lidOf(word) {
  const number = /^(?:lid=)?(0x[0-9a-f]{1,4}|[0-9]{1,5})$/.exec(word);
  return number ? Number(number[1]) : null;
}

// One word: `nodes` are those that it names exactly, and `test` says whether a text has it.
function termOf(word, directory) {
  const identifier = identifierOf(word);
  const lid = lidOf(word);
  const nodes = directory.named({ word, identifier, lid });
  const guids = new Set(nodes.flatMap((node) => node.guids));
  const spellings = [];
  const patterns = [];
  if (lid !== null) patterns.push(new RegExp(`lid[ =](${lid}|0x0*${lid.toString(16)})\\b`));
  else if (identifier) spellings.push(identifier);
  // A short number is in nearly every GUID, and node1 is not node10.
  if (/^[1-9][0-9]{0,2}$/.test(word) || (nodes.length > 0 && /^[\w-]+$/.test(word))) {
    patterns.push(new RegExp(`(^|[^a-z0-9])${word}($|[^a-z0-9])`));
  } else if (!word.startsWith("lid=") || lid === null) {
    spellings.push(word);
  }
  const test = (text) =>
    spellings.some((each) => text.includes(each)) ||
    patterns.some((each) => each.test(text)) ||
    (guids.size > 0 && guidsIn(text).some((guid) => guids.has(guid)));
  return { nodes: new Set(nodes), test };
}

class Query {
  constructor(choices) {
    this.choices = choices;
  }

  static parse(text, directory) {
    const wordsOf = (part) =>
      part
        .replace(/\blid\s*[=:]?\s*(?=[0-9])/g, "lid=")
        .replace(/\b(port|node|m)?_?gu?id\s*[=:]?\s*(?=0x|[0-9a-f]*:|[0-9a-f]{9})/g, "")
        .split(/\s+/)
        .map((word) => word.replace(/^["'(]+|["'),;.:]+$/g, ""))
        .filter(Boolean);
    const choices = text.toLowerCase().split("|").map(wordsOf).filter((words) => words.length > 0);
    return new Query(choices.map((words) => words.map((word) => termOf(word, directory))));
  }

  get empty() {
    return this.choices.length === 0;
  }

  matches(text) {
    return this.empty || this.choices.some((terms) => terms.every((term) => term.test(text)));
  }

  // What is left to find, given that this text is there.
  beyond(text) {
    return new Query(this.choices.map((terms) => terms.filter((term) => !term.test(text))));
  }

  // Whether a word of the search is this node's name, GUID or LID, and not only a part of one.
  names(node) {
    return this.choices.some((terms) => terms.some((term) => term.nodes.has(node)));
  }
}
