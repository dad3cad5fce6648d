package plan

import (
	"slices"
	"strings"

	"github.com/lensgate/lensgate/internal/review/answers"
	"github.com/lensgate/lensgate/internal/review/calls"
	"github.com/lensgate/lensgate/lenses"
)

// A Group is the lenses that share one call. Unless Options.Together is set, each lens is a group of its own.
type Group struct {
	// Lens gives the call its prompt. It is the only member, or else a lens that joins the briefs of all the members.
	Lens    lenses.Lens
	Members []string
	Model   calls.Model
	// files are those that it reads. If it is nil, the group reads every file.
	files map[string]bool
}

// name is the key under which the reminders know the group.
func (g Group) name() string { return strings.Join(g.Members, "\x00") }

// reads reports whether a file is the group's to read.
func (g Group) reads(file string) bool { return g.files == nil || g.files[file] }

// groups returns the groups that the files need. Lenses that read together may be in
// several, since a call has the briefs of only those lenses that its files need.
func (o *Options) groups() (groups []Group) {
	if o.Readers == nil {
		groups = o.groupsOf(o.Lenses)
	} else {
		groups = o.groupsByFile()
	}
	for _, g := range groups {
		if len(g.Members) > 1 {
			o.Reminders.Join(g.name(), g.Members)
		}
	}
	return groups
}

func (o *Options) groupsByFile() (groups []Group) {
	bySet := map[string][]Group{}
	for _, f := range o.Code.Change.Read {
		set := strings.Join(o.Readers[f.Path], "\x00")
		if bySet[set] == nil {
			isOther := func(lens lenses.Lens) bool { return !o.Readers.Reads(lens.ID, f.Path) }
			bySet[set] = o.groupsOf(slices.DeleteFunc(slices.Clone(o.Lenses), isOther))
		}
		for _, needed := range bySet[set] {
			i := slices.IndexFunc(groups, func(g Group) bool { return slices.Equal(g.Members, needed.Members) })
			if i < 0 {
				i = len(groups)
				needed.files = map[string]bool{}
				groups = append(groups, needed)
			}
			groups[i].files[f.Path] = true
		}
	}
	return groups
}

// groupsOf joins those of some lenses that use the same model, if they are to read together.
func (o *Options) groupsOf(chosen []lenses.Lens) (groups []Group) {
	var briefs [][]lenses.Lens
	for _, lens := range chosen {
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
		}
	}
	return groups
}

// callers describes each kind of call for the cache of answers: synthesis, and one for each group.
func (p *Plan) callers() []answers.CallKind {
	synthesis := lenses.Synthesis()
	all := []answers.CallKind{{Lens: synthesis, Members: []string{synthesis.ID}}}
	for _, g := range p.Groups {
		all = append(all, answers.CallKind{Lens: g.Lens, Members: g.Members, Files: g.files})
	}
	return all
}

func (p *Plan) groupNames() (names []string) {
	for _, g := range p.Groups {
		names = append(names, g.name())
	}
	return names
}
