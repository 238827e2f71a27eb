/* The Identify page: taking files, keeping each file's edits, and the period's buttons. */
(() => {
  const zone = () => document.getElementById("identify-drop");
  const stored = (name) => window.dash_component_api.getLayout(`identify-${name}`)?.props.data;
  const store = (name, data) => window.dash_clientside.set_props(`identify-${name}`, { data });
  const editNames = () => zone().dataset.edits.split(" ");
  const position = () => Math.min(window.varstar.get("file"), stored("files")?.length ?? 0);

  const base64 = (file) =>
    new Promise((resolve) => {
      const reader = new FileReader();
      reader.onload = () => resolve(reader.result.split(",")[1] ?? "");
      reader.onerror = () => resolve(null);
      reader.readAsDataURL(file);
    });

  /** A file that is too large goes by name and size alone, so that the server can say so. */
  async function take(files) {
    const { fileMb, dropMb } = zone().dataset;
    let room = dropMb * 1e6;
    const arrivals = await Promise.all(
      [...files].map(async (file) => {
        const fits = file.size <= Math.min(fileMb * 1e6, room);
        room -= fits ? file.size : 0;
        return { name: file.name, size: file.size, content: fits ? await base64(file) : null };
      }),
    );
    // Dash drops an answer that a newer request overtakes, so files under way are sent again.
    const waiting = zone().classList.contains("busy") ? (stored("arriving") ?? []) : [];
    if (arrivals.length) store("arriving", [...waiting, ...arrivals]);
  }

  // Dash has no plain file input.
  const chooser = Object.assign(document.createElement("input"), { type: "file", multiple: true, hidden: true });
  chooser.onchange = () => take(chooser.files).then(() => (chooser.value = ""));

  const ticketAt = (number, files = stored("files")) => files?.[Math.min(number, files.length) - 1]?.ticket;

  function editsOf(ticket) {
    const edits = stored("edits")?.[ticket];
    return Object.fromEntries(editNames().map((name) => [name, edits?.[name] ?? ""]));
  }

  function show(number, files) {
    window.varstar.set({ file: number, ...editsOf(ticketAt(number, files)) });
  }

  // A step of the history may hold the edits of a file that has since been removed.
  document.addEventListener("varstar:restore", ({ detail: { page, ticket, values } }) => {
    if (page !== "identify" || !ticket || ticket === ticketAt(values.file)) return;
    Object.assign(values, editsOf(ticketAt(values.file)));
  });

  function remove(which) {
    const at = which === "all" ? 0 : position();
    const files = which === "all" ? [] : stored("files").filter((_, index) => index !== at - 1);
    store("files", files);
    if (!files.length) store("edits", {});
    show(Math.max(Math.min(at, files.length), 1), files);
  }

  function remember() {
    const ticket = ticketAt(position());
    const edits = Object.fromEntries(editNames().map((name) => [name, window.varstar.get(name)]));
    const before = stored("edits") ?? {};
    const edited = ticket in before || Object.values(edits).some((value) => value !== "");
    if (ticket && edited && JSON.stringify(before[ticket]) !== JSON.stringify(edits)) {
      store("edits", { ...before, [ticket]: edits });
    }
  }

  /** An empty box shows the value that was found. */
  const inBox = (name) => Number(window.varstar.get(name) || document.getElementById(`identify-${name}`).placeholder);

  const highlight = new CSSStyleSheet();
  document.adoptedStyleSheets.push(highlight);

  document.addEventListener("varstar:view", () => {
    if (history.state.page !== "identify") return chooser.remove();
    history.replaceState({ ...history.state, ticket: ticketAt(position()) }, "");
    if (!chooser.isConnected) document.body.append(chooser);
    highlight.replaceSync(`.batch tbody tr[data-file="${window.varstar.get("file")}"] { background: var(--accent-wash) }`);
    setTimeout(() => zone() && remember(), 30); // fields that are set together arrive one by one
  });

  document.addEventListener("click", ({ target }) => {
    const box = target.id.match(/^identify-(period|epoch)$/)?.[1];
    if (box && inBox(box)) window.varstar.set({ [box]: inBox(box) });
    const found = zone() && target.closest("[data-choose], [data-remove], [data-times], tr[data-file]");
    if (!found) return;
    const { remove: which, times, file } = found.dataset;
    if (which) remove(which);
    else if (times) window.varstar.set({ period: Number((inBox("period") * times).toPrecision(12)) });
    else if (file) show(Number(file));
    else chooser.click();
  });

  for (const type of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(type, (event) => {
      if (!zone() || !event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dragging", type === "dragover");
      if (type === "drop") take(event.dataTransfer.files);
    });
  }
})();
