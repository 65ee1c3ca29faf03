package gitfile

import (
	"bufio"
	"bytes"
	"compress/zlib"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"sync"

	"reasonix/agent/workspace/internal/confined"
)

// MaxObject is the size of the largest object that is read.
const MaxObject = 256 << 20

// Object is a commit, tree, blob or tag.
type Object struct {
	Kind string
	Data []byte
}

func (o Object) writeTo(w io.Writer) {
	fmt.Fprintf(w, "%s %d\x00", o.Kind, len(o.Data))
	w.Write(o.Data)
}

// Loose returns the object as a file of its own holds it.
func (o Object) Loose() []byte {
	var file bytes.Buffer
	w := zlib.NewWriter(&file)
	o.writeTo(w)
	w.Close()
	return file.Bytes()
}

// LooseName is where an objects folder has the file of an id.
func LooseName(id string) string {
	name := hex.EncodeToString([]byte(id))
	return name[:2] + "/" + name[2:]
}

// ID returns the id that a text spells, or "".
func ID(text string) string {
	id, err := hex.DecodeString(text)
	if err != nil || len(id) != 20 && len(id) != 32 {
		return ""
	}
	return string(id)
}

// Objects reads from some objects folders, as they were when added. Once those are
// added, it is safe for concurrent use.
type Objects struct {
	dirs  []*os.Root
	packs []*Pack
}

// Add takes a folder over, and passes over the packs in it that cannot be read.
func (o *Objects) Add(dir *os.Root, h Hash) {
	o.dirs = append(o.dirs, dir)
	names, _ := confined.Names(dir, "pack")
	for _, name := range names {
		if name, ok := strings.CutSuffix(name, ".idx"); ok {
			if pack, err := OpenPack(dir, "pack/"+name, h); err == nil {
				o.packs = append(o.packs, pack)
			}
		}
	}
}

// Close closes the folders.
func (o *Objects) Close() {
	for _, pack := range o.packs {
		pack.Close()
	}
	for _, dir := range o.dirs {
		dir.Close()
	}
}

// Has reports whether an object is listed, without reading it.
func (o *Objects) Has(id string) bool {
	for _, pack := range o.packs {
		if _, found := pack.find(id); found {
			return true
		}
	}
	for _, dir := range o.dirs {
		if _, err := dir.Lstat(LooseName(id)); err == nil {
			return true
		}
	}
	return false
}

// Size returns an object's size, or -1.
func (o *Objects) Size(id string) int64 {
	for _, pack := range o.packs {
		if offset, found := pack.find(id); found {
			if size, err := pack.size(offset); err == nil {
				return size
			}
		}
	}
	found := int64(-1)
	for i := 0; i < len(o.dirs) && found < 0; i++ {
		readLoose(o.dirs[i], id, func(_ string, size int64, _ io.Reader) error { found = size; return nil })
	}
	return found
}

// Read returns the first copy of an object that matches its id.
func (o *Objects) Read(id string) (object Object, err error) {
	intact := func() bool {
		sum := Hash(len(id)).new()
		object.writeTo(sum)
		return string(sum.Sum(nil)) == id
	}
	for _, pack := range o.packs {
		if offset, found := pack.find(id); found {
			if object, err = pack.read(offset); err == nil && intact() {
				return object, nil
			}
		}
	}
	for _, dir := range o.dirs {
		err := readLoose(dir, id, func(kind string, size int64, r io.Reader) (err error) {
			object.Kind = kind
			object.Data, err = readFull(r, size)
			return err
		})
		if err == nil && intact() {
			return object, nil
		}
	}
	return Object{}, fs.ErrNotExist
}

func readLoose(dir *os.Root, id string, use func(kind string, size int64, data io.Reader) error) error {
	file, _, err := confined.Open(dir, LooseName(id))
	if err != nil {
		return err
	}
	defer file.Close()
	return inflating(file, func(r *bufio.Reader) error {
		head, _ := r.ReadSlice(0)
		kind, digits, _ := strings.Cut(strings.TrimSuffix(string(head), "\x00"), " ")
		size, err := strconv.ParseInt(digits, 10, 64)
		if err != nil {
			return ErrMalformed
		}
		return use(kind, size, r)
	})
}

func readFull(r io.Reader, size int64) ([]byte, error) {
	if size < 0 || size > MaxObject {
		return nil, ErrMalformed
	}
	data := make([]byte, size)
	_, err := io.ReadFull(r, data)
	return data, err
}

// inflater is kept for reuse, because making one costs more than most objects do.
type inflater struct {
	in, out bufio.Reader
	zlib    io.Reader
}

var inflaters = sync.Pool{New: func() any { return &inflater{} }}

func inflating(source io.Reader, use func(*bufio.Reader) error) (err error) {
	f := inflaters.Get().(*inflater)
	defer inflaters.Put(f)
	if f.in.Reset(source); f.zlib == nil {
		f.zlib, err = zlib.NewReader(&f.in)
	} else {
		err = f.zlib.(zlib.Resetter).Reset(&f.in, nil)
	}
	if err != nil {
		return err
	}
	f.out.Reset(f.zlib)
	return use(&f.out)
}
