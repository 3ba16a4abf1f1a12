// Drawing the map once: discs, points, and the names that have room.

import { items, root, shortened } from "./data.js";
import { tone } from "./colours.js";

export const TITLES_FROM = 70; // pixels between two points, from which each shows its title
const OPEN_SHARE = 0.27; // a disc whose radius is this share of the canvas shows the names within it
const READABLE_RADIUS = 26; // pixels
const NAME_LENGTH = 44;
const MOST_NAMES = 300;
const LINE_HEIGHT = 1.2;

const overlap = (a, b) => Math.abs(a.x - b.x) < a.across + b.across && Math.abs(a.y - b.y) < a.down + b.down;

/**
 * A view is {x, y, k}: the place on the map that is in the middle of the canvas, and the pixels in one of its units.
 * A scene is {topic, item, matches, byColour, isByCluster, isDark, caption}, and each topic carries its `count`.
 */
export class Painter {
  constructor(canvas, view, scene) {
    this.canvas = canvas;
    this.view = view;
    this.scene = scene;
    this.pen = canvas.getContext("2d");
    this.width = canvas.clientWidth;
    this.height = canvas.clientHeight;
    this.style = getComputedStyle(canvas);
    this.wanted = []; // names that ask for a place
    this.written = []; // names that got one, each with its box and its target
  }

  paint() {
    const { canvas, pen, scene } = this;
    canvas.width = this.width * devicePixelRatio;
    canvas.height = this.height * devicePixelRatio;
    pen.scale(devicePixelRatio, devicePixelRatio);
    for (const topic of root.children) this.paintTopic(topic, true);
    const pointRadius = this.paintPoints();

    pen.strokeStyle = this.style.color;
    pen.lineWidth = 1.5;
    if (scene.topic !== root) this.ring(scene.topic.x, scene.topic.y, scene.topic.r * this.view.k);
    if (scene.item >= 0) this.ring(items.x[scene.item], items.y[scene.item], pointRadius + 4);
    this.writeNames();
  }

  /** Whether a topic is large enough on the screen to show the names within it. Its own then moves to its rim. */
  isOpen(topic) {
    if (topic === root) return true;
    if (!topic.children.length) return false;
    const isLarge = topic.r * this.view.k > OPEN_SHARE * Math.min(this.width, this.height);
    const hasReadableClusters = topic.hue === null && topic.children[0].r * this.view.k > READABLE_RADIUS;
    return isLarge || hasReadableClusters;
  }

  /** The topic or item whose name is written at this pixel, if any. */
  nameAt(x, y) {
    return this.written.find((box) => Math.abs(x - box.x) < box.across && Math.abs(y - box.y) < box.down)?.target;
  }

  pixelX(x) {
    return this.width / 2 + (x - this.view.x) * this.view.k;
  }

  pixelY(y) {
    return this.height / 2 + (y - this.view.y) * this.view.k;
  }

  isVisible(x, y, radius) {
    return x + radius > 0 && x - radius < this.width && y + radius > 0 && y - radius < this.height;
  }

  circle(x, y, radius) {
    this.pen.beginPath();
    this.pen.arc(x, y, radius, 0, 2 * Math.PI);
  }

  ring(mapX, mapY, radius) {
    this.circle(this.pixelX(mapX), this.pixelY(mapY), radius);
    this.pen.stroke();
  }

  paintTopic(topic, mayBeNamed) {
    const { pen, scene } = this;
    const x = this.pixelX(topic.x);
    const y = this.pixelY(topic.y);
    const radius = topic.r * this.view.k;
    if (radius < 3 || !this.isVisible(x, y, radius)) return;
    const hue = scene.isByCluster ? topic.hue : null;
    const opacity = hue === null ? 0.1 : 0.12;
    pen.fillStyle = tone(hue, scene.isDark);
    pen.globalAlpha = topic.count && !topic.isRest ? opacity : opacity / 3;
    this.circle(x, y, radius);
    pen.fill();
    pen.globalAlpha = 1;
    if (mayBeNamed && topic.count && radius > 9 && !topic.isRest) this.wanted.push(this.nameOf(topic, x, y, radius));
    for (const child of topic.children) this.paintTopic(child, mayBeNamed && this.isOpen(topic));
  }

  /** Where a topic's name would go: over its middle or, when that is needed for what it holds, above its rim. */
  nameOf(topic, x, y, radius) {
    const name = { target: topic, text: shortened(topic.name, NAME_LENGTH), x, weight: 600 };
    const isOnRim = this.isOpen(topic) || this.view.k > TITLES_FROM || (topic === this.scene.topic && radius > 90);
    if (isOnRim) return { ...name, y: y - radius - 8, size: 13, rank: radius / 2, width: Infinity, isFaint: true };
    const size = Math.min(Math.max(radius / 5, 12), 18);
    const width = Math.max(1.8 * radius, 90);
    if (radius < 20) return { ...name, y: y + radius + 6, size, rank: radius, width };
    return { ...name, y, size, rank: radius, width, leeway: radius / 2 };
  }

  /** Paints the items that match, and gives their radius. A few among many are made large enough to be found. */
  paintPoints() {
    const { pen, scene, view } = this;
    const areFew = scene.matches.length < Math.min(items.x.length / 4, 2000);
    const radius = Math.min(Math.max(0.36 * view.k, areFew ? 2.5 : 0.6), 9);
    for (const [colour, members] of scene.byColour) {
      pen.fillStyle = colour;
      for (const item of members) {
        const x = this.pixelX(items.x[item]);
        const y = this.pixelY(items.y[item]);
        if (!this.isVisible(x, y, radius)) continue;
        if (radius < 1.3) {
          pen.fillRect(x - radius, y - radius, 2 * radius, 2 * radius); // looks the same, and is far quicker
        } else {
          this.circle(x, y, radius);
          pen.fill();
        }
        if (view.k > TITLES_FROM) {
          const text = scene.caption(item, view.k / 6);
          this.wanted.push({ target: item, text, x, y: y + 20, size: 12, weight: 400, rank: 0, width: Infinity });
        }
      }
    }
    return radius;
  }

  /** The largest topics are named first, and a name that covers another even if shifted waits for a closer view. */
  writeNames() {
    const { pen } = this;
    pen.textAlign = "center";
    pen.textBaseline = "middle";
    pen.lineJoin = "round";
    pen.lineWidth = 4;
    pen.strokeStyle = this.style.getPropertyValue("--paper");
    for (const name of this.wanted.sort((a, b) => b.rank - a.rank).slice(0, MOST_NAMES)) {
      if (name.x < 0 || name.x > this.width || name.y < 6 || name.y > this.height - 6) continue;
      pen.font = `${name.isFaint ? "italic" : ""} ${name.weight} ${name.size}px system-ui, sans-serif`;
      const lines = this.wrap(name.text, name.width);
      const leeway = name.leeway ?? 0;
      const boxes = [0, -leeway, leeway].map((shift) => this.boxOf({ ...name, y: name.y + shift }, lines));
      const box = boxes.find((candidate) => !this.written.some((other) => overlap(candidate, other)));
      if (!box) continue;
      this.written.push(box);
      pen.fillStyle = name.isFaint ? this.style.getPropertyValue("--faint") : this.style.color;
      lines.forEach((line, n) => {
        const y = box.y - box.down + LINE_HEIGHT * name.size * (n + 0.5);
        pen.strokeText(line, box.x, y);
        pen.fillText(line, box.x, y);
      });
    }
  }

  /** A name's middle, moved in from the canvas's edges, and how far it reaches across and down from there. */
  boxOf(name, lines) {
    const across = Math.max(...lines.map((line) => this.pen.measureText(line).width)) / 2 + 3;
    const down = LINE_HEIGHT * name.size * lines.length / 2;
    const x = Math.min(Math.max(name.x, across), this.width - across);
    const y = Math.min(Math.max(name.y, down), this.height - down);
    return { target: name.target, x, y, across, down };
  }

  wrap(text, width) {
    const [first, ...words] = text.split(" ");
    const lines = [first];
    for (const word of words) {
      const longer = `${lines.at(-1)} ${word}`;
      if (this.pen.measureText(longer).width > width) lines.push(word);
      else lines[lines.length - 1] = longer;
    }
    return lines;
  }
}
