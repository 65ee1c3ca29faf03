package credential

// place is a row of the table.
//
// A path starts at ~ or at a variable, and its parts may hold a *. The XDG variables
// and those of Windows stand for their usual folders too. Any other variable may
// list several paths. All systems' paths are looked for on each, and those from / by root.
type place struct {
	// of names the program or the kind of secret, for a card.
	of string
	// secrets are hidden whole.
	secrets string
	// settings are files that programs need, and that may hold a secret. One that does
	// is replaced by a copy without it.
	settings string
	// also matches, with its first group, the secrets of those files that no name marks.
	also string
	// programs are the words in a command that may need the real files.
	programs string
	// variable names the first of the settings, and so the copy where that cannot be mounted.
	variable string
}

const (
	appSupport = "~/Library/Application Support"
	everything = `(?s)(.*\S.*)`
)

// table has paths parted by commas.
var table = []place{
	{of: "SSH", programs: "ssh scp sftp rsync", secrets: "~/.ssh, ~/.putty, /etc/ssh/ssh_host_*_key"},
	{of: "GnuPG", secrets: "~/.gnupg, $GNUPGHOME, $APPDATA/gnupg"},
	{of: "age", secrets: "$XDG_CONFIG_HOME/sops, $XDG_CONFIG_HOME/age, ~/.age, $SOPS_AGE_KEY_FILE, $APPDATA/sops, " + appSupport + "/sops"},
	{of: "AWS", programs: "aws", secrets: `~/.aws, $AWS_SHARED_CREDENTIALS_FILE, $AWS_CONFIG_FILE, $AWS_WEB_IDENTITY_TOKEN_FILE,
		$AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE, ~/.awsvault, ~/.s3cfg, ~/.passwd-s3fs, ~/.mc/config.json`},
	{of: "Google Cloud", programs: "gcloud gsutil firebase", secrets: `$XDG_CONFIG_HOME/gcloud, $APPDATA/gcloud, $CLOUDSDK_CONFIG, $GOOGLE_APPLICATION_CREDENTIALS,
		$CLOUDSDK_AUTH_CREDENTIAL_FILE_OVERRIDE, ~/.boto, ~/.gsutil, $XDG_CONFIG_HOME/configstore/firebase-tools.json`},
	{of: "Azure", programs: "az azd", secrets: "~/.azure, $AZURE_CONFIG_DIR, $AZURE_FEDERATED_TOKEN_FILE, $AZURE_CLIENT_CERTIFICATE_PATH, ~/.azd, ~/.IdentityService, $LOCALAPPDATA/.IdentityService"},
	{of: "cloud", secrets: `~/.aliyun, ~/.alibabacloud, ~/.ossutilconfig, ~/.tccli, ~/.tencentcloud, ~/.hcloud, ~/.volcengine, ~/.oci, ~/.bluemix,
		$XDG_CONFIG_HOME/doctl, $XDG_CONFIG_HOME/hcloud, $XDG_CONFIG_HOME/linode-cli, $XDG_CONFIG_HOME/openstack, $XDG_CONFIG_HOME/scw,
		~/.fly/config.yml, ~/.railway/config.json, ~/.supabase/access-token, ~/.cloudflared, ~/.wrangler/config, $XDG_CONFIG_HOME/.wrangler/config,
		$XDG_DATA_HOME/com.vercel.cli, $XDG_CONFIG_HOME/netlify, $XDG_CONFIG_HOME/stripe, $XDG_CONFIG_HOME/ngrok, ~/.ngrok2, ~/.sentryclirc,
		$XDG_CONFIG_HOME/rclone, ~/.rclone.conf, $RCLONE_CONFIG, $APPDATA/rclone, ~/.databrickscfg, ~/.snowflake, ~/.doppler,
		~/Library/Preferences/.wrangler/config, ~/Library/Preferences/netlify, ` + appSupport + "/com.vercel.cli, " + appSupport + "/doctl, " + appSupport + "/ngrok"},
	{of: "Terraform", secrets: "~/.terraform.d/credentials.tfrc.json, $APPDATA/terraform.d/credentials.tfrc.json",
		settings: "~/.terraformrc, ~/.tofurc, $TF_CLI_CONFIG_FILE, $APPDATA/terraform.rc", programs: "terraform tofu", variable: "TF_CLI_CONFIG_FILE"},
	{of: "Vault", secrets: "~/.vault-token, ~/.pulumi/credentials.json, ~/.ansible/galaxy_token, $ANSIBLE_VAULT_PASSWORD_FILE, ~/.vault_pass*"},
	{of: "Kubernetes", programs: "kubectl helm", secrets: `~/.kube, $KUBECONFIG, ~/.minikube/*.key, ~/.minikube/certs, ~/.minikube/profiles, ~/.minikube/machines, ~/.talos,
		$XDG_CONFIG_HOME/helm/registry, $XDG_CONFIG_HOME/helm/repositories.yaml, ~/Library/Preferences/helm, $XDG_CONFIG_HOME/argocd,
		/etc/kubernetes/*.conf, /etc/rancher/k3s/k3s.yaml`},
	{of: "Docker", programs: "docker podman skopeo", secrets: `~/.docker/config.json, ~/.docker/*.pem, ~/.docker/contexts/tls, ~/.docker/trust/private, ~/.dockercfg, $DOCKER_CONFIG/config.json,
		$DOCKER_CERT_PATH/key.pem, $XDG_CONFIG_HOME/containers/auth.json, $REGISTRY_AUTH_FILE`},
	{of: "GitHub CLI", programs: "gh", secrets: "$XDG_CONFIG_HOME/gh/hosts.yml, $GH_CONFIG_DIR/hosts.yml, $APPDATA/GitHub CLI/hosts.yml, $XDG_CONFIG_HOME/hub"},
	{of: "git", secrets: `~/.git-credentials, $XDG_CONFIG_HOME/git/credentials, ~/.gitcookies, ~/.gcm, $XDG_CONFIG_HOME/glab-cli, $GLAB_CONFIG_DIR,
		$XDG_CONFIG_HOME/tea, ~/.subversion/auth, ` + appSupport + "/glab-cli",
		settings: "~/.gitconfig, $XDG_CONFIG_HOME/git/config, $GIT_CONFIG_GLOBAL, ~/.hgrc", programs: "git go hg", variable: "GIT_CONFIG_GLOBAL"},
	// Programs that find these unreadable complain or stop, so they find them empty.
	{of: "netrc", settings: "~/.netrc, ~/_netrc, $NETRC", also: everything, programs: "curl wget git go pip pip3 uv poetry", variable: "NETRC"},
	{of: "curl", settings: "~/.curlrc, $XDG_CONFIG_HOME/curlrc, $CURL_HOME/.curlrc, ~/.wgetrc, $WGETRC", programs: "curl wget",
		also: `(?im)^([ \t]*-*(?:u|user|proxy-user|h|header|b|cookie|oauth2-bearer)\b.*)$`},
	{of: "npm", settings: `~/.npmrc, $NPM_CONFIG_USERCONFIG, $npm_config_userconfig, $NPM_CONFIG_GLOBALCONFIG, $XDG_CONFIG_HOME/pnpm/rc, $XDG_CONFIG_HOME/pnpm/auth.ini,
		~/Library/Preferences/pnpm/rc, $LOCALAPPDATA/pnpm/config/rc, ~/.yarnrc, ~/.yarnrc.yml, ~/.bunfig.toml, $XDG_CONFIG_HOME/.bunfig.toml`,
		also: `(?m)^(?:\S*:)?key[ \t]*=[ \t]*(.+)$`, programs: "npm npx pnpm pnpx yarn bun bunx corepack deno", variable: "npm_config_userconfig"},
	{of: "PyPI", secrets: `~/.pypirc, $XDG_CONFIG_HOME/pypoetry/auth.toml, $APPDATA/pypoetry/auth.toml, $XDG_DATA_HOME/uv/credentials,
		~/.continuum/anaconda-client/tokens, ~/.mamba/auth, ` + appSupport + "/pypoetry/auth.toml",
		settings: `$XDG_CONFIG_HOME/pip/pip.conf, ~/.pip/pip.conf, $PIP_CONFIG_FILE, $APPDATA/pip/pip.ini, ~/pip/pip.ini, ` + appSupport + `/pip/pip.conf,
		$XDG_CONFIG_HOME/uv/uv.toml, $UV_CONFIG_FILE, $APPDATA/uv/uv.toml, $XDG_CONFIG_HOME/pdm/config.toml, $XDG_CONFIG_HOME/pypoetry/config.toml, ~/.condarc, $CONDARC`,
		also: `://\S+/t(/[\w-]+)/`, programs: "pip pip3 pipx uv uvx poetry pdm conda mamba micromamba", variable: "PIP_CONFIG_FILE"},
	{of: "Cargo", settings: "~/.cargo/credentials.toml, ~/.cargo/credentials, ~/.cargo/config.toml, ~/.cargo/config, $CARGO_HOME/credentials*, $CARGO_HOME/config*", programs: "cargo"},
	{of: "Go", settings: "$XDG_CONFIG_HOME/go/env, $GOENV, $APPDATA/go/env, " + appSupport + "/go/env", programs: "go", variable: "GOENV"},
	{of: "Maven", secrets: "~/.m2/settings-security.xml, ~/.sbt/.credentials, ~/.ivy2/.credentials, ~/.lein/credentials.clj*, $XDG_CONFIG_HOME/coursier/credentials.properties",
		settings: "~/.m2/settings.xml, ~/.mavenrc", programs: "mvn mvnw"},
	{of: "Gradle", settings: "~/.gradle/gradle.properties, ~/.gradle/init.gradle*, ~/.gradle/init.d/*, $GRADLE_USER_HOME/gradle.properties, $GRADLE_USER_HOME/init.gradle*, $GRADLE_USER_HOME/init.d/*",
		also: `(?i)\bpassword[ (]+["']([^"'\n]+)`, programs: "gradle gradlew"},
	{of: "NuGet", settings: "~/.nuget/NuGet/NuGet.Config, $XDG_CONFIG_HOME/NuGet/NuGet.Config, $APPDATA/NuGet/NuGet.Config", programs: "dotnet nuget",
		secrets: "~/.microsoft/usersecrets, $APPDATA/Microsoft/UserSecrets"},
	{of: "RubyGems", secrets: "~/.gem/credentials, $XDG_DATA_HOME/gem/credentials", settings: "~/.bundle/config, $BUNDLE_USER_CONFIG, ~/.gemrc",
		also: `(?m)^BUNDLE_\w*__(?:COM|ORG|NET|IO|DEV|CN|CO|INTERNAL|LOCAL)\b\S*: *"?([^"\s/]+)"?$`, programs: "bundle gem", variable: "BUNDLE_USER_CONFIG"},
	{of: "package registry", secrets: `~/.composer/auth.json, $XDG_CONFIG_HOME/composer/auth.json, $COMPOSER_HOME/auth.json, $APPDATA/Composer/auth.json, ~/.hex/hex.config,
		~/.pub-cache/credentials.json, $XDG_CONFIG_HOME/dart/pub-*.json, ~/.conan2/credentials.json, ~/.jfrog, ~/.huggingface/token,
		$XDG_CACHE_HOME/huggingface/token, $XDG_CACHE_HOME/huggingface/stored_tokens, $HF_HOME/token, $HF_HOME/stored_tokens, $HF_TOKEN_PATH,
		~/.kaggle, ~/.modelscope/credentials, ~/.android/adbkey`},
	{of: "database", secrets: "~/.pgpass, $PGPASSFILE, ~/.pg_service.conf, ~/.postgresql, $APPDATA/postgresql, ~/.mylogin.cnf, ~/.dbt/profiles.yml, $XDG_DATA_HOME/DBeaverData",
		settings: "~/.my.cnf", programs: "mysql mariadb mysqldump"},
	{of: "coding agent", secrets: `~/.claude.json*, ~/.claude/.credentials.json, ~/.claude/settings*.json, ~/.claude/projects, ~/.claude/history.jsonl, ~/.claude/backups,
		~/.claude/shell-snapshots, ~/.claude/file-history, $CLAUDE_CONFIG_DIR/.credentials.json, $CLAUDE_CONFIG_DIR/.claude.json*, $CLAUDE_CONFIG_DIR/settings*.json, $CLAUDE_CONFIG_DIR/projects,
		~/.codex, $CODEX_HOME, ~/.gemini, ~/.qwen, ~/.iflow, ~/.kimi, ~/.deepseek, ~/.copilot, $XDG_CONFIG_HOME/github-copilot, $LOCALAPPDATA/github-copilot,
		~/.cursor/mcp.json, $XDG_CONFIG_HOME/cursor/auth.json, $XDG_DATA_HOME/opencode/auth.json, $XDG_CONFIG_HOME/opencode/opencode.json*,
		$XDG_DATA_HOME/crush, $XDG_DATA_HOME/amp, $XDG_CONFIG_HOME/goose, ~/.aider.conf.yml, ~/.aider/oauth-keys.env, ~/.continue, ~/.cline, ~/.codeium,
		~/.pi/agent/auth.json, ~/.cc-switch, ~/.claude-code-router, ~/.ollama/id_ed25519, $XDG_CONFIG_HOME/Claude, $APPDATA/Claude, ` + appSupport + "/Claude"},
	{of: "editor", secrets: "$XDG_CONFIG_HOME/Code/User, $XDG_CONFIG_HOME/Cursor/User, $APPDATA/Code/User, $APPDATA/Cursor/User, $XDG_CONFIG_HOME/code-server/config.yaml, " +
		appSupport + "/Code/User, " + appSupport + "/Cursor/User"},
	{of: "shell history", secrets: `~/.*_history, ~/.history, ~/.histfile, ~/.zhistory, $HISTFILE, $ZDOTDIR/.zsh_history, ~/.zsh_sessions, ~/.bash_sessions, ~/.dbshell, ~/.viminfo,
		$XDG_DATA_HOME/fish/fish_history, $XDG_DATA_HOME/atuin, $XDG_STATE_HOME/*/history, $XDG_CONFIG_HOME/nushell/history.*, ~/.ipython/profile_default/history.sqlite,
		$XDG_DATA_HOME/powershell/PSReadLine, $APPDATA/Microsoft/Windows/PowerShell/PSReadLine`},
	{of: "shell", secrets: "~/.env, ~/.secrets, $XDG_CONFIG_HOME/fish/fish_variables",
		settings: `~/.bashrc*, ~/.bash_profile, ~/.bash_login, ~/.bash_aliases, ~/.profile, ~/.zshrc*, ~/.zshenv, ~/.zprofile, $ZDOTDIR/.zshrc, $ZDOTDIR/.zshenv, $ZDOTDIR/.zprofile,
		~/.cshrc, ~/.tcshrc, ~/.exports, ~/.extra, ~/.envrc, ~/.Renviron, ~/.pam_environment, $XDG_CONFIG_HOME/environment.d/*.conf,
		$XDG_CONFIG_HOME/fish/config.fish, $XDG_CONFIG_HOME/fish/conf.d/*.fish, ~/Documents/PowerShell/*profile.ps1`},
	{of: "browser", secrets: `~/.mozilla, $XDG_CONFIG_HOME/mozilla, ~/.librewolf, ~/.zen, ~/.thunderbird, ~/.pki, $XDG_CONFIG_HOME/google-chrome*, $XDG_CONFIG_HOME/chromium,
		$XDG_CONFIG_HOME/BraveSoftware, $XDG_CONFIG_HOME/microsoft-edge*, $XDG_CONFIG_HOME/vivaldi, $XDG_CONFIG_HOME/opera, $XDG_CONFIG_HOME/Slack, $XDG_CONFIG_HOME/discord,
		$XDG_CONFIG_HOME/Signal, ~/snap/firefox, ~/snap/chromium, ~/.var/app, ~/Library/Safari, ~/Library/Cookies, ~/Library/Containers/com.apple.Safari, ~/Library/Mail, ~/Library/Messages, ` +
		appSupport + "/Google/Chrome*, " + appSupport + "/Chromium, " + appSupport + "/Firefox, " + appSupport + "/BraveSoftware, " + appSupport + "/Microsoft Edge*, " +
		appSupport + "/Arc, " + appSupport + "/Vivaldi, " + appSupport + `/Slack, $LOCALAPPDATA/Google/Chrome/User Data, $LOCALAPPDATA/Microsoft/Edge/User Data,
		$LOCALAPPDATA/BraveSoftware, $LOCALAPPDATA/Chromium/User Data, $APPDATA/Mozilla, $APPDATA/Opera Software`},
	{of: "keyring", secrets: `$XDG_DATA_HOME/keyrings, ~/.gnome2/keyrings, $XDG_DATA_HOME/kwalletd, $XDG_DATA_HOME/python_keyring, ~/.password-store, $PASSWORD_STORE_DIR,
		$XDG_DATA_HOME/gopass, $XDG_CONFIG_HOME/op, ~/.op, $XDG_CONFIG_HOME/1Password, $XDG_CONFIG_HOME/Bitwarden*, ~/*.kdbx, ~/Library/Keychains, ` + appSupport + `/Bitwarden*,
		$APPDATA/Microsoft/Credentials, $APPDATA/Microsoft/Protect, $LOCALAPPDATA/Microsoft/Credentials, $LOCALAPPDATA/Microsoft/Vault`},
	{of: "mail", secrets: "~/.authinfo*, ~/.msmtprc, ~/.mbsyncrc"},
	{of: "X11", secrets: "~/.Xauthority"},
	// What was committed of the others.
	{of: "dot files", secrets: "~/.git, ~/.cfg, ~/.dotfiles.git, ~/.dotfiles/objects, $XDG_DATA_HOME/yadm, $XDG_DATA_HOME/chezmoi"},
	{of: "system", secrets: "/etc/shadow, /etc/shadow-, /etc/ssl/private, /etc/letsencrypt, /etc/wireguard"},
}

// usualFolders are where the variables lead when they are not set, from the home.
var usualFolders = map[string]string{
	"XDG_CONFIG_HOME": ".config", "XDG_DATA_HOME": ".local/share", "XDG_STATE_HOME": ".local/state", "XDG_CACHE_HOME": ".cache",
	"APPDATA": "AppData/Roaming", "LOCALAPPDATA": "AppData/Local",
}
