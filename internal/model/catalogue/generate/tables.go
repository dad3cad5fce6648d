package main

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/internal/model/catalogue"
)

// A row is what the catalogue keeps about a model.
type row struct {
	window, largestOutput        int
	input, cached, write, output float64
	leastCached                  int
	reasons                      bool
}

var (
	// Open weights are left out, because their price and window are their host's.
	makers = []string{"openai", "anthropic", "gemini", "xai"}
	wanted = regexp.MustCompile(`^(gpt-|o\d|claude-|gemini-|grok-)`)
	// These are for other work than reading code, or charge for more than tokens.
	unwanted = regexp.MustCompile(`audio|realtime|search|tts|image|live|omni|robotics|computer-use|gemma|` +
		`multi-agent|beta|-exp|gpt-3|gpt-oss|rosalind|daybreak|-law|healthcare`)
)

// OpenAI's caching guide gives these for whole generations; the list lacks them for some models.
const (
	openAILeastCached = 1024
	openAIWriteFactor = 1.25
)

// makersModels returns the models that their makers sell, by their names without a route.
func makersModels(list map[string]listing) map[string]row {
	models := map[string]row{}
	for _, name := range slices.Sorted(maps.Keys(list)) {
		target := cmp.Or(list[name].text("alias_of"), name)
		l := list[target]
		s := catalogue.Parse(name)
		provider := l.text("litellm_provider")
		direct := slices.Contains(makers, provider) && (s.Route == "" || s.Route == provider+"/") && s.Variant == ""
		if !direct || !l.answersInText() || !wanted.MatchString(s.Family) || unwanted.MatchString(s.Family) {
			continue
		}
		r := newRow(target, l)
		if r.window > 0 && r.largestOutput > 0 && r.input > 0 && r.output > 0 {
			models[s.Family+s.Snapshot] = r
		}
	}
	// A snapshot needs no row if its family's is the same.
	for name, r := range models {
		family := catalogue.Parse(name).Family
		if family != name && models[family] == r {
			delete(models, name)
		}
	}
	return models
}

func newRow(name string, l listing) row {
	r := row{
		window:        l.window(),
		largestOutput: l.count("max_output_tokens"),
		input:         l.price("input_cost_per_token"),
		write:         l.price("cache_creation_input_token_cost"),
		output:        max(l.price("output_cost_per_token"), l.price("output_cost_per_reasoning_token")),
		leastCached:   l.count("prompt_cache_min_tokens"),
		reasons:       l["supports_reasoning"] == true,
	}
	r.cached = cmp.Or(l.price("cache_read_input_token_cost"), r.input)
	traits := catalogue.Describe(name)
	if traits.Maker == catalogue.OpenAI && r.cached < r.input {
		r.leastCached = cmp.Or(r.leastCached, openAILeastCached)
	}
	if traits.Caching == catalogue.CacheAtBreakpoint {
		r.write = cmp.Or(r.write, r.input*openAIWriteFactor)
	}
	return r
}

func formatModels(models map[string]row) string {
	var out strings.Builder
	out.WriteString("# Prices are US dollars per million tokens. A cache write of 0 costs what any input does.\n")
	out.WriteString("name,window,largest_output,input,cached_input,cache_write,output,least_cached_tokens,reasons\n")
	for _, name := range slices.Sorted(maps.Keys(models)) {
		r := models[name]
		fmt.Fprintf(&out, "%s,%d,%d,%g,%g,%g,%g,%d,%t\n",
			name, r.window, r.largestOutput, r.input, r.cached, r.write, r.output, r.leastCached, r.reasons)
	}
	return out.String()
}

// formatSurcharges lists the routes that usually charge more than the maker, and
// the single models that cost more on a route than is usual there.
func formatSurcharges(list map[string]listing, models map[string]row) string {
	rows := map[string]float64{}
	for route, byFamily := range priceFactors(list, models) {
		median := slices.Sorted(maps.Values(byFamily))[len(byFamily)/2]
		usual := max(median, 1)
		if usual > 1 {
			rows[route] = usual
		}
		for family, factor := range byFamily {
			if factor > usual {
				rows[route+family] = factor
			}
		}
	}
	var out strings.Builder
	out.WriteString("# A route, or one model on a route, and how many times the maker's price it costs.\n")
	out.WriteString("name,factor\n")
	for _, name := range slices.Sorted(maps.Keys(rows)) {
		fmt.Fprintf(&out, "%s,%g\n", name, rows[name])
	}
	return out.String()
}

// priceFactors returns each price divided by its maker's, by route and family.
func priceFactors(list map[string]listing, models map[string]row) map[string]map[string]float64 {
	factors := map[string]map[string]float64{}
	for name, l := range list {
		s := catalogue.Parse(name)
		own := cmp.Or(models[s.Family+s.Snapshot], models[s.Family])
		if own == (row{}) || s.Route == "" || s.Variant != "" || !l.answersInText() {
			continue
		}
		if factors[s.Route] == nil {
			factors[s.Route] = map[string]float64{}
		}
		factor := max(l.price("input_cost_per_token")/own.input, l.price("output_cost_per_token")/own.output)
		factors[s.Route][s.Family] = max(factors[s.Route][s.Family], math.Round(factor*1000)/1000)
	}
	return factors
}
