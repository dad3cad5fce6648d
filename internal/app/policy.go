package app

import (
	"slices"
	"strings"

	"github.com/lensgate/lensgate/gate"
	"github.com/lensgate/lensgate/internal/app/config"
	"github.com/lensgate/lensgate/internal/review/skip"
	"github.com/lensgate/lensgate/lenses"
	"github.com/lensgate/lensgate/report"
)

// configPolicy returns what config asks of each file.
func configPolicy(c *config.Config) gate.Policy {
	p := gate.Policy{Known: c.LensIDs(), BlockAt: c.Review.BlockAt}
	if !strings.EqualFold(c.Model.Name, report.NoModel) {
		required, _, _ := c.Choose(nil, "") // Load has checked config's own names
		for _, lens := range required {
			p.Lenses = append(p.Lenses, lens.ID)
		}
	}
	for _, policy := range c.Policies {
		p.Paths = append(p.Paths, gate.PathPolicy{
			Name:    strings.Join(policy.Paths, ", "),
			Covers:  func(file string) bool { return skip.MatchAny(policy.Paths, file) },
			Lenses:  policy.Lenses,
			BlockAt: policy.BlockAt,
		})
	}
	return p
}

// withPolicyLenses adds to the default lenses those that only some paths need.
func withPolicyLenses(c *config.Config, defaults []lenses.Lens) []lenses.Lens {
	all := slices.Clone(defaults)
	for _, policy := range c.Policies {
		own, _, _ := c.Choose(policy.Lenses, "") // Load has checked config's own names
		for _, lens := range own {
			if !slices.Contains(all, lens) {
				all = append(all, lens)
			}
		}
	}
	return all
}

// ApplyThresholds marks a report's findings as blocking or not as the gate has just judged
// them, since the report may be from under another policy.
func (j Judgement) ApplyThresholds(r *report.Report) {
	for i, f := range r.Findings {
		at := slices.IndexFunc(j.Tracked, func(t report.TrackedFinding) bool { return t.Finding.ID == f.ID })
		if at >= 0 {
			r.Findings[i].BlockAt = j.Tracked[at].Finding.BlockAt
		}
	}
}
