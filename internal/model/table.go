package model

import (
	"regexp"
	"strings"

	"github.com/lensgate/lensgate/batching"
	"github.com/lensgate/lensgate/pipeline"
)

// Default is the model used when there is a key and no name.
const Default = "gpt-6.1-sol"

type entry struct {
	window                int
	input, cached, output float64 // US dollars per million tokens
}

// table is from LiteLLM 1.114.2's price list, read on 2026-12-25. Where a model
// charges more for long prompts, its window here ends where that begins, so
// that the price holds for every call that we can make.
var table = map[string]entry{
	"gpt-4.1":                {1_047_576, 2, 0.5, 8},
	"gpt-4.1-mini":           {1_047_576, 0.4, 0.1, 1.6},
	"gpt-4o":                 {128_000, 2.5, 1.25, 10},
	"gpt-4o-mini":            {128_000, 0.15, 0.075, 0.6},
	"gpt-5.2":                {272_000, 1.75, 0.175, 14},
	"gpt-5.4":                {272_000, 2.5, 0.25, 15},
	"gpt-5.4-mini":           {272_000, 0.75, 0.075, 4.5},
	"gpt-5.5":                {272_000, 5, 0.5, 30},
	"gpt-5.6":                {272_000, 5, 0.5, 30},
	"gpt-6-astra":            {272_000, 10, 1, 50},
	"gpt-6-luna":             {272_000, 0.1, 0.01, 0.5},
	"gpt-6-sol":              {272_000, 2, 0.2, 10},
	"gpt-6.1-sol":            {272_000, 2, 0.1, 10},
	"gpt-6.1-terra":          {272_000, 1, 0.05, 5},
	"gpt-6.2-astra":          {272_000, 8, 0.4, 40},
	"gpt-6.2-sol":            {272_000, 2, 0.1, 10},
	"claude-haiku-4-5":       {200_000, 1, 0.1, 5},
	"claude-sonnet-4-6":      {1_000_000, 3, 0.3, 15},
	"claude-sonnet-5":        {1_000_000, 2, 0.2, 10},
	"claude-sonnet-5-5":      {1_000_000, 2, 0.1, 10},
	"claude-opus-5":          {1_000_000, 5, 0.5, 25},
	"claude-opus-5-5":        {1_000_000, 4, 0.2, 20},
	"gemini-3.1-pro-preview": {200_000, 2, 0.2, 12},
	"gemini-3.5-flash":       {1_048_576, 1.5, 0.15, 9},
	"gemini-3.8-flash":       {1_048_576, 0.75, 0.075, 3.75},
}

var (
	dateSuffix = regexp.MustCompile(`-(\d{4}-\d\d-\d\d|\d{8})$`)
	// ownTokenizer matches the models that use the encoding we count with.
	ownTokenizer    = regexp.MustCompile(`^(gpt-(4o|4\.|[5-9])|o\d)`)
	openAIReasoning = regexp.MustCompile(`^(gpt-[5-9]|o\d)`)
	otherReasoning  = regexp.MustCompile(`^(gemini-[3-9]|claude-(sonnet|opus)-[5-9])`)
)

// family drops a gateway's prefix and a snapshot's date from a model's name.
func family(name string) string {
	return dateSuffix.ReplaceAllString(strings.ToLower(name[strings.LastIndex(name, "/")+1:]), "")
}

// Lookup returns what is known about a model, or else what is assumed.
func Lookup(name string) (info pipeline.ModelInfo, known bool) {
	info = pipeline.ModelInfo{Name: name, Window: 128_000, AnswerTokens: 4096, TokenMargin: 0.3}
	name = family(name)
	if ownTokenizer.MatchString(name) {
		info.TokenMargin = 0
	}
	if openAIReasoning.MatchString(name) || otherReasoning.MatchString(name) {
		info.AnswerTokens = 16_384 // reasoning counts against the answer
	}
	e, known := table[name]
	if known {
		info.Window, info.Price = e.window, &batching.Price{Input: e.input, CachedInput: e.cached, Output: e.output}
	}
	return info, known
}
