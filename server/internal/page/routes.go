package page

import (
	"context"
	"net/http"

	"github.com/go-chi/chi/v5"

	"reasonix/agent/review"
	edit "reasonix/agent/settings"
	"reasonix/agent/workspace/skills"
	"reasonix/server/internal/reply"
	"reasonix/web"
	"reasonix/web/assets"
	"reasonix/web/settings"
	"reasonix/web/ui"
)

// Public adds the routes that need no login.
func (p *Page) Public(r chi.Router) {
	r.Get("/assets/*", func(w http.ResponseWriter, r *http.Request) { assets.Serve(w, r, chi.URLParam(r, "*")) })
	// A worker's scope is the folder that it is served from, and a subscription ends with it.
	r.Get("/notifications.js", func(w http.ResponseWriter, r *http.Request) { assets.Serve(w, r, "latest/workers/notifications.js") })
	r.With(p.withViewer).Get("/manifest.webmanifest", manifest)
}

// Private adds the routes that need a login.
func (p *Page) Private(r chi.Router) {
	r = r.With(p.withViewer)

	// Conversations. One on an attached server has the id "at/NAME/ID", so the views of a
	// local one lead to its routes by themselves.
	for _, c := range []string{"/ui/s/{id}", "/ui/s/at/{server}/{id}"} {
		r.Post(c+"/send/uploads", p.inEither(sendNext))
		r.Post(c+"/send", p.inEither(sendNext))
		r.Post(c+"/stop", p.drive(stop))
		r.Post(c+"/settings", p.drive(pick))
		r.Post(c+"/queue", p.drive(sendQueued))
		r.Get(c+"/queue/{message}", p.inEither(getQueued))
		r.Post(c+"/queue/{message}", p.drive(editQueued))
		r.Post(c+"/queue/{message}/withdraw", p.drive(withdraw))
		r.Post(c+"/cards/{card}", p.inEither(answerCard))
		r.Post(c+"/grants/{grant}/revoke", p.drive(revoke))
		r.Get(c+"/older", p.inEither(getOlder))
		r.Get(c+"/parts/{part}", p.inEither(getPart))
	}
	r.Get("/", p.handle(p.getWelcome))
	r.Get("/s/{id}", p.inConversation(p.getConversation))
	r.Post("/ui/new/send/uploads", p.handle(p.sendFirst))
	r.Post("/ui/new/settings", p.handle(p.pickFirst))
	r.Get("/ui/complete", p.handle(p.complete))
	r.Put("/ui/typing", p.handle(p.typing))
	r.Get("/ui/s/{id}/gap", p.inEither(getGap))
	r.Get("/ui/s/{id}/output", p.inConversation(getOutput))
	r.Get("/ui/s/{id}/blobs/{blob}", p.inConversation(getBlob))
	r.Get("/ui/s/{id}/messages/{seq}/rewind", p.inConversation(getRewind))
	r.Post("/ui/s/{id}/messages/{seq}/rewind", p.inConversation(postRewind))
	r.Get("/ui/s/{id}/messages/{seq}/edit", p.inConversation(getResend))
	r.Post("/ui/s/{id}/messages/{seq}/edit", p.inConversation(postResend))
	r.Post("/ui/s/{id}/retry", p.act(retry))
	r.Post("/ui/s/{id}/carry-on", p.act(carryOn))
	r.Post("/ui/s/{id}/fork", p.inConversation(postFork))
	r.Post("/ui/s/{id}/undo", p.inConversation(restoring(review.Undo)))
	r.Post("/ui/s/{id}/redo", p.inConversation(restoring(review.Redo)))
	r.Get("/ui/s/{id}/menu", p.handle(p.getMenu))
	r.Get("/ui/s/{id}/rename", p.inConversation(getRename))
	r.Post("/ui/s/{id}/rename", p.act(label))
	r.Post("/ui/s/{id}/label", p.act(label))
	r.Post("/ui/s/{id}/delete", p.handle(p.postDelete))
	r.Get("/ui/s/{id}/export/{format}", p.handle(p.getExport))
	r.Get("/ui/new/trust", p.handle(p.getFirstTrust))
	r.Get("/ui/s/{id}/trust", p.inConversation(getTrust))
	r.Post("/ui/trust", p.handle(p.postTrust))

	// The side panel.
	r.Get("/ui/s/{id}/panel", p.inConversation(getPanel))
	r.Get("/ui/s/{id}/panel/jobs/{job}", p.inConversation(getJobOutput))
	r.Post("/ui/s/{id}/panel/jobs/{job}/stop", p.act(stopJob))
	r.Get("/ui/s/{id}/panel/diff", p.inConversation(getDiff))
	r.Post("/ui/s/{id}/panel/revert", p.act(revert))
	r.Get("/ui/s/{id}/panel/commit", p.inConversation(getCommit))
	r.Post("/ui/s/{id}/panel/commit", p.inConversation(postCommit))
	r.Post("/ui/s/{id}/panel/suggest", p.inConversation(postSuggest))
	r.Post("/ui/s/{id}/panel/comments", p.act(sendComments))
	r.Get("/ui/s/{id}/panel/file", p.inConversation(getFile))
	r.Get("/ui/s/{id}/download", p.inConversation(getDownload))
	r.Get("/ui/s/{id}/image", p.inConversation(getImage))
	r.Get("/ui/s/{id}/editor", p.inConversation(getDocument))
	r.Put("/ui/s/{id}/editor", p.inConversation(reply.Taking(putDocument)))
	r.Put("/ui/s/{id}/editor/discard", p.inConversation(reply.Taking(discardDraft)))
	r.Get("/ui/s/{id}/files/new", p.inConversation(getNewFile))
	r.Post("/ui/s/{id}/files/new", p.inConversation(postNewFile))
	r.Get("/ui/s/{id}/files/rename", p.inConversation(getRenameFile))
	r.Post("/ui/s/{id}/files/rename", p.inConversation(postRenameFile))
	r.Post("/ui/s/{id}/files/delete", p.inConversation(postDeleteFile))
	r.Put("/ui/s/{id}/files/upload", p.inConversation(putUpload))

	// What the person runs as themselves.
	r.Post("/ui/new/shell", p.startWith(runCommand, ""))
	r.Post("/ui/new/terminal", p.startWith(openTerminal, "?tab=terminal"))
	r.Post("/ui/s/{id}/shell", p.inConversation(postCommand))
	r.Post("/ui/s/{id}/shell/{command}/stop", p.act(stopCommand))
	r.Post("/ui/s/{id}/panel/terminals", p.inConversation(postTerminal))
	r.Get("/ui/s/{id}/panel/terminals/{terminal}", p.inConversation(getTerminalFrame))
	r.Post("/ui/s/{id}/panel/terminals/{terminal}/close", p.act(closeTerminal))
	r.Post("/ui/s/{id}/panel/quote", p.act(sendQuote))
	p.gitRoutes(r)

	// The frame around them.
	r.Get("/ui/live", p.live)
	r.Get("/ui/ping", ping)
	r.Get("/ui/proxy", p.show(web.ProxyHelp))
	r.Get("/ui/list", p.handle(p.getList))
	r.Get("/ui/palette", p.handle(p.getPalette))
	r.Get("/ui/workspaces/new", p.handle(p.getAddFolder))
	r.Get("/ui/workspaces/folders", p.handle(getFolders))
	r.Post("/ui/workspaces", p.handle(p.postWorkspace))
	r.Get("/ui/s/{id}/worktree/merge", p.inConversation(getMerge))
	r.Post("/ui/s/{id}/worktree/merge", p.inConversation(postMerge))
	r.Post("/ui/s/{id}/worktree/discard", p.inConversation(postDiscard))
	r.Get("/ui/diagrams", p.handle(getDiagramFrame))
	r.Get("/ui/logout", p.show(web.LogOut))
	r.Get("/usage", p.handle(p.getUsage))
	r.Get("/setup", p.handle(p.getSetup))
	r.Get("/setup/repair", p.handle(p.getRepair))
	r.Get("/ui/setup/fields", p.handle(getSetupFields))
	r.Post("/ui/setup/test", p.handle(p.testSetup))
	r.Post("/ui/setup", p.handle(p.saveSetup))

	// Kept work.
	r.Get("/kept", p.handle(p.getKept))
	r.Get("/kept/{entry}", p.handle(p.getKeptEntry))
	r.Get("/ui/kept/{entry}/notice", p.handle(p.getKeptNotice))
	r.Post("/ui/kept/{entry}/restore", p.handle(p.restoreKept))
	r.Get("/ui/kept/{entry}/erase", p.handle(p.confirmErase))
	r.Post("/ui/kept/{entry}/erase", p.handle(p.eraseKept))

	// Automations.
	r.Get("/automations", p.handle(p.getAutomations))
	r.Get("/ui/automations", p.handle(p.getAutomationList))
	r.Get("/ui/automations/new", p.handle(p.newAutomation))
	r.Post("/ui/automations/new", p.handle(p.saveAutomation))
	r.Get("/ui/automations/{id}/edit", p.inAutomation(p.editAutomation))
	r.Post("/ui/automations/{id}/edit", p.handle(p.saveAutomation))
	r.Get("/ui/automations/{id}/runs", p.inAutomation(getRuns))
	r.Post("/ui/automations/{id}/run", p.inAutomation(p.runAutomation))
	r.Post("/ui/automations/{id}/pause", p.inAutomation(p.pauseAutomation))
	r.Post("/ui/automations/{id}/test", p.inAutomation(p.testNotification))
	r.Get("/ui/automations/{id}/secret", p.handle(confirmNewSecret))
	r.Post("/ui/automations/{id}/secret", p.inAutomation(p.replaceSecret))
	r.Post("/ui/automations/{id}/delete", p.handle(p.deleteAutomation))

	// Settings.
	r.Get("/settings", p.settingsScreen("general", (*Page).generalSettings))
	for _, section := range settingsSections(context.Background()) {
		r.Get("/settings/"+section.Slug, p.settingsScreen(section.Slug, section.Body))
	}
	r.Post("/ui/settings/preference", p.handle(p.postPreference))
	r.Post("/ui/settings/permissions/try", p.handle(p.tryCommand))
	r.Get("/ui/settings/disk/usage", p.handle(p.getDiskUsage))
	r.Get("/ui/settings/logins/end", p.show(settings.EndLogins))
	r.Get("/settings/providers/new", p.settingsScreen("providers", (*Page).newProviderForm))
	r.Get("/settings/providers/edit", p.settingsScreen("providers", (*Page).providerForm))
	r.Post("/ui/settings/providers/new", p.settingsChange("providers", (*Page).addProvider))
	r.Post("/ui/settings/providers/edit", p.settingsChange("providers", (*Page).editProvider))
	r.Post("/ui/settings/providers/test", p.handle(p.testProvider))
	r.Get("/ui/settings/providers/remove", p.handle(p.askToRemoveProvider))
	r.Post("/ui/settings/providers/remove", p.settingsChange("providers", (*Page).removeProvider))
	r.Get("/settings/mcp/new", p.settingsScreen("mcp", (*Page).newServerForm))
	r.Get("/settings/mcp/edit", p.settingsScreen("mcp", (*Page).serverForm))
	r.Post("/ui/settings/mcp/new", p.settingsChange("mcp", (*Page).addServer))
	r.Post("/ui/settings/mcp/edit", p.settingsChange("mcp", (*Page).editServer))
	r.Post("/ui/settings/mcp/remove", p.settingsChange("mcp", (*Page).removeServer))
	r.Get("/ui/settings/mcp/server", p.handle(p.getServer))
	r.Post("/ui/settings/mcp/restart", p.onServer(edit.RestartServer))
	r.Post("/ui/settings/mcp/logout", p.onServer(edit.LogOutOfServer))
	r.Post("/ui/settings/mcp/on", p.switchServer(true))
	r.Post("/ui/settings/mcp/off", p.switchServer(false))
	r.Post("/ui/settings/mcp/login", p.handle(p.beginServerLogin))
	r.Get(loginCallback, p.handle(p.finishServerLogin))
	r.Get("/settings/subagents/new", p.settingsScreen("subagents", (*Page).newProfileForm))
	r.Get("/settings/subagents/edit", p.settingsScreen("subagents", (*Page).profileForm))
	r.Post("/ui/settings/subagents/new", p.settingsChange("subagents", (*Page).addProfile))
	r.Post("/ui/settings/subagents/edit", p.settingsChange("subagents", (*Page).editProfile))
	r.Post("/ui/settings/subagents/remove", p.settingsChange("subagents", (*Page).removeProfile))
	r.Get("/settings/hooks/new", p.settingsScreen("hooks", (*Page).newHookForm))
	r.Get("/settings/hooks/edit", p.settingsScreen("hooks", (*Page).hookForm))
	r.Post("/ui/settings/hooks/new", p.settingsChange("hooks", (*Page).addHook))
	r.Post("/ui/settings/hooks/edit", p.settingsChange("hooks", (*Page).editHook))
	r.Post("/ui/settings/hooks/remove", p.settingsChange("hooks", (*Page).removeHook))
	documents(skills.SkillFiles).routes(p, r)
	documents(skills.CommandFiles).routes(p, r)
	r.Get("/settings/memory/new", p.settingsScreen("memory", (*Page).newFactForm))
	r.Get("/settings/memory/edit", p.settingsScreen("memory", (*Page).factForm))
	r.Post("/ui/settings/memory/new", p.settingsChange("memory", (*Page).addFact))
	r.Post("/ui/settings/memory/edit", p.settingsChange("memory", (*Page).editFact))
	r.Post("/ui/settings/memory/remove", p.settingsChange("memory", (*Page).removeFact))
	r.Get("/ui/settings/remotes/form", p.handle(p.getRemoteForm))
	r.Post("/ui/settings/remotes/form", p.settingsChange("remotes", (*Page).saveRemote))
	r.Post("/ui/settings/remotes/remove", p.settingsChange("remotes", (*Page).removeRemote))
	r.Get("/ui/settings/remotes/state/{server}", p.onAttached(getRemoteState))

	// Attached servers.
	r.Get("/ui/attached", p.handle(p.getAttachedServers))
	r.Get("/s/at/{server}", p.onAttached(p.getOverview))
	r.Get("/s/at/{server}/{id}", p.onAttached(p.getAttached))
	r.Get("/ui/s/at/{server}/{id}/panel", p.inMirror(getPanelAttached))
	r.Post("/ui/s/at/{server}/new", p.onAttached(createAttached))
	r.Post("/ui/s/at/{server}/{id}/switch", p.onAttached(switchAttached))
}

// panelTabs are the tabs of the side panel. The first is the default.
func panelTabs(ctx context.Context) []panelTab {
	return []panelTab{
		{"changes", ui.T(ctx, "Changes"), getChanges},
		{"files", ui.T(ctx, "Files"), getFiles},
		{"preview", ui.T(ctx, "Preview"), getPreviews},
		{"terminal", ui.T(ctx, "Terminal"), getTerminals},
		{"activity", ui.T(ctx, "Activity"), getActivity},
	}
}

// settingsSections are the screens at /settings/SLUG, in the order of their list.
func settingsSections(ctx context.Context) []settingsSection {
	return []settingsSection{
		{"general", "settings", ui.T(ctx, "General"), (*Page).generalSettings},
		{"providers", "cpu", ui.T(ctx, "Providers"), (*Page).providerList},
		{"permissions", "shield", ui.T(ctx, "Permissions"), (*Page).permissionSettings},
		{"trust", "shield-check", ui.T(ctx, "Trust"), (*Page).trustSettings},
		{"mcp", "plug", ui.T(ctx, "MCP servers"), (*Page).serverSettings},
		{"skills", "book-open", ui.T(ctx, "Skills"), fromSetup(skillList)},
		{"subagents", "bot", ui.T(ctx, "Subagents"), fromSetup(profileList)},
		{"commands", "command", ui.T(ctx, "Commands"), fromSetup(commandList)},
		{"hooks", "zap", ui.T(ctx, "Hooks"), fromSetup(hookList)},
		{"memory", "brain", ui.T(ctx, "Memory"), (*Page).memoryList},
		{"remotes", "globe", ui.T(ctx, "Attached servers"), (*Page).remoteList},
		{"disk", "archive", ui.T(ctx, "Disk"), (*Page).diskSettings},
		{"logins", "key-round", ui.T(ctx, "Logins"), (*Page).loginSettings},
	}
}
