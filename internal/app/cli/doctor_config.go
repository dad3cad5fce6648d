package cli

import (
	"context"

	"github.com/lensgate/lensgate/internal/app"
)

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
