/* Files dropped on a page that states its `data-file-mb`, or chosen by a `.drop` button. Pages hear `varstar:files`. */
(() => {
  const takesFiles = () => document.querySelector("[data-file-mb]");
  const announce = (files) => document.dispatchEvent(new CustomEvent("varstar:files", { detail: [...files] }));

  /** Return what the server answers, nothing for a folder, or null if the request failed. */
  async function upload(file) {
    const body = await file.arrayBuffer().catch(() => null);
    if (!body) return {};
    const response = await fetch(`${window.varstar.prefix}_upload`, { method: "POST", body });
    return response.ok ? response.json() : null;
  }

  // Dash has no plain file input.
  const chooser = Object.assign(document.createElement("input"), { type: "file", multiple: true, hidden: true });
  chooser.onchange = () => {
    announce(chooser.files);
    chooser.value = "";
  };
  document.body.append(chooser);
  document.addEventListener("click", ({ target }) => target.closest("button.drop") && chooser.click());

  for (const type of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(type, (event) => {
      if (!takesFiles() || !event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dragging", type === "dragover");
      if (type === "drop") announce(event.dataTransfer.files);
    });
  }

  window.varstar = { ...window.varstar, upload };
})();
