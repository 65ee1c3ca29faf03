package usage

import "time"

// allowance is how far a person has let one day's spending go past its cap. It
// lasts as long as the process.
type allowance struct {
	day        string
	limit, usd float64
}

// Allow lets the day's spending reach usd, unless its cap falls below limit.
func (l *Ledger) Allow(now time.Time, limit, usd float64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.allowance = allowance{now.Format(time.DateOnly), limit, usd}
}

// Allowed is what the day's spending may reach under a cap.
func (l *Ledger) Allowed(now time.Time, limit float64) float64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.allowance.day != now.Format(time.DateOnly) || limit < l.allowance.limit {
		return limit
	}
	return max(limit, l.allowance.usd)
}
