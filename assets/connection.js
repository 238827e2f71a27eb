// Dash drops a failed callback without a word. This repeats one that a restarting worker lost,
// and otherwise says on the page what went wrong. Callbacks only compute, so repeating is safe.
(() => {
  const PAUSES = [100, 1000, 3000];
  const GATEWAY_ERRORS = [502, 503, 504];
  const STALE = "The plots may not match your last change.";
  const plainFetch = window.fetch.bind(window);

  function button(label, action) {
    return Object.assign(document.createElement("button"), { textContent: label, onclick: action });
  }

  function announce(sentence, { reload = true } = {}) {
    document.getElementById("connection-alert")?.remove();
    const alert = Object.assign(document.createElement("div"), { id: "connection-alert" });
    alert.setAttribute("role", "alert");
    alert.append(Object.assign(document.createElement("span"), { textContent: sentence }));
    if (reload) alert.append(button("Reload", () => location.reload()));
    alert.append(button("Dismiss", () => alert.remove()));
    document.body.append(alert);
  }

  async function explain(response) {
    const ours = response.headers.get("Content-Type")?.startsWith("text/plain");
    if (response.status === 413) {
      const sentence = "That is more than the server's proxy takes at once. Send less at a time.";
      announce(ours ? await response.clone().text() : sentence, { reload: false });
    } else if (response.status === 401) {
      announce("The server has a new token. Reload to enter it; your view is kept.");
    } else {
      announce(`The server could not do that (error ${response.status}). ${STALE}`);
    }
  }

  // The whole body is read here, because a worker can also die halfway through a reply.
  async function attempt(address, options) {
    const response = await plainFetch(address, options);
    return response.status === 200 ? new Response(await response.arrayBuffer(), response) : response;
  }

  async function persist(address, options) {
    for (const pause of [...PAUSES, null]) {
      try {
        const response = await attempt(address, options);
        if (pause === null || !GATEWAY_ERRORS.includes(response.status)) {
          if (!response.ok) await explain(response);
          return response;
        }
      } catch (error) {
        if (error.name === "AbortError") throw error;
        if (pause === null) {
          announce(`The server is not answering. ${STALE}`);
          // On a network error Dash would leave a callback's signs of waiting in place.
          return new Response(null, { status: 503 });
        }
      }
      await new Promise((resume) => setTimeout(resume, pause));
    }
  }

  window.fetch = (address, options) =>
    (/_dash-update-component|_upload$/.test(address) ? persist : plainFetch)(address, options);
})();
