/* Explore's menus of columns, a table dropped on the page, and tabs that scroll into view. */
(() => {
  const AUTO = "auto";
  const isComponent = (value) => /^[pi]c\d+$/.test(value);
  const named = (value) => ({ value, label: isComponent(value) ? value.toUpperCase() : value });

  /** A menu always holds its field's value, which may be an expression or a column that is gone. */
  function menuOf(groups, components, value, automatic) {
    const expanded = ([name, label]) =>
      isComponent(name)
        ? Array.from({ length: components }, (_, index) => named(name.slice(0, 2) + (index + 1)))
        : { value: value === AUTO && name === automatic ? AUTO : name, label };
    const menu = groups.map(([group, entries]) => ({ group, items: entries.flatMap(expanded) }));
    const listed = new Set(menu.flatMap(({ items }) => items.map((item) => item.value)));
    const others = [value].flat().filter((name) => name && !listed.has(name));
    return others.length ? [{ group: "In use", items: others.map(named) }, ...menu] : menu;
  }

  function fillMenus(columns, drawn, ...rest) {
    if (!columns) throw window.dash_clientside.PreventUpdate;
    const { fields, menus, automatic } = columns;
    return fields.map((field, index) => {
      const [value, before] = [rest[index], rest[fields.length + index]];
      const menu = menuOf(menus[field.replace(/\d$/, "")], drawn?.components ?? 1, value, automatic[field]);
      return JSON.stringify(menu) === JSON.stringify(before) ? window.dash_clientside.no_update : menu;
    });
  }

  document.addEventListener("click", ({ target }) => {
    if (!target.closest("#explore-tab [role=tab], #explore-reveal")) return;
    document.getElementById("explore-tab").scrollIntoView({ behavior: "smooth" });
  });

  const setProps = (id, props) => window.dash_clientside.set_props(`explore-${id}`, props);

  document.addEventListener("click", ({ target }) => {
    if (target.id === "explore-columns") setProps("columns-dialog", { opened: true });
    const name = target.dataset?.drop;
    if (name && confirm(`Drop ${name}, for everyone who uses this collection?`)) {
      setProps("unwanted", { data: { name, at: Date.now() } });
    }
  });

  /** The server matches the table and reports. A file that is too large goes by name and size alone. */
  async function takeTable(button, [file, ...others]) {
    setProps("columns-dialog", { opened: true });
    if (others.length) return setProps("table-file", { data: "Drop one table at a time." });
    setProps("table-file", { data: `Uploading ${file.name}…` });
    const answer = file.size <= button.dataset.fileMb * 1e6 ? await window.varstar.upload(file).catch(() => null) : {};
    const lost = `${file.name} did not reach the server. Drop it again.`;
    setProps("table-file", { data: answer ? { name: file.name, size: file.size, ...answer } : lost });
  }

  document.addEventListener("varstar:files", ({ detail: files }) => {
    const button = document.getElementById("explore-columns");
    if (button && files.length) takeTable(button, files);
  });

  window.dash_clientside = { ...window.dash_clientside, explore: { fillMenus } };
})();
