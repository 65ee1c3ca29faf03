package courier

import (
	"testing"

	"reasonix/agent/i18n"
)

func TestSSHsPromptsAreTranslatedAndLoseNoLine(t *testing.T) {
	for prompt, want := range map[string]string{
		"Enter passphrase for key '/k/100%':": "请输入密钥 '/k/100%' 的口令：",
		"git@box's password:":                 "git@box 的密码：",
		"The authenticity of host 'box' can't be established.\nED25519 key fingerprint is SHA256:a+b.\nNo matching host key fingerprint found in DNS.\nAre you sure you want to continue connecting (yes/no/[fingerprint])?": "无法确认主机 'box' 的真实性。\nED25519 密钥的指纹是 SHA256:a+b。\nNo matching host key fingerprint found in DNS.\n确定要继续连接吗？",
	} {
		if got := i18n.Chinese.Say(sshWords(prompt)); got != want {
			t.Errorf("%q reads %q", prompt, got)
		}
	}
}
