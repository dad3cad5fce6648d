// Package config reads .lensgate.yml and the user's own config file.
package config

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/lensgate/lensgate/gate"
	"github.com/lensgate/lensgate/lenses"
	"github.com/lensgate/lensgate/pipeline"
	"github.com/lensgate/lensgate/report"
)

// Config is the settings in force. A nil or zero field is unset.
type Config struct {
	Model        Model
	Models       map[string]NamedModel
	Lenses       []string
	Profile      string
	Profiles     map[string][]string
	CustomLenses []lenses.Lens
	Instructions []pipeline.Instruction
	Policies     []Policy
	Execution    string
	Concurrency  int
	MinSeverity  report.Severity
	Exclude      []string
	Oversize     string
	Store        string
	Budget       Budget
	Review       Review
	Skip         Skip
	Tests        []TestTarget
}

// A TestTarget is a command that the console can run.
type TestTarget struct{ Name, Command string }

// Budget is the budget section.
type Budget struct {
	CallTokens, ContextTokens  int
	RelatedTokens              int
	InputTokens, ResponseBytes int
	WallTime                   time.Duration
	MaxSpend, ConfirmAbove     *float64
}

// Review is the review section.
type Review struct {
	Mode        gate.Mode
	Gate        string
	BlockAt     report.Severity
	SignOff     []string
	Overrides   []string
	AutoFix     bool
	SecondCheck bool
	FixCommand  string
	Base        string
}

// Skip is the skip section: which pull requests get no automatic review.
type Skip struct {
	Drafts, Bots bool
	Labels       []string
}

// MostConcurrency bounds the calls under way at once.
const MostConcurrency = 64

// The words that some keys take.
var (
	Executions = []string{"sequential", "parallel", "together"}
	Efforts    = []string{"none", "minimal", "low", "medium", "high", "xhigh", "max"}
	Modes      = []gate.Mode{gate.LowHigh, gate.Separate}
)

func defaults() *Config {
	var all []string
	for _, lens := range lenses.Builtin() {
		all = append(all, lens.ID)
	}
	confirmAbove := 1.0
	return &Config{
		Model:  Model{Silence: 5 * time.Minute},
		Lenses: all,
		Profiles: map[string][]string{
			"quick":    {"correctness"},
			"strict":   all,
			"perf":     {"correctness", "performance"},
			"security": {"correctness", "security"},
		},
		MinSeverity: report.Low, Oversize: "refuse",
		Budget: Budget{CallTokens: 49_152, ContextTokens: 6000, RelatedTokens: 8000, ConfirmAbove: &confirmAbove},
		Review: Review{Gate: "auto", SecondCheck: true},
	}
}

// LensIDs lists every lens that can be chosen.
func (c *Config) LensIDs() []string {
	var ids []string
	for _, lens := range c.allLenses() {
		ids = append(ids, lens.ID)
	}
	return ids
}

func (c *Config) allLenses() []lenses.Lens { return append(lenses.Builtin(), c.CustomLenses...) }

// Choose returns the lenses to run: an explicit list, or else a profile's, or
// else the configured default. profile is the one that chose them, if one did.
func (c *Config) Choose(explicit []string, named string) (chosen []lenses.Lens, profile string, err error) {
	ids := c.Lenses
	profile = c.Profile
	if named != "" {
		profile, err = OneOf("profile", named, slices.Sorted(maps.Keys(c.Profiles)))
		if err != nil {
			return nil, "", fmt.Errorf("--profile: %w", err)
		}
	}
	switch {
	case len(explicit) > 0:
		ids, profile = explicit, ""
	case profile != "":
		ids = c.Profiles[profile]
	}
	all := c.allLenses()
	for _, id := range ids {
		id, err = OneOf("lens", id, c.LensIDs())
		if err != nil {
			return nil, "", fmt.Errorf("--lens: %w", err) // those from config have been checked
		}
		lens := all[slices.Index(c.LensIDs(), id)]
		if !slices.Contains(chosen, lens) {
			chosen = append(chosen, lens)
		}
	}
	return chosen, profile, nil
}
