/* The Identify page: taking files, and keeping each one's edits. Every edit names its file. */
(() => {
  const zone = () => document.getElementById("identify-drop");
  const props = (id) => window.dash_component_api.getLayout(id)?.props ?? {};
  const setProps = (id, values) => window.dash_clientside.set_props(id, values);
  const complain = (sentence) => setProps("alert", { children: sentence, hide: false });
  const FILES = "identify-uploads";
  const TYPING_PAUSE = 350;

  // An upload can end after the user has left the page, when only the store's copy is there.
  const files = () => (zone() ? props(FILES).data : JSON.parse(sessionStorage.getItem(FILES))) ?? [];
  const keep = (data) => (zone() ? setProps(FILES, { data }) : sessionStorage.setItem(FILES, JSON.stringify(data)));
  const position = () => Math.min(props("identify-file").value, files().length);
  const inView = () => files()[position() - 1];

  /* Taking files */

  /** A file that is too large is listed by name and size alone, so that the server can say so. */
  async function send(dropped, { fileMb, dropMb, mostFiles }) {
    const wanted = dropped.slice(0, mostFiles - files().length);
    if (wanted.length < dropped.length) {
      complain(`The page holds ${mostFiles} files, so the last ${dropped.length - wanted.length} were left out. Remove some, or use the “varstar-dash identify” command.`);
    }
    const arrived = [];
    let room = dropMb * 1e6;
    for (const file of wanted) {
      const fits = file.size <= Math.min(fileMb * 1e6, room);
      room -= fits ? file.size : 0;
      const answer = fits ? await window.varstar.upload(file) : {};
      if (!answer) {
        const others = wanted.length - arrived.length - 1;
        complain(`${file.name}${others ? ` and ${others} more` : ""} did not reach the server. Drop again.`);
        break;
      }
      arrived.push({ upload: { name: file.name, size: file.size, ...answer }, edits: {} });
    }
    if (!arrived.length) return;
    const before = files();
    keep([...before, ...arrived]);
    if (zone()) window.varstar.set({ file: before.length + 1 });
  }

  let drops = Promise.resolve();

  function take(list) {
    const [dropped, button] = [[...list], zone()];
    drops = drops
      .then(() => button.classList.add("busy"))
      .then(() => send(dropped, button.dataset))
      .catch((error) => complain(`The files could not be taken: ${error.message}`))
      .finally(() => button.classList.remove("busy"));
  }

  document.addEventListener("varstar:files", ({ detail }) => zone() && take(detail));

  function remove(which) {
    const at = position();
    const rest = which === "all" ? [] : files().filter((_, index) => index !== at - 1);
    keep(rest);
    window.varstar.set({ file: Math.max(Math.min(at, rest.length), 1) });
  }

  /* Edits */

  const DEPENDANTS = { star: ["band", "period", "epoch"], time: ["period", "epoch"] };
  const box = (name) => props(`identify-${name}`).value;
  const editsOf = (ticket) => files().find((file) => file.upload?.ticket === ticket)?.edits;
  const withEdits = (ticket, edits) => keep(files().map((file) => (file.upload.ticket === ticket ? { ...file, edits } : file)));
  const stamp = () => history.replaceState({ ...history.state, file: inView() }, "");

  /** Change one file's edits, as a step in the history. */
  function edit(ticket, changes) {
    const before = ticket && editsOf(ticket);
    if (!before) return;
    const edits = { ...before };
    const changed = Object.keys(changes).filter((name) => String(changes[name]) !== (before[name] ?? ""));
    if (!changed.length) return;
    for (const name of changed.flatMap((one) => DEPENDANTS[one] ?? [])) delete edits[name];
    for (const name of changed) edits[name] = String(changes[name]);
    history.pushState(history.state, "");
    withEdits(ticket, Object.fromEntries(Object.entries(edits).filter(([, value]) => value)));
    stamp();
  }

  /** For this drawing of the page: whose edits the boxes show, and what they last held. */
  const boxes = new WeakMap();
  const numeric = (name) => name === "period" || name === "epoch";
  const meant = (name, text) => (numeric(name) ? text.trim().replace(",", ".") : text);
  let typing;

  /** A list that lacks its value holds null, which is not the user's doing. */
  const touched = ({ held }) => Object.keys(held).filter((name) => (box(name) ?? held[name]) !== held[name]);

  /** Give what the user has put in the boxes to the file that they were filled from. */
  function commit() {
    clearTimeout(typing);
    const state = boxes.get(zone());
    if (!state) return;
    const names = touched(state);
    for (const name of names) state.held[name] = box(name);
    edit(state.ticket, Object.fromEntries(names.map((name) => [name, meant(name, box(name))])));
  }

  /** Keep the boxes and the file in view in step. */
  function sync() {
    if (!zone()) return window.dash_clientside.no_update;
    const state = boxes.get(zone());
    const [ticket, pending] = [inView()?.upload?.ticket, state ? touched(state) : []];
    if (pending.length && pending.every(numeric) && state.ticket === ticket) {
      clearTimeout(typing);
      typing = setTimeout(commit, TYPING_PAUSE);
      return window.dash_clientside.no_update;
    }
    commit();
    const held = {};
    for (const name of zone().dataset.edits.split(" ")) {
      const value = inView()?.edits?.[name] ?? "";
      const shows = box(name) != null && meant(name, box(name)) === value;
      held[name] = shows ? box(name) : value;
      if (!shows) setProps(`identify-${name}`, { value });
    }
    boxes.set(zone(), { ticket, held });
    if (history.state?.page === "identify") stamp();
    return window.dash_clientside.no_update;
  }

  /** The buttons act on the fold that is drawn, and only while its file is the one in view. */
  function refold(change) {
    commit();
    const shown = props("identify-shown").data;
    if (!shown || shown.ticket !== inView()?.upload.ticket) return;
    const period = change(Number(inView().edits.period || shown.period), shown.step);
    edit(shown.ticket, { period: period && Number(period.toPrecision(12)) });
  }

  const foldOnPeak = (peak) => void (peak && edit(peak.ticket, { period: peak.period }));

  document.addEventListener("varstar:restore", ({ detail: { page, file } }) => {
    const ticket = page === "identify" && file?.upload?.ticket;
    if (ticket && editsOf(ticket)) withEdits(ticket, file.edits);
  });

  const highlight = new CSSStyleSheet();
  document.adoptedStyleSheets.push(highlight);

  document.addEventListener("varstar:view", () => {
    if (history.state.page !== "identify") return;
    stamp();
    highlight.replaceSync(`.batch tbody tr[data-file="${window.varstar.get("file")}"] { background: var(--accent-wash) }`);
  });

  document.addEventListener("focusout", commit);

  document.addEventListener("keydown", (event) => {
    const by = event.target.id === "identify-period" && { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (event.key === "Enter") commit();
    if (!by) return;
    event.preventDefault();
    refold((period, step) => period + by * step);
  });

  document.addEventListener("click", ({ target }) => {
    const buttons = "[data-remove], [data-reset], [data-times], [data-by], [data-period], tr[data-file]";
    const found = zone() && target.closest(buttons)?.dataset;
    if (!found) return;
    if (found.remove) remove(found.remove);
    else if (found.file) window.varstar.set({ file: Number(found.file) });
    else if (found.times) refold((period) => period * found.times);
    else if (found.by) refold((period, step) => period + found.by * step);
    else if ("period" in found) refold(() => found.period && Number(found.period));
    else if ("reset" in found) edit(inView()?.upload.ticket, { period: "", epoch: "" });
  });

  window.dash_clientside = { ...window.dash_clientside, identify: { sync, foldOnPeak } };
})();
