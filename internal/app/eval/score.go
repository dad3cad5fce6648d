package eval

import (
	"slices"

	"github.com/lensgate/lensgate/report"
)

// A Figure is an estimate with its 95% interval. With Of at 0 there was nothing to count.
type Figure struct {
	Value float64 `json:"value"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
	Of    int     `json:"of"`
}

// Scores are the figures of one lens, or of them all.
type Scores struct {
	Lens      string `json:"lens"`
	Precision Figure `json:"precision"`
	Recall    Figure `json:"recall"`
	// FalseHolds is the share of clean cases that were held, for any reason.
	FalseHolds Figure `json:"false_holds"`
	Cost       Figure `json:"cost_usd"` // for each case
	// CostUnknown is set if a model with no known price was called. Cost is then left empty.
	CostUnknown bool `json:"cost_unknown,omitempty"`
}

// setCost gives no figure if the cost of any of the outcomes is unknown.
func (s *Scores) setCost(cost Figure, outcomes []Outcome) {
	s.CostUnknown = s.Lens != report.RulesLens && slices.ContainsFunc(outcomes, func(o Outcome) bool { return o.CostUnknown })
	if !s.CostUnknown {
		s.Cost = cost
	}
}

// everyLens names the scores of all the lenses together.
const everyLens = "all"

// caseFractions has each case's part in the four figures of one lens.
type caseFractions struct {
	precision, recall, falseHolds, cost []fraction
}

func fractionsOf(outcomes []Outcome, lens string) caseFractions {
	var c caseFractions
	for _, o := range outcomes {
		c.add(o, lens)
	}
	return c
}

// add appends one case. A lens's recall covers the labels that are meant for that lens, and counts only what it found itself.
func (c *caseFractions) add(o Outcome, lens string) {
	includesLens := func(lenses []string) bool {
		return lenses != nil && (lens == everyLens || slices.Contains(lenses, lens))
	}
	var precision, recall, falseHolds fraction
	held := o.Held && lens == everyLens
	for _, f := range o.Findings {
		if includesLens(f.Lenses) {
			precision.count(f.MatchedBy != nil)
			held = held || f.Blocks
		}
	}
	for _, l := range o.Labels {
		if includesLens(l.Lenses) {
			recall.count(includesLens(l.MatchedBy))
		}
	}
	if len(o.Labels) == 0 {
		falseHolds.count(held)
	}
	cost := o.costs[lens]
	if lens == everyLens {
		cost = o.CostUSD
	}
	c.precision = append(c.precision, precision)
	c.recall = append(c.recall, recall)
	c.falseHolds = append(c.falseHolds, falseHolds)
	c.cost = append(c.cost, fraction{numerator: cost, denominator: 1})
}

func lensesOf(outcomes []Outcome) []string {
	lenses := []string{everyLens}
	for _, o := range outcomes {
		for _, lens := range o.Lenses {
			if !slices.Contains(lenses, lens) {
				lenses = append(lenses, lens)
			}
		}
	}
	return append(lenses, report.RulesLens)
}

// A Result is the scores of one config, or of two on the same cases.
type Result struct {
	Set      string `json:"set"`
	Labelled string `json:"labelled"`
	Matching string `json:"matching"`
	Cases    int    `json:"cases"`
	Scored   int    `json:"scored"` // under every config
	// Waiting counts the prompt files that have no answer yet.
	Waiting int      `json:"waiting_prompts,omitempty"`
	Configs []Config `json:"configs"`
	// Difference is the second config's figures less the first's.
	Difference []Scores `json:"difference,omitempty"`
	Notes      []string `json:"notes"`
}

// A Config is how one config fared.
type Config struct {
	Name     string    `json:"name"`
	Model    string    `json:"model"`
	Failed   int       `json:"failed_reviews"`
	Scores   []Scores  `json:"scores"`
	Outcomes []Outcome `json:"outcomes"`
}

// Score works out the figures, over the cases that every config has an outcome for.
func (r *Runner) Score(set *Set, configs []Config) *Result {
	result := &Result{
		Set:      set.Name,
		Labelled: set.Labelled,
		Matching: "location",
		Cases:    len(set.Cases),
		Waiting:  countWaiting(configs),
		Configs:  configs,
		Notes:    append([]string{}, set.Notes...),
	}
	if r.Judge != "" {
		result.Matching = "the judge model " + r.Judge
	}
	if r.Recorder.Replay {
		result.Notes = append(result.Notes, "every call was replayed from a recording; the costs are those that were recorded")
	}
	if r.Exchange != "" {
		result.Notes = append(result.Notes, "the answers came from files, so tokens and costs are estimates: "+
			"our own counts at the model's prices, with no reasoning and nothing cached")
	}
	scored := make([][]Outcome, len(configs)) // by config
	for i := range set.Cases {
		if slices.ContainsFunc(configs, func(c Config) bool { return c.Outcomes[i].Unscored != "" }) {
			continue
		}
		for j, c := range configs {
			scored[j] = append(scored[j], c.Outcomes[i])
		}
		result.Scored++
	}
	for j := range configs {
		configs[j].setScores(scored[j])
	}
	if len(configs) == 2 {
		result.Difference = scoreDifference(scored[0], scored[1])
	}
	return result
}

// setScores works out a config's figures from the outcomes that count.
func (c *Config) setScores(scored []Outcome) {
	for _, o := range scored {
		c.Model = o.Model
		if o.Failed {
			c.Failed++
		}
	}
	for _, lens := range lensesOf(scored) {
		f := fractionsOf(scored, lens)
		scores := Scores{Lens: lens, Precision: wilson(f.precision), Recall: wilson(f.recall), FalseHolds: wilson(f.falseHolds)}
		scores.setCost(bootstrap(f.cost, nil), scored)
		c.Scores = append(c.Scores, scores)
	}
}

// scoreDifference returns the second config's figures less the first's. Both have the same cases, in the same order.
func scoreDifference(first, second []Outcome) []Scores {
	both := slices.Concat(first, second)
	var differences []Scores
	for _, lens := range lensesOf(both) {
		a, b := fractionsOf(first, lens), fractionsOf(second, lens)
		scores := Scores{
			Lens:       lens,
			Precision:  bootstrap(b.precision, a.precision),
			Recall:     bootstrap(b.recall, a.recall),
			FalseHolds: bootstrap(b.falseHolds, a.falseHolds),
		}
		scores.setCost(bootstrap(b.cost, a.cost), both)
		differences = append(differences, scores)
	}
	return differences
}

// countWaiting counts a prompt once, though several cases or configs may wait for it.
func countWaiting(configs []Config) int {
	files := map[string]bool{}
	for _, c := range configs {
		for _, o := range c.Outcomes {
			for _, file := range o.Waiting {
				files[file] = true
			}
		}
	}
	return len(files)
}
