package gitfile

import (
	"slices"
	"strconv"
	"strings"
)

// PackedRefs returns what a packed-refs file says, by the names of the refs.
func PackedRefs(text string) map[string]string {
	refs := map[string]string{}
	for line := range strings.Lines(text) {
		if id, name, _ := strings.Cut(strings.TrimSpace(line), " "); ID(id) != "" {
			refs[name] = id
		}
	}
	return refs
}

// WithoutRefs returns a packed-refs file less some refs, and what their tags peel to.
func WithoutRefs(text string, drop func(name string) bool) string {
	var kept strings.Builder
	dropping := false
	for line := range strings.Lines(text) {
		if _, name, _ := strings.Cut(strings.TrimSpace(line), " "); line[0] != '^' {
			dropping = drop(name)
		}
		if !dropping {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

// Move is one line of a ref's log. Its ids are in hexadecimal.
type Move struct {
	From, To string
	// Who is a name and an address, then At as text and a zone.
	Who string
	At  int64
	Why string
}

// ParseLog reads a ref's log, oldest first.
func ParseLog(text string) (moves []Move) {
	for line := range strings.Lines(text) {
		head, why, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		if fields := strings.SplitN(head, " ", 3); len(fields) == 3 {
			moves = append(moves, Move{fields[0], fields[1], fields[2], signedAt(head), why})
		}
	}
	return moves
}

func (m Move) String() string { return m.From + " " + m.To + " " + m.Who + "\t" + m.Why + "\n" }

// signedAt reads the time, in seconds, from a line that ends in one and its zone.
func signedAt(line string) (at int64) {
	if fields := strings.Fields(line); len(fields) > 1 {
		at, _ = strconv.ParseInt(fields[len(fields)-2], 10, 64)
	}
	return at
}

// maxWalk bounds a search of the history, which a rebase of years can make long.
const maxWalk = 100_000

// Shares reports whether from has a commit that to lacks and one of others has.
// The ids are in hexadecimal, and to may be empty.
func (o *Objects) Shares(from, to string, others []string) bool {
	const inFrom, inOthers, inTo = 1, 2, 4
	type commit struct {
		at      int64
		parents []string
		marks   int
	}
	seen := map[string]*commit{}
	var queue []*commit // the newest is last
	mark := func(name string, marks int) {
		c := seen[name]
		if c == nil && ID(name) != "" {
			object, _ := o.Read(ID(name))
			head, _, _ := strings.Cut(string(object.Data), "\n\n")
			c = &commit{}
			for line := range strings.Lines(head) {
				if key, value, _ := strings.Cut(line, " "); key == "parent" {
					c.parents = append(c.parents, strings.TrimSpace(value))
				} else if key == "committer" {
					c.at = signedAt(value)
				}
			}
			seen[name] = c
		}
		if c != nil && c.marks|marks != c.marks {
			c.marks |= marks
			i, _ := slices.BinarySearchFunc(queue, c, func(a, b *commit) int { return int(a.at - b.at) })
			queue = slices.Insert(queue, i, c)
		}
	}
	mark(to, inTo)
	mark(from, inFrom)
	for _, other := range others {
		mark(other, inOthers)
	}
	for len(seen) < maxWalk && slices.ContainsFunc(queue, func(c *commit) bool { return c.marks&inTo == 0 }) {
		c := queue[len(queue)-1]
		queue = queue[:len(queue)-1]
		for _, parent := range c.parents {
			mark(parent, c.marks)
		}
	}
	for _, c := range seen {
		if c.marks == inFrom|inOthers {
			return true
		}
	}
	return false
}

// Subjects returns up to most commits from tip along first parents, each as its short
// id and its subject. A shallow history ends where its objects do.
func (o *Objects) Subjects(tip string, most int) (lines []string) {
	for len(lines) < most && ID(tip) != "" {
		if size := o.Size(ID(tip)); size < 0 || size > 1<<20 {
			break
		}
		object, err := o.Read(ID(tip))
		if err != nil || object.Kind != "commit" {
			break
		}
		head, message, _ := strings.Cut(string(object.Data), "\n\n")
		subject, _, _ := strings.Cut(strings.TrimSpace(message), "\n")
		lines = append(lines, tip[:7]+" "+strings.ToValidUTF8(subject, "?"))
		_, parent, _ := strings.Cut(head, "\nparent ")
		tip, _, _ = strings.Cut(parent, "\n")
	}
	return lines
}
