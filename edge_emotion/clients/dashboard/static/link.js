// The page's line to the server, which it keeps open for months.

const SILENT_MS = 7000; // The server sends something every 2 s. A phone that slept gets no close.
const RETRY_MS = 1000;

/** Gives `take` each event, and `{type: "unlinked"}` when the line is down. */
export function listen(take) {
  const socket = new WebSocket(`${location.origin.replace("http", "ws")}/events`);
  let watchdog = setTimeout(giveUp, SILENT_MS);

  async function giveUp() {
    clearTimeout(watchdog);
    socket.onmessage = socket.onclose = null;
    socket.close();
    take({ type: "unlinked" });
    // Browsers slow a WebSocket down after each failure, so ask first. This also tells of a new token.
    for (;;) {
      await new Promise((done) => setTimeout(done, RETRY_MS));
      const answer = await fetch(location.pathname, { method: "HEAD" }).catch(() => null);
      if (answer?.status === 401) return location.reload();
      if (answer?.ok) return listen(take);
    }
  }

  socket.onclose = giveUp;
  socket.onmessage = ({ data }) => {
    clearTimeout(watchdog);
    watchdog = setTimeout(giveUp, SILENT_MS);
    take(JSON.parse(data));
  };
}
