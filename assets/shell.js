/* Routing, the URL that mirrors a page's controls, help, and the buttons that set fields. */
(() => {
  const setProps = (id, props) => window.dash_clientside.set_props(id, props);
  const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);
  const carried = {}; // the last choice of each field that pages carry
  const lastQuery = {};
  let form = null; // the open page's fields
  let values = {};
  let settling = null; // values that were set together, and so make one step in the history

  const fieldNamed = (name) => form.fields.find((field) => field.name === name);

  /** `views.py` reads this. Commas part a list's items, so an item's own are escaped first. */
  function query(named) {
    const text = (value) =>
      Array.isArray(value) ? value.map((item) => String(item).replace(/[%,]/g, encodeURIComponent)).join() : value;
    return Object.entries(named)
      .map(([name, value]) => `${name}=${encodeURIComponent(text(value)).replaceAll("%2C", ",")}`)
      .join("&");
  }

  function apply(changes) {
    for (const [name, value] of Object.entries(changes)) {
      const field = fieldNamed(name);
      if (field && !same(values[name], value)) setProps(field.id, { [field.prop]: value });
    }
  }

  /** The defaults of the fields that depend on `names`. */
  function resetsOf(names) {
    const dependants = names.flatMap((name) => fieldNamed(name)?.resets ?? []);
    return Object.fromEntries(dependants.map((name) => [name, fieldNamed(name).usual]));
  }

  /** Set fields of the open page's view, as one step in the history. */
  function set(changes) {
    const changed = Object.keys(changes).filter((n) => fieldNamed(n) && !same(values[n], changes[n]));
    if (!changed.length) return;
    if (changed.some((name) => !fieldNamed(name).passing)) history.pushState(history.state, "");
    settling = { ...resetsOf(changed), ...changes };
    apply(settling);
  }

  function mirror(...args) {
    const description = args.pop();
    const opening = form?.page !== description.page;
    const before = values;
    form = description;
    values = Object.fromEntries(form.fields.map((f, index) => [f.name, args[index] ?? ""]));
    const changed = Object.keys(values).filter((name) => !same(before[name], values[name]));
    const byUser = opening ? [] : changed.filter((name) => !same(settling?.[name], values[name]));
    if (byUser.length) {
      if (byUser.some((name) => !fieldNamed(name).passing)) history.pushState(null, "");
      settling = resetsOf(byUser);
      apply(settling);
    }
    const told = form.fields.filter(({ name, usual, stated }) => stated || !same(values[name], usual));
    for (const field of told) if (field.carried) carried[field.name] = values[field.name];
    const search = (lastQuery[location.pathname] = query(Object.fromEntries(told.map(({ name }) => [name, values[name]]))));
    history.replaceState({ page: form.page, values }, "", location.pathname + (search && "?") + search);
    document.dispatchEvent(new CustomEvent("varstar:view", { detail: changed }));
    return window.dash_clientside.no_update;
  }

  function route() {
    if (form) document.dispatchEvent(new CustomEvent("varstar:route"));
    form = settling = null;
    values = {};
    for (const link of document.querySelectorAll("nav a")) {
      link.ariaCurrent = link.pathname === location.pathname ? "page" : null;
      if (link.ariaCurrent) document.title = `${link.textContent} · varstar-dash`;
    }
    const path = location.pathname.slice(window.varstar.prefix.length);
    const last = lastQuery[location.pathname] ?? "";
    return { path, query: location.search.slice(1), last, carried: query(carried), at: Date.now() };
  }

  function start(urlPrefix) {
    window.varstar.prefix = urlPrefix;
    const context = document.createElement("canvas").getContext("webgl");
    context?.getExtension("WEBGL_lose_context")?.loseContext();
    return [route(), Boolean(context)];
  }

  async function untilPainted() {
    await new Promise((next) => requestAnimationFrame(() => setTimeout(next)));
    return window.dash_clientside.no_update;
  }

  window.addEventListener("popstate", ({ state }) => {
    if (!form || state?.page !== form.page) return setProps("route", { data: route() });
    document.dispatchEvent(new CustomEvent("varstar:restore", { detail: state }));
    apply((settling = state.values));
  });

  function follow(event, link) {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    if (link.pathname === location.pathname && !link.search) return;
    history.pushState(null, "", link.href);
    setProps("route", { data: route() });
  }

  /** Browsers offer `navigator.clipboard` only over HTTPS; group servers often speak HTTP. */
  function copy(button, text) {
    const fill = (event) => {
      event.clipboardData.setData("text/plain", text);
      event.preventDefault();
    };
    document.addEventListener("copy", fill, { once: true });
    button.classList.toggle("done", document.execCommand("copy"));
    setTimeout(() => button.classList.remove("done"), 1500);
  }

  document.addEventListener("click", (event) => {
    for (const menu of document.querySelectorAll("details.menu[open]")) {
      if (!menu.firstChild.contains(event.target)) menu.open = false;
    }
    const target = event.target.closest("a.route, [data-sets], [data-copy]");
    if (!target) return;
    const { sets, copy: source } = target.dataset;
    if (sets) set(JSON.parse(sets));
    else if (source) copy(target, source === "address" ? location.href : document.getElementById(source).textContent);
    else follow(event, target);
  });

  document.addEventListener("keydown", ({ key }) => {
    if (key === "Escape") document.querySelector("details.menu[open]")?.removeAttribute("open");
  });

  // After a click with the mouse, the arrow keys should step through stars, not through its row.
  document.addEventListener("pointerup", ({ target }) => {
    const row = target.closest(".mantine-SegmentedControl-root");
    if (row) setTimeout(() => row.querySelector(":focus")?.blur());
  });

  function showHelp({ target }) {
    const footer = document.getElementById("help");
    const text = target.closest?.("[title]")?.title ?? "";
    if (footer && footer.textContent !== text) footer.textContent = text;
  }
  document.addEventListener("mouseover", showHelp);
  document.addEventListener("focusin", showHelp);

  // Typing in a menu searches it, so what it shows should give way to the first letter.
  document.addEventListener("click", ({ target }) => target.matches(".mantine-Select-input:not([readonly])") && target.select());

  // Dash loads plotly.js late. Left alone, it draws four WebGL pixels for each of a plain screen.
  const sharpness = { plotGlPixelRatio: Math.min(Math.max(devicePixelRatio, 1), 2) };
  document.addEventListener("load", () => window.Plotly?.setPlotConfig(sharpness), true);

  const collections = () => (form?.fields ?? []).flatMap(({ name, source }) => (source && values[name]) || []);

  window.varstar = { ...window.varstar, set, collections, get: (name) => values[name] };
  window.dash_clientside = { ...window.dash_clientside, shell: { start, mirror, untilPainted } };
})();
