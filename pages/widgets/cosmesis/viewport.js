// Zooming and panning an SVG, by wheel, buttons or two fingers.

const MAX_ZOOM = 12;
const FRAME_MARGIN = 1.3;

class Viewport {
  constructor(svg, size, onChange) {
    Object.assign(this, { svg, size, onChange, zoom: 1, centre: size.map((side) => side / 2) });
    this.apply();
  }

  /** Picture units in one screen pixel. */
  get pixel() {
    return 1 / (this.svg.getScreenCTM()?.a || 1);
  }

  zoomBy(factor, about = this.centre) {
    const zoom = clamp(this.zoom * factor, 1, MAX_ZOOM);
    this.centre = this.centre.map((value, axis) => about[axis] + ((value - about[axis]) * this.zoom) / zoom);
    this.zoom = zoom;
    this.apply();
    this.onChange();
  }

  /** Zoom in on `points`, with a margin. */
  frame(points) {
    const spans = [0, 1].map((axis) => points.map((point) => point[axis])).map((all) => [Math.min(...all), Math.max(...all)]);
    const room = [this.svg.clientWidth, this.svg.clientHeight].map((side) => side * this.pixel);
    this.centre = spans.map(([low, high]) => (low + high) / 2);
    this.zoomBy(Math.min(...spans.map(([low, high], axis) => room[axis] / (FRAME_MARGIN * (high - low)))));
  }

  panBy(screenX, screenY) {
    this.centre = [this.centre[0] - screenX * this.pixel, this.centre[1] - screenY * this.pixel];
    this.apply();
  }

  /** Follow two fingers, of which one moved from `before` to `after` while the other stayed `still`. */
  pinch(still, before, after) {
    const gap = (a) => Math.hypot(a.clientX - still.clientX, a.clientY - still.clientY) || 1;
    this.zoomBy(gap(after) / gap(before), locate(still, this.svg));
  }

  apply() {
    const shown = this.size.map((side) => side / this.zoom);
    this.centre = this.centre.map((value, axis) => clamp(value, shown[axis] / 2, this.size[axis] - shown[axis] / 2));
    const corner = this.centre.map((value, axis) => value - shown[axis] / 2);
    this.svg.setAttribute("viewBox", [...corner, ...shown].join(" "));
  }
}
