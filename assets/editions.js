/* Notices a collection that was replaced, removed or given columns. See `editions.py`. */
(() => {
  const PAUSE = 3000;
  const setProps = (id, props) => window.dash_clientside.set_props(id, props);
  const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);
  let held = null;

  const refresh = () => setProps("refresh", { data: performance.now() });

  function adopt(editions) {
    const before = held;
    held = editions;
    const names = before && editions ? window.varstar.collections() : [];
    const changed = names.filter((name) => !same(before[name.toLowerCase()], editions[name.toLowerCase()]));
    if (changed.length) refresh();
    for (const name of changed) {
      const [old, now] = [before, editions].map((all) => all[name.toLowerCase()]?.[0]);
      if (old === now) continue;
      const fate = now ? `now holds other data (content id ${now}), and this page shows them` : "has been removed";
      setProps("alert", { children: `The collection ${name} ${fate}.`, hide: false });
    }
  }

  async function look() {
    if (!held || document.hidden) return;
    const before = held;
    // A server that is away is reported by whatever the user does next.
    const now = await fetch(`${window.varstar.prefix}_editions`)
      .then((response) => (response.ok ? response.json() : null))
      .catch(() => null);
    const names = Object.keys({ ...now, ...held });
    if (now && held === before && names.some((name) => !same(now[name], held[name]))) setProps("editions", { data: now });
  }

  setInterval(look, PAUSE);
  document.addEventListener("visibilitychange", look);

  window.varstar = { ...window.varstar, refresh };
  window.dash_clientside = { ...window.dash_clientside, editions: { adopt } };
})();
