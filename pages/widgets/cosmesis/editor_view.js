// Drawing the landmark editor from its state.

const GRID_LINES = 16;

function drawPicture(editor) {
  const { marking, landmarks, size, tool } = editor;
  const pixel = editor.view.pixel;
  const cased = (points, style) => [polyline(points, "casing"), polyline(points, style)];
  const dot = ([cx, cy], radius, style, id = "") => shape("circle", { cx, cy, r: radius * pixel, class: style, "data-id": id });
  const label = ([x, y], words, drop = -13) => shape("text", { x, y: y + drop * pixel, "font-size": 12 * pixel }, words);
  const marked = landmarks && tool !== "place";

  for (const group of editor.root.querySelectorAll(".turned")) {
    group.setAttribute("transform", `rotate(${marking.straighten} ${size[0] / 2} ${size[1] / 2})`);
  }
  const marks = editor.clicks.filter(Boolean).map((point) => dot(point, 6, "main"));
  if (marked) {
    const { ruler, mark, notch } = landmarks;
    marks.push(...SIDES.flatMap((side) => cased(spline(landmarks[side].contour), "contour")));
    if (ruler) marks.push(...cased([ruler.start, ruler.end], "scale"));
    else if (mark && ["scale", "straighten"].includes(tool)) marks.push(...cased([notch, mark], "scale"));
    marks.push(...cased(marking.scar, "scar"));
    if (marking.scar.length) marks.push(label(marking.scar[0], "Scar"));
  }
  for (const { id, point, minor, label: words } of editor.handles()) {
    if (minor && !editor.data.editable) continue;
    marks.push(dot(point, minor ? 3.5 : 7, `${minor ? "" : "main"} ${id === editor.selected ? "selected" : ""}`, id));
    if (words) marks.push(id === "mark" ? label(point, words, 22) : label(point, words));
  }
  editor.find(".marks").replaceChildren(...marks);

  const shown = marked && editor.data.measures.find(({ name }) => name === editor.measure);
  const strokes = shown ? shown.strokes : [];
  editor.find(".caption").textContent = shown ? `${shown.title}: ${shown.value}` : "";
  const drawn = ({ points, style }) => (style === "area" ? polyline(points, style) : cased(points, style));
  editor.find(".overlay").replaceChildren(...strokes.flatMap(drawn));

  const longest = Math.max(...size);
  const stops = Array.from({ length: tool === "straighten" ? GRID_LINES : 0 }, (_, i) => (i * longest) / GRID_LINES);
  const grid = stops.flatMap((at) => [[[at, 0], [at, size[1]]], [[0, at], [size[0], at]]]);
  editor.find(".grid").replaceChildren(...grid.map((line) => polyline(line, "")));
}

function drawControls(editor) {
  const { root, marking, landmarks, tool, clicks, data } = editor;
  const each = (selector, change) => root.querySelectorAll(selector).forEach(change);
  const offer = (action, available) => (editor.find(`[data-do=${action}]`).hidden = !available);
  root.classList.toggle("read-only", !data.editable);
  root.classList.toggle("placing", tool === "place");
  root.classList.toggle("tracing", tool === "scar");
  root.classList.toggle("waiting", Boolean(editor.before) || data.acknowledged < editor.sent);

  each("[data-for]", (group) => (group.hidden = group.dataset.for !== tool));
  each("[data-measure]", (button) => (button.ariaPressed = button.dataset.measure === editor.measure));
  each("[data-tool]", (button) => {
    button.ariaPressed = button.dataset.tool === tool;
    button.disabled = !landmarks && button.dataset.tool !== "place";
  });
  editor.find("[data-tool=scar]").hidden = !data.withScar;
  editor.find("[data-do=undo]").disabled = !editor.history.length && !clicks.length;
  const next = CLICKS[clicks.length];
  const hint = tool === "place" ? `${clicks.length + 1} of ${CLICKS.length}: click ${next.name}.` : HINTS[tool];
  if (editor.find(".hint").textContent !== hint) editor.find(".hint").textContent = hint;
  offer("skip", next.optional);
  offer("useGuess", data.guess && !landmarks && !clicks.length);
  offer("remove", editor.chosen?.remove);
  offer("addRight", landmarks && !landmarks.right.nipple);
  offer("addLeft", landmarks && !landmarks.left.nipple);
  offer("clearScar", marking.scar.length);

  editor.find("[name=angle]").value = marking.straighten;
  editor.find("output").textContent = `${marking.straighten.toFixed(1)}°`;
  const source = landmarks?.ruler ? "ruler" : landmarks?.mark ? "mark" : "estimated";
  const cm = editor.find("[name=cm]");
  editor.find("select").value = source;
  cm.parentElement.hidden = source === "estimated";
  if (!cm.matches(":focus")) cm.value = landmarks?.ruler?.cm ?? landmarks?.mark_cm ?? "";
}
