// Package catalogue says what is known about a model from its name alone: its
// window, its prices, the room that its answers need and the requests that it takes.
//
// The figures are LiteLLM's. The program in the folder generate writes them to
// the two CSV files, which say when and from which version.
package catalogue

import (
	"regexp"

	"github.com/lensgate/lensgate/batching"
	"github.com/lensgate/lensgate/pipeline"
)

// The models that are used when there is a provider's key and no name.
const (
	DefaultOpenAI    = "gpt-6.1-sol"
	DefaultAnthropic = "claude-sonnet-5-5"
)

// What is assumed of a model that is not in the table.
const (
	assumedWindow = 128_000
	// otherTokenizerMargin allows for any encoding but the one that we count with.
	otherTokenizerMargin = 0.3
)

// ownTokenizer matches the models that use the encoding that we count with.
var ownTokenizer = regexp.MustCompile(`^(gpt-(4o|4\.|[5-9])|o\d)`)

// Lookup returns what is known about a model at an effort, which may be "", or
// else what is assumed. The result is true if the table has the model's window.
// Its price may be unknown all the same: a variant such as ":nitro" has its own.
func Lookup(name, effort string) (pipeline.ModelInfo, bool) {
	spelling := Parse(name)
	listed, known := find(spelling)
	answer := allowanceFor(Describe(name), effort, known && !listed.reasons)
	info := pipeline.ModelInfo{
		Name: name, Effort: effort, Window: assumedWindow, TokenMargin: otherTokenizerMargin,
		LeastAnswerTokens: leastAnswerTokens(name), LikelyAnswerTokens: answer.likely,
	}
	info.AnswerTokens = max(answer.reserved, info.LeastAnswerTokens)
	if ownTokenizer.MatchString(spelling.Family) {
		info.TokenMargin = 0
	}
	if !known {
		return info, false
	}

	info.Window = listed.window
	info.AnswerTokens = min(info.AnswerTokens, listed.largestOutput)
	info.LeastAnswerTokens = min(info.LeastAnswerTokens, info.AnswerTokens)
	info.LikelyAnswerTokens = min(info.LikelyAnswerTokens, info.AnswerTokens)
	info.LeastCachedTokens = listed.leastCached
	// OpenRouter's ":floor" picks the cheapest host, so the listed price bounds it.
	if spelling.Variant == "" || spelling.Variant == "floor" {
		factor := surcharge(spelling)
		info.Price = &batching.Price{
			Input: listed.input * factor, CachedInput: listed.cached * factor, Output: listed.output * factor,
		}
		info.CacheWritePrice = listed.write * factor
	}
	return info, true
}
