// Clears the screen when the sign-in ends. Only real input counts as activity, not a page that refreshes itself.
const POLL_MS = 2000;
const REPORT_EVERY_MS = 10000;
let deadline = Infinity;
let active = true;
let reportedAt = 0;

function leave(back) {
  document.body.replaceChildren();
  location.replace(back ? `/sign-in?next=${encodeURIComponent(location.pathname + location.search)}` : "/sign-in");
}

async function check() {
  const reporting = active && Date.now() - reportedAt > REPORT_EVERY_MS;
  if (reporting) [active, reportedAt] = [false, Date.now()];
  try {
    const response = await fetch("/session", {
      method: reporting ? "POST" : "GET",
      headers: { "X-MedCore": "1" },
      signal: AbortSignal.timeout(5 * POLL_MS),
    });
    if (response.status === 401) return leave(true);
    if (response.ok) deadline = Date.now() + 1000 * (await response.json()).seconds_left;
  } catch {
    // The server is out of reach: the last deadline that it gave still holds.
  }
  if (Date.now() > deadline) return leave(true);
  setTimeout(check, POLL_MS);
}

for (const type of ["pointerdown", "keydown", "wheel"]) {
  addEventListener(type, () => (active = true), { capture: true, passive: true });
}
addEventListener("click", async (event) => {
  if (!event.target.closest?.(".mc-sign-out")) return;
  await fetch("/sign-out", { method: "POST", headers: { "X-MedCore": "1" } }).finally(() => leave(false));
});
// The back button must not bring a remembered page out after sign-out.
addEventListener("pageshow", (event) => event.persisted && location.reload());
check();
