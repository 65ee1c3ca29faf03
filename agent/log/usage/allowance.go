package usage

import "time"

// allowance is how far a person has let one day's spending go past its cap. It
// lasts as long as the process.
type allowance struct {
	day string
	usd float64
}

// Allow lets the day's spending reach usd, whatever its cap.
func (l *Ledger) Allow(now time.Time, usd float64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.allowance = allowance{now.Format(time.DateOnly), usd}
}

// Allowed is what Allow was last given for the day, or zero.
func (l *Ledger) Allowed(now time.Time) float64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.allowance.day != now.Format(time.DateOnly) {
		return 0
	}
	return l.allowance.usd
}
