// Python owns the outlines; this draws them and reports one finished edit at a time.
const SVG = "http://www.w3.org/2000/svg";
const HANDLE_EVERY = 2;
const PULL = [1, 0.75, 0.25]; // how far a dragged point's neighbours follow it
const MAX_ZOOM = 8;
const LEAST_TRACED = 5; // fewer points are a click

function add(parent, name, attributes = {}) {
  const element = parent.appendChild(document.createElementNS(SVG, name));
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  return element;
}

export default function ({ parentElement, data, setTriggerValue }) {
  const root = parentElement.querySelector(".nuclei");
  const [width, height] = data.size;
  if (!root.view) {
    root.view = { zoom: 1, selected: null, count: data.nuclei.length };
    root.innerHTML = `<div class="tools"><button>Zoom in</button><button>Zoom out</button>
      <button>Remove the selected nucleus</button>
      <label><input type="checkbox"> Trace by hand</label></div><div class="frame"></div>`;
    const svg = add(root.lastChild, "svg", { viewBox: `0 0 ${width} ${height}`, "aria-label": "Micrograph" });
    add(svg, "image", { href: data.url, width, height });
    add(svg, "g");
    keepTouches(svg);
  }
  const { view } = root;
  const svg = root.querySelector("svg");
  const [zoomIn, zoomOut, remove] = root.querySelectorAll("button");
  const byHand = root.querySelector("input");
  const count = data.nuclei.length;
  if (count !== view.count) view.selected = count > view.count ? count - 1 : null;
  view.count = count;

  function at(event) {
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
    return [x, y];
  }

  function drag(event, index, held, polygon) {
    const handle = event.target;
    const points = data.nuclei[index];
    const [startX, startY] = at(event);
    let outline = null;
    handle.setPointerCapture(event.pointerId);
    handle.onpointermove = (move) => {
      const [x, y] = at(move);
      outline = points.map(([px, py], n) => {
        const pull = PULL[Math.min(Math.abs(n - held), points.length - Math.abs(n - held))] ?? 0;
        return [px + pull * (x - startX), py + pull * (y - startY)];
      });
      polygon.setAttribute("points", outline.join(" "));
      handle.setAttribute("cx", outline[held][0]);
      handle.setAttribute("cy", outline[held][1]);
    };
    handle.onpointerup = () => {
      handle.onpointermove = null;
      if (outline) setTriggerValue("edit", { index, outline });
    };
  }

  function trace(event) {
    const points = [at(event)];
    const line = add(svg.lastChild, "polygon", { class: "selected" });
    svg.setPointerCapture(event.pointerId);
    svg.onpointermove = (move) => {
      points.push(at(move));
      line.setAttribute("points", points.join(" "));
    };
    svg.onpointerup = () => {
      svg.onpointermove = svg.onpointerup = null;
      line.remove();
      if (points.length > LEAST_TRACED) setTriggerValue("edit", { trace: points });
    };
  }

  function draw() {
    svg.style.width = `calc(${view.zoom} * min(100%, ${(63 * width) / height}vh))`;
    svg.classList.toggle("editable", data.editable);
    const pixel = width / (svg.getBoundingClientRect().width || width);
    const layer = svg.lastChild;
    layer.replaceChildren();
    const polygons = data.nuclei.map((points, index) => {
      const polygon = add(layer, "polygon", { points: points.join(" "), "data-index": index });
      const [x, y] = [0, 1].map((axis) => points.reduce((sum, point) => sum + point[axis], 0) / points.length);
      add(layer, "text", { x, y, "font-size": 12 * pixel }).textContent = index + 1;
      return polygon;
    });
    const polygon = polygons[view.selected];
    polygon?.classList.add("selected");
    data.nuclei[view.selected]?.forEach(([cx, cy], held) => {
      if (held % HANDLE_EVERY) return;
      const handle = add(layer, "circle", { cx, cy, r: 3.5 * pixel });
      handle.onpointerdown = (event) => drag(event, view.selected, held, polygon);
    });
    svg.style.touchAction = byHand.checked ? "none" : "";
    remove.hidden = byHand.parentNode.hidden = !data.editable;
    remove.disabled = !polygon;
  }

  function zoom(factor) {
    const frame = svg.parentNode;
    const points = data.nuclei[view.selected];
    view.zoom = Math.min(Math.max(view.zoom * factor, 1), MAX_ZOOM);
    draw();
    const scale = svg.getBoundingClientRect().width / width;
    const [x, y] = points?.[0] ?? [width / 2, height / 2];
    frame.scrollTo(x * scale - frame.clientWidth / 2, y * scale - frame.clientHeight / 2);
  }

  svg.onclick = (event) => {
    if (!data.editable || event.target.tagName === "circle") return;
    if (event.target.tagName === "polygon") {
      view.selected = Number(event.target.dataset.index);
      draw();
    } else if (!byHand.checked) setTriggerValue("edit", { add: at(event) });
  };
  svg.onpointerdown = (event) => {
    if (byHand.checked && event.target.tagName === "image") trace(event);
  };
  svg.ondragstart = (event) => event.preventDefault();
  byHand.onchange = draw;
  zoomIn.onclick = () => zoom(2);
  zoomOut.onclick = () => zoom(0.5);
  remove.onclick = () => {
    setTriggerValue("edit", { remove: view.selected });
    view.selected = null;
    draw();
  };
  draw();
}
