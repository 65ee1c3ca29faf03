package config

import (
	"cmp"
	"slices"
	"strings"

	"reasonix/agent/workspace/config/internal/bind"
	"reasonix/agent/workspace/config/internal/tomldoc"
)

// inertKeys are keys that the npm package writes and that change nothing here
// which a user would miss. Its other keys get a warning like any unknown one.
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

// lostKeys are those of the npm package's keys that a user set on purpose, and that
// have no counterpart here.
const lostKeys = `agent.output_style agent.vision_model agent.web_search_model agent.guardian_model agent.guardian_temperature
	agent.recovery_model agent.recovery_temperature agent.completion_validation agent.completion_evaluator_model
	agent.context_editing agent.task_time_budget_minutes skills.disable_implicit_invocation providers.extra_body providers.no_proxy`

// unknownKeyNote says what to do about a key without a setting, or "" if nothing.
func unknownKeyNote(path tomldoc.Path) string {
	key := path.String()
	if len(path) > 2 && (path[0] == "providers" || path[0] == "plugins") {
		key = path[0] + "." + path[len(path)-1]
	}
	switch {
	case slices.Contains(strings.Fields(inertKeys), key):
		return ""
	case slices.Contains(strings.Fields(lostKeys), key):
		return "is a setting of the npm package that has no effect here; remove it"
	case key == "providers.api_key":
		return "is not read; put the key in the .env file of the Reasonix home and name its variable in api_key_env"
	case key == "agent.task_cost_budget", key == "agent.goal_token_budget":
		return "is not read; set a cap with conversation_usd under [spending] or goal_max_usd under [agent]"
	case key == "agent.system_prompt", key == "agent.system_prompt_file":
		return "is not read; put standing instructions in REASONIX.md"
	}
	return "is an unknown key and is ignored; check its spelling and section against docs/configuration.md"
}

// warnOfLostSwitches speaks up about inert keys once a user has changed them.
func (l *loader) warnOfLostSwitches(f *file) {
	for _, s := range []struct {
		section, key string
		value        any
		instead      string
	}{
		{"network", "proxy_mode", "custom", "set HTTPS_PROXY in the environment"},
		{"desktop", "default_tool_approval_mode", "read-only", `set preset = "read-only" under [permissions]`},
		{"sandbox", "bash", "off", "use the danger-full-access preset"},
		{"secrets", "protect_sensitive_files", true, "list the files in forbid_read under [sandbox]"},
		{"secrets", "filter_subprocess_env", true, "only Reasonix's own keys and those in the home's .env are kept from commands"},
	} {
		if section, _ := f.tree[s.section].(bind.Table); section[s.key] == s.value {
			l.warnAt(f, problem(tomldoc.Path{s.section, s.key}, "is not read; %s", s.instead))
		}
	}
}

// adaptProvider turns the npm package's keys for a full address and for a bearer
// token into the base_url and headers that mean the same.
func adaptProvider(entry any) {
	table, _ := entry.(bind.Table)
	request, _ := bind.Take(table, "request_url").(string)
	chat, _ := bind.Take(table, "chat_url").(string)
	if address := cmp.Or(request, chat); address != "" {
		table[tomldoc.Spelling(table, "base_url")] = address
	}
	if variable, _ := table["api_key_env"].(string); bind.Take(table, "auth_header") == true && variable != "" {
		headers, ok := table["headers"].(bind.Table)
		if !ok {
			headers = bind.Table{}
		}
		headers["Authorization"], table["headers"] = "Bearer ${"+variable+"}", headers
	}
}
