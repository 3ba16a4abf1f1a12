// Moving over the map, and what lies under the pointer.

import { items, root } from "./data.js";
import { Painter, TITLES_FROM } from "./painter.js";

const CLOSEST = 220; // pixels between two points
const RIM = 20; // pixels around a topic that fills the canvas, which is room for a name
const FLIGHT = 300; // milliseconds
const STEADY = 4; // pixels that a pointer may move during a click

export class TopicMap {
  /** `on` has the handlers pick(target), hover(target, x, y) and moved(view). A target is a topic or an item. */
  constructor(canvas, on) {
    this.canvas = canvas;
    this.on = on;
    this.scene = null;
    this.goal = root; // a topic to fill the canvas, or a view that the user chose
    this.view = null; // until the canvas has a size, which in a notebook may come late
    this.painter = null;
    new ResizeObserver(() => this.flyTo(this.goal, 0)).observe(canvas);
    this.listenToPointers();
    this.listenToWheel();
  }

  get hasSize() {
    return this.canvas.clientWidth > 0 && this.canvas.clientHeight > 0;
  }

  draw(scene = this.scene) {
    this.scene = scene;
    if (!scene || !this.view || !this.hasSize) return;
    this.painter = new Painter(this.canvas, this.view, scene);
    this.painter.paint();
  }

  /** The view in which a topic fills the canvas. */
  around(topic) {
    const discs = topic === root ? root.children : [topic];
    const left = Math.min(...discs.map((disc) => disc.x - disc.r));
    const right = Math.max(...discs.map((disc) => disc.x + disc.r));
    const top = Math.min(...discs.map((disc) => disc.y - disc.r));
    const bottom = Math.max(...discs.map((disc) => disc.y + disc.r));
    const room = (pixels) => Math.max(pixels - 2 * RIM, pixels / 2);
    const k = Math.min(room(this.canvas.clientWidth) / (right - left), room(this.canvas.clientHeight) / (bottom - top));
    return { x: (left + right) / 2, y: (top + bottom) / 2, k: Math.min(k, CLOSEST) };
  }

  /** Go to a view, or to a topic, which then keeps filling the canvas whenever that changes size. */
  flyTo(goal, duration = FLIGHT) {
    this.goal = goal;
    cancelAnimationFrame(this.frame);
    if (!this.hasSize) return;
    const from = this.view;
    const to = "k" in goal ? goal : this.around(goal);
    const start = performance.now();
    const isAtOnce = !from || !duration || matchMedia("(prefers-reduced-motion)").matches;
    const step = () => {
      const progress = isAtOnce ? 1 : (performance.now() - start) / duration;
      this.view = progress < 1 ? between(from, to, progress) : to;
      this.draw();
      if (progress < 1) this.frame = requestAnimationFrame(step);
    };
    step();
  }

  /** Move the map by some pixels. */
  pan(across, down) {
    const { x, y, k } = this.view;
    this.moveTo(x - across / k, y - down / k, k);
  }

  /** Zoom about a pixel, which stays where it is. */
  zoom(factor, pixel = [this.canvas.clientWidth / 2, this.canvas.clientHeight / 2]) {
    const { x, y, k } = this.view;
    const [fixedX, fixedY] = this.placeOf(pixel);
    const closer = Math.min(Math.max(k * factor, this.around(root).k / 2), CLOSEST);
    this.moveTo(fixedX + (x - fixedX) * k / closer, fixedY + (y - fixedY) * k / closer, closer);
  }

  moveTo(x, y, k) {
    const round = (value) => Number(value.toFixed(3)); // so that the address can hold the view exactly
    this.view = { x: round(x), y: round(y), k: round(k) };
    this.goal = this.view;
    cancelAnimationFrame(this.frame);
    this.frame = requestAnimationFrame(() => this.draw());
    this.on.moved(this.view);
  }

  /** The place on the map that is at a pixel of the canvas. */
  placeOf([across, down]) {
    const { x, y, k } = this.view;
    return [x + (across - this.canvas.clientWidth / 2) / k, y + (down - this.canvas.clientHeight / 2) / k];
  }

  /** What a click on a pixel means: a name there, or else an item that can be told apart, or else the topic. */
  under(pixel) {
    const { painter, scene, view } = this;
    if (!painter) return undefined;
    const named = painter.nameAt(...pixel);
    if (named !== undefined) return named;

    const [x, y] = this.placeOf(pixel);
    let topic = root;
    while (painter.isOpen(topic)) {
      const inner = topic.children.find((child) => Math.hypot(child.x - x, child.y - y) < child.r);
      if (!inner) break;
      topic = inner;
    }
    const isWithin = topic === scene.topic || topic.isRest || painter.isOpen(topic) || view.k > TITLES_FROM;
    if (!isWithin || view.k < 6) return topic;
    const reach = Math.min(0.45, 14 / view.k);
    return scene.matches.find((item) => Math.hypot(items.x[item] - x, items.y[item] - y) < reach) ?? topic;
  }

  /** One pointer drags the map, and two pinch it. */
  listenToPointers() {
    const { canvas } = this;
    const pressed = new Map(); // where each pointer that is down was last
    let travelled = 0;
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      travelled = pressed.size ? Infinity : 0;
      pressed.set(event.pointerId, pixelOf(event));
    };
    canvas.onpointermove = (event) => {
      const now = pixelOf(event);
      const before = pressed.get(event.pointerId);
      this.on.hover(before ? undefined : this.under(now), ...now);
      if (!before) return;
      const other = [...pressed.values()].find((pixel) => pixel !== before);
      pressed.set(event.pointerId, now);
      travelled += distance(now, before);
      if (other) this.zoom(distance(now, other) / Math.max(distance(before, other), 1), other);
      else if (travelled > STEADY) this.pan(now[0] - before[0], now[1] - before[1]);
    };
    canvas.onpointerup = (event) => pressed.delete(event.pointerId);
    canvas.onpointercancel = canvas.onpointerup;
    canvas.onpointerleave = () => this.on.hover(undefined);
    canvas.onclick = (event) => {
      const isSecondClick = event.detail > 1; // of a double click, by when something else is under the pointer
      if (travelled <= STEADY && !isSecondClick) this.on.pick(this.under(pixelOf(event)));
    };
  }

  /** In a notebook, the wheel scrolls past the map until that is clicked. */
  listenToWheel() {
    const zoom = (event) => {
      const isScrollingPast = globalThis !== globalThis.top && document.activeElement !== this.canvas && !event.ctrlKey;
      if (isScrollingPast) return;
      event.preventDefault();
      const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? event.deltaY : 25 * event.deltaY;
      this.zoom(Math.exp(-pixels / 400), pixelOf(event));
    };
    this.canvas.addEventListener("wheel", zoom, { passive: false });
  }
}

const pixelOf = (event) => [event.offsetX, event.offsetY];
const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

/** A view on the way from one to another. It slows down as it arrives, and its width changes in step with its place. */
function between(from, to, progress) {
  const eased = progress * (2 - progress);
  const mix = (a, b) => a + (b - a) * eased;
  return { x: mix(from.x, to.x), y: mix(from.y, to.y), k: 1 / mix(1 / from.k, 1 / to.k) };
}
