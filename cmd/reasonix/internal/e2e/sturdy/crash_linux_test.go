package sturdy

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"reasonix/agent/log/event"
	"reasonix/cmd/reasonix/internal/rig"
	"reasonix/providers"
	"reasonix/providers/scripted"
)

var (
	kills = flag.Int("kills", 15, "how often the crash test kills the server")
	seed  = flag.Uint64("seed", 1, "chooses where the crash test kills it")
)

// killsInARow is how many crashes one conversation has to survive.
const killsInARow = 5

func TestCrashesLoseNothingAndRepeatNothing(t *testing.T) {
	for row := range (*kills + killsInARow - 1) / killsInARow {
		t.Run(fmt.Sprint(row), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(*seed, uint64(row)))
			b := &busy{Rig: rig.New(t), t: t}
			b.Write("ran", "")
			b.ScriptFunc(b.reply)
			s := b.Serve()
			id := s.Create(rig.Settings{}).ID
			for range killsInARow {
				p := choosePoint(random)
				t.Logf("killing %s", p)
				b.workUntil(p, s, s.Session(id))
				leavesNoProcess(t, b.Rig)
				s = b.Serve()
				b.check(s.Session(id))
			}
			t.Logf("%d messages, %d commands, %d requests", len(b.accepted), len(strings.Fields(b.Read("ran"))), len(b.Model.Requests()))
		})
	}
}

// point is where to kill. One of its first three fields is set.
type point struct {
	// event counts the socket's events, and stream and command the model's replies.
	event, stream, command int
	deltas                 int
	hold                   *scripted.Hold
	replies                atomic.Int32
}

func choosePoint(random *rand.Rand) *point {
	p := &point{deltas: random.IntN(12)}
	switch p.hold = scripted.HoldAfter(p.deltas); random.IntN(4) {
	case 0:
		p.stream = 1 + random.IntN(5)
	case 1:
		p.command = 1 + random.IntN(5)
	default:
		p.event = 1 + random.IntN(70)
	}
	return p
}

func (p *point) String() string {
	switch {
	case p.stream > 0:
		return fmt.Sprintf("after %d deltas of reply %d", p.deltas, p.stream)
	case p.command > 0:
		return fmt.Sprintf("in the command of reply %d", p.command)
	}
	return fmt.Sprintf("at event %d", p.event)
}

// busy is a conversation that never rests: the model keeps calling tools, and the
// user keeps sending messages.
type busy struct {
	*rig.Rig
	t *testing.T
	// point is nil while the model should only answer.
	point atomic.Pointer[point]
	sent  int
	// seen are the stored events that the socket has shown, by number.
	seen map[int]event.Event

	mu       sync.Mutex
	accepted []string
}

// reply has each command write a number of its own to the file "ran".
func (b *busy) reply(request scripted.Request) scripted.Reply {
	p, reply := b.point.Load(), scripted.Reply{Reasoning: "The next step is clear.", Text: "Working on the files, 请稍候.", Piece: 6}
	if p == nil {
		return reply
	}
	n, command := int(p.replies.Add(1)), fmt.Sprintf("echo %d >>ran; echo did %[1]d", request.Index)
	if n == p.stream {
		reply.Hold = p.hold
	} else if n == p.command {
		command += "; echo stuck; sleep 600"
	}
	if n%3 != 0 || n == p.command {
		reply.Calls = []providers.ToolCall{
			write(fmt.Sprintf("file-%d", request.Index), fileContent()), bash(command).Calls[0], scripted.Use("ls", `{"path":"."}`),
		}
	}
	return reply
}

func fileContent() string { return strings.Repeat("whole\n", 200) }

func (b *busy) workUntil(p *point, s *rig.Server, c *rig.Session) {
	var others sync.WaitGroup
	dead := make(chan struct{})
	defer others.Wait()
	defer close(dead)
	defer s.Kill()
	others.Go(func() {
		select {
		case <-p.hold.Reached():
			s.Kill()
		case <-dead:
		}
	})
	b.point.Store(p)
	defer b.point.Store(nil)

	live := c.Events(c.State().Seq)
	defer live.Close()
	send := func() {
		b.sent++
		text := fmt.Sprintf("message %d", b.sent)
		others.Go(func() { b.send(s.URL+c.Path+"/messages", text) })
	}
	send()
	b.seen = map[int]event.Event{}
	for n := 1; ; n++ {
		e, err := live.Next()
		if err != nil {
			rig.Await(b.t, p.hold.Reached(), "the point, before the socket failed with "+err.Error())
			return
		}
		if e.Seq > 0 {
			b.seen[e.Seq] = e
		}
		if output, _ := e.Payload.(event.Progress); n == p.event || strings.Contains(output.Text, "stuck") {
			return
		}
		if result, _ := e.Payload.(event.ToolResult); event.Is[event.TurnEnd](e) || result.Tool == "write_file" {
			send()
		}
	}
}

// send is at peace with a server that dies under it.
func (b *busy) send(address, text string) {
	request, _ := http.NewRequest("POST", address, strings.NewReader(fmt.Sprintf(`{"text":%q}`, text)))
	request.Header.Set("Authorization", "Bearer "+rig.Token)
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return
	}
	if response.Body.Close(); response.StatusCode != http.StatusAccepted {
		b.t.Errorf("%s got %s", text, response.Status)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.accepted = append(b.accepted, text)
}

// check looks at a conversation after a restart, and gives it one more turn. The
// scripted model itself fails the test on a request that is not valid.
func (b *busy) check(c *rig.Session) {
	t, ran := b.t, b.Read("ran")
	c.Idle() // It goes on by itself if a message was queued.
	finishes(t, c, "Where were we?")
	if again := b.Read("ran"); again != ran {
		t.Errorf("the restart ran commands: %q became %q", ran, again)
	}
	commands := slices.Sorted(strings.FieldsSeq(ran))
	if len(slices.Compact(slices.Clone(commands))) != len(commands) {
		t.Errorf("a command ran twice: %q", commands)
	}
	b.checkLog(c, commands)

	heard := map[string]int{}
	for _, m := range b.Model.Last().Messages {
		heard[m.Text]++
	}
	for _, text := range b.accepted {
		if heard[text] != 1 {
			t.Errorf("%q was accepted, and the model has it %d times", text, heard[text])
		}
	}
	for _, name := range filesIn(b.Workspace) {
		if strings.HasPrefix(name, "file-") && b.Read(name) != fileContent() {
			t.Errorf("%s is half written", name)
		}
	}
}

// checkLog expects no gaps, what was seen before the crash, and each command that ran.
func (b *busy) checkLog(c *rig.Session, commands []string) {
	last, all := c.State().Seq, c.Events(0)
	defer all.Close()
	log := slices.DeleteFunc(all.Until(func(e event.Event) bool { return e.Seq == last }), func(e event.Event) bool { return e.Seq == 0 })
	var called strings.Builder
	for i, e := range log {
		if before, ok := b.seen[i+1]; e.Seq != i+1 || ok && !reflect.DeepEqual(before, e) {
			b.t.Fatalf("event %d is %+v, and was %+v", i+1, e, before)
		}
		delete(b.seen, e.Seq)
		reply, _ := e.Payload.(event.Assistant)
		for _, call := range reply.Calls {
			called.WriteString(call.Arguments)
		}
	}
	if len(b.seen) > 0 {
		b.t.Errorf("events were lost: %+v", b.seen)
	}
	for _, number := range commands {
		says(b.t, called.String(), "echo "+number+" ")
	}
}
