/* The inspector's search box and its answer speak of the star in view, or of nothing. */
document.addEventListener("varstar:view", ({ detail: changed }) => {
  const box = document.querySelector(".side input[id$='-search']");
  if (!box || !["star", "collection"].some((name) => changed.includes(name))) return;
  const star = window.varstar.get("star");
  if (star && star === window.dash_component_api.getLayout(`${box.id}-hit`).props.data) return;
  // Most clicks find both empty, and should not wait for Dash to look at them.
  if (box.value) window.dash_clientside.set_props(box.id, { value: "" });
  if (document.getElementById(`${box.id}-result`).firstChild) {
    window.dash_clientside.set_props(`${box.id}-result`, { children: null });
  }
});
