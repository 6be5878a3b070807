// What a query matches, in topics and documents alike, and how the matches are marked.

const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;
const WORD = /[\p{L}\p{M}\p{N}]+(?:[+#]+(?![\p{L}\p{N}]))?/gu;
const NO_PLURALS = new Set("aids arms does goods has hers his its lens means news ours this thus was yes".split(" "));
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const wordsOf = (text) => folded(text).match(WORD) ?? [];
const isLetter = (character = " ") => /[\p{L}\p{N}]/u.test(character) && !UNSPACED.test(character);

// A word with its English singular or plural.
function formsOf(word) {
  if (word.length < 2 || NO_PLURALS.has(word) || !/^[a-z]/.test(word)) return [word];
  const endings = [[/([^aeiou])y$/, "$1ies"], [/(.[^aeiou])ies$/, "$1y"], [/(s|x|ch|sh)$/, "$1es"], [/(ss|x|ch|sh)es$/, "$1"], [/(.[^s])s$/, "$1"], [/([^s])$/, "$1s"]];
  return [...new Set([word, ...endings.map((rule) => word.replace(...rule))])].filter((form) => !NO_PLURALS.has(form));
}

// Whether folded text has the word, as a whole one or at least at the start of one.
function holds(text, word, whole) {
  for (let place = text.indexOf(word); place >= 0; place = text.indexOf(word, place + 1)) {
    const after = text[place + word.length];
    if (!isLetter(text[place - 1]) && !(whole && (isLetter(after) || /^[+#]+(?![\p{L}\p{N}])/u.test(text.substr(place + word.length, 4))))) return true;
  }
  return false;
}

// For each word of a query, a function of folded text: 1 if it has the word, less if a word only starts so, or else 0.
// A short word must match whole, or "AI" would find "aim".
function matchersOf(query) {
  return wordsOf(query).map((word) => {
    if (UNSPACED.test(word)) return Object.assign((text) => Number(text.includes(word)), { unspaced: word });
    const forms = formsOf(word);
    return (text) => (forms.some((form) => holds(text, form, true)) ? 1 : word.length > 3 && holds(text, word, false) ? 0.1 : 0);
  });
}

// The text as nodes, with the words that these matchers find marked.
function withMatches(text, matchers) {
  if (!matchers.length) return [text];
  const unspaced = matchers.flatMap((matcher) => matcher.unspaced ?? []);
  if (unspaced.length) return marked(text, unspaced);
  const nodes = [""];
  text.split(new RegExp(`(${WORD.source})`, "u")).forEach((piece, index) => {
    if (index % 2 && matchers.some((matches) => matches(folded(piece)))) nodes.push(element("mark", {}, piece), "");
    else nodes[nodes.length - 1] += piece;
  });
  return nodes;
}

// The text as nodes, with every whole occurrence of these terms marked.
function marked(text, terms) {
  if (!terms.length) return [text];
  const escaped = (term) => term.replace(/[.*+?^${}()|[\]\\/]/g, "\\$&").replace(/ /g, "\\s*");
  const choices = [...terms].sort((a, b) => b.length - a.length).map(escaped).join("|");
  const letter = "[\\p{sc=Latin}\\p{sc=Greek}\\p{sc=Cyrillic}\\p{N}]";
  const pieces = text.split(new RegExp(`(?<!${letter})(${choices})(?!${letter})`, "giu"));
  return pieces.map((piece, index) => (index % 2 ? element("mark", {}, piece) : piece));
}
