// Signing out, which clears every page of the dashboard that this browser has open.

const signOuts = new BroadcastChannel("sign-out");
signOuts.onmessage = () => location.reload();
// The Back button may bring a page out of the browser's memory, without asking the server.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

/** Returns false if the server cannot be reached, or could not end the session. */
export async function signOut() {
  const answer = await fetch("/sign-out", { method: "POST", redirect: "manual" }).catch(() => null);
  if (!answer || answer.status >= 500) return false;
  signOuts.postMessage(null);
  location.reload();
  return true;
}
