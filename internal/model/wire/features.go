package wire

import "net/http"

// Features is a set of the parts of a request that some servers refuse.
type Features uint

// The features. Each can be dropped only once, so a client cannot go on adapting to a server for ever.
const (
	Temperature Features = 1 << iota
	// UsualLimitName gives the answer's limit the name that the model is expected to
	// take. Without it, the other of max_tokens and max_completion_tokens is used.
	UsualLimitName
	Schema      // the reply's JSON Schema
	JSONMode    // a plain request for JSON, used when Schema is not
	UsageOption // stream_options.include_usage
	Streaming
	Caching  // the shared text as a part of its own, with a breakpoint
	CacheKey // prompt_cache_key
	NoStore  // store: false
	Thinking // Claude's adaptive thinking
)

// Has reports whether a feature is in the set.
func (use Features) Has(feature Features) bool { return use&feature != 0 }

var formatWords = []string{
	"response_format", "json_schema", "json_object", "structured output", "grammar",
	"text.format", "output_config.format", "output_config: extra", "output format",
}

// refusals lists the words by which an error names each feature, in the order in
// which they are tried.
var refusals = []struct {
	feature Features
	words   []string
}{
	{Temperature, []string{"temperature"}},
	{CacheKey, []string{"prompt_cache_key"}},
	{Caching, []string{"prompt_cache_options", "prompt_cache_breakpoint", "cache_control", "prompt caching"}},
	{Thinking, []string{"thinking"}},
	{UsualLimitName, []string{"max_tokens", "max_completion_tokens"}},
	{Schema, formatWords},
	{JSONMode, formatWords},
	{UsageOption, []string{"stream_options", "include_usage"}},
	{NoStore, []string{`"store"`, "'store'"}},
	{Streaming, []string{`"stream"`, "'stream'", "to stream", "streaming"}},
}

// refusedBy returns the feature that a refusal names, or 0.
func (use Features) refusedBy(f *fault) Features {
	if !f.badRequest() || f.overWindow() {
		return 0
	}
	if f.answerTooLong() {
		use &^= UsualLimitName
	}
	for _, refusal := range refusals {
		if use.Has(refusal.feature) && f.mentions(refusal.words...) {
			return refusal.feature
		}
	}
	return 0
}

func (f *fault) badRequest() bool {
	return f.status == http.StatusBadRequest || f.status == http.StatusUnprocessableEntity
}

// isUnexplained reports whether a request was refused for no reason that we know.
func (f *fault) isUnexplained() bool {
	known := f.overWindow() || f.answerTooLong() || f.badEffort() || f.badKey() || f.noCredit() || f.unknownModel()
	return f.badRequest() && !known
}
