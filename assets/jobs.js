/* Long fits, which `long_fits.py` follows, and letting go of jobs when their page goes. */
(() => {
  const setProps = (id, props) => window.dash_clientside.set_props(id, props);
  const props = (id) => window.dash_component_api.getLayout(id)?.props ?? {};
  const running = (root) => [...document.querySelectorAll(`${root} .job:not([hidden])`)];

  /** Many callbacks name the same fit. Naming it again would undo a Cancel. */
  function awaitFit({ fit, state }, awaited) {
    const unfollowed = state === "running" && !props("long-job-key").data;
    return fit !== awaited || unfollowed ? fit : window.dash_clientside.no_update;
  }

  /** The page reads its fit again when the job begins and when it ends, however it ends. */
  function fitMoved() {
    if (props("long-fit").value) window.varstar.refresh();
  }

  function leave(bars) {
    for (const { id } of bars) {
      const key = props(id.replace(/running$/, "key")).data;
      if (key) fetch(`${window.varstar.prefix}_leave/${key}`, { method: "POST", keepalive: true }).catch(() => {});
    }
  }

  const forgetFit = () => props("long-fit").value && setProps("long-fit", { value: "" });

  // If the new view still needs that fit, its callbacks name it again.
  document.addEventListener("varstar:view", ({ detail: changed }) => {
    const awaited = new URLSearchParams(props("long-fit").value);
    if (changed.some((name) => awaited.has(name))) forgetFit();
  });
  document.addEventListener("varstar:route", () => (leave(running("#page")), forgetFit()));
  window.addEventListener("pagehide", () => leave(running("body")));

  window.dash_clientside = { ...window.dash_clientside, jobs: { awaitFit, fitMoved } };
})();
