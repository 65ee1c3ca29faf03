package endpoint

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// These find an overflow's figures in each vendor's wording, with one group for
// each word order.
var (
	windowPattern = figure(`(\d[\d,]*) maximum|context limit: [\d +]+> (\d+)|` +
		`(?:(?:context|prompt|model|allowed input) (?:length|size|window)|token limit|limit of|tokens allowed|should be \[1,)` +
		`(?: is| of| only|[ :(])*(\d[\d,]*)`)
	// requestPattern finds the size of the request, its reply included.
	requestPattern = figure(`(?:requested(?: about| a total of)?|resulted in|contains|too long:) (\d[\d,]*) tokens|` +
		`(?:request|input|prompt|token count) \((?:length )?(\d[\d,]*)`)
	// replyPattern finds the part of the window that is set aside for the reply.
	replyPattern = figure(`(\d[\d,]*) (?:in the (?:completion|output)|output tokens|tokens for the completion)|\d \+ (\d+) >`)
)

func lazy(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)` + expression) })
}

func figure(expression string) func(text string) int {
	pattern := lazy(expression)
	return func(text string) (n int) {
		if match := pattern().FindStringSubmatch(text); match != nil {
			n, _ = strconv.Atoi(strings.ReplaceAll(cmp.Or(match[1:]...), ",", ""))
		}
		return n
	}
}

// sizes returns the room for a prompt and the prompt's own size, as far as an
// overflow states them.
func (c *complaint) sizes() (window, prompt int) {
	window, reply := cmp.Or(c.window, windowPattern(c.said)), replyPattern(c.said)
	if window < 256 { // "128k" or the like; better none than a wrong one
		return 0, 0
	}
	return max(1, window-reply), max(0, requestPattern(c.said)-reply)
}
