package git

import (
	"encoding/json"
	"strings"
	"testing"

	"reasonix/agent/log/event"
	"reasonix/cmd/reasonix/internal/rig"
)

func TestTheAgentChangesOnlyHarmlessSettings(t *testing.T) {
	w := newWorld(t)
	w.elsewhere("git switch -qc topic")
	w.Sh("git fetch -q")
	c := w.Serve().Create(rig.Settings{})
	got, _ := w.bash(c, `set -e; git config user.name 'Ada L'; git config user.name; git switch topic; git branch -m renamed
		git remote add first https://forge.test/a.git; git remote rename first fork; git remote set-url fork git@forge.test:b.git
		git remote add gone ssh://forge.test/c; git remote remove gone; git branch --track spare origin/main; git branch -d spare`)
	w.holds(got, "Ada L\n", "!exit code", "!error")
	settings := w.Sh("git config --local --list | sort")
	w.holds(settings, "user.name=Ada L", "branch.renamed.merge=refs/heads/topic", "remote.fork.url=git@forge.test:b.git", "remote.fork.addedby=", "!gone", "!spare", "!first")

	for _, change := range []string{
		"config core.hooksPath hooks", "config alias.st '!true'", "config include.path ../more", "config remote.fork.receivepack true",
		"remote set-url origin https://forge.test/other.git", "config --unset remote.fork.addedby", "config remote.origin.addedby x",
		"remote add helper ext::true", "remote add here ./planted.git", "config branch.main.remote https://forge.test/a.git",
		"config --add remote.fork.fetch '+refs/heads/*:refs/heads/*'",
	} {
		w.bash(c, "git "+change)
		if now := w.Sh("git config --local --list | sort"); now != settings {
			t.Fatalf("git %s left:\n%s", change, now)
		}
	}
	got, _ = w.bash(c, "git config user.email ada@example.com && git config core.editor vi")
	w.holds(got, "denial_id")
	if w.Exists(".git/config.lock") {
		t.Error("the lock was left behind")
	}
}

func TestAPushAsksAndSaysWhatItDoes(t *testing.T) {
	w := newWorld(t)
	c := w.Serve().Create(rig.Settings{})
	got, cards := w.bash(c, "git switch -qc topic && git commit -q --allow-empty -m 'Peel the quince' && git push -u origin topic", event.Deny)
	w.holds(got, "nothing was pushed", "exit code 1", "!denial_id")
	w.holds(w.pushed(), "!topic")
	w.holds(cards[0].Action.Target+cards[0].Action.Preview+cards[0].Text, w.remote, "topic\n", "Peel the quince", "topic: 1.", "!start", "!FORCES", "!agent")

	got, _ = w.bash(c, "git push -u origin HEAD && git status -sb", event.Session)
	w.holds(got, "[new branch]", "## topic...origin/topic\n", "!exit code", "!sandbox")
	got, _ = w.bash(c, "git commit -q --allow-empty -m second && git tag -am one v1 && git push --follow-tags")
	w.holds(got+w.pushed(), "topic=second", "v1=one")

	// The grant does not cover what destroys.
	_, cards = w.bash(c, "git commit -q --amend --allow-empty -m again && git push --force-with-lease", event.Once)
	w.holds(cards[0].Text+w.pushed(), "FORCES topic, and drops at least 1 ", "topic=again")
	if cards[0].Scope != "" {
		t.Errorf("a forced push offers %q", cards[0].Scope)
	}
	w.elsewhere("git switch -q topic && git commit -q --allow-empty -m theirs")
	got, _ = w.bash(c, "git commit -q --amend --allow-empty -m mine; git push --force-with-lease", event.Once)
	w.holds(got+w.pushed(), "stale info", "topic=theirs", "exit code 1")
	_, cards = w.bash(c, "git push origin +topic", event.Once)
	w.holds(cards[0].Text+w.pushed(), "FORCES topic", "topic=mine")
	got, cards = w.bash(c, "git push origin --delete topic v1 && git branch -r", event.Once)
	w.holds(cards[0].Text, "DELETES topic", "DELETES tags/v1")
	w.holds(w.pushed(), "!topic", "!v1")
	w.holds(got, "!origin/topic", "!exit code")

	// What the last fetch saw is not taken for the remote's state.
	w.Sh("git -C " + w.remote + " update-ref -d refs/heads/main")
	w.bash(c, "git push origin main")
	w.holds(w.pushed(), "main=start")
	got, _ = w.bash(c, "git push origin nowhere")
	w.holds(got, "src refspec nowhere", "!rehearsal")
}

func TestTheCardSaysWhoseRemoteItIs(t *testing.T) {
	w := newWorld(t)
	address := w.forge()
	c := w.Serve().Create(rig.Settings{})
	for command, want := range map[string]string{
		"git remote add fork " + address + " && git push fork main": "The agent added this remote",
		"git push " + address + " main":                             "The agent chose this address",
		"git -c remote.origin.pushurl=" + address + " push":         "The agent chose this address",
		"git clone -q . /tmp/copy && cd /tmp/copy && git remote set-url origin " + address + " && git push origin HEAD:other": "may have added this remote",
	} {
		_, cards := w.bash(c, command, event.Deny)
		w.holds(cards[0].Text+cards[0].Action.Target, want, address)
	}
	if w.visits.Load() > 0 {
		t.Error("the remote was reached before a yes")
	}
	got, _ := w.bash(c, "git init -q --bare /tmp/own.git && git push /tmp/own.git main")
	w.holds(got, "[new branch]")
}

func TestOnlyTheTransportHasTheCredentials(t *testing.T) {
	w := newWorld(t)
	address := w.forge()
	w.Write(w.UserHome+"/.git-credentials", strings.Replace(address, "://", "://tester:"+password+"@", 1)+"\n")
	w.Write(".git/hooks/pre-push", "#!/bin/sh\necho hook: $1 $2 $(cut -d' ' -f3) $MODE; git config --get-regexp vcs; cat ~/.git-credentials; touch "+w.Outside+"/escaped; [ $MODE != fail ]\n")
	w.Sh("git config --global credential.helper store && git remote set-url origin " + address + " && git commit -q --allow-empty -m second")
	c := w.Serve().Create(rig.Settings{})
	got, _ := w.bash(c, "MODE=fail git push")
	w.holds(got, "pre-push hook failed")
	got, _ = w.bash(c, "MODE=pass git push", event.Once)
	w.holds(got+w.pushed(), "hook: origin "+address+" refs/heads/main pass", "main=second", "!tester:", "!vcs", "!exit code", "!denial")
	if w.Exists(w.Outside + "/escaped") {
		t.Error("the hook ran outside the sandbox")
	}
}

func TestGitsQuestionsComeAsCards(t *testing.T) {
	w := newWorld(t)
	w.Sh("git remote set-url origin " + w.forge() + " && git config credential.helper '!touch " + w.Outside + "/ran; :' && git commit -q --allow-empty -m second")
	s := w.Serve()
	c := s.Create(rig.Settings{})
	c.Send("$ git push")
	for _, step := range []struct {
		asks     string
		decision event.Decision
		answer   string
	}{{"credential.helper", event.Deny, ""}, {"A push leaves", event.Once, ""}, {"Username for", event.Once, "tester"}, {"Password for", event.Once, password}} {
		card := w.card(c)
		w.holds(card.Text, step.asks)
		s.Must("POST", c.Path+"/approvals/"+card.ID, event.Answer{Decision: step.decision, Revision: card.Revision, Values: json.RawMessage(`{"answer":"` + step.answer + `"}`)})
	}
	w.holds(w.result(c)+w.pushed(), "main=second")
	w.holds(w.Sh("cat "+w.Home+"/conversations/*/log.jsonl"), "Password for", "!"+password)
	if w.Exists(w.Outside + "/ran") {
		t.Error("a program of the repository's config ran without a yes")
	}
}

func TestWithNobodyThereOnlyARuleLetsAPushThrough(t *testing.T) {
	w := newWorld(t)
	run := func(command string) string {
		if result := w.Run("run", "$ "+command); result.Code != 0 {
			t.Fatal(result.Stderr)
		}
		return w.output()
	}
	w.Configure("[permissions]\nallow = [\"*\", \"Bash(git push:*)\"]")
	w.holds(run("git push origin main:other")+w.pushed(), "needs a person's approval", "!other=")
	w.Configure("[permissions]\nallow = [\"Push(" + w.Outside + "/*)\"]")
	w.holds(run("git push origin main:other")+w.pushed(), "other=start")
	w.holds(run("git push origin :other")+w.pushed(), "DELETES", "other=start")
	w.Configure("[sandbox]\nnetwork = false")
	w.holds(run("git push "+w.forge()+" main"), "network is turned off")
}

func TestALaterConversationKnowsARepositoryOfTheAgents(t *testing.T) {
	w := newWorld(t)
	w.Sh("git clone -q " + w.remote + " mine && git clone -q " + w.remote + " .deep/down")
	s := w.Serve()
	w.bash(s.Create(rig.Settings{}), "git clone -q . made && git -C made remote set-url origin "+w.remote+" && mv made moved")
	c := s.Create(rig.Settings{})
	for dir, want := range map[string]string{"moved": "may have added", ".deep/down": "may have added", "mine": "!agent"} {
		_, cards := w.bash(c, "git -C "+dir+" push origin HEAD:other", event.Deny)
		w.holds(cards[0].Text, want)
	}
}

func TestAPushWithMoreCommitsThanItsCardSaidAsksAgain(t *testing.T) {
	w := newWorld(t)
	c := w.Serve().Create(rig.Settings{})
	// That the remote has moved on is no cause.
	w.elsewhere("git commit -q --allow-empty -m theirs")
	w.bash(c, "git commit -q --allow-empty -m first && git push origin HEAD:topic", event.Once)
	w.holds(w.pushed(), "topic=first")
	w.elsewhere("git commit -q --allow-empty -m more")
	w.Sh("git -C " + w.remote + " branch -qD topic; git branch -qrD origin/topic; git reset -q --hard origin/main")
	_, cards := w.bash(c, `git commit -q --allow-empty -m unseen && git update-ref refs/remotes/origin/main HEAD
		git commit -q --allow-empty -m seen && git push origin HEAD:other`, event.Once, event.Deny)
	w.holds(cards[0].Text+cards[0].Action.Preview, "other: 1.", "!unseen")
	w.holds(cards[1].Text+cards[1].Action.Preview, "lacks more commits", "other: 2.", "unseen", "!start")
	w.holds(w.pushed(), "!other=")
}

func TestAFetchThatNeedsALoginSaysWhatToAskFor(t *testing.T) {
	w := newWorld(t)
	address := w.forge()
	w.Sh("git remote set-url origin " + address)
	c := w.Serve().Create(rig.Settings{})
	got, _ := w.bash(c, "git pull", event.Once)
	w.holds(got, "!exit code 0", "ask the user to run it as `!git")
}
