/* Galleries of thumbnails and the table beneath one: marking, arrow keys, clicks. */
(() => {
  const thumbs = (root) => [...root.querySelectorAll("button.thumb")];
  const starOf = (thumb) => JSON.parse(thumb.dataset.sets).star;
  let arriving = null; // which end of the next page the arrow keys are heading for

  function mark() {
    const star = window.varstar.get("star");
    for (const thumb of thumbs(document)) thumb.ariaPressed = starOf(thumb) === star;
    for (const row of document.querySelectorAll(".star-table tbody tr")) {
      row.classList.toggle("current", row.firstChild.textContent === star);
    }
  }

  function visit(thumb) {
    thumb.focus({ preventScroll: true });
    thumb.click();
  }

  function step(gallery, by) {
    const all = thumbs(gallery);
    if (arriving !== null) return; // the next page is on its way
    const focused = all.indexOf(document.activeElement);
    const current = focused >= 0 ? focused : all.findIndex((thumb) => thumb.ariaPressed === "true");
    const next = all[current < 0 ? 0 : current + by];
    if (next) return visit(next);
    const pager = gallery.closest(".paged")?.querySelector(`[data-turn="${by}"]:enabled`);
    arriving = pager ? (by > 0 ? 0 : -1) : null;
    pager?.click();
  }

  document.addEventListener("keydown", (event) => {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!by || event.altKey || event.metaKey || event.target.closest("input:not([type=checkbox]), [role=tab]")) return;
    const gallery = event.target.closest(".gallery") ?? document.querySelector(".paged .gallery");
    if (!gallery?.offsetParent) return;
    event.preventDefault();
    step(gallery, by);
  });

  document.addEventListener("click", ({ target }) => {
    const table = target.closest(".star-table");
    const row = target.closest("tr");
    if (!table || !row) return;
    if (target.tagName !== "TH") return window.varstar.set({ star: row.firstChild.textContent });
    const sort = JSON.parse(table.dataset.columns)[target.cellIndex];
    const again = sort === window.varstar.get("sort");
    window.varstar.set({ sort, descending: again && !window.varstar.get("descending") });
  });

  document.addEventListener("varstar:view", mark);

  new MutationObserver((records) => {
    const gallery = records.map(({ target }) => target.closest?.(".gallery")).find(Boolean);
    if (!gallery) return;
    mark();
    if (arriving === null || !gallery.closest(".paged")) return;
    const end = thumbs(gallery).at(arriving);
    arriving = null;
    if (end) visit(end);
  }).observe(document, { subtree: true, childList: true, attributeFilter: ["data-sets"] });
})();
