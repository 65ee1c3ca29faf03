package host

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"
	"time"

	"reasonix/agent/conversation"
	"reasonix/agent/workspace/checkpoint"
	"reasonix/providers/scripted"
)

// fill makes the workspace a fresh checkout of files of 1 KB, twenty to a folder.
func (r *rig) fill(files int) {
	cmd := exec.Command("sh", "-c", "git init -q -b main && git fast-import --quiet && git reset -q --hard && sleep 1 && git status -s && sync")
	cmd.Dir, cmd.Stderr = r.ws, os.Stderr
	pipe, err := cmd.StdinPipe()
	r.must(err)
	r.must(cmd.Start())
	in := bufio.NewWriter(pipe)
	fmt.Fprint(in, "commit refs/heads/main\ncommitter t <t@example.com> 0 +0000\ndata 0\n")
	for i := range files {
		text := strings.Repeat(fmt.Sprintf("line %14d\n", i), 50)
		fmt.Fprintf(in, "M 644 inline src/%d/%d/%d.go\ndata %d\n%s\n", i/2000, i/20, i, len(text), text)
	}
	in.Flush()
	pipe.Close()
	r.must(cmd.Wait())
}

func millis(b *testing.B, total time.Duration, unit string) {
	b.ReportMetric(total.Seconds()*1000/float64(b.N), unit)
}

// BenchmarkKeeping measures what undo costs a turn, with a model that answers at once.
func BenchmarkKeeping(b *testing.B) {
	for _, files := range []int{50_000, 190_000, 500_000} {
		b.Run(fmt.Sprint(files), func(b *testing.B) {
			replies := make(chan scripted.Reply, 10)
			r := newRig(b, scripted.NewFunc(b, func(scripted.Request) scripted.Reply { return <-replies }), "[agent]\nauto_title = false", resting)
			r.fill(files)
			turn := func(c chat, calls ...scripted.Reply) time.Duration {
				for _, reply := range append(calls, scripted.Text("Done.")) {
					replies <- reply
				}
				began := time.Now()
				if c.play("Go.").Changes == nil {
					b.Fatalf("nothing changed: %q", r.model.Last().Results())
				}
				return time.Since(began)
			}
			const command = "sed -i '1s/^/x/' src/0/0/0.go"
			// Each of these is a whole turn, of which the wait for its command is a part.
			for name, start := range map[string]struct{ forget, typed bool }{"first": {forget: true}, "typed": {true, true}, "restarted": {}} {
				b.Run(name, func(b *testing.B) {
					var total time.Duration
					for b.Loop() {
						turn(r.new(conversation.New{}), bash(command))
						if r.must(r.Close()); start.forget {
							r.must(os.RemoveAll(r.Home.Path("checkpoints")))
						}
						r.start()
						c := r.new(conversation.New{})
						if start.typed {
							<-c.Tracker().Warm() // as the page has it done while the message is written
						}
						total += turn(c, bash(command))
					}
					millis(b, total, "ms/turn")
					b.ReportMetric(0, "ns/op")
				})
			}
			b.Run("later", func(b *testing.B) {
				c := r.new(conversation.New{})
				turn(c, bash(command))
				var whole, keeping time.Duration
				for n := 1_000_000; b.Loop(); n++ {
					file := fmt.Sprint("src/0/1/new", c.State().Seq)
					whole += turn(c, writeFile(file), bash(command), bash("git status --short"))
					keeping += r.timeKeeping(c, n, file)
				}
				millis(b, whole, "ms/turn")
				millis(b, keeping, "ms/keeping")
				b.ReportMetric(100*keeping.Seconds()/(whole-keeping).Seconds(), "%added")
				b.ReportMetric(0, "ns/op")
				var memory runtime.MemStats
				runtime.GC()
				runtime.GC()
				runtime.ReadMemStats(&memory)
				b.ReportMetric(float64(memory.HeapAlloc)/1e6, "MB/idle")
			})
		})
	}
}

// timeKeeping makes the calls and the changes of the later turn again, and times only the calls.
func (r *rig) timeKeeping(c chat, turn int, file string) (total time.Duration) {
	var tracker *checkpoint.Tracker
	var done func()
	timed := func(work func()) {
		began := time.Now()
		work()
		total += time.Since(began)
	}
	timed(func() {
		tracker = c.Tracker()
		done = tracker.BeforeWrite(r.Context(), turn, r.path(file+"b"))
	})
	r.write(file+"b", "x")
	timed(done)
	for _, command := range []string{"sed -i '1s/^/x/' src/0/0/0.go", "git status --short"} {
		timed(func() {
			done, _ = tracker.BeforeCommand(r.Context(), turn, checkpoint.Command{Text: command, Confined: true})
		})
		cmd := exec.Command("sh", "-c", command)
		cmd.Dir = r.ws
		r.must(cmd.Run())
		timed(done)
	}
	timed(func() {
		_, err := tracker.End(turn)
		r.must(err)
	})
	return total
}
