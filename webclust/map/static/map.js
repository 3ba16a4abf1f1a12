// The map: drawing it, moving over it, and what lies under the pointer.

import { tone } from "./data.js";

const TURN = 2 * Math.PI;
const CLOSEST = 220; // pixels between two points
const TITLES_FROM = 70;
const NAME_LENGTH = 44;

export class TopicMap {
  /** `on` has the handlers pick(item or topic), hover(item or topic, x, y) and moved(). */
  constructor(canvas, topics, items, on) {
    Object.assign(this, { canvas, topics, items, on, pen: canvas.getContext("2d"), view: null, scene: null });
    new ResizeObserver(() => this.draw()).observe(canvas);
    this.listen();
  }

  /** The view in which a topic fills the canvas. */
  around(topic) {
    const discs = topic.parent || !topic.children.length ? [topic] : topic.children;
    const [left, top] = ["x", "y"].map((axis) => Math.min(...discs.map((disc) => disc[axis] - disc.r)));
    const [right, bottom] = ["x", "y"].map((axis) => Math.max(...discs.map((disc) => disc[axis] + disc.r)));
    const fit = Math.min(this.canvas.clientWidth / (right - left), this.canvas.clientHeight / (bottom - top));
    return { x: (left + right) / 2, y: (top + bottom) / 2, k: Math.min(0.92 * fit, CLOSEST) };
  }

  fly(to) {
    const from = this.view, start = performance.now();
    const duration = from && !matchMedia("(prefers-reduced-motion)").matches ? 300 : 0;
    const step = () => {
      const t = duration ? Math.min((performance.now() - start) / duration, 1) : 1, eased = t * (2 - t);
      const mix = (name) => from[name] + (to[name] - from[name]) * eased;
      this.view = t < 1 ? { x: mix("x"), y: mix("y"), k: 1 / (1 / from.k + (1 / to.k - 1 / from.k) * eased) } : to;
      this.draw();
      if (t < 1) this.frame = requestAnimationFrame(step);
    };
    cancelAnimationFrame(this.frame);
    step();
  }

  /** Pan by some pixels, and zoom about a place given in pixels from the middle. */
  nudge(dx, dy, factor = 1, [ax, ay] = [0, 0]) {
    const { x, y, k } = this.view;
    const next = Math.min(Math.max(k * factor, this.around(this.topics[0]).k / 2), CLOSEST);
    const round = (value) => Number(value.toFixed(3)); // so that the address can hold the view exactly
    this.view = { x: round(x + ax / k - (ax + dx) / next), y: round(y + ay / k - (ay + dy) / next), k: round(next) };
    cancelAnimationFrame(this.frame);
    this.frame = requestAnimationFrame(() => this.draw());
    this.on.moved();
  }

  listen() {
    const { canvas } = this, fingers = new Map();
    const place = (event) => [event.offsetX - canvas.clientWidth / 2, event.offsetY - canvas.clientHeight / 2];
    let travelled = 0;
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.nudge(0, 0, Math.exp(-event.deltaY / (event.deltaMode ? 15 : 400)), place(event));
    }, { passive: false });
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      travelled = fingers.size ? Infinity : 0;
      fingers.set(event.pointerId, place(event));
    };
    canvas.onpointermove = (event) => {
      const now = place(event), before = fingers.get(event.pointerId);
      this.on.hover(before ? undefined : this.under(now), event.offsetX, event.offsetY);
      if (!before) return;
      const other = [...fingers.values()].find((finger) => finger !== before);
      const span = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
      fingers.set(event.pointerId, now);
      travelled += span(now, before);
      if (other) this.nudge(0, 0, span(now, other) / Math.max(span(before, other), 1), other);
      else if (travelled > 4) this.nudge(now[0] - before[0], now[1] - before[1]);
    };
    canvas.onpointerup = canvas.onpointercancel = (event) => fingers.delete(event.pointerId);
    canvas.onpointerleave = () => this.on.hover();
    canvas.onclick = (event) => travelled <= 4 && this.on.pick(this.under(place(event)));
  }

  /** Whether a topic is large enough on the screen to show the names within it, in place of its own. */
  isOpen(topic) {
    const size = topic.r * this.view.k / Math.min(this.canvas.clientWidth, this.canvas.clientHeight);
    const isReadable = topic.hue === null && topic.children[0]?.r * this.view.k > 26;
    return !topic.parent || (topic.children.length > 0 && (size > 0.27 || isReadable));
  }

  /** The item (its position) or else the named topic at a place, given in pixels from the middle. */
  under([px, py]) {
    const { k } = this.view, x = this.view.x + px / k, y = this.view.y + py / k;
    let topic = this.topics[0];
    while (this.isOpen(topic)) {
      const inner = topic.children.find((child) => Math.hypot(child.x - x, child.y - y) < child.r);
      if (!inner) break;
      topic = inner;
    }
    const isNear = (n) => Math.hypot(this.items.x[n] - x, this.items.y[n] - y) < Math.min(0.45, 14 / k);
    const isWithin = topic === this.scene.topic || this.isOpen(topic) || k > TITLES_FROM;
    return (isWithin && k > 6 ? this.scene.matches.find(isNear) : undefined) ?? topic;
  }

  /** Draw a scene: {topic, item, matches, byColour, isByCluster, dark, caption}. Topics carry their `count`. */
  draw(scene = this.scene) {
    this.scene = scene;
    if (!scene || !this.view) return;
    const { canvas, pen, items, view: { k } } = this, { clientWidth: width, clientHeight: height } = canvas;
    [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
    pen.scale(devicePixelRatio, devicePixelRatio);
    const left = width / 2 - this.view.x * k, top = height / 2 - this.view.y * k;
    const isSeen = (x, y, r) => x + r > 0 && x - r < width && y + r > 0 && y - r < height;
    const style = getComputedStyle(canvas);
    const circle = (x, y, r) => (pen.beginPath(), pen.arc(x, y, r, 0, TURN));

    const names = [];
    const visit = (topic, isNamed) => {
      const x = left + topic.x * k, y = top + topic.y * k, r = topic.r * k, isOpen = this.isOpen(topic);
      if (topic.parent) {
        if (r < 3 || !isSeen(x, y, r)) return;
        circle(x, y, r);
        pen.fillStyle = tone(scene.isByCluster ? topic.hue : null, scene.dark);
        pen.globalAlpha = (topic.count ? 1 : 0.3) * (topic.hue === null || !scene.isByCluster ? 0.08 : 0.12);
        pen.fill();
        const text = topic.name.length > NAME_LENGTH ? `${topic.name.slice(0, NAME_LENGTH - 1)}…` : topic.name;
        const isRim = isOpen || k > TITLES_FROM || (topic === scene.topic && r > 90);
        const size = isRim ? 13 : Math.min(Math.max(r / 5, 12), 18);
        if (isNamed && topic.count && r > 9) names.push({ text, x, y: isRim ? y - r - 10 : r < 20 ? y + r + 6 : y, r: isRim ? 0 : r, size, isRim });
      }
      for (const child of topic.children) visit(child, isNamed && isOpen);
    };
    visit(this.topics[0], true);

    const isFew = scene.matches.length < Math.min(items.x.length / 4, 2000);
    const dot = Math.min(Math.max(0.36 * k, isFew ? 2.5 : 0.6), 9);
    pen.globalAlpha = 1;
    for (const [colour, members] of scene.byColour) {
      pen.fillStyle = colour;
      for (const n of members) {
        const x = left + items.x[n] * k, y = top + items.y[n] * k;
        if (!isSeen(x, y, dot)) continue;
        if (dot < 1.3) pen.fillRect(x - dot, y - dot, 2 * dot, 2 * dot);
        else circle(x, y, dot), pen.fill();
        if (k > TITLES_FROM) names.push({ text: scene.caption(n, k / 6), x, y: y + 20, r: -1, size: 12, isItem: true });
      }
    }
    [pen.strokeStyle, pen.lineWidth] = [style.color, 1.5];
    if (scene.topic.parent) circle(left + scene.topic.x * k, top + scene.topic.y * k, scene.topic.r * k), pen.stroke();
    if (scene.item >= 0) circle(left + items.x[scene.item] * k, top + items.y[scene.item] * k, dot + 4), pen.stroke();

    this.write(names, style);
  }

  /** The largest topics are named first, and a name that would cover another waits for a closer view. */
  write(names, style) {
    const { pen, canvas: { clientWidth: width, clientHeight: height } } = this, taken = [];
    const strokeStyle = style.getPropertyValue("--paper");
    Object.assign(pen, { textAlign: "center", textBaseline: "middle", lineJoin: "round", lineWidth: 4, strokeStyle });
    for (const { text, x, y, r, size, isRim, isItem } of names.sort((a, b) => b.r - a.r).slice(0, 300)) {
      if (x < 0 || x > width || y < 6 || y > height - 6) continue;
      pen.font = `${isRim ? "italic " : ""}${isItem ? 400 : 600} ${size}px system-ui, sans-serif`;
      const lines = r > 0 ? this.wrap(text, Math.max(1.8 * r, 90)) : [text];
      const across = Math.max(...lines.map((line) => pen.measureText(line).width)) / 2 + 3, down = 0.6 * size * lines.length;
      const middle = Math.min(Math.max(x, across), width - across);
      if (taken.some((box) => Math.abs(box.middle - middle) < box.across + across && Math.abs(box.y - y) < box.down + down)) continue;
      taken.push({ middle, y, across, down });
      pen.fillStyle = isRim ? style.getPropertyValue("--faint") : style.color;
      lines.forEach((line, n) => {
        pen.strokeText(line, middle, y - down + 1.2 * size * (n + 0.5));
        pen.fillText(line, middle, y - down + 1.2 * size * (n + 0.5));
      });
    }
  }

  wrap(text, width) {
    const [first, ...words] = text.split(" "), lines = [first];
    for (const word of words) {
      const longer = `${lines.at(-1)} ${word}`;
      if (this.pen.measureText(longer).width > width) lines.push(word);
      else lines[lines.length - 1] = longer;
    }
    return lines;
  }
}
