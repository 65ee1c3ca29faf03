package usage

import (
	"slices"
	"time"

	"reasonix/providers/catalogue"
)

// ListPrice is a model's price in the catalogue at a time, or nil if it has none.
func ListPrice(model catalogue.Model, at time.Time) (price *Price) {
	share := 1.0
	if model.Vendor == catalogue.DeepSeek && !deepSeekPeak(at) {
		share = 0.5
	}
	for _, tier := range slices.Backward(model.Prices) {
		price = &Price{
			CacheHit: share * tier.CacheHit, Input: share * tier.Input, CacheWrite: share * tier.CacheWrite, Output: share * tier.Output,
			listed: true, above: tier.Above, dearer: price,
		}
	}
	return price
}

// deepSeekPeak reports whether a time lies in Beijing's office hours, outside which
// DeepSeek halves its prices. Chinese public holidays are off-peak too, but count as
// working days here.
func deepSeekPeak(at time.Time) bool {
	at = at.UTC()
	hour, weekend := at.Hour(), at.Weekday() == time.Saturday || at.Weekday() == time.Sunday
	return !weekend && (1 <= hour && hour < 4 || 6 <= hour && hour < 10)
}
