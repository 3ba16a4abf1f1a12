// What the user is looking at. It is kept in the address, so that Back, reloading and links all work.

const FIELDS = ["q", "topic", "item", "finding", "colour", "view"];
// Safari refuses more than 100 writes to the history in 30 seconds, so typing and dragging wait for a pause.
const PAUSE = 400; // milliseconds

/** The query, the topic's id, the item's id, the flag, the column that colours, and the map's view as x_y_k. */
export const state = {};
let pending = null; // a write that waits: {timer, isNewStep}

export function readAddress() {
  clearTimeout(pending?.timer);
  pending = null;
  const saved = new URLSearchParams(location.hash.slice(1));
  for (const field of FIELDS) state[field] = saved.get(field) ?? "";
}

/** Change the state, as a step that Back undoes. */
export function step(changes) {
  if (pending) writeAddress(pending.isNewStep);
  Object.assign(state, changes);
  writeAddress(true);
}

/** Change the state as part of a run of small changes, which the address takes in when they pause. */
export function adjust(changes, startsNewStep = false) {
  const isNewStep = startsNewStep || Boolean(pending?.isNewStep);
  clearTimeout(pending?.timer);
  Object.assign(state, changes);
  pending = { isNewStep, timer: setTimeout(writeAddress, PAUSE, isNewStep) };
}

function writeAddress(isNewStep) {
  clearTimeout(pending?.timer);
  pending = null;
  if (globalThis !== globalThis.top) return; // a notebook's history is not ours
  const hash = `#${new URLSearchParams(Object.entries(state).filter(([, value]) => value))}`;
  try {
    if (isNewStep) history.pushState(null, "", hash);
    else history.replaceState(null, "", hash);
  } catch {
    // The browser has had too many writes. The page works on, and the next write catches up.
  }
}
