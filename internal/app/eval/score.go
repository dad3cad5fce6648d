package eval

import (
	"math"
	"math/rand/v2"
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
	Cost       Figure `json:"cost_usd"` // a case
	// CostUnknown is set if a model with no known price was called. Cost is then of no case.
	CostUnknown bool `json:"cost_unknown,omitempty"`
}

// setCost gives no figure if the cost of any of the outcomes is unknown.
func (s *Scores) setCost(cost Figure, outcomes []Outcome) {
	s.CostUnknown = s.Lens != report.RulesLens && slices.ContainsFunc(outcomes, func(o Outcome) bool { return o.CostUnknown })
	if !s.CostUnknown {
		s.Cost = cost
	}
}

const everyLens = "all"

// A share is one case's part in a figure.
type share struct{ top, bottom float64 }

// shares returns a case's part in each figure of a lens. A lens's recall is of the
// labels that are its to find, and counts what it found itself.
func (o Outcome) shares(lens string) (precision, recall, holds, cost share) {
	its := func(lenses []string) bool {
		return lenses != nil && (lens == everyLens || slices.Contains(lenses, lens))
	}
	held := o.Held && lens == everyLens
	for _, f := range o.Findings {
		if its(f.Lenses) {
			if precision.bottom, held = precision.bottom+1, held || f.Blocks; f.MatchedBy != nil {
				precision.top++
			}
		}
	}
	for _, l := range o.Labels {
		if its(l.Lenses) {
			if recall.bottom++; its(l.MatchedBy) {
				recall.top++
			}
		}
	}
	if len(o.Labels) == 0 {
		holds = share{map[bool]float64{true: 1}[held], 1}
	}
	if cost = (share{o.costs[lens], 1}); lens == everyLens {
		cost.top = o.CostUSD
	}
	return precision, recall, holds, cost
}

// table has, for each of the four figures, each case's share.
func table(outcomes []Outcome, lens string) (columns [4][]share) {
	for _, o := range outcomes {
		precision, recall, holds, cost := o.shares(lens)
		for i, s := range []share{precision, recall, holds, cost} {
			columns[i] = append(columns[i], s)
		}
	}
	return columns
}

func total(shares []share, pick func(int) int) (sum share) {
	for i := range shares {
		sum.top, sum.bottom = sum.top+shares[pick(i)].top, sum.bottom+shares[pick(i)].bottom
	}
	return sum
}

func itself(i int) int { return i }

// wilson gives a proportion its score interval, which is sound at 0 and at 1.
func wilson(shares []share) Figure {
	const z = 1.959964
	sum := total(shares, itself)
	if sum.bottom == 0 {
		return Figure{High: 1}
	}
	p, n := sum.top/sum.bottom, sum.bottom
	centre, spread := p+z*z/(2*n), z*math.Sqrt(p*(1-p)/n+z*z/(4*n*n))
	return Figure{p, max((centre-spread)/(1+z*z/n), 0), min((centre+spread)/(1+z*z/n), 1), int(n)}
}

// bootstrap estimates a figure less another, which may be nil, by drawing the same cases for both.
func bootstrap(shares, less []share) Figure {
	const draws = 2000
	estimate := func(pick func(int) int) float64 {
		a, b := total(shares, pick), share{0, 1}
		if less != nil {
			b = total(less, pick)
		}
		return a.top/a.bottom - b.top/b.bottom
	}
	value := estimate(itself)
	if math.IsNaN(value) {
		return Figure{}
	}
	random, drawn := rand.New(rand.NewPCG(1, 1)), make([]int, len(shares))
	var all []float64
	for range draws {
		for i := range drawn {
			drawn[i] = random.IntN(len(shares))
		}
		if v := estimate(func(i int) int { return drawn[i] }); !math.IsNaN(v) {
			all = append(all, v)
		}
	}
	slices.Sort(all)
	return Figure{value, all[len(all)/40], all[len(all)-1-len(all)/40], len(shares)}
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
	result := &Result{Set: set.Name, Labelled: set.Labelled, Matching: "location", Cases: len(set.Cases), Configs: configs, Notes: append([]string{}, set.Notes...)}
	if r.Judge != "" {
		result.Matching = "the judge model " + r.Judge
	}
	result.Waiting = countWaiting(configs)
	if r.Tape.Replay {
		result.Notes = append(result.Notes, "every call was replayed from a recording; the costs are those that were recorded")
	}
	if r.Exchange != "" {
		result.Notes = append(result.Notes, "the answers came from files, so tokens and costs are estimates: "+
			"our own counts at the model's prices, with no reasoning and nothing cached")
	}
	scored := make([][]Outcome, len(configs))
	for i := range set.Cases {
		if slices.ContainsFunc(configs, func(c Config) bool { return c.Outcomes[i].Unscored != "" }) {
			continue
		}
		for j := range configs {
			c := &configs[j]
			if scored[j], c.Model = append(scored[j], c.Outcomes[i]), c.Outcomes[i].Model; c.Outcomes[i].Failed {
				c.Failed++
			}
		}
		result.Scored++
	}
	for j := range configs {
		for _, lens := range lensesOf(scored[j]) {
			t := table(scored[j], lens)
			scores := Scores{Lens: lens, Precision: wilson(t[0]), Recall: wilson(t[1]), FalseHolds: wilson(t[2])}
			scores.setCost(bootstrap(t[3], nil), scored[j])
			configs[j].Scores = append(configs[j].Scores, scores)
		}
	}
	for _, lens := range lensesOf(slices.Concat(scored...)) {
		if len(configs) == 2 {
			a, b := table(scored[0], lens), table(scored[1], lens)
			scores := Scores{
				Lens: lens, Precision: bootstrap(b[0], a[0]), Recall: bootstrap(b[1], a[1]), FalseHolds: bootstrap(b[2], a[2]),
			}
			scores.setCost(bootstrap(b[3], a[3]), slices.Concat(scored...))
			result.Difference = append(result.Difference, scores)
		}
	}
	return result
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
