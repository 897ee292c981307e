// Chromium takes a quick drag for a fling even where nothing may scroll, and then swallows the next tap.
function keepTouch(event) {
  const held = [event.target, event.currentTarget].some((each) => getComputedStyle(each).touchAction === "none");
  if (held && event.cancelable) event.preventDefault();
}

function keepTouches(svg) {
  svg.addEventListener("touchmove", keepTouch, { passive: false });
}
