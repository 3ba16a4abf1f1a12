// The search: which items have a query's words, and where in a text they are.

import { byId, everyItem, items, ownColumns, texts } from "./data.js";

const SPACED_LETTER = /[\p{Script=Latin}\p{Script=Cyrillic}\p{Script=Greek}]/u;
const LEAD = 40; // characters of an excerpt before the word that was found

/** Characters that the search takes for others: letters with a stroke, typographers' marks, traditional Chinese. */
const PLAIN = new Map();
for (const [fancy, plain] of [
  ["łøđħıς", "lodhiσ"],
  ["‘’ʼ´`“”„«»", `'''''"""""`],
  ["-‐‑–—\n\u00a0", "       "],
  JSON.parse(byId("plain-characters").textContent),
]) {
  for (let n = 0; n < fancy.length; n++) PLAIN.set(fancy[n], plain[n]);
}

/** One character without its accent or stroke, in lower case. */
function plainCharacter(character) {
  if (!PLAIN.has(character)) {
    const bare = SPACED_LETTER.test(character) ? character.normalize("NFD")[0].toLowerCase() : character;
    PLAIN.set(character, PLAIN.get(bare) ?? bare);
  }
  return PLAIN.get(character);
}

/** Text as the search compares it. It is as long as before, so that a match's place holds in the original. */
export const fold = (text) => text.replace(/[-\n`\u0080-\uffff]/g, plainCharacter).toLowerCase();

/** A query's words and "quoted phrases", folded, without the punctuation around them or an address's scheme. */
export function wordsOf(query) {
  const straight = query.normalize().replace(/[“”„«»]/g, '"');
  const words = [];
  for (const [word, phrase] of straight.matchAll(/"([^"]+)"|[^\s"，、]+/g)) {
    const folded = fold(phrase ?? word.replace(/^(https?:\/\/)?(www\.)?/i, ""));
    words.push(folded.replace(/^[\s,;'(¿¡]+|[\s,;:.!?')/。？！]+$/g, ""));
  }
  return words.filter(Boolean);
}

/** Where a word begins in folded text, or -1. "art" finds "artist" but not "start". */
export function find(folded, word) {
  let at = folded.indexOf(word);
  if (!SPACED_LETTER.test(word[0])) return at;
  while (at > 0 && SPACED_LETTER.test(folded[at - 1])) at = folded.indexOf(word, at + 1);
  return at;
}

/** The [start, end] in a text of the first of these words that it has, or null. */
export function firstMatch(text, words) {
  const folded = words.length ? fold(text) : "";
  for (const word of words) {
    const start = find(folded, word);
    if (start >= 0) return [start, start + word.length];
  }
  return null;
}

let searchable = null; // for each item, all that is searched, folded
let lastSearch = { query: "", found: everyItem };

/** The items that have every word of the query, or null while the texts are still being read. */
export function search(query) {
  if (query === lastSearch.query) return lastSearch.found;
  if (!texts) return null;
  searchable ??= everyItem.map(searchableText);
  const words = wordsOf(query);
  const found = everyItem.filter((item) => words.every((word) => find(searchable[item], word) >= 0));
  lastSearch = { query, found };
  return found;
}

function searchableText(item) {
  const cells = ownColumns.map(([, values]) => values[item]);
  const fields = [...items.titles[item], items.id[item], items.url[item], ...cells];
  return fold(`${fields.join("\t").normalize()}\t${texts[item][0]}`);
}

/** The passage around the first word that was searched for, or else the start of the item's first paragraph. */
export function excerpt(item, words, length) {
  if (!texts) return "";
  const ownFirst = texts[item].toReversed();
  for (const text of ownFirst) {
    const match = firstMatch(text, words);
    if (!match) continue;
    const earliest = Math.max(match[0] - LEAD, 0);
    const space = text.slice(earliest, match[0]).search(/\s/);
    return earliest ? `…${passage(text, earliest + space + 1, length)}` : passage(text, 0, length);
  }
  const firstParagraph = ownFirst[0].search(/^.{80}/m);
  return passage(ownFirst[0], Math.max(firstParagraph, 0), length);
}

function passage(text, start, length) {
  const words = text.slice(start, start + length).replace(/\s+/g, " ").trim();
  return text.length > start + length ? `${words}…` : words;
}
