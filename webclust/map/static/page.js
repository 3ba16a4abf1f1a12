// The page: it draws the map, the tree and the list from the state, and changes the state as the user acts.

import { FLAGS, byId, everyItem, fullName, items, ownColumns, readTexts, root, topicOf, topics } from "./data.js";
import { search } from "./search.js";
import { colourBy, tone } from "./colours.js";
import { TopicMap } from "./map.js";
import { adjust, readAddress, state, step } from "./state.js";
import { caption, counted, flagButtons, itemPanel, listPanel, make, positionOf, swatch, tree } from "./panels.js";

const FIRST_LISTED = 40;
const MORE_LISTED = 200;
const ZOOM_STEP = 1.6;
const PAN_STEP = 60; // pixels
const darkTheme = matchMedia("(prefers-color-scheme: dark)");
const oneColumn = matchMedia("(max-width: 700px)"); // as in style.css
const colourColumns = new Map([["section", items.section], ["fit", items.fit], ...ownColumns]);

/** For each list that was seen: how long it had grown, how far it was scrolled, and the item that was last opened. */
const places = new Map();
let colouring = { key: null };

const chosenTopic = () => topics.find((topic) => topic.id === state.topic) ?? root;

function placeInList() {
  const key = JSON.stringify([state.q, state.topic, state.finding]);
  if (!places.has(key)) places.set(key, { length: FIRST_LISTED, panelTop: 0, pageTop: null, item: -1 });
  return places.get(key);
}

// Drawing

function show() {
  const focusedKey = document.activeElement.dataset.key;
  const topic = chosenTopic();
  const item = positionOf(state.item);
  const found = search(state.q);
  const searched = found ?? everyItem;
  const matches = FLAGS.has(state.finding) ? searched.filter(FLAGS.get(state.finding)) : searched;
  countMatches(matches);
  const isInTopic = isWithin(topic);

  document.body.classList.toggle("searching", Boolean(state.q || state.finding));
  byId("flags").replaceChildren(...flagButtons(searched.filter(isInTopic), actions));
  byId("tree").replaceChildren(tree(topic, item, darkTheme.matches, actions));
  const members = found && matches.filter(isInTopic);
  const panel = item >= 0 ? itemPanel(item, actions) : listPanel(topic, members, placeInList().length, actions);
  byId("panel").replaceChildren(...panel);
  byId("status").textContent = item >= 0 ? caption(item) : `${fullName(topic)}, ${counted(topic.count)}`;
  showMap(topic, item, matches);
  if (focusedKey) restoreFocus(focusedKey);
}

/** Give each topic the `count` of these items that are anywhere within it. */
function countMatches(matches) {
  for (const topic of topics) topic.count = 0;
  for (const item of matches) topicOf(item).count++;
  for (const topic of topics.slice(1).reverse()) topic.parent.count += topic.count;
}

/** The test of whether an item is anywhere within a topic. */
function isWithin(topic) {
  const within = new Set([topic]);
  for (const inner of within) inner.children.forEach((child) => within.add(child));
  return (item) => within.has(topicOf(item));
}

function showMap(topic, item, matches) {
  const isDark = darkTheme.matches;
  const isByCluster = !colourColumns.has(state.colour);
  const key = `${isDark} ${state.colour}`;
  if (colouring.key !== key) {
    const tones = topics.map((each) => tone(each.hue, isDark));
    const byCluster = { colours: items.topic.map((position) => tones[position]), legend: [] };
    colouring = { key, ...(isByCluster ? byCluster : colourBy(colourColumns.get(state.colour), isDark)) };
    showLegend();
  }
  const byColour = Map.groupBy(matches, (match) => colouring.colours[match]);
  map.draw({ topic, item, matches, byColour, isByCluster, isDark, caption });
}

function showLegend() {
  const keys = colouring.legend.map(([name, colour]) => make("span", {}, swatch(colour), name.slice(0, 60)));
  byId("legend").replaceChildren(...keys);
  byId("toggle-legend").hidden = !keys.length;
  byId("legend").hidden = !keys.length || byId("toggle-legend").getAttribute("aria-expanded") === "false";
}

/** Buttons are made anew at each change, so the focus goes to the new one with the same key, or the next best. */
function restoreFocus(key) {
  const withKey = (wanted) => document.querySelector(`[data-key="${CSS.escape(wanted)}"]`);
  const lastOpened = withKey(`item${placeInList().item}`);
  const heir = withKey(key) ?? lastOpened ?? byId("panel").querySelector("[data-key]") ?? byId("map");
  heir.focus({ preventScroll: true });
}

/** Fly to the view in the state or, if there is none, to the chosen topic; and scroll the tree to that too. */
function showPlace() {
  const [x, y, k] = state.view.split("_").map(Number);
  map.flyTo(k > 0 && Number.isFinite(x + y + k) ? { x, y, k } : chosenTopic());
  const frame = byId("tree").getBoundingClientRect();
  const row = byId("tree").querySelector("[aria-current=true]").getBoundingClientRect();
  if (row.top < frame.top || row.bottom > frame.bottom) byId("tree").scrollTop += row.top - frame.top - frame.height / 4;
}

// Keeping the place in a list

function keepPlace() {
  if (!state.item) Object.assign(placeInList(), { panelTop: byId("panel").scrollTop, pageTop: scrollY });
}

/** Show an item from its top, or a list as it was left. */
function returnToPlace() {
  const place = placeInList();
  byId("panel").scrollTop = state.item ? 0 : place.panelTop;
  if (state.item) bringUp("panel");
  else if (place.pageTop !== null) scrollTo(0, place.pageTop);
}

/** On a narrow screen, where the parts are one under another, scroll the page to one of them. */
function bringUp(id) {
  if (oneColumn.matches) scrollBy(0, byId(id).getBoundingClientRect().top);
}

// Acting

/** Take a step that Back undoes. It leaves the item that was shown, unless the changes name one. */
function go(changes) {
  keepPlace();
  step({ item: "", ...changes });
  show();
}

const actions = {
  open(topic) {
    go({ topic: topic.id, view: "" });
    showPlace();
    byId("panel").scrollTop = 0;
    bringUp("stage");
  },
  inspect(item) {
    if (!state.item) placeInList().item = item;
    go({ item: items.id[item] });
    returnToPlace();
  },
  toggle(flag) {
    go({ finding: state.finding === flag ? "" : flag });
    byId("panel").scrollTop = 0;
  },
  goUp() {
    if (!state.item) return actions.open(chosenTopic().parent ?? root);
    go({});
    returnToPlace();
  },
  showMore() {
    placeInList().length += MORE_LISTED;
    show();
  },
};

const map = new TopicMap(byId("map"), {
  pick(target) {
    if (typeof target === "number") actions.inspect(target);
    else actions.open(target);
  },
  hover(target, x, y) {
    const tip = byId("tip");
    tip.hidden = target === undefined || target === root;
    if (tip.hidden) return;
    tip.textContent = typeof target === "number" ? caption(target) : `${fullName(target)}: ${counted(target.count)}`;
    tip.style.left = `${Math.min(x + 12, byId("map").clientWidth - 200)}px`;
    tip.style.top = `${y + 16}px`;
  },
  moved: ({ x, y, k }) => adjust({ view: `${x}_${y}_${k}` }),
});

const ARROWS = { ArrowLeft: [-1, 0], ArrowUp: [0, -1], ArrowRight: [1, 0], ArrowDown: [0, 1] };
const partsOf = (topic) => topic.children.filter((child) => child.count || child === chosenTopic());
const focusList = () => byId("panel").querySelector("[data-key]")?.focus();
const KEYS = {
  "Enter"() {
    const [first] = partsOf(chosenTopic());
    if (first) actions.open(first);
    else focusList();
  },
  "Backspace": actions.goUp,
  "Escape": actions.goUp,
  "Home": () => actions.open(root),
  "l": focusList,
  "+": () => map.zoom(ZOOM_STEP),
  "=": () => map.zoom(ZOOM_STEP),
  "-": () => map.zoom(1 / ZOOM_STEP),
};

/** An arrow goes to the next or the previous topic of the same parent. With Shift, it moves the map. */
function followArrow([across, down], isShifted) {
  if (isShifted) return map.pan(-PAN_STEP * across, -PAN_STEP * down);
  const topic = chosenTopic();
  const siblings = partsOf(topic.parent ?? topic);
  const next = (siblings.indexOf(topic) + across + down) % siblings.length;
  actions.open(siblings.at(next) ?? topic);
}

function showAddress() {
  readAddress();
  byId("search").value = state.q;
  byId("colour").value = state.colour;
  show();
  showPlace();
  returnToPlace();
}

function listen() {
  byId("map").onkeydown = (event) => {
    const isOurs = event.key in ARROWS || event.key in KEYS;
    if (!isOurs || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    if (event.key in ARROWS) followArrow(ARROWS[event.key], event.shiftKey);
    else KEYS[event.key]();
  };
  document.onkeydown = (event) => {
    const target = { "Escape": byId("map"), "/": byId("search") }[event.key];
    if (!target || target === event.target) return;
    event.preventDefault();
    target.focus();
  };
  byId("search").oninput = () => {
    adjust({ q: byId("search").value.trim(), item: "" }, !state.q);
    show();
    byId("panel").scrollTop = 0;
  };
  byId("colour").onchange = () => go({ colour: byId("colour").value, item: state.item });
  byId("toggle-legend").onclick = () => {
    byId("toggle-legend").setAttribute("aria-expanded", byId("legend").hidden);
    showLegend();
  };
  byId("in").onclick = KEYS["+"];
  byId("out").onclick = KEYS["-"];
  byId("up").onclick = actions.goUp;
  darkTheme.onchange = show;
  addEventListener("popstate", () => {
    keepPlace();
    showAddress();
  });
}

const filledColumns = [...colourColumns].filter(([, values]) => values.some((value) => value !== null));
byId("colour").append(new Option("cluster", ""), ...filledColumns.map(([name]) => new Option(name, name)));
if (globalThis === globalThis.top) history.scrollRestoration = "manual";
else document.body.classList.add("embedded");
listen();
showAddress();

// The map is up. What only the list and the search need comes after it.
if (items.file.length && globalThis === globalThis.top) {
  const originals = make("script", { src: "originals.js" });
  originals.onload = show;
  document.head.append(originals);
}
await new Promise((resolve) => setTimeout(resolve, 50));
await readTexts();
show();
document.body.dataset.ready = "true";
