package wire

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/lensgate/lensgate/internal/model/catalogue"
	"github.com/lensgate/lensgate/pipeline"
)

// A Split is the message that holds a call's cache breakpoint.
type Split struct {
	Message      int    // its index, or -1 if there is no breakpoint
	Shared, Rest string // Rest may be ""
}

// SplitAtBreakpoint cuts the first user message where the text that calls share ends.
func SplitAtBreakpoint(call pipeline.Call, use Features) Split {
	index := slices.IndexFunc(call.Messages, func(m pipeline.Message) bool { return m.Role == "user" })
	if index < 0 || call.SharedBytes <= 0 || !use.Has(Caching) {
		return Split{Message: -1}
	}
	content := call.Messages[index].Content
	at := min(call.SharedBytes, len(content))
	for at > 0 && at < len(content) && !utf8.RuneStart(content[at]) {
		at--
	}
	// Anthropic refuses a part that is only white space.
	switch {
	case strings.TrimSpace(content[:at]) == "":
		return Split{Message: -1}
	case strings.TrimSpace(content[at:]) == "":
		at = len(content)
	}
	return Split{Message: index, Shared: content[:at], Rest: content[at:]}
}

// Key returns a name for the shared text, by which OpenAI sends calls to the same cache.
func (s Split) Key() string { return fmt.Sprintf("lensgate-%.12x", sha256.Sum256([]byte(s.Shared))) }

// CacheFeatures returns what a model needs for caching through either of OpenAI's APIs.
func CacheFeatures(caching catalogue.Caching) Features {
	switch caching {
	case catalogue.CacheAtBreakpoint:
		return Caching | CacheKey
	case catalogue.CacheAtControl:
		return Caching
	default:
		return 0
	}
}

// A Part is a piece of a message in either of OpenAI's APIs. go-openai's own types
// lack cache_control, which gateways pass on to Claude, and for chat the breakpoint too.
type Part struct {
	Type       string            `json:"type"`
	Text       string            `json:"text"`
	Breakpoint map[string]string `json:"prompt_cache_breakpoint,omitempty"`
	Control    map[string]string `json:"cache_control,omitempty"`
}

// Parts returns the message as parts of a type, the first with the mark that the model needs.
func (s Split) Parts(partType string, caching catalogue.Caching) []Part {
	parts := []Part{{Type: partType, Text: s.Shared}}
	if caching == catalogue.CacheAtBreakpoint {
		parts[0].Breakpoint = map[string]string{"mode": "explicit"}
	} else {
		parts[0].Control = map[string]string{"type": "ephemeral"}
	}
	if s.Rest != "" {
		parts = append(parts, Part{Type: partType, Text: s.Rest})
	}
	return parts
}

// ExplicitCache reports whether to turn off OpenAI's own breakpoint. That one is at
// the end of the prompt, so it pays to write text that no other call will read.
func ExplicitCache(caching catalogue.Caching, use Features) bool {
	return caching == catalogue.CacheAtBreakpoint && use.Has(Caching)
}
