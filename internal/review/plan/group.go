package plan

import (
	"slices"
	"strings"

	"github.com/lensgate/lensgate/internal/review/calls"
	"github.com/lensgate/lensgate/lenses"
)

// A Group is the lenses that one call reads for. Unless they read together, each is a group of its own.
type Group struct {
	// Lens is what the call is made as: the only member, or the briefs of them all.
	Lens    lenses.Lens
	Members []string
	Model   calls.Model
}

// name stands for the members in the reminders.
func (g Group) name() string { return strings.Join(g.Members, "\x00") }

// groups joins the lenses that use the same model, if they are to read together.
func (o *Options) groups() (groups []Group) {
	var briefs [][]lenses.Lens
	for _, lens := range o.Lenses {
		model := o.Models.For(lens.ID)
		i := slices.IndexFunc(groups, func(g Group) bool {
			return o.Together && g.Model.Identity() == model.Identity() && g.Model.Effort == model.Effort
		})
		if i < 0 {
			i = len(groups)
			groups = append(groups, Group{Lens: lens, Model: model})
			briefs = append(briefs, nil)
		}
		groups[i].Members = append(groups[i].Members, lens.ID)
		briefs[i] = append(briefs[i], lens)
	}
	for i, g := range groups {
		if len(g.Members) > 1 {
			groups[i].Lens = lenses.Together(briefs[i])
			o.Reminders.Join(g.name(), g.Members)
		}
	}
	return groups
}

// calledAs returns the lens that each lens's calls are made as, by id.
func (p *Plan) calledAs() map[string]lenses.Lens {
	synthesis := lenses.Synthesis()
	all := map[string]lenses.Lens{synthesis.ID: synthesis}
	for _, g := range p.Groups {
		for _, id := range g.Members {
			all[id] = g.Lens
		}
	}
	return all
}

func (p *Plan) groupNames() (names []string) {
	for _, g := range p.Groups {
		names = append(names, g.name())
	}
	return names
}
