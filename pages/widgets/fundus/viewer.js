// A photograph with its outlines. Zooming, panning and dragging happen here; Python hears of a finished edit.
const POINTS = 96;
const HANDLES = 8;
const REACH_PX = 16; // how near an outline a drag must start
const PULL = 0.17; // share of the outline, either side of the pointer, that follows it
const CLOSE_UP = 1.9; // disc diameters across the first view
const ZOOM_STEP = 1.4;
const KEY_PAUSE_MS = 400;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
const middle = (a, b) => [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2];
const pathOf = (points, end = "Z") => (points.length ? `M${points.join("L")}${end}` : "");

function bounds(points) {
  const [xs, ys] = [0, 1].map((axis) => points.map((point) => point[axis]));
  const [low, high] = [Math.min, Math.max].map((pick) => [pick(...xs), pick(...ys)]);
  return { centre: middle(low, high), width: high[0] - low[0], height: high[1] - low[1], top: low[1] };
}

// Evenly spaced points round a closed outline, from its top, so that handles sit at the poles.
function resample(points) {
  if (!points.length) return [];
  const { centre, top } = bounds(points);
  const first = nearest(points, [centre[0], top]).index;
  const ring = [...points.slice(first), ...points.slice(0, first + 1)];
  const along = [0];
  ring.slice(1).forEach((point, i) => along.push(along[i] + distance(point, ring[i])));
  return Array.from({ length: POINTS }, (_, n) => {
    const wanted = (along.at(-1) * n) / POINTS;
    const i = Math.max(along.findIndex((length) => length > wanted), 1);
    const share = (wanted - along[i - 1]) / (along[i] - along[i - 1] || 1);
    return ring[i - 1].map((value, axis) => value + share * (ring[i][axis] - value));
  });
}

function nearest(points, to) {
  const gaps = points.map((point) => distance(point, to));
  const gap = Math.min(...gaps);
  return { index: gaps.indexOf(gap), gap };
}

function pulled(points, index, [dx, dy], whole) {
  return points.map(([x, y], i) => {
    const away = Math.min(Math.abs(i - index), POINTS - Math.abs(i - index)) / POINTS / PULL;
    const weight = whole ? 1 : away < 1 ? (1 + Math.cos(Math.PI * away)) / 2 : 0;
    return [x + dx * weight, y + dy * weight];
  });
}

// A stroke straight across gives the circle on that diameter; a stroke round the edge is smoothed.
function outlineFrom(stroke) {
  const [start, end] = [stroke[0], stroke.at(-1)];
  const length = stroke.slice(1).reduce((sum, point, i) => sum + distance(point, stroke[i]), 0);
  if (length < 1.3 * distance(start, end)) {
    const [[x, y], radius] = [middle(start, end), distance(start, end) / 2];
    const angles = Array.from({ length: POINTS }, (_, n) => (2 * Math.PI * n) / POINTS);
    return angles.map((angle) => [x + radius * Math.sin(angle), y - radius * Math.cos(angle)]);
  }
  const ring = resample(stroke);
  return ring.map((point, i) => middle(point, middle(ring.at(i - 2), ring[(i + 2) % POINTS])));
}

class Viewer {
  constructor(root) {
    this.root = root;
    this.svg = root.querySelector("svg");
    this.pointers = new Map();
    root.querySelector(".tools").onclick = (event) => this.press(event.target.dataset.do);
    keepTouches(this.svg);
    this.svg.onpointerdown = (event) => this.begin(event);
    this.svg.onpointermove = (event) => this.move(event);
    this.svg.onpointerup = this.svg.onpointercancel = (event) => this.end(event);
    this.svg.ondblclick = (event) => this.zoom(1 / ZOOM_STEP, this.place(event));
    this.svg.onkeydown = (event) => this.nudge(event);
    this.svg.onwheel = (event) => {
      if (!event.ctrlKey && !event.metaKey) return; // a plain wheel scrolls the page
      event.preventDefault();
      this.zoom(Math.exp(Math.max(-30, Math.min(30, event.deltaY)) / 120), this.place(event));
    };
    new ResizeObserver(() => this.draw()).observe(this.svg);
  }

  update(data, send) {
    const first = this.data?.url !== data.url;
    // An answer to an earlier edit must not undo a later one.
    const current = !this.gesture && !this.keyTimer && (!data.stamp || !this.stamp || data.stamp === this.stamp);
    Object.assign(this, { data, send });
    if (first || (current && this.tool !== "cup")) this.outlines = { disc: resample(data.disc), cup: resample(data.cup) };
    if (first) {
      const attributes = { href: data.url, width: data.size[0], height: data.size[1] };
      for (const name in attributes) this.svg.querySelector("image").setAttribute(name, attributes[name]);
      this.frame(!data.disc.length);
    }
    this.svg.setAttribute("aria-label", data.label);
    for (const name in data.colours) this.root.style.setProperty(`--${name}`, data.colours[name]);
    this.root.classList.toggle("editable", data.editable);
    this.root.classList.toggle("compact", data.compact);
    this.draw();
  }

  frame(whole) {
    const [width, height] = this.data.size;
    const disc = bounds(this.outlines.disc);
    const side = CLOSE_UP * Math.max(disc.width, disc.height);
    this.whole = whole;
    this.view = whole ? { centre: [width / 2, height / 2], size: [width, height] } : { centre: disc.centre, size: [side, side] };
  }

  zoom(factor, about = this.view.centre) {
    const share = (this.view.size[0] * factor) / Math.max(...this.data.size);
    if (factor > 1 ? share > 2 : share < 0.02) return;
    const centre = this.view.centre.map((value, axis) => about[axis] + (value - about[axis]) * factor);
    this.view = { centre, size: this.view.size.map((side) => side * factor) };
    this.draw();
  }

  press(action) {
    if (action === "in" || action === "out") this.zoom(action === "in" ? 1 / ZOOM_STEP : ZOOM_STEP);
    if (action === "frame") this.frame(!this.whole || !this.outlines.disc.length);
    if (action === "redFree") this.redFree = !this.redFree;
    if (action === "outlines") this.bare = !this.bare;
    if (action === "disc" || action === "cup") Object.assign(this, { tool: this.tool === action ? null : action, bare: false });
    this.draw();
  }

  get scale() {
    return this.svg.getScreenCTM()?.a || 1; // screen pixels to a photograph's pixel
  }

  place({ clientX, clientY }) {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(this.svg.getScreenCTM().inverse());
    return [x, y];
  }

  begin(event) {
    if (event.button) return;
    this.svg.setPointerCapture(event.pointerId);
    this.pointers.set(event.pointerId, [event.clientX, event.clientY]);
    const from = this.place(event);
    const [grabbed] = Object.entries(this.outlines)
      .map(([name, points]) => ({ name, points, ...nearest(points, from) }))
      .filter(({ gap }) => this.data.editable && !this.bare && gap * this.scale < REACH_PX)
      .sort((a, b) => a.gap - b.gap);
    if (this.pointers.size > 1) this.abandon();
    this.gesture = this.pointers.size > 1 ? { pinch: true } : this.tool ? { stroke: [from] } : { from, grabbed };
  }

  move(event) {
    if (!this.pointers.has(event.pointerId) || !this.gesture) return;
    const { pinch, stroke, from, grabbed } = this.gesture;
    const [at, before] = [this.place(event), [...this.pointers.values()]];
    this.pointers.set(event.pointerId, [event.clientX, event.clientY]);
    if (pinch) {
      const now = [...this.pointers.values()];
      const [clientX, clientY] = middle(...now);
      this.zoom(distance(...before) / (distance(...now) || 1), this.place({ clientX, clientY }));
    } else if (stroke) {
      stroke.push(at);
    } else if (!grabbed) {
      this.view.centre = this.view.centre.map((value, axis) => value + from[axis] - at[axis]);
    } else if ((this.gesture.moved ||= distance(at, from) * this.scale > 2)) {
      const shift = [at[0] - from[0], at[1] - from[1]];
      this.outlines[grabbed.name] = pulled(grabbed.points, grabbed.index, shift, event.shiftKey);
    }
    this.draw();
  }

  end(event) {
    this.pointers.delete(event.pointerId);
    if (event.type === "pointercancel") this.abandon();
    const { stroke, moved } = this.gesture ?? {};
    this.gesture = null;
    if (stroke && Math.max(bounds(stroke).width, bounds(stroke).height) * this.scale > REACH_PX) {
      this.outlines[this.tool] = outlineFrom(stroke);
      this.tool = this.outlines.cup.length ? null : "cup";
      // A disc drawn on its own would read as a CDR of 0, so it waits for its cup.
      if (!this.tool) this.commit();
    } else if (moved && (this.outlines.cup.length || this.data.disc.length)) {
      this.commit();
    }
    this.draw();
  }

  abandon() {
    const grabbed = this.gesture?.grabbed;
    if (grabbed) this.outlines[grabbed.name] = grabbed.points;
    this.gesture = null;
  }

  nudge(event) {
    const [name, arrow] = [event.target.closest("[data-outline]")?.dataset.outline, ARROWS[event.key]];
    if (!name || !arrow) return;
    event.preventDefault();
    const shift = arrow.map((value) => (2 * value) / this.scale);
    this.outlines[name] = pulled(this.outlines[name], Number(event.target.dataset.index), shift, event.shiftKey);
    clearTimeout(this.keyTimer);
    this.keyTimer = setTimeout(() => this.commit(), KEY_PAUSE_MS);
    this.draw();
  }

  commit() {
    this.keyTimer = null;
    this.stamp = Date.now();
    this.send("edit", { ...this.outlines, stamp: this.stamp });
  }

  draw() {
    if (!this.data) return;
    const { centre, size } = this.view;
    this.svg.setAttribute("viewBox", [centre[0] - size[0] / 2, centre[1] - size[1] / 2, ...size].join(" "));
    for (const [name, points] of Object.entries(this.outlines)) {
      const group = this.svg.querySelector(`[data-outline="${name}"]`);
      for (const path of group.querySelectorAll("path")) path.setAttribute("d", pathOf(points));
      this.drawHandles(group.querySelector("g"), name, points);
    }
    const stroke = this.gesture?.stroke;
    this.svg.querySelector(".stroke").setAttribute("d", pathOf(stroke ?? [], ""));
    const states = { "red-free": this.redFree, bare: this.bare, drawing: this.tool };
    for (const name in states) this.root.classList.toggle(name, Boolean(states[name]));
    const pressed = { redFree: this.redFree, outlines: !this.bare, disc: this.tool === "disc", cup: this.tool === "cup" };
    for (const name in pressed) this.button(name).setAttribute("aria-pressed", Boolean(pressed[name]));
    this.button("frame").textContent = this.whole && this.outlines.disc.length ? "Disc" : "Whole";
    this.button("cup").disabled = !this.outlines.disc.length;
    this.say(".readout", this.gesture?.moved || this.keyTimer ? this.liveRatio() : this.data.readout);
    this.say(".hint", this.hint());
  }

  drawHandles(holder, name, points) {
    const count = this.data.editable && points.length ? HANDLES : 0;
    if (holder.children.length !== count) {
      const handle = (_, n) =>
        `<circle data-index="${(n * POINTS) / HANDLES}"` +
        (n % 2 ? "/>" : ` tabindex="0" role="button" aria-label="Point ${n / 2 + 1} of the ${name}: arrow keys move it"/>`);
      holder.innerHTML = Array.from({ length: count }, handle).join("");
    }
    const radius = Math.min(4 / this.scale, count ? bounds(points).height / 20 : 0);
    for (const handle of holder.children) {
      const [cx, cy] = points[handle.dataset.index];
      for (const [key, value] of Object.entries({ cx, cy, r: radius })) handle.setAttribute(key, value);
    }
  }

  liveRatio() {
    const { disc, cup } = this.outlines;
    return `Vertical CDR ${(cup.length ? Math.min(bounds(cup).height / bounds(disc).height, 1) : 0).toFixed(2)}`;
  }

  hint() {
    if (this.tool) return `Trace round the ${this.tool}, or drag straight across it`;
    if (!this.outlines.disc.length) return this.data.editable ? "Zoom in, then Draw disc to outline it yourself" : "";
    if (this.bare) return "";
    return `Disc solid, cup dashed${this.data.editable ? " · drag either to correct it" : ""}`;
  }

  button(action) {
    return this.root.querySelector(`[data-do="${action}"]`);
  }

  say(selector, words) {
    const element = this.root.querySelector(selector);
    if (element.textContent !== words) element.textContent = words;
  }
}

export default function ({ data, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector(".viewer");
  (root.viewer ??= new Viewer(root)).update(data, setTriggerValue);
}
