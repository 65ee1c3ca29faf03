package courier

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"reasonix/providers/phrase"
	"reasonix/tools/disk"
)

// Source is a repository, by real paths.
type Source struct {
	// Dir is git's folder for the checkout, and Objects has its objects.
	Dir, Objects string
	// Format is the name of its hash, and Shallow what its file of that name holds.
	Format, Shallow string
}

// Satchel is a bare repository of the courier's that reads the objects of a Source, and never
// writes there.
type Satchel struct {
	Dir string
	// Settings are those of the Source, as the user's git reads them.
	Settings Settings

	person Person
	source Source
	// extra is what git is told beside the user's own config.
	extra Settings
}

// Open makes a Satchel, which the caller must Close.
func (p Person) Open(ctx context.Context, source Source) (_ *Satchel, err error) {
	s := &Satchel{person: p, source: source}
	if s.Dir, err = p.Scratch(); err != nil {
		return nil, err
	}
	if err = s.fill(ctx); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Close removes the Satchel.
func (s *Satchel) Close() { os.RemoveAll(s.Dir) }

// Scratch makes a folder, which the caller must remove, and clears away those that a crash has left.
func (p Person) Scratch() (string, error) {
	dir := filepath.Join(p.Dir, "tmp")
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > 24*time.Hour {
			os.RemoveAll(filepath.Join(dir, entry.Name()))
		}
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", disk.Explain(err)
	}
	return os.MkdirTemp(dir, "")
}

func (s *Satchel) fill(ctx context.Context) error {
	if strings.ContainsAny(s.source.Objects, "\r\n") {
		return phrase.Errorf("%q has a line break in it, which git cannot work with; rename it", s.source.Objects)
	}
	if _, err := s.person.git(ctx, Run{}, "init", "--quiet", "--bare", "--template=", "--object-format="+s.source.Format, "--", s.Dir); err != nil {
		return err
	}
	err := os.WriteFile(filepath.Join(s.Dir, "objects", "info", "alternates"), []byte(s.source.Objects+"\n"), 0o600)
	if err == nil && s.source.Shallow != "" {
		err = os.WriteFile(filepath.Join(s.Dir, "shallow"), []byte(s.source.Shallow), 0o600)
	}
	if err != nil {
		return disk.Explain(err)
	}
	// Listing a config runs nothing that it names.
	there, err := s.person.git(ctx, Run{}, append([]string{"--git-dir=" + s.source.Dir}, ListSettings...)...)
	if err != nil {
		return err
	}
	here, err := s.Git(ctx, Run{}, ListSettings...)
	s.Settings = ParseSettings(there)
	// The user's config may include more for the Source's folder, such as the key for work.
	users, plain := slices.DeleteFunc(slices.Clone(s.Settings), func(e Setting) bool { return e.Own }), ParseSettings(here)
	for _, e := range users {
		if !slices.Equal(users.All(e.Key), plain.All(e.Key)) && !strings.HasPrefix(e.Key, "include") {
			s.extra = append(s.extra, e)
		}
	}
	return err
}

// Git runs git in the Satchel.
func (s *Satchel) Git(ctx context.Context, how Run, args ...string) (string, error) {
	how.Env = append(how.Env, s.extra.environ()...)
	// To list the Source's refs, git would run there.
	return s.person.git(ctx, how, append([]string{"--git-dir=" + s.Dir, "-c", "core.alternateRefsCommand=true"}, args...)...)
}

// Tell adds settings for the commands that follow.
func (s *Satchel) Tell(key string, values ...string) {
	s.extra = slices.DeleteFunc(s.extra, func(e Setting) bool { return e.Key == key })
	for _, value := range values {
		s.extra = append(s.extra, Setting{Key: key, Value: value})
	}
}

// environ gives git settings where no other user sees them, as one would see arguments.
func (s Settings) environ() (env []string) {
	count, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT"))
	for _, e := range s {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", count, e.Key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", count, e.Value))
		count++
	}
	return append(env, "GIT_CONFIG_COUNT="+strconv.Itoa(count))
}

// The starts of the keys that steer each part of the work.
var (
	Transport = []string{"credential.", "http.", "url.", "ssh.", "core.sshcommand", "core.gitproxy"}
	Signing   = []string{"gpg.program", "gpg.openpgp.", "gpg.x509.", "gpg.ssh.program", "gpg.ssh.defaultkeycommand"}
)

// Adopt takes over the repository's own settings of a sort, if the user accepts them. People
// keep a second account's key there, but so could the agent put a program in a repository
// that it made. A yes lasts until the settings change.
func (s *Satchel) Adopt(ctx context.Context, sort []string) error {
	own := slices.DeleteFunc(slices.Clone(s.Settings), func(e Setting) bool {
		return !e.Own || !slices.ContainsFunc(sort, func(start string) bool { return strings.HasPrefix(e.Key, start) })
	})
	if len(own) == 0 {
		return nil
	}
	var lines strings.Builder
	for _, e := range own {
		fmt.Fprintf(&lines, "\n%s = %s", strconv.Quote(e.Key), strconv.Quote(e.Value))
	}
	record := disk.Mark(filepath.Join(s.person.Dir, "accepted", fmt.Sprintf("%x", sha256.Sum256([]byte(s.source.Objects+lines.String())))))
	if accepted, err := record.IsSet(); err != nil {
		return err
	} else if !accepted {
		if err = ErrDeclined; s.person.Ask != nil {
			_, err = s.person.Ask(ctx, Question{Confirm, phrase.New("This repository's own git config has settings that would act as you, outside the sandbox. Use them only if you put them there.%s", lines.String())})
		}
		if errors.Is(err, ErrDeclined) {
			if s.person.Progress != nil {
				fmt.Fprintf(s.person.Progress, "Going on without this repository's %s, which the user has not accepted.\n", own[0].Key)
			}
			return nil
		} else if err != nil {
			return err
		}
		if err := record.Set(); err != nil {
			return err
		}
	}
	s.extra = append(s.extra, own...)
	return nil
}
