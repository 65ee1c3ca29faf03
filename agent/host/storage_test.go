package host

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"reasonix/agent/conversation"
	"reasonix/agent/kept"
	"reasonix/agent/review"
	"reasonix/agent/storage"
	"reasonix/agent/workspace/checkpoint"
	"reasonix/providers/scripted"
	"reasonix/tools/disk"
)

const smallCap = "[checkpoints]\nmax_mb = 1"

func (r *rig) reclaim(at time.Time) storage.Usage {
	r.Helper()
	r.must(r.Disk.Reclaim(r.Context(), at))
	usage, err := r.Disk.Measure(r.Context())
	r.must(err)
	return usage
}

// resting keeps the host from reclaiming by itself.
func resting(r *rig) {
	r.write(filepath.Join(r.home, "reclaimed"), "")
	r.must(os.Chtimes(filepath.Join(r.home, "reclaimed"), time.Now(), time.Now().Add(time.Hour)))
}

func TestTheCapEvictsCachesFirstAndNothingUnderACommand(t *testing.T) {
	t.Parallel()
	const fill = "head -c 700000 /dev/urandom > /tmp/out; mkdir -p $GOCACHE; head -c 700000 /dev/urandom > $GOCACHE/a"
	job := scripted.Call("bash", args{"command": "sleep 1000", "background": true})
	r := newRig(t, scripted.New(t, bash(fill), job), smallCap, resting)
	c := r.new(conversation.New{})
	c.play("Build.")
	if u := r.reclaim(time.Now()); u.Caches < 700_000 || u.Tmp < 700_000 {
		t.Errorf("under a running job: %+v", u)
	}
	c.Jobs.Close()
	if u := r.reclaim(time.Now()); u.Caches > 0 || u.Tmp < 700_000 || u.Total() > u.Cap {
		t.Errorf("once it has ended: %+v", u)
	}
	r.write(filepath.Join(string(c.Scratch), "more"), string(make([]byte, 700_000)))
	if u := r.reclaim(time.Now()); u.Tmp > 0 {
		t.Errorf("with only /tmp left: %+v", u)
	}
}

func TestNothingGoesInPlaceOfACacheThatIsInUse(t *testing.T) {
	t.Parallel()
	r := newRig(t, scripted.New(t, bash("echo notes > /tmp/out; mkdir -p $GOCACHE; head -c 2000000 /dev/urandom > $GOCACHE/a")), smallCap, resting)
	r.new(conversation.New{}).play("Build.")
	done := disk.Use(r.Home.ToolCache())
	if u := r.reclaim(time.Now()); u.Caches < 2_000_000 || u.Tmp == 0 {
		t.Errorf("under another conversation's command: %+v", u)
	}
	done()
	if u := r.reclaim(time.Now()); u.Caches > 0 || u.Tmp == 0 {
		t.Errorf("once it has ended: %+v", u)
	}
}

func TestTheCapSparesAPersonsWorkFor30Days(t *testing.T) {
	t.Parallel()
	draft, done := bash("head -c 400000 /dev/urandom > f"), scripted.Text("Done.")
	r := newRig(t, scripted.New(t, draft, done, draft, done, draft, done, draft, done), smallCap, resting)
	r.write("f", "mine")
	c := r.new(conversation.New{})
	first, second := c.play("One.").Turn, c.play("Two.").Turn
	c.play("Three.")
	c.play("Four.")
	undo := func(turn int) error {
		_, err := review.Undo(t.Context(), c.Conversation, review.Restore{Turn: turn, Conflicts: review.Conflicts{Overwrite: true}})
		return err
	}
	if u := r.reclaim(time.Now().Add(kept.Lifetime - time.Hour)); u.Total() > 1_300_000 || !errors.Is(undo(second), checkpoint.ErrEvicted) {
		t.Errorf("the agent's drafts are still there: %+v", u)
	}
	if r.must(undo(first)); r.read("f") != "mine" {
		t.Error("the person's version is gone")
	}
	if u := r.reclaim(time.Now().Add(kept.Lifetime + time.Hour)); u.Total() > u.Cap {
		t.Errorf("after 30 days: %+v", u)
	}
}

func TestOrphanedCheckpointsGoWhateverTheCap(t *testing.T) {
	t.Parallel()
	r := newRig(t, scripted.New(t, bash("echo 1 > f")), "", resting)
	r.write("f", "mine")
	c := r.new(conversation.New{})
	c.play("Go.")
	r.must(errors.Join(r.Close(), os.RemoveAll(r.Home.Path("conversations")), os.RemoveAll(r.ws)))
	if u := r.reclaim(time.Now()); u.Checkpoints == 0 || u.Checkpoints != u.Work {
		t.Errorf("at first: %+v", u)
	}
	if u := r.reclaim(time.Now().Add(kept.Lifetime + time.Hour)); u.Checkpoints > 0 {
		t.Errorf("after 30 days: %+v", u)
	}
}
