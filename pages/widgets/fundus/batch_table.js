// The batch's worklist. Python writes the escaped markup; this reports each edit and keeps the focus.
export default function ({ data, parentElement, setStateValue, setTriggerValue }) {
  const holder = parentElement.querySelector(".mc-batch");
  if (holder.markup !== data) {
    const focused = holder.contains(document.activeElement) ? document.activeElement : null;
    holder.report = null; // removing a field blurs it, which is no edit
    holder.innerHTML = holder.markup = data;
    const again = focused?.id && holder.querySelector(`#${focused.id}`);
    if (again && focused.type === "text") {
      again.value = focused.value;
      again.setSelectionRange(focused.selectionStart, focused.selectionEnd);
    }
    again?.focus?.({ preventScroll: true });
  }
  // Every edit so far is sent each time, so that none is lost when two arrive during one run.
  holder.report = ({ target }) => {
    const { slot, field } = target.dataset;
    const value = target.type === "checkbox" ? target.checked : target.value;
    if (!field || (target.type === "text" && value === target.defaultValue)) return;
    if (target.type === "date" && !/^(19|20)\d\d-/.test(value)) return; // still being typed
    if (target.type === "text") target.defaultValue = value;
    holder.edits = { ...holder.edits, [`${slot} ${field}`]: { slot, field, value, stamp: Date.now() } };
    setStateValue("edits", Object.values(holder.edits));
  };
  if (!holder.onchange) {
    holder.onchange = (event) => holder.report?.(event);
    // A field that was redrawn while it was being typed in fires no change.
    holder.addEventListener("focusout", (event) => event.target.type === "text" && holder.onchange(event));
  }
  holder.onclick = ({ target }) => {
    const button = target.closest("button");
    if (button) setTriggerValue("opened", { ...button.dataset });
  };
}
