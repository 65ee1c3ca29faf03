package usage

import (
	"strings"
	"time"
)

// listPrice holds only prices that were read in the vendors' own documentation,
// in December 2026:
//
//	https://api-docs.deepseek.com/quick_start/pricing
//	https://platform.claude.com/docs/en/about-claude/pricing
func listPrice(model string, at time.Time) *Price {
	switch model = strings.ToLower(model); model {
	case "deepseek-flash", "deepseek-v4-flash", "deepseek-v4-flash-vision-exp":
		return deepSeekPrice(Price{CacheHit: 0.006, Input: 0.30, Output: 1.20}, at)
	case "deepseek-v4-pro":
		return deepSeekPrice(Price{CacheHit: 0.044, Input: 1.32, Output: 3.96}, at)
	}
	if name, ok := strings.CutPrefix(model, "claude-"); ok {
		undated, _, _ := strings.Cut(name, "-20")
		return claudePrice(undated)
	}
	return nil
}

// deepSeekPrice halves the peak price outside Beijing's office hours. Chinese
// public holidays are off-peak too, but count as working days here.
func deepSeekPrice(peak Price, at time.Time) *Price {
	at = at.UTC()
	weekend := at.Weekday() == time.Saturday || at.Weekday() == time.Sunday
	if hour := at.Hour(); !weekend && (1 <= hour && hour < 4 || 6 <= hour && hour < 10) {
		return &peak
	}
	return &Price{CacheHit: peak.CacheHit / 2, Input: peak.Input / 2, Output: peak.Output / 2}
}

func claudePrice(name string) *Price {
	switch name {
	case "fable-5-1":
		return &Price{CacheHit: 0.25, Input: 10, CacheWrite: 12.50, Output: 50}
	case "fable-5":
		return &Price{CacheHit: 1, Input: 10, CacheWrite: 12.50, Output: 50}
	case "opus-5-5":
		return &Price{CacheHit: 0.20, Input: 4, CacheWrite: 5, Output: 20}
	case "opus-5", "opus-4-8", "opus-4-7", "opus-4-6", "opus-4-5":
		return &Price{CacheHit: 0.50, Input: 5, CacheWrite: 6.25, Output: 25}
	case "sonnet-5-5":
		return &Price{CacheHit: 0.20, Input: 2, CacheWrite: 2.50, Output: 10}
	case "sonnet-4-6", "sonnet-4-5":
		return &Price{CacheHit: 0.30, Input: 3, CacheWrite: 3.75, Output: 15}
	case "haiku-4-5":
		return &Price{CacheHit: 0.10, Input: 1, CacheWrite: 1.25, Output: 5}
	}
	return nil
}
