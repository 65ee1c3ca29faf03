// The Terminal tab, around its frame.
import { each, on } from "../lib/page.js";
import { quote } from "../panel/quote.js";

// Coming to the tab starts a shell if there is none. Ending the last one does not.
each("#panel-body", (body) => body.querySelector("#first-terminal")?.click());
// A reload comes back to the terminal that was shown.
each(".terminal-frame", (frame) => history.replaceState(history.state, "", `?${frame.closest("#panel-body").dataset.query}`));
// More terminals may be open than their row has room for.
each("#terminal-tools [aria-current]", (tab) => tab.scrollIntoView({ block: "nearest", inline: "nearest" }));
each("#terminal-lost", () => document.querySelector(".terminal-frame").contentWindow.abandon?.());

on("click", "#quote-screen", () => {
  const text = document.querySelector(".terminal-frame").contentWindow.shownText?.();
  if (text) quote("terminal", text).elements.text.focus();
});
on("rx:leave", ".terminal-frame", () => document.getElementById("quote-screen").focus());
