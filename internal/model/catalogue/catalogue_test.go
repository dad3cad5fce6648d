package catalogue

import (
	"math"
	"testing"
)

func TestGatewaysSpellingsFindTheModelAtItsPriceThere(t *testing.T) {
	for name, want := range map[string]struct {
		family string
		input  float64
	}{
		"gpt-4.1":                                                            {"gpt-4.1", 2},
		"OpenAI/GPT-4.1-2025-04-14":                                          {"gpt-4.1", 2},
		"gpt-4o-2024-11-20":                                                  {"gpt-4o", 2.5},
		"openai/gpt-4o-2024-05-13":                                           {"gpt-4o", 5},
		"gpt-5-chat-latest":                                                  {"gpt-5-chat", 1.25},
		"openrouter/anthropic/claude-sonnet-5.5":                             {"claude-sonnet-5-5", 2},
		"anthropic/claude-4.5-sonnet-20250929":                               {"claude-sonnet-4-5", 3},
		"anthropic/claude-opus-5.5:floor":                                    {"claude-opus-5-5", 4},
		"claude-sonnet-4-5@20250929":                                         {"claude-sonnet-4-5", 3},
		"vertex_ai/claude-sonnet-5-5@default":                                {"claude-sonnet-5-5", 2},
		"claude-haiku-4-5-latest":                                            {"claude-haiku-4-5", 1},
		"global.anthropic.claude-opus-4-6-v1":                                {"claude-opus-4-6", 5},
		"us.anthropic.claude-haiku-4-5-20251001-v1:0":                        {"claude-haiku-4-5", 1.1},
		"bedrock/us-gov.anthropic.claude-sonnet-5-5":                         {"claude-sonnet-5-5", 2.4},
		"azure/eu/gpt-6.1-sol":                                               {"gpt-6.1-sol", 2.4},
		"models/gemini-3.5-flash":                                            {"gemini-3.5-flash", 1.5},
		"arn:aws:bedrock:::inference-profile/us.anthropic.claude-sonnet-5-5": {"claude-sonnet-5-5", 2.2},
	} {
		info, known := Lookup(name, "")
		if !known || info.Price == nil || info.Name != name {
			t.Errorf("%s: %+v, known %t", name, info, known)
			continue
		}
		if family := Describe(name).Family; family != want.family || math.Abs(info.Price.Input-want.input) > 1e-9 {
			t.Errorf("%s is %s at $%g, want %+v", name, family, info.Price.Input, want)
		}
	}
}

func TestNoModelBorrowsAnothersPrice(t *testing.T) {
	for _, name := range []string{
		"", "gpt-4.1-turbo-pro", "gpt-6.1-sol-pro", "claude-sonnet-5-5-fast", "claude-sonnet-5.9", "gpt-oss:20b",
		"openai/gpt-4.1:nitro", "openai/gpt-4o:extended", "openai/gpt-6.1-sol:online", "google/gemini-3.5-flash:free",
		"ft:gpt-4.1-2025-04-14:acme::a1b2", "claude-opus", "my-deployment",
	} {
		if info, _ := Lookup(name, ""); info.Price != nil || info.CacheWritePrice != 0 {
			t.Errorf("%s costs %+v", name, info.Price)
		}
	}
	if info, known := Lookup("openai/gpt-4.1:nitro", ""); !known || info.Window != 1_047_576 {
		t.Errorf("a variant lost its model's window: %+v", info)
	}
}

// People's configs and spend caps name these, so a new table may not drop one.
func TestModelsThatWereListedStayListed(t *testing.T) {
	for _, name := range []string{
		DefaultOpenAI, DefaultAnthropic,
		"gpt-4.1", "gpt-4.1-mini", "gpt-4o", "gpt-4o-mini", "gpt-5.2", "gpt-5.4", "gpt-5.4-mini", "gpt-5.5", "gpt-5.6",
		"gpt-6-astra", "gpt-6-luna", "gpt-6-sol", "gpt-6.1-sol", "gpt-6.1-terra", "gpt-6.2-astra", "gpt-6.2-sol",
		"claude-haiku-4-5", "claude-sonnet-4-6", "claude-sonnet-5", "claude-sonnet-5-5", "claude-opus-5",
		"claude-opus-5-5", "gemini-3.1-pro-preview", "gemini-3.5-flash", "gemini-3.8-flash",
	} {
		if info, known := Lookup(name, ""); !known || info.Price == nil || info.LeastCachedTokens == 0 {
			t.Errorf("%s: %+v", name, info)
		}
	}
}

func TestEveryRowCanBeReachedAndMakesSense(t *testing.T) {
	for name, row := range models() {
		for effort := range byEffort {
			info, known := Lookup(name, effort)
			switch {
			case !known || info.Price.Input != row.input:
				t.Errorf("%s does not find its own row", name)
			case info.AnswerTokens > row.largestOutput || info.AnswerTokens >= info.Window:
				t.Errorf("%s at %q reserves %d", name, effort, info.AnswerTokens)
			case max(info.LeastAnswerTokens, info.LikelyAnswerTokens) > info.AnswerTokens:
				t.Errorf("%s at %q: %+v", name, effort, info)
			}
		}
		marked := Describe(name).Caching != CacheUnmarked
		if row.cached > row.input || marked != (row.write > row.input) {
			t.Errorf("%s needs a mark: %t, and its prices are %+v", name, marked, row)
		}
	}
}

func TestRoomIsReservedForReasoning(t *testing.T) {
	for _, c := range []struct {
		name, effort    string
		reserved, least int
	}{
		{"gpt-4.1", "", 4096, 4096},
		{"gpt-4.1", "high", 4096, 4096},
		{"gpt-6.1-sol", "", 32_000, 16_384},
		{"gpt-6.1-sol", "low", 25_000, 16_384},
		{"gpt-6.1-sol", "max", 96_000, 16_384},
		{"gpt-5.4", "", 16_384, 16_384},
		{"gpt-5.4", "high", 48_000, 16_384},
		{"claude-haiku-4-5", "", 4096, 4096},
		{"claude-haiku-4-5", "max", 64_000, 4096},
		{"claude-fable-5-2", "", 32_000, 4096},
		{"anthropic/claude-sonnet-5.5", "", 32_000, 16_384},
		{"us.anthropic.claude-sonnet-5-5", "", 32_000, 4096},
		{"gemini-3.8-flash", "", 32_000, 16_384},
		{"gpt-oss:20b", "", 32_000, 4096},
		{"my-deployment", "", 4096, 4096},
		{"my-deployment", "none", 4096, 4096},
		{"my-deployment", "medium", 32_000, 4096},
	} {
		info, _ := Lookup(c.name, c.effort)
		if info.AnswerTokens != c.reserved || info.LeastAnswerTokens != c.least {
			t.Errorf("%+v: got %d, and at least %d", c, info.AnswerTokens, info.LeastAnswerTokens)
		}
	}
}

func TestANameSaysWhatRequestsTake(t *testing.T) {
	claude := Traits{Maker: Anthropic, ThinksByDefault: true, AdaptiveThinking: true, Caching: CacheAtControl}
	oldClaude := Traits{Maker: Anthropic, LowTemperature: true, Caching: CacheAtControl}
	gpt := Traits{Maker: OpenAI, OpenAIReasoning: true, ThinksByDefault: true, Caching: CacheAtBreakpoint}
	for name, want := range map[string]Traits{
		"gpt-4o":                          {Maker: OpenAI, LowTemperature: true},
		"o3":                              {Maker: OpenAI, OpenAIReasoning: true, ThinksByDefault: true},
		"gpt-5.4-mini":                    {Maker: OpenAI, OpenAIReasoning: true},
		"gpt-5.5":                         {Maker: OpenAI, OpenAIReasoning: true, ThinksByDefault: true},
		"gpt-5.6":                         gpt,
		"openai/gpt-7-sol:nitro":          gpt,
		"gpt-sol-latest":                  gpt,
		"claude-3-5-haiku-20241022":       oldClaude,
		"anthropic/claude-sonnet-4.5":     oldClaude,
		"claude-opus-4-8":                 {Maker: Anthropic, AdaptiveThinking: true, Caching: CacheAtControl},
		"eu.anthropic.claude-opus-6-v1:0": claude,
		"claude-sonnet-latest":            claude,
		"gemini-2.5-pro":                  {Maker: Google, ThinksByDefault: true, LowTemperature: true},
		"google/gemini-3.8-flash":         {Maker: Google, ThinksByDefault: true},
		"gpt-oss:20b":                     {ThinksByDefault: true, LowTemperature: true},
		"openai.gpt-oss-120b-1:0":         {ThinksByDefault: true, LowTemperature: true},
		"gpt-reviewer":                    {LowTemperature: true},
		"my-deployment":                   {LowTemperature: true},
	} {
		got := Describe(name)
		got.Family = ""
		if got != want {
			t.Errorf("%s: %+v, want %+v", name, got, want)
		}
	}
}
