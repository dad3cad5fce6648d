package catalogue

import (
	"regexp"
	"strings"
)

// An allowance is the length of an answer, reasoning included, in tokens.
type allowance struct {
	reserved int
	likely   int // an assumption, for use until a store has reviews to go by
}

var withoutReasoning = allowance{reserved: 4096, likely: 600}

// byEffort starts at the 25,000 tokens that OpenAI advises reserving for any reasoning.
var byEffort = map[string]allowance{
	"none":    {16_384, 600}, // some models cannot be stopped from thinking
	"minimal": {25_000, 1000},
	"low":     {25_000, 1500},
	"":        {32_000, 3000},
	"medium":  {32_000, 3000},
	"high":    {48_000, 6000},
	"xhigh":   {64_000, 12_000},
	"max":     {96_000, 20_000},
}

// allowanceFor returns the room that a model's answers need. An effort is taken as a sign that the model
// reasons, unless it is known not to, because the name of an Azure deployment says nothing of its model.
func allowanceFor(traits Traits, effort string, cannotReason bool) allowance {
	askedToReason := effort != "" && effort != "none" && !cannotReason
	if !traits.ThinksByDefault && !askedToReason {
		return withoutReasoning
	}
	if a, ok := byEffort[effort]; ok {
		return a
	}
	return byEffort[""]
}

// largerFloor matches the models for which more than the usual minimum is reserved.
var largerFloor = regexp.MustCompile(`^(gpt-[5-9]|o\d|gemini-[3-9]|claude-(sonnet|opus)-[5-9])`)

// leastAnswerTokens is the reserve that users have sized their spend caps for. It
// must never rise for any spelling, or a cap that admits a review would refuse it.
func leastAnswerTokens(name string) int {
	if largerFloor.MatchString(strings.ToLower(name[strings.LastIndex(name, "/")+1:])) {
		return 16_384
	}
	return 4096
}
