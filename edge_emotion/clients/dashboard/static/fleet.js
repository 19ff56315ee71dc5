// Keeps the page of devices fresh, and says so when it cannot.

import { find, writeOrHide } from "./dom.js";
import { signOut } from "./sign-out.js";

const REFRESH_MS = 30_000;
const loaded = new Date().toLocaleTimeString();

// A reload with no server would leave the browser's own error page, which never tries again.
setInterval(async () => {
  const answer = await fetch("/icon.svg", { signal: AbortSignal.timeout(REFRESH_MS / 2) }).catch(() => null);
  if (answer?.ok) location.reload();
  else writeOrHide(find("#failure"), `The dashboard does not answer. This is how things stood at ${loaded}.`);
}, REFRESH_MS);

find("#sign-out")?.addEventListener("click", async () => {
  if (!(await signOut())) writeOrHide(find("#failure"), "Could not sign out. The dashboard did not end the session.");
});
