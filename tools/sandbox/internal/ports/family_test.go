package ports

import (
	"fmt"
	"slices"
	"testing"
)

func TestAFamilyHasItsSessionAndTheChildrenThatLeftIt(t *testing.T) {
	all := []Process{{ID: 5, Parent: 30, Session: 5}, {ID: 10, Parent: 1, Session: 10}, {ID: 20, Parent: 1, Session: 20}, {ID: 30, Parent: 1, Session: 10}}
	if got := Families([]int{10}, all); !slices.Equal(got, []int{10, 30, 5}) {
		t.Errorf("got %v", got)
	}
}

func TestFromLsof(t *testing.T) {
	got := fmt.Sprint(FromLsof("p71\nf3\ntIPv6\nn*:3000\nf4\ntIPv4\nn*:4000\np72\nf9\ntIPv6\nn[::1]:5173\n"))
	if got != "map[3000:[::1]:3000 4000:127.0.0.1:4000 5173:[::1]:5173]" {
		t.Errorf("got %s", got)
	}
}
