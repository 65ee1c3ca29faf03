package npm

import (
	"cmp"
	"slices"
	"strings"

	"reasonix/agent/workspace/internal/tomldoc"
	"reasonix/providers/phrase"
)

// table is a part of a parsed TOML or JSON file.
type table = map[string]any

// inertKeys change nothing here that a user would miss.
const inertKeys = `config_version credentials_store opencode_go_migration_commit
	ui cli desktop billing notifications environment lsp browser statusline bot secrets remote network telemetry
	agent.keep agent.recent_keep agent.plan_mode_read_only_commands agent.auto_plan agent.auto_plan_classifier
	agent.soft_compact_ratio agent.cold_resume_prune agent.planner_max_steps agent.max_parallel_writers agent.max_subagent_depth
	tools.background_jobs tools.shell tools.search sandbox.bash permissions.allow_dynamic_bash
	skills.max_depth checkpoints.retain_turns checkpoints.blob_quota_bytes
	providers.balance_url providers.models_url providers.billing_currency providers.billing_mode providers.display_name
	providers.preset_id providers.preset_version providers.supported_efforts providers.reasoning_protocol providers.reasoning_defaults
	providers.web_search providers.vision_detail providers.cache_ttl_minutes providers.responses_mode providers.responses_stateful
	plugins.tier plugins.concurrency`

// lostKeys are those that a user set on purpose, and that have no counterpart here.
const lostKeys = `agent.output_style agent.vision_model agent.web_search_model agent.guardian_model agent.guardian_temperature
	agent.recovery_model agent.recovery_temperature agent.completion_validation agent.completion_evaluator_model
	agent.context_editing agent.task_time_budget_minutes skills.disable_implicit_invocation providers.extra_body providers.no_proxy`

// Unread reports whether a key that Reasonix lacks is the npm package's. The note,
// if one is needed, continues a sentence that starts with the key.
func Unread(path tomldoc.Path) (note phrase.Phrase, known bool) {
	key := path.String()
	if len(path) > 2 && (path[0] == "providers" || path[0] == "plugins") {
		key = path[0] + "." + path[len(path)-1]
	}
	switch {
	case slices.Contains(strings.Fields(lostKeys), key):
		note = phrase.New("is a setting of the npm package that has no effect here; remove it")
	case key == "providers.api_key":
		note = phrase.New("is not read; put the key in the .env file of the Reasonix home and name its variable in api_key_env")
	case key == "agent.task_cost_budget", key == "agent.goal_token_budget":
		note = phrase.New("is not read; set a cap with conversation_usd under [spending] or goal_max_usd under [agent]")
	case key == "agent.system_prompt", key == "agent.system_prompt_file":
		note = phrase.New("is not read; put standing instructions in REASONIX.md")
	}
	return note, !note.IsZero() || slices.Contains(strings.Fields(inertKeys), key)
}

// Settings respells a file's own settings, and warns of the inert keys that a user
// has changed.
func Settings(file table, warn func(path tomldoc.Path, note phrase.Phrase)) {
	permissions, _ := file[tomldoc.Spelling(file, "permissions")].(table)
	key := tomldoc.Spelling(permissions, "mode")
	if mode, _ := permissions[key].(string); slices.Contains([]string{"auto", "yolo"}, strings.ToLower(strings.TrimSpace(mode))) {
		permissions[key] = "ask"
	}
	for _, s := range []struct {
		section, key string
		value        any
		note         phrase.Phrase
	}{
		{"network", "proxy_mode", "custom", phrase.New("is not read; set HTTPS_PROXY in the environment")},
		{"desktop", "default_tool_approval_mode", "read-only", phrase.New(`is not read; set preset = "read-only" under [permissions]`)},
		{"sandbox", "bash", "off", phrase.New("is not read; use the danger-full-access preset")},
		{"secrets", "protect_sensitive_files", true, phrase.New("is not read; list the files in forbid_read under [sandbox]")},
		{"secrets", "filter_subprocess_env", true, phrase.New("is not read; only Reasonix's own keys and those in the home's .env are kept from commands")},
	} {
		if section, _ := file[s.section].(table); section[s.key] == s.value {
			warn(tomldoc.Path{s.section, s.key}, s.note)
		}
	}
}

// ProviderKeys are the keys that Provider takes in. They would outrank an edit of
// the entry as it was loaded, so an edit removes them.
var ProviderKeys = []string{"request_url", "chat_url", "auth_header"}

// Provider turns an entry's keys for a full address and for a bearer token into the
// base_url and headers that mean the same.
func Provider(entry any) {
	provider, _ := entry.(table)
	request, _ := tomldoc.Take(provider, "request_url").(string)
	chat, _ := tomldoc.Take(provider, "chat_url").(string)
	if address := cmp.Or(request, chat); address != "" {
		provider[tomldoc.Spelling(provider, "base_url")] = address
	}
	if variable, _ := provider["api_key_env"].(string); tomldoc.Take(provider, "auth_header") == true && variable != "" {
		headers, ok := provider["headers"].(table)
		if !ok {
			headers = table{}
		}
		headers["Authorization"], provider["headers"] = "Bearer ${"+variable+"}", headers
	}
}
