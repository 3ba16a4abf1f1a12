// The result as the page holds it: its topics and items, the search over them, and their colours.

const ACCENTED = /[\u00c0-\u024f\u0386-\u03ce\u0401\u0451\u1e00-\u1eff]/g;
const SPACED_LETTER = /[\p{Script=Latin}\p{Script=Cyrillic}\p{Script=Greek}]/u;
const HUES = [210, 25, 150, 320, 50, 265, 185, 355, 95, 235];

export const unpack = (id) => {
  const letters = atob(document.getElementById(id).textContent);
  const bytes = new Uint8Array(letters.length);
  for (let n = 0; n < bytes.length; n++) bytes[n] = letters.charCodeAt(n);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
};

/** Topics linked to their parents and children. One with no name holds what is in none of its siblings. */
export function readTopics() {
  const topics = JSON.parse(document.getElementById("topics").textContent);
  topics.forEach((topic, index) => {
    Object.assign(topic, { index, children: [], parent: topics[topic.parent] });
    if (topic.name) topic.parent?.children.push(topic);
  });
  topics[0].name = "All items";
  return topics;
}

export const lineage = (topic) => topic ? [...lineage(topic.parent), ...(topic.name ? [topic] : [])] : [];

/** Lower case without accents or hyphens, and as long as before, so that a match's place holds in the original. */
export const fold = (text) => text.replace(ACCENTED, (letter) => letter.normalize("NFD")[0]).toLowerCase().replace(/[-\n]/g, " ");

/** A query's words and "quoted phrases". An address is found with or without its scheme. */
export const wordsOf = (query) =>
  [...query.normalize().matchAll(/"([^"]+)"|[^\s"]+/g)]
    .map(([word, phrase]) => fold(phrase ?? word.replace(/^(?:https?:\/\/)?(?:www\.)?(.+?)\/?$/i, "$1")));

/** Where a word begins in folded text, or -1. "art" finds "artist" but not "start". */
export function find(text, word) {
  let at = text.indexOf(word);
  if (!SPACED_LETTER.test(word[0])) return at;
  while (at > 0 && SPACED_LETTER.test(text[at - 1])) at = text.indexOf(word, at + 1);
  return at;
}

/** The passage around the first word that was searched for, or else the first real line of the item's own text. */
export function excerpt(text, words, length) {
  const at = words.map((word) => find(fold(text), word)).find((place) => place >= 0);
  const own = text.split("\f")[0];
  const start = at === undefined ? Math.max(own.search(/^.{80}/m), 0) : text.lastIndexOf(" ", at - 40) + 1;
  const from = at - start > 80 ? at - 40 : start;
  const source = at === undefined ? own : text;
  const passage = source.slice(from, from + length).replace(/\s+/g, " ").trim();
  return (from && at !== undefined ? "…" : "") + passage + (source.length > from + length ? "…" : "");
}

export const tone = (hue, dark) => hue === null ? "#8b949e" : `hsl(${hue} 60% ${dark ? 62 : 45}%)`;

/** A colour for each value and a legend: shades for numbers and dates, and hues for the commonest of anything else. */
export function colourBy(values, dark) {
  const known = values.filter((value) => value !== null && value !== "");
  const counts = new Map();
  for (const value of known) counts.set(value, (counts.get(value) ?? 0) + 1);
  const isOrdered = counts.size > 6 && known.every((value) => typeof value === "number" || /^\d{4}-\d\d/.test(value));
  let legend, pick;
  if (isOrdered) {
    known.sort((a, b) => a < b ? -1 : Number(a > b));
    const starts = [...new Set([0, 1, 2, 3, 4].map((fifth) => known[Math.floor(fifth * known.length / 5)]))];
    legend = starts.map((start, n) => [
      `from ${typeof start === "number" ? start.toLocaleString() : start.slice(0, 10)}`,
      dark ? `hsl(${250 - 50 * n} 65% ${48 + 5 * n}%)` : `hsl(${50 + 50 * n} 65% ${58 - 6 * n}%)`,
    ]);
    pick = (value) => legend[starts.findLastIndex((start) => start <= value)][1];
  } else {
    const commonest = [...counts].sort((a, b) => b[1] - a[1]).slice(0, HUES.length);
    const colours = new Map(commonest.map(([value], n) => [value, tone(HUES[n], dark)]));
    legend = [...colours];
    pick = (value) => colours.get(value) ?? tone(null);
  }
  if (known.length < values.length || (!isOrdered && counts.size > HUES.length)) legend.push(["other", tone(null)]);
  return { legend, colours: values.map((value) => value === null || value === "" ? tone(null) : pick(value)) };
}
