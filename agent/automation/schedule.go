package automation

import (
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // Windows and small containers have no zone files.

	cron "github.com/netresearch/go-cron"

	"reasonix/agent/refusal"
)

const (
	// grace is how late a scheduled run may still start.
	grace = 5 * time.Minute
	// MaxMissed is where the counting of missed runs stops.
	MaxMissed = 10_000

	// Days are read as in a crontab: either day field may match.
	syntax = cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow | cron.Descriptor | cron.Extended |
		cron.DowOrDom | cron.StepWildcard | cron.LenientSteps
)

// Schedule is when an automation runs. With no Cron, that is never.
type Schedule struct {
	Cron string `json:"cron,omitempty"`
	// Zone is a name such as Asia/Shanghai, or empty for the server's own.
	Zone string `json:"zone,omitempty"`
}

// Next is the first scheduled time after the given one, or zero without a schedule.
func (s Schedule) Next(after time.Time) (time.Time, error) {
	if s.Cron == "" {
		return time.Time{}, nil
	}
	step, err := s.parse()
	if err != nil {
		return time.Time{}, err
	}
	next := step(after)
	if next.IsZero() {
		return next, refusal.Of("cron", refusal.Invalid.Errorf("the schedule %q never comes; check its day and month", s.Cron))
	}
	return next, nil
}

// Location is the schedule's time zone, or the server's if that is unknown.
func (s Schedule) Location() *time.Location {
	if zone, err := time.LoadLocation(s.Zone); err == nil && s.Zone != "" {
		return zone
	}
	return time.Local
}

// parse returns the function that steps from one time to the next scheduled one.
func (s Schedule) parse() (func(time.Time) time.Time, error) {
	zone := time.Local
	if s.Zone != "" {
		var err error
		if zone, err = time.LoadLocation(s.Zone); err != nil {
			return nil, refusal.Of("zone", refusal.Invalid.Errorf("the time zone %q is unknown; write it like Europe/Berlin, Asia/Shanghai or UTC", s.Zone))
		}
	}
	if strings.Contains(s.Cron, "=") {
		return nil, refusal.Of("cron", refusal.Invalid.Errorf("the schedule %q names a time zone; give that in its own field", s.Cron))
	}
	// February 29 can be eight years away.
	parsed, err := cron.MustNewParser(syntax).WithMinEveryInterval(time.Minute).WithMaxSearchYears(9).Parse(strings.ToLower(s.Cron))
	if err != nil {
		return nil, refusal.Of("cron", refusal.Invalid.Errorf("the schedule %q cannot be read (%w); write minute, hour, day, month and weekday, as in 0 9 * * 1-5", s.Cron, err))
	}
	// A job for every hour keeps its rhythm when the clocks go back; any other runs once.
	const allHours = 1<<24 - 1
	fields, isCron := parsed.(*cron.SpecSchedule)
	fixedHours := isCron && fields.Hour&allHours != allHours
	return func(after time.Time) time.Time {
		next := parsed.Next(after.In(zone))
		for fixedHours && repeated(next) {
			next = parsed.Next(next)
		}
		return next
	}, nil
}

// repeated reports whether the clock shows t for the second time, having been put back.
func repeated(t time.Time) bool {
	change, _ := t.ZoneBounds()
	_, before := change.Add(-time.Second).Zone()
	_, offset := t.Zone()
	return !change.IsZero() && t.Sub(change) < time.Duration(before-offset)*time.Second
}

// Plan sets the next scheduled time afresh, so that nothing before now counts as missed.
func (a *Automation) Plan(now time.Time) (err error) {
	if a.Next = (time.Time{}); !a.Paused {
		a.Next, err = a.Schedule.Next(now)
	}
	return err
}

// Due reports whether Advance has anything to do.
func (a *Automation) Due(now time.Time) bool {
	return !a.Paused && a.Schedule.Cron != "" && !a.Next.After(now)
}

// Advance moves the schedule past now, and reports whether a run should start. Of
// the times that have come, only the last runs, and only if it is recent: the rest
// are recorded as missed.
func (a *Automation) Advance(now time.Time) (start bool, err error) {
	if !a.Due(now) {
		return false, nil
	}
	step, err := a.Schedule.parse()
	if err != nil {
		return false, err
	}
	missed := Run{Time: a.Next, Trigger: BySchedule, State: Missed}
	var last time.Time
	for ; !a.Next.IsZero() && !a.Next.After(now); a.Next = step(last) {
		if last = a.Next; missed.Times == MaxMissed {
			last = slices.MaxFunc([]time.Time{last, now.Add(-grace)}, time.Time.Compare)
		} else {
			missed.Times++
		}
	}
	if start = now.Sub(last) < grace; start && missed.Times < MaxMissed {
		missed.Times--
	}
	if missed.Times > 0 {
		a.Record(missed)
	}
	if a.Next.IsZero() {
		err = a.Plan(now)
	}
	return start, err
}
