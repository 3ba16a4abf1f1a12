// The page: one state, kept in the address, from which the map, the tree and the list are all drawn.
// The user's text only ever becomes text nodes.

import { colourBy, excerpt, find, fold, lineage, readTopics, tone, unpack, wordsOf } from "./data.js";
import { TopicMap } from "./map.js";

const LISTED = 40;
const $ = (id) => document.getElementById(id);
const topics = readTopics(), items = await unpack("items"), everyItem = items.id.map((_, n) => n);
const darkness = matchMedia("(prefers-color-scheme: dark)");
const columns = new Map([["section", items.section], ["fit", items.fit], ...items.columns]);
const FINDINGS = {
  "near-duplicate": (n) => items.duplicate_of[n] !== null && `Nearly the same text as ${items.duplicate_of[n]}.`,
  "misfiled": (n) => items.belongs_in[n] && `It is in ${items.section[n]}, but those most like it are in ${items.belongs_in[n]}.`,
  "off-topic": (n) => items.off_topic[n] && !items.error_page[n] && "It has little in common with the rest.",
  "error or empty": (n) => items.error_page[n] && "It holds only an error's notice, or next to nothing.",
};
let state, listed, timer;
let texts = null, searchable = null; // until they are unpacked
let found = { q: "", members: everyItem };

function make(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "onclick") element.onclick = value;
    else if (value !== undefined) element.setAttribute(name, value);
  }
  element.append(...children.filter((child) => child));
  return element;
}
const counted = (n) => `${n.toLocaleString("en")} item${n === 1 ? "" : "s"}`;
const swatch = (colour) => make("span", { class: "dot", style: `background: ${colour}` });
const chosen = () => topics.find((topic) => topic.parent && topic.name && `${topic.id}` === state.topic) ?? topics[0];
const keyOf = (topic) => topic.parent ? `${topic.id}` : "";
const homeOf = (n) => lineage(topics[items.topic[n]]);

function caption(n, length = 120) {
  const text = items.title[n] || excerpt(texts?.[n] ?? "", [], 120) || items.id[n];
  return text.length > length ? `${text.slice(0, length - 1)}…` : text;
}

function marked(text) {
  const [at, word] = wordsOf(state.q).map((word) => [find(fold(text), word), word]).find(([at]) => at >= 0) ?? [];
  return word ? [text.slice(0, at), make("mark", {}, text.slice(at, at + word.length)), text.slice(at + word.length)] : [text];
}

function search() {
  if (found.q === state.q || (state.q && !searchable)) return found.members;
  const words = wordsOf(state.q);
  found = { q: state.q, members: everyItem.filter((n) => words.every((word) => find(searchable[n], word) >= 0)) };
  return found.members;
}

function remember(isNewStep) {
  const hash = `#${new URLSearchParams(Object.entries(state).filter(([, value]) => value))}`;
  if (location.protocol !== "about:") history[isNewStep ? "pushState" : "replaceState"](null, "", hash);
}

function go(changes, isNewStep = true) {
  clearTimeout(timer);
  state = { ...state, item: "", ...changes };
  listed = LISTED;
  remember(isNewStep);
  show("view" in changes);
  $("panel").scrollTop = 0;
}
const open = (topic) => go({ topic: keyOf(topic), view: "" });
const inspect = (n) => go({ item: items.id[n] });
const goUp = () => state.item ? go({}) : open(chosen().parent ?? topics[0]);

function restore() {
  const saved = new URLSearchParams(location.hash.slice(1));
  state = Object.fromEntries(["q", "topic", "item", "finding", "colour", "view"].map((key) => [key, saved.get(key) ?? ""]));
  [$("search").value, $("colour").value, listed] = [state.q, state.colour, LISTED];
  show(true);
}

function show(isMoved) {
  const focused = document.activeElement.dataset.key, topic = chosen(), item = state.item ? items.id.indexOf(state.item) : -1;
  const searched = search(), matches = Object.hasOwn(FINDINGS, state.finding) ? searched.filter(FINDINGS[state.finding]) : searched;
  for (const each of topics) Object.assign(each, { count: 0, isChosen: each === topic || Boolean(each.parent?.isChosen) });
  for (const n of matches) topics[items.topic[n]].count++;
  for (const each of topics.slice(1).reverse()) each.parent.count += each.count;
  const isInside = (n) => topics[items.topic[n]].isChosen;

  document.body.classList.toggle("reading", Boolean(state.q || state.finding || state.item));
  showFindings(searched.filter(isInside));
  $("tree").replaceChildren(make("ul", {}, branch(topics[0], lineage(topic), item >= 0 ? homeOf(item) : [])));
  $("panel").replaceChildren(...(item >= 0 ? itemPanel(item) : listPanel(topic, matches.filter(isInside))).filter(Boolean));
  $("status").textContent = item >= 0 ? caption(item) : `${topic.name}, ${counted(topic.count)}`;
  showMap(topic, item, matches, isMoved);
  $("tree").querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest", container: "nearest" });
  if (focused) {
    const heir = document.querySelector(`[data-key="${focused}"]`) ?? $("panel").querySelector("[data-key]") ?? $("map");
    heir.focus({ preventScroll: true });
  }
}

function showMap(topic, item, matches, isMoved) {
  const dark = darkness.matches, isByCluster = !columns.has(state.colour), tones = topics.map((each) => tone(each.hue, dark));
  const { colours, legend } = isByCluster
    ? { colours: items.topic.map((index) => tones[index]), legend: [] }
    : colourBy(columns.get(state.colour), dark);
  $("legend").replaceChildren(...legend.map(([name, colour]) => make("div", {}, swatch(colour), `${name}`.slice(0, 40))));
  map.draw({ topic, item, matches, byColour: Map.groupBy(matches, (n) => colours[n]), isByCluster, dark, caption });
  const [x, y, k] = state.view.split("_").map(Number);
  if (isMoved) map.fly(k > 0 && Number.isFinite(x + y + k) ? { x, y, k } : map.around(topic));
}

function showFindings(members) {
  const buttons = Object.entries(FINDINGS).map(([name, test]) => {
    const n = members.filter(test).length, isOn = state.finding === name;
    const attributes = { "aria-pressed": isOn, "data-key": name, onclick: () => go({ finding: isOn ? "" : name }) };
    return (n || isOn) && make("button", attributes, `${n.toLocaleString("en")} ${name}`);
  }).filter(Boolean);
  $("findings").replaceChildren(...(buttons.length ? buttons : ["Nothing here is flagged as a duplicate, misfiled, off-topic or empty."]));
}

/** A topic in the tree. It is unfolded if it leads to what is chosen, or to the clusters of a small result. */
function branch(topic, path, itemPath) {
  const isOpen = path.includes(topic) || itemPath.includes(topic) || (topic.hue === null && isSmall);
  const attributes = {
    "data-key": `topic${topic.index}`,
    "aria-current": topic === path.at(-1),
    "aria-expanded": topic.children.length ? isOpen : undefined,
    title: topic.cluster ? `Cluster ${topic.id}` : undefined,
    onclick: () => open(topic),
  };
  const count = make("span", { class: "count" }, topic.count.toLocaleString("en"));
  const dot = topic.hue !== null && swatch(tone(topic.hue, darkness.matches));
  const inner = isOpen ? topic.children.filter((child) => child.count || path.includes(child)) : [];
  const button = make("button", attributes, dot, make("span", { class: "name" }, topic.name), count);
  return make("li", {}, button, inner.length && make("ul", {}, ...inner.map((child) => branch(child, path, itemPath))));
}

function listPanel(topic, members) {
  const isWaiting = state.q && !searchable, words = wordsOf(state.q);
  const entry = (n) =>
    make(
      "li",
      {},
      make("button", { "data-key": `item${n}`, onclick: () => inspect(n) }, ...marked(caption(n))),
      make("p", { class: "address" }, items.url[n] || items.id[n]),
      texts && (items.title[n] || words.length) && make("p", {}, ...marked(excerpt(texts[n], words, 160))),
      Object.hasOwn(FINDINGS, state.finding) && make("p", {}, make("em", {}, FINDINGS[state.finding](n))),
      ...Object.keys(FINDINGS).filter((name) => FINDINGS[name](n)).map((name) => make("span", { class: "flag" }, name)),
    );
  const more = () => (listed += 5 * LISTED, show(false));
  const summary = state.q || state.finding ? `${counted(members.length)} found` : counted(members.length);
  return [
    make("h2", {}, topic.name),
    make("p", { class: "faint", id: "found" }, isWaiting ? "Searching…" : summary, topic.cluster && ` in cluster ${topic.id}`, !isWaiting && members.length > 1 && `, ${words.length ? "titles" : "most typical"} first`),
    topic.parent && topics[0].count > topic.count && state.q &&
    make("p", {}, make("button", { class: "link", "data-key": "all", onclick: () => open(topics[0]) }, `${counted(topics[0].count)} in all topics`)),
    make("ul", {}, ...(isWaiting ? [] : ranked(members, words).slice(0, listed).map(entry))),
    members.length > listed && make("button", { class: "link", "data-key": "more", onclick: more }, "Show more"),
  ];
}

/** Matches in the title first and copies last, and otherwise by fit. */
function ranked(members, words) {
  const merit = new Float32Array(items.id.length);
  for (const n of members) {
    const inTitle = words.filter((word) => find(fold(items.title[n]), word) >= 0).length;
    merit[n] = items.fit[n] + inTitle - (items.duplicate_of[n] !== null);
  }
  return members.sort((a, b) => merit[b] - merit[a]);
}

function itemPanel(n) {
  const home = homeOf(n).slice(1), cluster = home.find((topic) => topic.cluster);
  const link = (topic) => make("button", { class: "link", "data-key": `in${topic.index}`, onclick: () => open(topic) }, topic.name);
  const why = !cluster
    ? "It has too little in common with any cluster."
    : `Its fit with the rest of “${cluster.name}” is ${items.fit[n].toFixed(2)}, where 1 is the same words` +
      (items.why[n] ? `, most of all through: ${items.why[n]}.` : ".");
  const facts = [
    ["Topic", ...home.flatMap((topic) => [" › ", link(topic)]).slice(1)],
    ["Why it is here", why, items.runner_up[n] && ` The nearest ${cluster ? "other " : ""}cluster is “${items.runner_up[n]}”.`],
    ...Object.entries(FINDINGS).map(([name, test]) => [`Flagged as ${name}`, test(n)]),
    ["Id", items.id[n]],
    ...[["Section", items.section], ...items.columns].map(([name, values]) => [name, `${values[n] ?? ""}`]),
  ].filter(([, value]) => value);
  return [
    make("p", {}, make("button", { class: "link", "data-key": `item${n}`, onclick: goUp }, "← Back to the list")),
    make("h2", {}, caption(n)),
    make("p", { class: "faint" }, items.url[n]),
    ...links(n),
    make("p", {}, ...marked(excerpt(texts?.[n] ?? "", wordsOf(state.q), 500))),
    make("dl", {}, ...facts.flatMap(([name, ...value]) => [make("dt", {}, name), make("dd", {}, ...value)])),
  ];
}

/** Only web addresses and the item's own saved file are ever linked. */
function links(n) {
  const anchor = (href, text) => make("a", { href, target: "_blank", rel: "noopener" }, text);
  const url = items.url[n].replace(/^(?=www\.|[\w.-]+\.[a-z]{2,}\/)/i, "https://"), file = items.file?.[n];
  const { folders, report } = globalThis.originals ?? {};
  const folder = folders?.findLast(([start]) => start <= n)?.[1];
  const isMoved = report && unescape(new URL(report).pathname) !== unescape(location.pathname);
  const saved = file && folder?.startsWith("file:") && `${folder}/${file.split("/").map(encodeURIComponent).join("/")}`;
  const excuse = !saved
    ? "The saved file cannot be opened from here. A report holds no private folder names: they are in originals.js, which stays beside the saved report."
    : isMoved && "This report has moved since it was saved. The saved file opens only on the computer that it was made on.";
  return [
    make("p", {}, /^https?:\/\/[^\s/]/i.test(url) && anchor(url, "Live page"), saved && anchor(saved, "Saved file")),
    file && excuse && make("p", { class: "faint" }, excuse),
  ];
}

const isSmall = topics.filter((topic) => topic.cluster).length <= 60;
const map = new TopicMap($("map"), topics, items, {
  pick: (target) => typeof target === "number" ? inspect(target) : target === chosen() && !state.item ? goUp() : open(target),
  hover(target, x, y) {
    $("tip").hidden = target === undefined || target === topics[0];
    if ($("tip").hidden) return;
    $("tip").textContent = typeof target === "number" ? caption(target) : `${target.name}: ${counted(target.count)}`;
    Object.assign($("tip").style, { left: `${Math.min(x + 12, $("map").clientWidth - 200)}px`, top: `${y + 16}px` });
  },
  moved() {
    state.view = Object.values(map.view).join("_");
    clearTimeout(timer);
    timer = setTimeout(remember, 150);
  },
});

$("map").onkeydown = (event) => {
  const topic = chosen(), shown = (parent) => parent.children.filter((child) => child.count || child === topic);
  const [dx, dy] = { ArrowLeft: [-1, 0], ArrowUp: [0, -1], ArrowRight: [1, 0], ArrowDown: [0, 1] }[event.key] ?? [];
  const toList = () => $("panel").querySelector("li button, button")?.focus();
  const actions = {
    Enter: () => shown(topic).length ? open(shown(topic)[0]) : toList(),
    Backspace: goUp,
    Escape: goUp,
    Home: () => open(topics[0]),
    l: toList,
    "+": () => $("in").click(),
    "=": () => $("in").click(),
    "-": () => $("out").click(),
  };
  if (event.ctrlKey || event.metaKey || event.altKey || (dx === undefined && !actions[event.key])) return;
  event.preventDefault();
  if (dx === undefined) return actions[event.key]();
  if (event.shiftKey) return map.nudge(-60 * dx, -60 * dy);
  const siblings = shown(topic.parent ?? topic);
  open(siblings.at((siblings.indexOf(topic) + dx + dy) % siblings.length) ?? topic);
};
document.onkeydown = (event) => {
  const target = { Escape: $("map"), "/": $("search") }[event.key];
  if (!target || target === event.target) return;
  event.preventDefault();
  target.focus();
};
$("search").oninput = () => go({ q: $("search").value.trim() }, !state.q);
$("colour").onchange = () => go({ colour: $("colour").value, item: state.item });
$("in").onclick = () => map.nudge(0, 0, 1.6);
$("out").onclick = () => map.nudge(0, 0, 1 / 1.6);
$("up").onclick = goUp;
const usable = [...columns].filter(([, values]) => values.some((value) => value !== null));
$("colour").append(new Option("cluster", ""), ...usable.map(([name]) => new Option(name, name)));
darkness.onchange = () => show(false);
addEventListener("popstate", restore);
restore();

// The map is up. What only the list and the search need comes after it.
if (items.file && location.protocol !== "about:") {
  document.head.append(Object.assign(document.createElement("script"), { src: "originals.js", onload: () => show(false) }));
}
await new Promise((resolve) => setTimeout(resolve, 50));
texts = (await unpack("texts")).map((text) => text.normalize());
const cells = (n) => [items.title, items.id, items.url, ...items.columns.map(([, values]) => values)].map((values) => values[n]);
searchable = texts.map((text, n) => fold(`${cells(n).join("\t").normalize()}\t${text}`));
show(false);
document.body.dataset.ready = "true";
