package wire

import (
	"math"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const longestWait = 7 * 24 * time.Hour

// waitFor returns how long a server asks us to wait, or 0. The body is in lower case.
func waitFor(header http.Header, body string) time.Duration {
	if wait := parseDuration(header.Get("Retry-After-Ms"), time.Millisecond); wait > 0 {
		return wait
	}
	if wait := parseDuration(header.Get("Retry-After"), time.Second); wait > 0 {
		return wait
	}
	if when, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return min(max(time.Until(when), 0), longestWait)
	}
	return waitInBody(body)
}

var (
	// waitField matches Gemini's retryDelay and the like, also in a body that a gateway has quoted.
	waitField = regexp.MustCompile(`retry[_-]?(?:delay|after)(?:_seconds)?\\*["']\s*:\s*\\*["']?(\d+(?:\.\d+)?)(ms)?`)
	// waitPhrase matches "try again in 1m30s" and "retry after 20 seconds".
	waitPhrase = regexp.MustCompile(`(?:try again|retry) (?:in|after) ((?:\d+(?:\.\d+)? ?(?:ms|milli|[smh]))+)`)
)

// waitInBody returns the longest wait that a body names: Gemini's field rounds down what its message says.
func waitInBody(body string) time.Duration {
	var wait time.Duration
	if m := waitField.FindStringSubmatch(body); m != nil {
		unit := time.Second
		if m[2] != "" {
			unit = time.Millisecond
		}
		wait = parseDuration(m[1], unit)
	}
	if m := waitPhrase.FindStringSubmatch(body); m != nil {
		named, _ := time.ParseDuration(strings.NewReplacer(" ", "", "milli", "ms").Replace(m[1]))
		wait = max(wait, min(named, longestWait))
	}
	return wait
}

// parseDuration reads a number of some unit. It returns 0 for anything but a positive number.
func parseDuration(number string, unit time.Duration) time.Duration {
	n, err := strconv.ParseFloat(number, 64)
	if err != nil || n <= 0 || math.IsNaN(n) {
		return 0
	}
	return time.Duration(min(n*float64(unit), float64(longestWait)))
}
