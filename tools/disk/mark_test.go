package disk

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAMarkIsThatOfTheFixture(t *testing.T) {
	for _, fixture := range []Mark{"testdata/mark.empty", "testdata/mark.v1"} {
		if set, err := fixture.IsSet(); !set {
			t.Errorf("%s is not taken for a mark: %v", fixture, err)
		}
	}
	m := Mark(filepath.Join(t.TempDir(), "new", "mark"))
	err := m.Set()
	got, _ := ReadText(string(m))
	if want, _ := ReadText(fmt.Sprint("testdata/mark.v", markFormat)); err != nil || got != want {
		t.Errorf("it holds %q, want %q (%v)", got, want, err)
	}
	m.Clear()
	if set, err := m.IsSet(); set || err != nil {
		t.Errorf("once cleared: %v, %v", set, err)
	}
}

func TestALaterReleasesMarkIsRefusedAndLeftAlone(t *testing.T) {
	const later = `{"format":2,"more":true}`
	m := Mark(filepath.Join(t.TempDir(), "mark"))
	os.WriteFile(string(m), []byte(later), 0o600)
	if set, err := m.IsSet(); set || err == nil || !strings.Contains(err.Error(), string(m)+" has format 2") {
		t.Errorf("got %v, %v", set, err)
	}
	m.Clear()
	m.Set()
	if got, _ := ReadText(string(m)); got != later {
		t.Errorf("it holds %q", got)
	}
}
