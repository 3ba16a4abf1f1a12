// The tree of topics, the list of items and an item's details. The user's text only ever becomes text nodes.
// Each takes `actions`, which has open(topic), inspect(item), toggle(flag), goUp() and showMore().

import { FLAGS, fullName, items, lineage, ownColumns, root, shortened, titleOf, topicOf, topics } from "./data.js";
import { excerpt, find, firstMatch, fold, wordsOf } from "./search.js";
import { tone } from "./colours.js";
import { state } from "./state.js";

const FEW_CLUSTERS = 60; // with no more, the tree shows them all from the start
const hasFewClusters = topics.filter((topic) => topic.isCluster).length <= FEW_CLUSTERS;
const positions = new Map(items.id.map((id, item) => [id, item]));

/** An element. Children that are false or empty are left out. */
export function make(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "onclick") element.onclick = value;
    else if (value !== undefined) element.setAttribute(name, value);
  }
  element.append(...children.filter(Boolean));
  return element;
}

export const positionOf = (id) => positions.get(id) ?? -1;
export const counted = (n) => `${n.toLocaleString("en")} ${n === 1 ? "item" : "items"}`;
export const swatch = (colour) => make("span", { class: "dot", style: `background: ${colour}` });
export const caption = (item, length = 120) => shortened(titleOf(item) || excerpt(item, [], 120) || items.id[item], length);

/** A button that looks like a link. The focus returns to the button with the same key when the page is redrawn. */
const link = (key, text, onclick) => make("button", { class: "link", "data-key": key, onclick }, text);

/** A text as nodes, with the first word that was searched for marked. */
function marked(text) {
  const match = firstMatch(text, wordsOf(state.q));
  if (!match) return [text];
  const [start, end] = match;
  return [text.slice(0, start), make("mark", {}, text.slice(start, end)), text.slice(end)];
}

/** A button for each flag that any of these items has. */
export function flagButtons(members, actions) {
  const buttons = [];
  for (const [flag, isFlagged] of FLAGS) {
    const count = members.filter(isFlagged).length;
    const isOn = state.finding === flag;
    const attributes = { "aria-pressed": isOn, "data-key": flag, onclick: () => actions.toggle(flag) };
    if (count || isOn) buttons.push(make("button", attributes, `${count.toLocaleString("en")} ${flag}`));
  }
  return buttons.length ? buttons : ["Nothing here is flagged as a duplicate, misfiled, off-topic or empty."];
}

/** The tree, unfolded as far as the chosen topic and the chosen item. */
export function tree(chosen, item, isDark, actions) {
  const path = new Set([...lineage(chosen), ...lineage(topicOf(item))]);

  function branch(topic) {
    const isUnfolded = path.has(topic) || (topic.hue === null && hasFewClusters);
    const attributes = {
      "data-key": `topic${topic.id}`,
      "aria-current": topic === chosen,
      "aria-expanded": topic.children.length ? isUnfolded : undefined,
      title: topic.isCluster ? `Cluster ${topic.id}` : undefined,
      onclick: () => actions.open(topic),
    };
    const dot = topic.hue !== null && swatch(tone(topic.hue, isDark));
    const name = make("span", { class: "name" }, topic.name);
    const count = make("span", { class: "count" }, topic.count.toLocaleString("en"));
    const parts = isUnfolded ? topic.children.filter((child) => child.count || path.has(child)) : [];
    const button = make("button", attributes, dot, name, count);
    return make("li", {}, button, parts.length && make("ul", {}, ...parts.map(branch)));
  }
  return make("ul", {}, branch(root));
}

/** The first `length` of a topic's members that match. `members` is null while the search is not ready. */
export function listPanel(topic, members, length, actions) {
  const heading = make("h2", {}, fullName(topic));
  if (!members) return [heading, make("p", { class: "faint", id: "found" }, "Searching…")];
  const words = wordsOf(state.q);
  const [order, merit] = orderOfList(words);
  const summary = [
    counted(members.length),
    (state.q || state.finding) && " found",
    topic.isCluster && ` in cluster ${topic.id}`,
    members.length > 1 && `, ${order} first`,
  ];
  const merits = new Map(members.map((item) => [item, merit(item)]));
  const listed = members.toSorted((a, b) => merits.get(b) - merits.get(a)).slice(0, length);
  const hasMoreElsewhere = state.q && root.count > topic.count;
  return [
    heading,
    make("p", { class: "faint", id: "found" }, ...summary),
    hasMoreElsewhere && make("p", {}, link("all", `${counted(root.count)} in all topics`, () => actions.open(root))),
    make("ul", {}, ...listed.map((item) => entry(item, words, actions))),
    members.length > length && link("more", "Show more", actions.showMore),
  ].filter(Boolean);
}

/** What comes first in the list, and a number for each item that puts it so. Copies come after the rest. */
function orderOfList(words) {
  const typicality = (item) => items.fit[item] - Number(items.duplicate_of[item] !== null);
  const wordsInTitle = (item) => words.filter((word) => find(fold(titleOf(item)), word) >= 0).length;
  const isFault = FLAGS.has(state.finding) && !["new", "changed"].includes(state.finding);
  if (isFault) return ["most certain", (item) => items.certainty[item]];
  if (words.length) return ["titles", (item) => wordsInTitle(item) + typicality(item)];
  return ["most typical", typicality];
}

function entry(item, words, actions) {
  const title = make("button", { "data-key": `item${item}`, onclick: () => actions.inspect(item) }, ...marked(caption(item)));
  const needsExcerpt = titleOf(item) || words.length; // without a title, the caption is the text already
  return make(
    "li",
    {},
    title,
    make("p", { class: "address" }, items.url[item] || items.id[item]),
    needsExcerpt && make("p", {}, ...marked(excerpt(item, words, 160))),
    FLAGS.has(state.finding) && make("p", { class: "reason" }, ...reason(state.finding, item, actions)),
    ...flagsOf(item).map((flag) => make("span", { class: "flag" }, flag)),
  );
}

const flagsOf = (item) => [...FLAGS.keys()].filter((flag) => FLAGS.get(flag)(item));

/** Why an item has a flag, as nodes. */
function reason(flag, item, actions) {
  if (flag === "near-duplicate") {
    const original = positionOf(items.duplicate_of[item]);
    const address = items.url[original] || items.id[original];
    const title = link(`original${item}`, caption(original), () => actions.inspect(original));
    return ["Nearly the same text as ", title, ` (${address}).`];
  }
  const sentences = {
    "misfiled": `It is in ${items.section[item]}, but those most like it are in ${items.belongs_in[item]}.`,
    "off-topic": "It is like no other topic here, and lacks the words that the rest have in common.",
    "error or empty": "It has an error's status, title or notice, or next to nothing in it.",
    "new": "It came with the last update.",
    "changed": "Its text changed in the last update.",
  };
  return [sentences[flag]];
}

/** All that is known of one item. */
export function itemPanel(item, actions) {
  const path = lineage(topicOf(item)).filter((topic) => topic !== root && !topic.isRest);
  const trail = path.flatMap((topic) => [" › ", link(`in${topic.id}`, topic.name, () => actions.open(topic))]);
  const facts = [
    ["Topic", trail.slice(1)],
    ["Why it is here", [whyHere(item, path.find((topic) => topic.isCluster))]],
    ...flagsOf(item).map((flag) => [`Flagged as ${flag}`, reason(flag, item, actions)]),
  ];
  for (const [name, values] of [["Id", items.id], ["Section", items.section], ...ownColumns]) {
    const text = `${values[item] ?? ""}`;
    if (text) facts.push([name, [text]]);
  }
  return [
    make("p", {}, link("back", "← Back to the list", actions.goUp)),
    make("h2", {}, caption(item, 160)),
    make("p", { class: "faint" }, items.url[item]),
    ...outwardLinks(item),
    make("p", {}, ...marked(excerpt(item, wordsOf(state.q), 500))),
    make("dl", {}, ...facts.flatMap(([name, nodes]) => [make("dt", {}, name), make("dd", {}, ...nodes)])),
  ];
}

function whyHere(item, cluster) {
  const runnerUp = items.runner_up[item];
  if (!cluster) return runnerUp ? `It is in no cluster. The nearest is “${runnerUp}”.` : "It is in no cluster.";
  const fit = `Its fit with the rest of “${cluster.name}” is ${items.fit[item].toFixed(2)}, where 1 is the same words`;
  const terms = items.why[item] ? `, most of all through: ${items.why[item]}` : "";
  const rival = runnerUp ? ` The nearest other cluster is “${runnerUp}”.` : "";
  return `${fit}${terms}.${rival}`;
}

/** Only web addresses and the item's own saved file are ever linked. */
function outwardLinks(item) {
  const anchor = (href, text) => make("a", { href, target: "_blank", rel: "noopener" }, text);
  const url = items.url[item].replace(/^(?=www\.|[\w.-]+\.[a-z]{2,}\/)/i, "https://");
  const [saved, savedBefore] = savedFile(item);
  const anchors = make(
    "p",
    {},
    /^https?:\/\/[^\s/]/i.test(url) && anchor(url, "Live page"),
    saved && anchor(saved, "Saved file"),
    savedBefore && anchor(savedBefore, "At its old place"),
  );
  let note = "";
  if (savedBefore) note = "This report has moved. If the saved pages stayed behind, they are at their old place.";
  if (items.file[item] && !saved) note = "The saved file cannot be opened from here: originals.js, which says where it is, is not beside this report.";
  return [anchors, make("p", { class: "faint" }, note)];
}

/**
 * The address of an item's saved file. If the report has moved, the file is taken to have moved with it, as when the
 * folder that holds both is renamed; its old address then comes second.
 */
function savedFile(item) {
  const { folders, report } = globalThis.originals ?? {};
  const folder = folders?.findLast(([firstItem]) => firstItem <= item)?.[1];
  if (!items.file[item] || !folder?.startsWith("file:")) return [];
  const before = new URL(`${folder}/${items.file[item].split("/").map(encodeURIComponent).join("/")}`);
  const reportBefore = new URL(report);
  const hasMoved = unescape(reportBefore.pathname) !== unescape(location.pathname);
  if (!hasMoved) return [before.href];
  const now = new URL(relativePath(reportBefore.pathname, before.pathname), location.href);
  return now.href === before.href ? [before.href] : [now.href, before.href];
}

/** The way from one file to another, such as ../pages/a.html. */
function relativePath(from, to) {
  const fromFolders = from.split("/").slice(0, -1);
  const toParts = to.split("/");
  let shared = 0;
  while (shared < fromFolders.length && fromFolders[shared] === toParts[shared]) shared++;
  return `./${"../".repeat(fromFolders.length - shared)}${toParts.slice(shared).join("/")}`;
}
