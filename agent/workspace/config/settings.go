package config

import "reasonix/agent/workspace/config/internal/source"

// Agent is the [agent] section.
type Agent struct {
	// Temperature is nil for the model's own default.
	Temperature       *float64 `toml:"temperature" max:"2"`
	ReasoningLanguage string   `toml:"reasoning_language" oneof:"auto en zh"`
	// MaxSteps bounds the requests of one turn; zero sets no bound.
	MaxSteps int `toml:"max_steps"`
	// AutoTitle is whether a model is asked to name each conversation.
	AutoTitle bool `toml:"auto_title"`

	PlannerModel   string `toml:"planner_model"`
	SubagentModel  string `toml:"subagent_model"`
	SubagentEffort string `toml:"subagent_effort"`
	// SubagentModels and SubagentEfforts override the two above by profile.
	SubagentModels         map[string]string `toml:"subagent_models"`
	SubagentEfforts        map[string]string `toml:"subagent_efforts"`
	MaxSubagentConcurrency int               `toml:"max_subagent_concurrency" max:"64"`

	// The shares of the context window at which history is shortened, in
	// rising order.
	ToolResultSnipRatio float64 `toml:"tool_result_snip_ratio" max:"1"`
	CompactRatio        float64 `toml:"compact_ratio" max:"1"`
	CompactForceRatio   float64 `toml:"compact_force_ratio" max:"1"`

	// GoalMaxRounds and GoalMaxUSD end a goal; zero sets no bound.
	GoalMaxRounds int     `toml:"goal_max_rounds"`
	GoalMaxUSD    float64 `toml:"goal_max_usd"`
}

// Spending is the [spending] section. Zero sets no cap.
type Spending struct {
	ConversationUSD float64 `toml:"conversation_usd"`
	DayUSD          float64 `toml:"day_usd"`
}

// Tools is the [tools] section.
type Tools struct {
	// Enabled names the built-in tools to offer; empty offers all.
	Enabled                  []string  `toml:"enabled"`
	BashTimeoutSeconds       int       `toml:"bash_timeout_seconds"`
	MCPCallTimeoutSeconds    int       `toml:"mcp_call_timeout_seconds"`
	MCPStartupTimeoutSeconds int       `toml:"mcp_startup_timeout_seconds"`
	LanguageServers          bool      `toml:"language_servers"`
	WebSearch                WebSearch `toml:"web_search"`
}

// WebSearch is the [tools.web_search] section.
type WebSearch struct {
	Engine string `toml:"engine" oneof:"auto deepseek mojeek searxng brave"`
	// Endpoint is empty for the engine's public address.
	Endpoint string `toml:"endpoint"`
	// APIKeyEnv names the variable to pass to Config.Key.
	APIKeyEnv string `toml:"api_key_env"`
}

// Permissions is the [permissions] section.
type Permissions struct {
	// Preset is the default for new conversations, by its canonical name.
	Preset string   `toml:"preset"`
	Mode   string   `toml:"mode" oneof:"ask allow deny"`
	Allow  []string `toml:"allow"`
	Ask    []string `toml:"ask"`
	Deny   []string `toml:"deny"`
}

// Sandbox is the [sandbox] section.
type Sandbox struct {
	// WorkspaceRoot is empty when the workspace itself is the writable root.
	WorkspaceRoot string   `toml:"workspace_root"`
	AllowWrite    []string `toml:"allow_write"`
	ForbidRead    []string `toml:"forbid_read"`
	AllowRead     []string `toml:"allow_read"`
	PassEnv       []string `toml:"pass_env"`
	// Network is nil when unset, which is as true.
	Network *bool `toml:"network"`
	// AllowHosts are reached without asking.
	AllowHosts []string `toml:"allow_hosts"`
}

// Online reports whether anything may leave a conversation's network.
func (s Sandbox) Online() bool { return s.Network == nil || *s.Network }

// Worktree is the [worktree] section: what a conversation's new worktree needs to be of use.
type Worktree struct {
	// Copy has patterns, from the workspace, of the ignored files that it gets.
	Copy []string `toml:"copy"`
	// Setup is a command that runs there first, inside the sandbox.
	Setup string `toml:"setup"`
}

// Skills is the [skills] section.
type Skills struct {
	// Paths are more folders to find skills in.
	Paths []string `toml:"paths"`
	// Excluded are folders not to look in.
	Excluded []string `toml:"excluded_paths"`
	// Disabled names the skills to leave out.
	Disabled []string `toml:"disabled_skills"`
}

// Serve is the [serve] section, which only the user's file can set.
type Serve struct {
	Addr         string `toml:"addr"`
	AuthMode     string `toml:"auth_mode" oneof:"token password none"`
	Token        string `toml:"token"`
	PasswordHash string `toml:"password_hash"`
	BehindProxy  bool   `toml:"behind_proxy"`
	BasePath     string `toml:"base_path"`
	TLSCert      string `toml:"tls_cert"`
	TLSKey       string `toml:"tls_key"`
	// LoginDays is how long a browser stays logged in.
	LoginDays int `toml:"login_days" max:"400"`
	// Terminal gives whoever logs in terminals and !commands.
	Terminal bool `toml:"terminal"`
	// Away from localhost, a preview is served at a subdomain of PreviewDomain, or else at
	// one of PreviewPorts.
	PreviewDomain string `toml:"preview_domain"`
	PreviewPorts  []int  `toml:"preview_ports"`
}

// DefaultCapMB is the default of Checkpoints.MaxMB.
const DefaultCapMB = 10240

// Checkpoints is the [checkpoints] section, which only the user's file can set.
type Checkpoints struct {
	// MaxMB caps the disk space of checkpoints, conversations' /tmp and package caches.
	MaxMB int `toml:"max_mb"`
}

// Trust is the [trust] section, which only the user's file can set.
type Trust struct {
	// AskFirst keeps a project's files out of use until a person accepts them.
	AskFirst bool `toml:"ask_first"`
}

// Update is the [update] section, which only the user's file can set.
type Update struct {
	// URL is where releases are published. There is no default.
	URL string `toml:"url"`
	// PublicKey is the minisign key that they are signed with, if not the built-in one.
	PublicKey string `toml:"public_key"`
}

// Remote is another Reasonix server: a [[remotes]] entry of the user's file.
type Remote struct {
	Name string `toml:"name"`
	URL  string `toml:"url"`
	// TokenEnv names the variable to pass to Config.Key.
	TokenEnv string `toml:"token_env,omitempty"`
	// Source is the file that declares it.
	Source string `toml:"-"`
}

func defaults() *Config {
	return &Config{
		Agent: Agent{
			ReasoningLanguage: "auto", AutoTitle: true, MaxSubagentConcurrency: 6,
			ToolResultSnipRatio: 0.6, CompactRatio: 0.8, CompactForceRatio: 0.9, GoalMaxRounds: 50,
		},
		Tools: Tools{
			BashTimeoutSeconds: 120, MCPCallTimeoutSeconds: 300, MCPStartupTimeoutSeconds: 30, LanguageServers: true,
			WebSearch: WebSearch{Engine: "auto"},
		},
		Permissions: Permissions{Preset: "workspace-write", Mode: "ask"},
		Serve:       Serve{Addr: "127.0.0.1:8787", AuthMode: "token", LoginDays: 30, Terminal: true},
		Checkpoints: Checkpoints{MaxMB: DefaultCapMB},
		sources:     map[string]*source.File{},
	}
}
