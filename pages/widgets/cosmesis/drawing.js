// SVG helpers shared by the landmark editor and the crop box.

function shape(name, attributes, text) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  if (text) element.textContent = text;
  return element;
}

const polyline = (points, style) => shape("polyline", { points: points.join(" "), class: style });
const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** Return where a pointer event lies in the coordinates of `element`. */
function locate(event, element) {
  const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(element.getScreenCTM().inverse());
  return [x, y];
}

/** The natural cubic spline of `contour_curve`, repeated here so that a drag needs no round trip. */
function spline(points, steps = 8) {
  const last = points.length - 1;
  const bends = [0, 1].map((axis) => {
    const bend = points.map(() => 0);
    const carry = [0];
    for (let i = 1; i < last; i++) {
      carry[i] = 1 / (4 - carry[i - 1]);
      bend[i] = (points[i - 1][axis] - 2 * points[i][axis] + points[i + 1][axis] - bend[i - 1]) * carry[i];
    }
    for (let i = last - 1; i > 0; i--) bend[i] -= carry[i] * bend[i + 1];
    return bend;
  });
  return Array.from({ length: last * steps + 1 }, (_, step) => {
    const i = Math.min(Math.floor(step / steps), last - 1);
    const t = step / steps - i;
    const s = 1 - t;
    return bends.map(
      (bend, axis) =>
        s * points[i][axis] + t * points[i + 1][axis] + (s ** 3 - s) * bend[i] + (t ** 3 - t) * bend[i + 1],
    );
  });
}
