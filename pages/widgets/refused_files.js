// Streamlit marks a file that it will not send with an icon, and gives the reason only in a tooltip.
const NAMED = 5;

function refusals(box) {
  const names = new Map();
  for (const alert of document.querySelectorAll(`.st-key-${box} [data-testid="stFileChip"] [role="alert"]`)) {
    const reason = alert.textContent.replace(/^Error: /, "");
    if (!names.has(reason)) names.set(reason, []);
    names.get(reason).push(alert.parentElement.querySelector('[data-testid="stFileChipName"]').title);
  }
  return [...names].map(([reason, files]) => {
    const which = files.length > NAMED ? `${files.length} files` : files.join(", ");
    return `Not uploaded: ${which}. ${reason}`;
  });
}

export default function ({ data: { box, known }, setStateValue }) {
  const observer = new MutationObserver(() => {
    const found = refusals(box);
    if (document.querySelector(`.st-key-${box}`) && `${found}` !== `${known}`) setStateValue("refusals", (known = found));
  });
  observer.observe(document.body, { childList: true, subtree: true });
  return () => observer.disconnect();
}
