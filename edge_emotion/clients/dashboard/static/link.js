// The page's connection to the server, which it keeps open for months.

import "./sign-out.js";

const SILENT_MS = 7000; // The server sends something every 2 s. A phone that slept gets no close.
const RETRY_MS = 1000;

/** Gives `take` each event, and `{type: "unlinked"}` when the connection is down. */
export function listen(take) {
  const socket = new WebSocket(`${location.origin.replace("http", "ws")}/events`);
  let watchdog = setTimeout(reconnect, SILENT_MS);

  async function reconnect() {
    clearTimeout(watchdog);
    socket.onmessage = socket.onclose = null;
    socket.close();
    take({ type: "unlinked" });
    // Browsers slow a WebSocket down after each failure, so ask first. This also tells if we may no longer come in.
    for (;;) {
      await new Promise((done) => setTimeout(done, RETRY_MS));
      const answer = await fetch(location.pathname, { method: "HEAD" }).catch(() => null);
      if ([401, 403].includes(answer?.status)) return location.reload();
      if (answer?.ok) return listen(take);
    }
  }

  socket.onclose = reconnect;
  socket.onmessage = ({ data }) => {
    clearTimeout(watchdog);
    watchdog = setTimeout(reconnect, SILENT_MS);
    const event = JSON.parse(data);
    if (event.site && event.site.version !== document.documentElement.dataset.version) {
      // The server came back with another notice or other scripts.
      socket.onmessage = null;
      location.reload();
    } else {
      take(event);
    }
  };
}
