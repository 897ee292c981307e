const idle = () => new Promise((resume) => (window.requestIdleCallback ?? setTimeout)(resume));

async function fetchInTurn(scripts) {
  for (const script of scripts) {
    await idle();
    await import(new URL(script, location.origin).href);
  }
}

export default function ({ data }) {
  window.preloading ??= fetchInTurn(data);
}
