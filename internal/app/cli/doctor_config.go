package cli

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/app/config"
)

// examineCodeOwners warns if only code owners may override the gate, and the repository names none.
func examineCodeOwners(ctx context.Context, u *checkup, w *app.Workspace) {
	if w.Repo == nil || !slices.Contains(w.Config.Review.Overrides, config.CodeOwners) {
		return
	}
	places := w.OwnerFiles(ctx)
	for _, place := range places {
		_, err := w.Files().Read(place, 1)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			u.warn("config", "review.overrides has code_owners, but "+place+" cannot be read: "+err.Error())
		}
		return
	}
	u.warn("config", "review.overrides has code_owners, but there is no CODEOWNERS file, so nobody may override the gate; "+
		"add one of "+strings.Join(places, ", ")+" to the base branch")
}

// examineStrayConfigs names each config file in a subfolder, tracked or not.
func examineStrayConfigs(ctx context.Context, u *checkup, w *app.Workspace) {
	if w.Repo == nil || w.Repo.Root == "" {
		return
	}
	files, err := w.Repo.InSubfolders(ctx, ".lensgate.yml", ".lensgate.yaml")
	if err != nil {
		u.warn("config", "could not look for config files in subfolders: "+err.Error())
	}
	for _, file := range files {
		if file != w.NamedConfig() {
			u.warn("config", file+" is ignored: only the file at the repository's root is read. "+
				"Move its settings there, where policies and instructions can apply to some paths")
		}
	}
}
