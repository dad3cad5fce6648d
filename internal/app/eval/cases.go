// Package eval scores reviews against labelled cases.
package eval

import (
	"cmp"
	"context"
	"embed"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/internal/app"
)

// A Case is a change, and what a review of it should find. With no label it is clean.
type Case struct {
	Name, Goal string
	Labels     []Label
	isCommit   bool
	// open returns the change, or an error that says why it is not available. Call done afterwards.
	open func(ctx context.Context) (target app.Target, done func(), err error)
}

// A Label is one defect. It may have several places or none, and no lens.
type Label struct {
	Lens   string
	Places []Place
	Says   string
}

func (l Label) hasNoPlace() bool { return len(l.Places) == 0 }

// A Set is some cases, and whose labels they have.
type Set struct {
	Name, Labelled string
	Cases          []Case
	Notes          []string
	needsJudge     bool // whether its labels have no places, so that only a model can match them
}

//go:embed starter
var starter embed.FS

// Starter returns the cases that ship with lensgate.
func Starter() (*Set, error) {
	files, err := fs.Glob(starter, "starter/*.yml")
	if err != nil {
		return nil, err
	}
	set := &Set{Name: "the starter set"}
	for _, name := range files {
		data, _ := starter.ReadFile(name) // An embedded file can always be read.
		if err := set.readOwnFormat(name, data, nil); err != nil {
			return nil, err
		}
	}
	set.Labelled = "model-labelled"
	return set, nil
}

// addLabelled notes how one of the set's files was labelled.
func (s *Set) addLabelled(how string) {
	how = cmp.Or(strings.TrimSpace(how), "labelled by its authors")
	switch {
	case s.Labelled == "":
		s.Labelled = how
	case !strings.Contains("; "+s.Labelled+"; ", "; "+how+"; "):
		s.Labelled += "; " + how
	}
}

// Keep drops all but the named cases. With no name, it keeps them all.
func (s *Set) Keep(names []string) error {
	for _, name := range names {
		if !slices.ContainsFunc(s.Cases, func(c Case) bool { return c.Name == name }) {
			return fmt.Errorf("%s has no case named %q; its first is %q", s.Name, name, s.Cases[0].Name)
		}
	}
	if len(names) > 0 {
		s.Cases = slices.DeleteFunc(s.Cases, func(c Case) bool { return !slices.Contains(names, c.Name) })
	}
	return nil
}
