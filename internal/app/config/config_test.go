package config

import (
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/lensgate/lensgate/internal/testkit/seeded"
)

const clean = `model:
  name: gpt-4.1
  context_window: 128000
lenses: [security, tests]
min_severity: high
exclude: ["docs/**", "*.{png,svg}"]
budget:
  max_spend: 5.00
review:
  mode: low_high
  auto_fix: true
`

func load(text string) (*Config, error) { return Load(File{Name: ".lensgate.yml", Data: []byte(text)}) }

func utf16(text string, mark string, order int) string {
	for _, c := range []byte(text) {
		unit := []byte{0, 0}
		unit[order] = c
		mark += string(unit)
	}
	return mark
}

func TestAFileAsPeopleTypeItEqualsTheCleanOne(t *testing.T) {
	edit := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	for want, texts := range map[string][]string{
		clean: {
			"\uFEFF" + clean, edit("\n", "\r\n"), edit("\n", "\r"), utf16(clean, "\xff\xfe", 0), utf16(clean, "\xfe\xff", 1), utf16(clean, "", 0),
			"```yaml\n" + clean + "```\n", "# gr\xf6\xdfe\n" + clean, "---\n" + clean + "---\n", edit("  ", "\u00A0\u00A0"), edit("high\ne", "High\ne", "low_high", "Low-High", "true", "Yes"),
			edit("[security, tests]", "security, tests"), edit("[security, tests]", "\n- security\n- tests"), edit("max_spend", "Max-Spend"),
			edit("128000", "128,000", "5.00", "$5"), edit("gpt-4.1", "“gpt-4.1”"), edit(`["docs/**", "*.{png,svg}"]`, `docs\**, *.{png,svg}`),
		},
		"":                    {"\n", "# only\n# comments\n", "\uFEFF", "---\n", "model:\nexclude:\n"},
		"execution: together": {Template},
	} {
		wanted, err := load(want)
		if err != nil {
			t.Fatal(err)
		}
		for _, text := range texts {
			if got, err := load(text); err != nil || !reflect.DeepEqual(got, wanted) {
				t.Errorf("%q: %v\n got %+v\nwant %+v", text, err, got, wanted)
			}
		}
	}
}

func TestAMistakeIsNamedWithItsLineAndTheAlternatives(t *testing.T) {
	for text, want := range map[string]string{
		"\nlenzes: [tests]":                    `:2:1: unknown key "lenzes"; choose from budget, concurrency, custom_lenses,`,
		"budget:\n  max_spent: 1":              `:2:3: unknown key "max_spent"; choose from call_tokens,`,
		"max_spend: 1":                         `:1:1: unknown key "max_spend" here; its place is under "budget:"`,
		"lenses:\n- tests\n- sekurity":         `:3:3: unknown lens "sekurity"; choose from correctness, security,`,
		"lenses: [synthesis]":                  `unknown lens "synthesis"`,
		"lenses: []":                           `:1:9: lenses: the list may not be empty; choose from correctness`,
		"profile: fast":                        `:1:10: unknown profile "fast"; choose from perf, quick, security, strict`,
		"min_severity: hgih":                   `:1:15: min_severity: unknown severity "hgih"; choose from critical, high, medium, low, nit`,
		"exclude:\n- a\n- 'docs/[a'":           `:3:3: malformed glob "docs/[a"`,
		"exclude:\n- *.md":                     `:2: not valid YAML`,
		"profile: quick\n\nProfile: perf":      `:3:1: key "Profile" is already set on line 1`,
		"budget: {max_spend: -1}":              `:1:21: budget.max_spend: "-1" is not a sum of zero or more`,
		"budget:\n  max_spend: 5,50":           `with a point`,
		"budget: {max_spend: .nan}":            `not a sum`,
		"budget: {call_tokens: 0}":             `whole number of 1 or more`,
		"budget: {wall_time: 10}":              `with a unit`,
		"model:\n\tname: x":                    `:2: not valid YAML: found character that cannot start any token; indent with spaces`,
		"model: gpt-4.1":                       `:1:8: model must be lines of "key: value"`,
		"profile: quick\n---\nlenses: [a]":     `:3:1: a second YAML document`,
		"custom_lenses: {rules: x}":            `is lensgate's own`,
		"custom_lenses: {\"a\\nb\": x}":        `must be up to 40 letters`,
		"instructions: [{paths: a}]":           `needs both`,
		"model: {base_url: 'http://x'}":        `:1:9: a repository's file may not set model.base_url; put it in your own config`,
		"model.base_url: http://x":             `may not set model.base_url`,
		"model: {api_key_env: HOME}":           `may not set model.api_key_env`,
		"review: {Fix-Command: rm}":            `may not set review.fix_command`,
		"model: {api: chat}":                   `may not set model.api;`,
		"model: {headers: {a: b}}":             `may not set model.headers`,
		"model: {command: [sh]}":               `may not set model.command`,
		"models: {m: {Base-URL: x}}":           `:1:24: a repository's file may not set models.m.base_url`,
		"models: {m: {api: chat}}":             `may not set models.m.api;`,
		"models: {m: {api_key_env: HOME}}":     `may not set models.m.api_key_env`,
		"models: {m: {headers: {a: b}}}":       `may not set models.m.headers`,
		"models: {m: {command: sh}}":           `may not set models.m.command`,
		"models: {m: {id: other}}":             `may not set models.m.id`,
		"models: {m: {window: 1}}":             `unknown key "window"; choose from answer_tokens,`,
		"model: {fallback: {api: chat}}":       `its settings go under "models:"`,
		"review: {block_at: severe}":           `review.block_at: unknown severity "severe"`,
		"policies: {paths: a}":                 `want a list`,
		"policies:\n- block_at: low":           `:2:3: a policy needs "paths"`,
		"policies:\n- {paths: a, lenses: x}":   `:2:22: unknown lens "x"`,
		"policies:\n- {paths: a, lenses: []}":  `add them to exclude`,
		"policies:\n- {paths: a, blocks: low}": `unknown key "blocks"; choose from block_at, lenses, paths`,
		"store: /tmp":                          `may not set store`,
		strings.Repeat("#", MaxSize+1):         `the limit`,
	} {
		if _, err := load(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q:\n got %v\nwant %s", text, err, want)
		}
	}
}

func TestZeroIsACapAndUnsetIsNone(t *testing.T) {
	zero, _ := load("budget: {max_spend: 0}")
	unset, _ := load("")
	if zero.Budget.MaxSpend == nil || *zero.Budget.MaxSpend != 0 || unset.Budget.MaxSpend != nil {
		t.Errorf("%v, %v", zero.Budget.MaxSpend, unset.Budget.MaxSpend)
	}
}

func TestTheTemplatesExamplesAreValid(t *testing.T) {
	_, examples, _ := strings.Cut(Template, "\n\n")
	if c, err := load(regexp.MustCompile(`(?m)^# `).ReplaceAllString(examples, "")); err != nil || len(c.CustomLenses) != 1 {
		t.Errorf("%+v, %v", c, err)
	}
}

func FuzzLoad(f *testing.F) {
	seeded.Corpus(f,
		clean,
		"model: {per_lens: {tests: m}}\nmodels: {m: {input_price: 1, api: , command: , headers: }}",
		"a: &a [*a]\nlenses: *a",
		"profiles: {p: api}\nprofile: p\ncustom_lenses: {api: x}\ninstructions: [{paths: a, text: b}]",
	)
	f.Fuzz(func(t *testing.T, text string) {
		c, err := load(text)
		if err != nil {
			return
		}
		if chosen, _, err := c.Choose(nil, ""); err != nil || len(chosen) == 0 {
			t.Errorf("a config that loads chooses %v, %v", chosen, err)
		}
		connected := !reflect.ValueOf(c.Model.Connection).IsZero()
		for _, named := range c.Models {
			connected = connected || named.ID != "" || !reflect.ValueOf(named.Connection).IsZero()
		}
		if connected || c.Store+c.Review.FixCommand != "" {
			t.Errorf("a repository set what only the user may: %+v", c)
		}
	})
}
