// The result as the page holds it: its topics, its items and their flags.

export const byId = (id) => document.getElementById(id);

/** The value in an element that holds compressed JSON, in base 64. */
export function unpack(element) {
  const letters = atob(element.textContent);
  const bytes = new Uint8Array(letters.length);
  for (let n = 0; n < bytes.length; n++) bytes[n] = letters.charCodeAt(n);
  const json = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(json).json();
}

/** The topics, parents first, each linked to its parent and its children. The first holds everything. */
function readTopics() {
  const topics = JSON.parse(byId("topics").textContent);
  for (const topic of topics) {
    topic.children = [];
    topic.parent = topics[topic.parent];
    topic.parent?.children.push(topic);
  }
  return topics;
}

export const topics = readTopics();
export const root = topics[0];

/** A list for each field. Everywhere, an item is known by its position in these lists. */
export const items = await unpack(byId("items"));
export const everyItem = items.id.map((_, item) => item);

/** The source's own columns, as [name, values]. */
export const ownColumns = await Promise.all([...document.querySelectorAll(".column")].map(unpack));

/** For each item, the text to search and then, if that differs, the start of its own text. They are read last. */
export let texts = null;

export async function readTexts() {
  const packed = await unpack(byId("texts"));
  texts = packed.map((versions) => versions.map((text) => text.normalize()));
}

export const titleOf = (item) => items.titles[item][0];
export const topicOf = (item) => topics[items.topic[item]];

/** The topics from the root down to this one. */
export const lineage = (topic) => topic ? [...lineage(topic.parent), topic] : [];

/** A topic's name, where it stands without its parent's. */
export const fullName = (topic) => topic.isRest ? `The rest of ${topic.parent.name}` : topic.name;

/** What the list can be narrowed to, each with the test of an item. */
export const FLAGS = new Map([
  ["near-duplicate", (item) => items.duplicate_of[item] !== null],
  ["misfiled", (item) => items.belongs_in[item] !== null],
  ["off-topic", (item) => items.off_topic[item] && !items.error_page[item]],
  ["error or empty", (item) => items.error_page[item]],
  ["new", (item) => items.change[item] === "new"],
  ["changed", (item) => items.change[item] === "changed"],
]);

export const shortened = (text, length) => text.length > length ? `${text.slice(0, length - 1)}…` : text;
