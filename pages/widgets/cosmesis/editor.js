// The landmark editor. Python owns the marking; this keeps a copy, and reports it whole after each gesture.

const SIDES = ["right", "left"];
const REACH_PX = 22; // how near a finger must land to take a point
const TRACE_STEP_PX = 9;
const ZOOM_STEP = 1.5;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const CLICKS = [
  { name: "the sternal notch" },
  { name: "the right nipple, on the picture's left", optional: true },
  { name: "the left nipple", optional: true },
  { name: "the right contour's outer end, at the armpit" },
  { name: "the right contour's inner end, at the breastbone" },
  { name: "the left contour's inner end, at the breastbone" },
  { name: "the left contour's outer end, at the armpit" },
  { name: "the scale mark below the notch", optional: true },
];
const HINTS = {
  move: "Drag any point that is off. Moving a contour's end retraces it.",
  straighten: "Level the shoulders or the midline, never the breasts.",
  scale: "Drag the points onto a known distance.",
  scar: "Draw along the scar, or click along it.",
};

class Editor {
  constructor(root, data) {
    this.root = root;
    this.svg = this.find("svg");
    this.size = data.marking.size;
    this.view = new Viewport(this.svg, this.size, () => this.draw());
    this.sent = data.acknowledged;
    this.history = [];
    this.pointers = new Map();
    this.toRetrace = new Set();
    Object.assign(this, { tool: "move", clicks: [], selected: null, measure: "LBC", gesture: null });
    this.listen();
  }

  find(selector) {
    return this.root.querySelector(selector);
  }

  get landmarks() {
    return this.marking.landmarks;
  }

  /** Take what Python sent, unless it has yet to hear of the latest edit. */
  receive(data, report) {
    Object.assign(this, { data, report });
    if (data.acknowledged >= this.sent && !this.before) {
      this.sent = data.acknowledged;
      this.marking = structuredClone(data.marking);
      this.toRetrace.clear();
    }
    if (data.editable && !this.landmarks) this.tool = "place";
    const image = this.find("image");
    image.setAttribute("width", this.size[0]);
    image.setAttribute("height", this.size[1]);
    if (!data.url) image.removeAttribute("href");
    else if (image.getAttribute("href") !== data.url) image.setAttribute("href", data.url);
    this.drawMeasures();
    this.draw();
  }

  begin() {
    this.before ??= JSON.stringify(this.marking);
  }

  commit() {
    const before = this.before;
    this.before = null;
    if (before && before !== JSON.stringify(this.marking)) {
      this.history.push(before);
      this.send();
    }
    this.draw();
  }

  change(edit) {
    this.begin();
    edit();
    this.commit();
  }

  send() {
    this.report("edit", { number: ++this.sent, marking: this.marking, retrace: [...this.toRetrace] });
  }

  /** List every point that can be moved. `point` is the marking's own array. */
  handles() {
    const marks = this.landmarks;
    if (!marks || this.tool === "place") return [];
    const optional = (id, label, owner, key) => ({ id, label, point: owner[key], remove: () => (owner[key] = null) });
    const all = [{ id: "notch", label: "Notch", point: marks.notch }];
    for (const side of SIDES) all.push(optional(`${side}-nipple`, `${side[0].toUpperCase()} nipple`, marks[side], "nipple"));
    if (marks.ruler) all.push(...["start", "end"].map((end) => ({ id: `ruler-${end}`, label: "Ruler", point: marks.ruler[end] })));
    else all.push(optional("mark", `${marks.mark_cm} cm`, marks, "mark"));
    for (const side of SIDES) {
      const contour = marks[side].contour;
      const isEnd = (index) => index === 0 || index === contour.length - 1;
      all.push(...contour.map((point, i) => ({ id: `${side}-${i}`, point, side, end: isEnd(i), minor: !isEnd(i) })));
    }
    return all.filter((handle) => handle.point);
  }

  get chosen() {
    return this.handles().find((handle) => handle.id === this.selected);
  }

  inside(point) {
    return point.map((value, axis) => Math.round(10 * clamp(value, 0, this.size[axis] - 1)) / 10);
  }

  move(handle, to) {
    this.begin();
    handle.point.splice(0, 2, ...this.inside(to));
    if (handle.end) this.toRetrace.add(handle.side);
    if (handle.minor) this.toRetrace.delete(handle.side);
    this.draw();
  }

  place(point) {
    this.clicks.push(point && this.inside(point));
    if (this.clicks.length < CLICKS.length) return this.draw();
    const [notch, rightNipple, leftNipple, rightOuter, rightInner, leftInner, leftOuter, mark] = this.clicks.splice(0);
    const right = { nipple: rightNipple, contour: [rightOuter, rightInner] };
    const left = { nipple: leftNipple, contour: [leftOuter, leftInner] };
    this.tool = "move";
    this.toRetrace = new Set(SIDES);
    this.change(() => (this.marking.landmarks = { mark_cm: this.data.markCm, ...this.landmarks, notch, right, left, mark }));
  }

  setScale(source) {
    const marks = this.landmarks;
    const [x, y] = marks.notch;
    const lowest = Math.max(...SIDES.flatMap((side) => marks[side].contour.map((point) => point[1])));
    const ends = [0.4, 0.6].map((across) => [across * this.size[0], 0.9 * this.size[1]]);
    marks.ruler = source === "ruler" ? { start: ends[0], end: ends[1], cm: 10 } : null;
    if (source !== "ruler") marks.mark = source === "mark" ? (marks.mark ?? [x, lowest]) : null;
  }

  addNipple(side) {
    const contour = this.landmarks[side].contour;
    const middle = [0, 1].map((axis) => contour.reduce((sum, point) => sum + point[axis], 0) / contour.length);
    this.selected = `${side}-nipple`;
    this.change(() => (this.landmarks[side].nipple = middle));
  }

  actions = {
    zoomIn: () => this.view.zoomBy(ZOOM_STEP, this.chosen?.point),
    zoomOut: () => this.view.zoomBy(1 / ZOOM_STEP),
    fit: () => this.view.zoomBy(0),
    skip: () => this.place(null),
    remove: () => this.change(() => this.chosen?.remove?.()),
    addRight: () => this.addNipple("right"),
    addLeft: () => this.addNipple("left"),
    clearScar: () => this.change(() => (this.marking.scar = [])),
    useGuess: () => {
      Object.assign(this, { tool: "move", clicks: [] });
      this.change(() => (this.marking.landmarks = structuredClone(this.data.guess)));
    },
    undo: () => {
      if (this.clicks.length) this.clicks.pop();
      else if (this.history.length) {
        this.marking = JSON.parse(this.history.pop());
        this.toRetrace = new Set(SIDES.filter((side) => this.landmarks?.[side].contour.length === 2));
        if (!this.landmarks) this.tool = "place";
        this.send();
      }
      this.draw();
    },
  };

  listen() {
    this.root.onclick = ({ target }) => {
      const { do: action, tool, measure } = target.dataset;
      if (action) return this.actions[action]();
      if (tool) Object.assign(this, { tool: tool === this.tool && this.landmarks ? "move" : tool, clicks: [] });
      if (measure) this.measure = measure === this.measure ? null : measure;
      if (tool || measure) this.draw();
    };
    const angle = this.find("[name=angle]");
    angle.oninput = () => {
      this.begin();
      this.marking.straighten = angle.valueAsNumber;
      this.draw();
    };
    angle.onchange = () => this.commit();
    this.find("select").onchange = ({ target }) => this.change(() => this.setScale(target.value));
    this.find("[name=cm]").onchange = ({ target }) => {
      const [owner, key] = this.landmarks.ruler ? [this.landmarks.ruler, "cm"] : [this.landmarks, "mark_cm"];
      if (target.valueAsNumber > 0) this.change(() => (owner[key] = target.valueAsNumber));
      else target.value = owner[key];
    };
    const svg = this.svg;
    keepTouches(svg);
    svg.onpointerdown = (event) => this.press(event);
    svg.onpointermove = (event) => this.drag(event);
    svg.onpointerup = svg.onpointercancel = (event) => this.release(event);
    svg.onkeydown = (event) => this.key(event);
    svg.onkeyup = svg.onblur = () => this.gesture || this.commit();
    svg.onwheel = (event) => {
      if (!event.ctrlKey) return; // a plain wheel scrolls the page
      event.preventDefault();
      this.view.zoomBy(Math.exp(-event.deltaY / 400), locate(event, svg));
    };
    new ResizeObserver(() => {
      if (!svg.clientWidth) return;
      if (!this.framed && this.landmarks) this.view.frame(this.handles().map((handle) => handle.point));
      this.framed = true;
      this.draw();
    }).observe(svg);
  }

  press(event) {
    if (event.button) return;
    this.svg.setPointerCapture(event.pointerId);
    this.pointers.set(event.pointerId, event);
    if (this.pointers.size > 1) {
      // The first finger of a pinch must not move a point.
      if (this.before) this.marking = JSON.parse(this.before);
      this.gesture = { pinching: true };
      return;
    }
    const at = locate(event, this.find(".marks"));
    this.gesture = { from: event, at };
    if (!this.data.editable) return;
    if (this.tool === "scar") return this.trace(at);
    const nearest = this.handles().sort((a, b) => distance(a.point, at) - distance(b.point, at))[0];
    const taken = nearest && distance(nearest.point, at) < REACH_PX * this.view.pixel;
    this.selected = taken ? nearest.id : null;
    if (taken) this.gesture.grip = nearest.point.map((value, axis) => value - at[axis]);
    this.draw();
  }

  drag(event) {
    const last = this.pointers.get(event.pointerId);
    if (!last) return;
    this.pointers.set(event.pointerId, event);
    const { pinching, grip, from } = this.gesture;
    if (pinching) {
      const still = [...this.pointers.values()].find((other) => other !== event);
      return still && this.view.pinch(still, last, event);
    }
    // A tap wobbles, and that must not count as a move.
    this.gesture.moved ||= Math.hypot(event.clientX - from.clientX, event.clientY - from.clientY) > 3;
    if (!this.gesture.moved) return;
    const at = locate(event, this.find(".marks"));
    if (grip) this.move(this.chosen, [at[0] + grip[0], at[1] + grip[1]]);
    else if (this.tool === "scar") this.trace(at);
    else this.view.panBy(event.clientX - last.clientX, event.clientY - last.clientY);
  }

  release(event) {
    if (!this.pointers.delete(event.pointerId) || this.pointers.size) return;
    const { at, moved, pinching } = this.gesture;
    this.gesture = null;
    if (this.tool === "place" && event.type === "pointerup" && !moved && !pinching) this.place(at);
    else this.commit();
  }

  trace(at) {
    this.begin();
    const scar = this.marking.scar;
    if (!scar.length || distance(scar.at(-1), at) > TRACE_STEP_PX * this.view.pixel) scar.push(this.inside(at));
    this.draw();
  }

  key(event) {
    const command = event.ctrlKey || event.metaKey;
    const editing = this.data.editable;
    const handles = this.handles();
    if (editing && ARROWS[event.key] && this.chosen) {
      const step = event.shiftKey ? 10 : 1;
      this.move(this.chosen, this.chosen.point.map((value, axis) => value + step * ARROWS[event.key][axis]));
    } else if (editing && command && event.key === "z") this.actions.undo();
    else if (editing && !command && event.key.toLowerCase() === "n" && handles.length) {
      const next = handles.findIndex((handle) => handle.id === this.selected) + (event.shiftKey ? -1 : 1);
      this.selected = handles.at(next % handles.length).id;
      this.draw();
    } else if (editing && event.key === "Delete") this.actions.remove();
    else if (!command && "+=".includes(event.key)) this.actions.zoomIn();
    else if (!command && event.key === "-") this.actions.zoomOut();
    else return;
    event.preventDefault();
  }

  draw() {
    drawPicture(this);
    drawControls(this);
  }

  drawMeasures() {
    const buttons = this.data.measures.map(({ name, title, value, share }) => {
      const button = Object.assign(document.createElement("button"), { title, textContent: `${name}\n${value}\n${share}` });
      button.dataset.measure = name;
      return button;
    });
    this.find(".measures").replaceChildren(...buttons);
  }
}

export default function ({ data, parentElement, setStateValue }) {
  const root = parentElement.querySelector(".editor");
  root.editor ??= new Editor(root, data);
  root.editor.receive(data, setStateValue);
}
