package catalogue

import (
	"regexp"
	"strconv"
	"strings"
)

// A Maker is the company that trains a model, whoever serves it.
type Maker string

// The makers whose models need something of their own in a request.
const (
	OpenAI    Maker = "openai"
	Anthropic Maker = "anthropic"
	Google    Maker = "google"
)

// Caching is what a request must do to have its prefix cached.
type Caching int

// The ways in which providers cache.
const (
	// CacheUnmarked needs nothing: the provider finds a repeated prefix itself, or caches none.
	CacheUnmarked Caching = iota
	// CacheAtBreakpoint needs prompt_cache_breakpoint on a content part, as OpenAI does from GPT-5.6 on.
	CacheAtBreakpoint
	// CacheAtControl needs cache_control on a content part, as Claude does.
	CacheAtControl
)

// Traits are what a model's name says about the requests that it takes. They
// come from rules, so they also cover models that are newer than the table.
type Traits struct {
	Family string // the maker's own name for it, without a gateway's additions or a date
	Maker  Maker  // "" for any other, and for open weights
	// OpenAIReasoning models refuse max_tokens and sampling settings.
	OpenAIReasoning bool
	// ThinksByDefault is set if it reasons when no effort is named.
	ThinksByDefault bool
	// AdaptiveThinking is set for a Claude model that takes an effort, and not only a budget of tokens.
	AdaptiveThinking bool
	// LowTemperature is set unless the model refuses one, or its maker advises against it.
	// Claude also refuses one whenever thinking is turned on.
	LowTemperature bool
	Caching        Caching
}

var (
	openAIPlain = regexp.MustCompile(`^(gpt-[34]|chatgpt-)`)
	// The names without a version are aliases, such as gpt-sol-latest.
	openAIReasoning = regexp.MustCompile(`^(gpt-[5-9]|o\d|gpt-(astra|sol|terra|luna|mini)$)`)
	// These reason only when they are given an effort.
	openAIWaitsForEffort = regexp.MustCompile(`^gpt-5\.[124](-mini|-nano)?$|-chat$`)
	otherReasoningModels = regexp.MustCompile(`^(gpt-oss|deepseek-(r1|reasoner)|qwq|magistral|grok-[4-9])|-thinking`)
	versionNumber        = regexp.MustCompile(`-(\d\d?)(?:[.-](\d\d?))?(?:$|[a-z-])`)
)

// Describe returns the traits of a model, however its name is spelled.
func Describe(name string) Traits {
	spelling := Parse(name)
	family := spelling.Family
	t := Traits{Family: family, LowTemperature: true}
	switch {
	case openAIPlain.MatchString(family):
		t.Maker = OpenAI
	case openAIReasoning.MatchString(family):
		t.Maker = OpenAI
		t.OpenAIReasoning = true
		t.ThinksByDefault = !openAIWaitsForEffort.MatchString(family)
		t.LowTemperature = false
		// gpt-mini-latest still stands for a model from before breakpoints.
		if strings.HasPrefix(family, "gpt-") && family != "gpt-mini" && isAtLeastVersion(family, 5, 6) {
			t.Caching = CacheAtBreakpoint
		}
	case strings.HasPrefix(family, "claude-"):
		t.Maker = Anthropic
		t.ThinksByDefault = isAtLeastVersion(family, 5, 0)
		t.AdaptiveThinking = isAtLeastVersion(family, 4, 6)
		t.LowTemperature = !isAtLeastVersion(family, 4, 7)
		t.Caching = CacheAtControl
	case strings.HasPrefix(family, "gemini-"):
		t.Maker = Google
		t.ThinksByDefault = isAtLeastVersion(family, 2, 5)
		t.LowTemperature = !isAtLeastVersion(family, 3, 0)
	default:
		t.ThinksByDefault = otherReasoningModels.MatchString(family) && !strings.Contains(family, "non-reasoning")
	}
	if spelling.Variant == "thinking" {
		t.ThinksByDefault = true
	}
	return t
}

// isAtLeastVersion reports whether a family is of a version or a later one. A name without a
// version, such as claude-sonnet-latest, stands for the newest.
func isAtLeastVersion(family string, major, minor int) bool {
	version := versionNumber.FindStringSubmatch(family)
	if version == nil {
		return true
	}
	itsMajor, _ := strconv.Atoi(version[1])
	itsMinor, _ := strconv.Atoi(version[2])
	return itsMajor > major || itsMajor == major && itsMinor >= minor
}
