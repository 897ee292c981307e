// A table of cases whose links switch page without reloading the application.
export default function ({ data, parentElement, setTriggerValue }) {
  const holder = parentElement.querySelector(".mc-cases");
  holder.innerHTML = data;
  holder.onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    const link = event.target.closest("a") ?? event.target.closest("tr")?.querySelector("a.mc-open");
    if (!link) return;
    event.preventDefault();
    setTriggerValue("opened", { page: link.dataset.page, id: Number(link.dataset.id) });
  };
}
