package app

import (
	"context"
	"slices"

	"github.com/lensgate/lensgate/internal/forge/gitea"
	"github.com/lensgate/lensgate/internal/forge/github"
	"github.com/lensgate/lensgate/internal/forge/gitlab"
)

// OwnerFiles lists the places where the repository's forge looks for CODEOWNERS. Unless origin is
// on a [Site], the forge could be any, so the places of all are listed.
func (w *Workspace) OwnerFiles(ctx context.Context) []string {
	onGitLab, onGitea := new(gitlab.Client).OwnerFiles(), new(gitea.Client).OwnerFiles()
	site, _ := w.site(ctx)
	switch site.Kind {
	case GitLab:
		return onGitLab
	case Gitea:
		return onGitea
	}
	all := slices.Concat(new(github.Client).OwnerFiles(), onGitLab, onGitea)
	slices.Sort(all)
	return slices.Compact(all)
}
