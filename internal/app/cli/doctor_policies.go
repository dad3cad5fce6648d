package cli

import (
	"fmt"
	"slices"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/app/config"
	"github.com/lensgate/lensgate/internal/review/skip"
	"github.com/lensgate/lensgate/internal/ui/render"
)

// examinePolicies warns of each pattern that decides no file's policy.
func examinePolicies(u *checkup, w *app.Workspace) {
	policies := w.Config.Policies
	if len(policies) == 0 || w.Repo == nil {
		return
	}
	files, err := w.Files().Paths()
	if err != nil {
		u.warn("policy", "the files could not be listed, so the patterns were not checked: "+err.Error())
		return
	}
	sound := true
	for i, policy := range policies {
		for _, pattern := range policy.Paths {
			if why := whyUnused(pattern, files, policies[i+1:], w.Config.Exclude); why != "" {
				u.warn("policy", fmt.Sprintf("the pattern %q in policies %s", pattern, why))
				sound = false
			}
		}
	}
	if sound {
		u.add("policy", render.Plural(len(policies), "rule")+" by path, and every pattern has its files", nil)
	}
}

// whyUnused returns "" for a pattern that gives its policy to some file.
func whyUnused(pattern string, files []string, later []config.Policy, exclude []string) string {
	files = slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !skip.Match(pattern, file) })
	if len(files) == 0 {
		return "matches no file; check its spelling, and that it starts from the repository's root"
	}
	files = slices.DeleteFunc(files, func(file string) bool { return skip.MatchAny(exclude, file) })
	if len(files) == 0 {
		return "matches only files that are in exclude, which nothing reads"
	}
	for _, policy := range later {
		files = slices.DeleteFunc(files, func(file string) bool { return skip.MatchAny(policy.Paths, file) })
	}
	if len(files) == 0 {
		return "matches only files that a later policy takes; the last match wins, so move it down"
	}
	return ""
}
