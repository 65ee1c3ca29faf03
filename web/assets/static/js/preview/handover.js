// Runs on a preview port before the browser gets the pass of another app there. The inspector
// in each tab of the last app hears the message, and leaves.
(async () => {
  const { next } = document.currentScript.dataset;
  /** The milliseconds that those tabs get, in which they may still store something. */
  const leavingTime = 300;
  new BroadcastChannel("reasonix handover").postMessage("");
  await new Promise((resolve) => setTimeout(resolve, leavingTime));
  try {
    localStorage.clear();
    sessionStorage.clear();
    // The next app's own requests to open one wait behind these.
    for (const { name } of await indexedDB.databases()) indexedDB.deleteDatabase(name);
  } finally {
    location.replace(next);
  }
})();
