package main

import (
	"encoding/json"
	"strings"
	"testing"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
)

// madeUpList has the shape of LiteLLM's, and none of its figures.
func madeUpList(t *testing.T) map[string]listing {
	model := func(provider string, perMillion float64, more string) listing {
		l := listing{
			"litellm_provider": provider, "mode": "chat", "max_input_tokens": 900_000.0, "max_output_tokens": 50_000.0,
			"input_cost_per_token": perMillion / 1e6, "output_cost_per_token": 4 * perMillion / 1e6,
		}
		if err := json.Unmarshal([]byte("{"+more+"}"), &l); err != nil {
			t.Fatal(err)
		}
		return l
	}
	const tiered = `"cache_read_input_token_cost": 1e-7, "input_cost_per_token_above_300k_tokens": 9e-6`
	return map[string]listing{
		"gpt-8":               model("openai", 2, tiered),
		"gpt-8-2030-01-01":    model("openai", 2, tiered),
		"gpt-8-2029-01-01":    model("openai", 3, tiered),
		"gpt-8-audio":         model("openai", 2, ""),
		"gpt-8-free":          model("openai", 0, ""),
		"gpt-sol-latest":      {"alias_of": "gpt-8"},
		"gemini/gemini-8":     model("gemini", 1, `"supports_reasoning": true`),
		"cheap/gpt-8":         model("cheap", 1, ""),
		"cheap/gpt-8-its-own": model("cheap", 1, ""),
		"dear/gpt-8":          model("dear", 3, ""),
	}
}

func rows(table string) string {
	lines := strings.Split(strings.TrimSpace(table), "\n")
	return strings.Join(lines[2:], " ")
}

func TestTheTableHasWhatMakersSellAtTheirOwnPrices(t *testing.T) {
	list := madeUpList(t)
	models := makersModels(list)
	assert.Equal(t, "models", rows(formatModels(models)), "gemini-8,900000,50000,1,1,0,4,0,true "+
		"gpt-8,300000,50000,2,0.1,2.5,8,1024,false "+
		"gpt-8-2029-01-01,300000,50000,3,0.1,3.75,12,1024,false "+
		"gpt-sol-latest,300000,50000,2,0.1,2.5,8,1024,false")
	assert.Equal(t, "surcharges", rows(formatSurcharges(list, models)), "dear/,1.5")
}
