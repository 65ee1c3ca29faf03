// Loads the side panel's own scripts when it, or its commit dialog, first opens.
import { each } from "./lib/page.js";

each("#panel-body", () => import("./panel/refresh.js"));
each("#unsaved, #editor", () => import("./panel/files.js"));
each("#panel-body[data-script]", (body) => import(body.dataset.script));
each("#commit-form", () => import("./panel/commit.js"));
