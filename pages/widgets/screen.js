export default function ({ data }) {
  if (window.shownScreen !== data) document.querySelector('[data-testid="stMain"]').scrollTo(0, 0);
  window.shownScreen = data;
}
