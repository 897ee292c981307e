// The crop box. It reports [left, top, right, bottom] as fractions of the photograph.

const EDGES = ["left", "top", "right", "bottom"];
const SMALLEST = 0.15;
const KEY_STEPS = { ArrowLeft: -0.02, ArrowUp: -0.02, ArrowRight: 0.02, ArrowDown: 0.02 };

export default function ({ data, parentElement, setStateValue }) {
  const svg = parentElement.querySelector("svg");
  if (svg.childElementCount) return;
  const [width, height] = data.size;
  const box = [...data.box];
  const radius = Math.max(width, height) / 55;
  const shade = shape("path", { class: "crop-shade" });
  const handles = EDGES.map((edge) =>
    shape("circle", { r: radius, tabindex: 0, role: "slider", "aria-label": `Crop's ${edge} edge` }),
  );
  const margin = 1.5 * radius;
  svg.setAttribute("viewBox", [-margin, -margin, width + 2 * margin, height + 2 * margin].join(" "));
  svg.append(shape("image", { href: data.url, width, height }), shade, ...handles);

  function draw() {
    const [left, top, right, bottom] = box.map((share, edge) => share * data.size[edge % 2]);
    const [x, y] = [(left + right) / 2, (top + bottom) / 2];
    shade.setAttribute("d", `M0 0H${width}V${height}H0Z M${left} ${top}H${right}V${bottom}H${left}Z`);
    [[left, y], [x, top], [right, y], [x, bottom]].forEach(([cx, cy], edge) => {
      handles[edge].setAttribute("cx", cx);
      handles[edge].setAttribute("cy", cy);
      handles[edge].ariaValueNow = Math.round(100 * box[edge]);
    });
  }

  function move(edge, share) {
    box[edge] = edge < 2 ? clamp(share, 0, box[edge + 2] - SMALLEST) : clamp(share, box[edge - 2] + SMALLEST, 1);
    draw();
  }

  let held = null;
  const shares = (event) => locate(event, svg).map((value, axis) => value / data.size[axis]);
  const report = () => setStateValue("box", [...box]);
  keepTouches(svg);
  svg.onpointerdown = (event) => {
    const gaps = box.map((share, edge) => Math.abs(share - shares(event)[edge % 2]));
    held = gaps.indexOf(Math.min(...gaps));
    svg.setPointerCapture(event.pointerId);
  };
  svg.onpointermove = (event) => held !== null && move(held, shares(event)[held % 2]);
  svg.onpointerup = svg.onpointercancel = () => {
    held = null;
    report();
  };
  handles.forEach((handle, edge) => {
    handle.onkeyup = (event) => KEY_STEPS[event.key] && report();
    handle.onkeydown = (event) => {
      if (!KEY_STEPS[event.key]) return;
      event.preventDefault();
      move(edge, box[edge] + KEY_STEPS[event.key]);
    };
  });
  draw();
}
