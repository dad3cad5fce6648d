package wire

import (
	"github.com/tidwall/gjson"

	"github.com/lensgate/lensgate/pipeline"
)

// usage is a server's counts of tokens. They are running totals, and an event may
// hold only some of them.
type usage struct {
	input, cached, written, output, reasoning, total int
	// inputExcludesCache is set if input leaves out the cached and written tokens, as Anthropic's does.
	inputExcludesCache bool
}

// usagePaths lists where in an event or a document the counts may be.
var usagePaths = []string{"x_groq.usage", "choices.0.usage", "message.usage", "response.usage", "usage"}

func (u *usage) read(event gjson.Result) {
	for _, path := range usagePaths {
		if counts := event.Get(path); counts.IsObject() {
			u.update(counts)
		}
	}
}

func (u *usage) update(counts gjson.Result) {
	take := func(into *int, names ...string) {
		const most = 1e9 // so that no sum overflows
		for _, name := range names {
			if n := counts.Get(name).Float(); n >= 1 && n <= most {
				*into = int(n)
				return
			}
		}
	}
	take(&u.input, "prompt_tokens", "input_tokens")
	take(&u.output, "completion_tokens", "output_tokens")
	take(&u.total, "total_tokens")
	take(&u.reasoning, "completion_tokens_details.reasoning_tokens", "output_tokens_details.reasoning_tokens")
	take(&u.cached,
		"prompt_tokens_details.cached_tokens", "input_tokens_details.cached_tokens",
		"cache_read_input_tokens", "prompt_cache_hit_tokens", "cached_tokens")
	take(&u.written,
		"prompt_tokens_details.cache_write_tokens", "input_tokens_details.cache_write_tokens",
		"cache_creation_input_tokens", "prompt_tokens_details.cache_creation_tokens")

	has := func(name string) bool { return counts.Get(name).Exists() }
	if has("cache_read_input_tokens") || has("cache_creation_input_tokens") {
		// Gateways pass Anthropic's fields on beside OpenAI's, whose count of input is the total.
		u.inputExcludesCache = !has("prompt_tokens") && !has("input_tokens_details")
	}
}

func (u usage) response() pipeline.Response {
	input, output := u.input, u.output
	cacheExceedsInput := input > 0 && u.cached+u.written > input
	if u.inputExcludesCache || cacheExceedsInput {
		input += u.cached + u.written
	}
	if input == 0 {
		return pipeline.Response{}
	}
	// Some servers leave reasoning out of the output, though they bill it.
	if u.reasoning > output {
		output += u.reasoning
	}
	return pipeline.Response{
		InputTokens: input, CachedInputTokens: u.cached, CacheWriteTokens: u.written,
		OutputTokens: max(output, u.total-input),
	}
}
