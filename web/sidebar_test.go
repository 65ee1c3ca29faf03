package web

import (
	"slices"
	"testing"
	"time"

	"reasonix/agent/i18n"
	"reasonix/agent/log/event"
	"reasonix/web/ui"
)

func TestRowsAreGroupedByUrgencyThenByTheViewersDay(t *testing.T) {
	ctx := ui.WithViewer(t.Context(), ui.Viewer{Language: i18n.English, Zone: time.FixedZone("", 8*3600)})
	now := time.Date(2026, 3, 10, 17, 0, 0, 0, time.UTC) // one in the morning there
	list := List{Rows: []Row{
		{ID: "today", Updated: now.Add(-30 * time.Minute)},
		{ID: "yesterday", Updated: now.Add(-2 * time.Hour)},
		{ID: "old", Updated: now.AddDate(0, -2, 0)},
		{ID: "pinned", Label: event.Label{Pinned: true}},
		{ID: "waiting", Waiting: true, Label: event.Label{Pinned: true}},
	}}
	var got []string
	for _, group := range list.groups(ctx, now) {
		got = append(got, group.name+": "+group.rows[0].ID)
	}
	if want := []string{"Needs you: waiting", "Pinned: pinned", "Today: today", "Yesterday: yesterday", "Older: old"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
