package app

import (
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/app/config"
	"github.com/lensgate/lensgate/internal/review/project"
	"github.com/lensgate/lensgate/internal/review/skip"
)

// Files returns the work tree, or HEAD's tree in a bare repository.
func (w *Workspace) Files() diff.Tree { return w.files }

// ConfigInstead returns the config as it would be if the repository's file had other content.
func (w *Workspace) ConfigInstead(repository config.File) (*config.Config, error) {
	own, present := w.configs[0], w.configs[1]
	if present.Name == "" && own.Name == filepath.Join(w.Root(), repository.Name) {
		repository.Own = true // the user has vouched for it by naming it
		return config.Load(repository)
	}
	return config.Load(own, repository)
}

// HouseRules returns the guidance that a review of some files would be given now.
func (w *Workspace) HouseRules(files []string) ([]project.Rule, error) {
	files = slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !fs.ValidPath(file) })
	rules, err := project.Rules(project.Input{
		Trusted: w.files, Changed: files, Excluded: func(file string) bool { return skip.MatchAny(w.Config.Exclude, file) },
	})
	for _, in := range w.Config.Instructions {
		covers := func(file string) bool { return skip.MatchAny(in.Paths, file) }
		rules = append(rules, project.Rule{From: "config", Text: in.Text, Covers: covers})
	}
	return rules, err
}
