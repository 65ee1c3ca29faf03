package usage

import (
	"context"
	"fmt"
	"math"
	"strconv"

	"reasonix/agent/i18n"
	"reasonix/agent/log/usage"
	"reasonix/web/ui"
)

// The plot's box within a chart, in pixels. Across, it is laid out in percent, so
// that a chart fills any width and its text is never scaled.
const (
	plotTop     = 20.0
	plotHeight  = 120.0
	plotBottom  = plotTop + plotHeight
	chartHeight = plotBottom + 22
)

// chart is a bar for each day, stacked from the first series up.
type chart struct {
	title  string
	days   []usage.Group
	series []series
	// tick words a value on the axis, and describe a day under the pointer.
	tick     func(float64) string
	describe func(usage.Totals) string
	// unknown picks the days whose bar leaves something out.
	unknown func(usage.Totals) bool
}

type series struct {
	class, label string
	value        func(usage.Totals) float64
}

// piece is one series' part of a bar.
type piece struct {
	class     string
	y, height float64
}

func costChart(ctx context.Context, days []usage.Group) chart {
	return chart{
		title: ui.T(ctx, "Cost by day"), days: days,
		series:   []series{{"strong", ui.T(ctx, "Paid"), func(t usage.Totals) float64 { return t.CostUSD }}},
		tick:     i18n.Dollars,
		describe: func(t usage.Totals) string { return ui.Cost(ctx, t.Totals) },
		unknown:  func(t usage.Totals) bool { return t.Unpriced > 0 },
	}
}

func tokenChart(ctx context.Context, days []usage.Group) chart {
	return chart{
		title: ui.T(ctx, "Tokens by day"), days: days,
		series: []series{
			{"faint", ui.T(ctx, "Cached input"), func(t usage.Totals) float64 { return float64(t.CacheHit) }},
			{"strong", ui.T(ctx, "Other input"), func(t usage.Totals) float64 { return float64(t.Prompt - t.CacheHit) }},
			{"other", ui.T(ctx, "Output"), func(t usage.Totals) float64 { return float64(t.Completion) }},
		},
		tick: func(tokens float64) string { return i18n.Count(int(tokens)) },
		describe: func(t usage.Totals) string {
			return ui.T(ctx, "%s in (%s cached), %s out", i18n.Count(t.Prompt), hitRate(t), i18n.Count(t.Completion))
		},
		unknown: func(usage.Totals) bool { return false },
	}
}

// top is the end of the axis: a round number that halves well, or 0 with no data.
func (c chart) top() float64 {
	highest := 0.0
	for _, day := range c.days {
		sum := 0.0
		for _, s := range c.series {
			sum += s.value(day.Totals)
		}
		highest = max(highest, sum)
	}
	if highest <= 0 {
		return 0
	}
	unit := math.Pow(10, math.Floor(math.Log10(highest)))
	for _, step := range []float64{1, 2, 3, 4, 6, 8} {
		if step*unit >= highest {
			return step * unit
		}
	}
	return 10 * unit
}

// bar stacks a day's values. One too small to see is drawn a pixel high.
func (c chart) bar(day usage.Totals, top float64) (pieces []piece, peak float64) {
	peak = plotBottom
	for _, s := range c.series {
		if value := s.value(day); value > 0 {
			height := max(1, value/top*plotHeight)
			peak -= height
			pieces = append(pieces, piece{s.class, peak, height})
		}
	}
	return pieces, peak
}

func (c chart) anyUnknown() bool {
	for _, day := range c.days {
		if c.unknown(day.Totals) {
			return true
		}
	}
	return false
}

// across places a point, given in days from the left edge.
func (c chart) across(days float64) string { return percent(days / float64(len(c.days))) }

// labelled picks every seventh day for the axis, ending a little before today so
// that no label hangs over an edge.
func (c chart) labelled(i int) bool { return (len(c.days)-1-i)%7 == 1 && i > 0 }

// monthAndDay shortens a date such as 2026-01-31.
func monthAndDay(date string) string { return date[len("2026-"):] }

func percent(share float64) string { return fmt.Sprintf("%.2f%%", 100*share) }

func pixels(n float64) string { return strconv.FormatFloat(n, 'f', 1, 64) }
