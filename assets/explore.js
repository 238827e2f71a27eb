/* Explore's menus list the components of the current fit, and its tabs scroll into view. */
(() => {
  const isComponent = (value) => /^[pi]c\d+$/.test(value);

  function offerComponents(drawn, ...rest) {
    if (!drawn) throw window.dash_clientside.PreventUpdate;
    const count = drawn.components;
    const [values, menus] = [rest.slice(0, rest.length / 2), rest.slice(rest.length / 2)];
    const fitted = ["pc", "ic"].flatMap((kind) => Array.from({ length: count }, (_, i) => kind + (i + 1)));
    return menus.map((menu, index) => {
      const names = new Set([...fitted, ...[values[index]].filter(isComponent)]);
      const components = [...names].map((value) => ({ value, label: value.toUpperCase() }));
      const fixed = menu.filter(({ value }) => !isComponent(value));
      const at = fixed.findIndex(({ value }) => value === "log_period");
      const next = fixed.toSpliced(at, 0, ...components);
      return JSON.stringify(next) === JSON.stringify(menu) ? window.dash_clientside.no_update : next;
    });
  }

  document.addEventListener("click", ({ target }) => {
    if (!target.closest("#explore-tab [role=tab], #explore-reveal")) return;
    document.getElementById("explore-tab").scrollIntoView({ behavior: "smooth" });
  });

  window.dash_clientside = { ...window.dash_clientside, explore: { offerComponents } };
})();
