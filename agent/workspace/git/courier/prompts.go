package courier

import (
	"strings"

	"reasonix/providers/phrase"
)

// sshWords makes a prompt of OpenSSH's translatable, line by line. A line that is not known
// stays as it is, since it may be a warning.
func sshWords(prompt string) phrase.Phrase {
	var lines []phrase.Phrase
	for line := range strings.Lines(prompt) {
		lines = append(lines, sshLine(strings.TrimRight(line, " \r\n")))
	}
	return phrase.Join("\n", lines...)
}

func sshLine(line string) phrase.Phrase {
	between := func(start, end string) (string, bool) {
		rest, starts := strings.CutPrefix(line, start)
		rest, ends := strings.CutSuffix(rest, end)
		return rest, starts && ends
	}
	if key, ok := between("Enter passphrase for ", ":"); ok {
		return phrase.New("Enter passphrase for key %s:", strings.TrimPrefix(key, "key "))
	}
	if key, ok := between("Enter PIN for ", ":"); ok {
		return phrase.New("Enter PIN for %s:", key)
	}
	if account, ok := between("", "'s password:"); ok {
		return phrase.New("%s's password:", account)
	}
	if host, ok := between("The authenticity of host ", " can't be established."); ok {
		return phrase.New("The authenticity of host %s can't be established.", host)
	}
	if kind, sum, ok := strings.Cut(line, " key fingerprint is"); ok && !strings.Contains(kind, " ") {
		return phrase.New("%s key fingerprint is %s.", kind, strings.Trim(sum, ": ."))
	}
	switch strings.TrimSuffix(line, ".") {
	case "Enter passphrase:":
		return phrase.New("Enter passphrase:")
	case "This key is not known by any other names":
		return phrase.New("This key is not known by any other names.")
	case "This host key is known by the following other names/addresses:":
		return phrase.New("This host key is known by the following other names/addresses:")
	case "Are you sure you want to continue connecting (yes/no/[fingerprint])?", "Are you sure you want to continue connecting (yes/no)?":
		return phrase.New("Are you sure you want to continue connecting?")
	}
	return phrase.Verbatim(line)
}
