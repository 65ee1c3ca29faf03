package i18n

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"reasonix/agent/log/event"
)

// Dollars words an amount, with more decimals the smaller it is.
func Dollars(usd float64) string {
	switch {
	case usd == 0 || usd >= 0.1:
		return fmt.Sprintf("$%.2f", usd)
	case usd >= 0.001:
		return fmt.Sprintf("$%.3f", usd)
	case usd >= 0.00005:
		return fmt.Sprintf("$%.4f", usd)
	}
	return "<$0.0001"
}

// Cost words what some requests cost. An unknown price never shows as zero.
func (l Language) Cost(t event.Totals) string {
	switch {
	case t.Unpriced == 0:
		return Dollars(t.CostUSD)
	case t.Unpriced == t.Requests:
		return l.T("cost unknown")
	}
	return l.T("%s + unknown", Dollars(t.CostUSD))
}

// Percent words a share from 0 to 1.
func Percent(share float64) string { return strconv.Itoa(int(math.Round(share*100))) + "%" }

// Count shortens a large number, as in 950, 12.4k and 1.2M.
func Count(n int) string {
	switch {
	case n < 1000:
		return strconv.Itoa(n)
	case n < 999_950:
		return tenths(float64(n)/1e3) + "k"
	}
	return tenths(float64(n)/1e6) + "M"
}

// Duration words a length of time given in milliseconds.
func (l Language) Duration(millis int64) string {
	switch seconds := millis / 1000; {
	case millis < 100:
		return l.T("%d ms", millis)
	case seconds < 10:
		return l.T("%s s", tenths(float64(millis)/1000))
	case seconds < 60:
		return l.T("%s s", strconv.FormatInt(seconds, 10))
	case seconds < 3600:
		return l.T("%d min %d s", seconds/60, seconds%60)
	default:
		return l.T("%d h %d min", seconds/3600, seconds%3600/60)
	}
}

// Moment words a time on a zone's clock, with the date unless it is today.
func Moment(t time.Time, zone *time.Location) string {
	t = t.In(zone)
	if t.Format(time.DateOnly) == time.Now().In(zone).Format(time.DateOnly) {
		return t.Format("15:04")
	}
	return t.Format("2006-01-02 15:04")
}

func tenths(x float64) string { return strings.TrimSuffix(fmt.Sprintf("%.1f", x), ".0") }

// Size words a number of bytes.
func Size(bytes int64) string {
	switch {
	case bytes < 1<<10:
		return fmt.Sprintf("%d B", bytes)
	case bytes < 1<<20:
		return tenths(float64(bytes)/(1<<10)) + " KB"
	}
	return tenths(float64(bytes)/(1<<20)) + " MB"
}
