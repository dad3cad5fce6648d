package app

import (
	"cmp"
	"context"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/lensgate/lensgate/gate"
	"github.com/lensgate/lensgate/internal/app/config"
	"github.com/lensgate/lensgate/internal/review/git"
)

// noFiles is a tree with nothing in it.
type noFiles struct{}

func (noFiles) Paths() ([]string, error)         { return nil, nil }
func (noFiles) Read(string, int) ([]byte, error) { return nil, fs.ErrNotExist }

// OwnSettings returns the user's own config, and the store that they have named, or "". It reads
// nothing of the repository, which in a CI job is the change under review.
func OwnSettings(place Place, env Env) (own config.File, store string, err error) {
	w := &Workspace{Env: env, files: noFiles{}}
	w.Dir, err = filepath.Abs(place.Dir)
	if err != nil {
		return own, "", err
	}
	if err := w.loadConfig(cmp.Or(place.ConfigFile, env.Get("LENSGATE_CONFIG"))); err != nil {
		return own, "", err
	}
	store = cmp.Or(place.Store, env.Get("LENSGATE_STORE"), w.Config.Store)
	if store != "" && !strings.Contains(store, "://") {
		store = w.Path(store)
	}
	return w.configs[0], store, nil
}

// OpenAt is [Open] with the config and the house rules of a commit, in place of those that are checked out.
func OpenAt(ctx context.Context, place Place, env Env, commit string) (*Workspace, error) {
	dir, err := filepath.Abs(place.Dir)
	if err != nil {
		return nil, err
	}
	repo, err := git.Open(ctx, dir, env)
	if err != nil {
		return nil, err
	}
	w := &Workspace{Dir: dir, Env: env, Repo: repo, name: repo.Name(ctx), files: repo.Tree(ctx, commit)}
	if err := w.openConfigAndStore(ctx, place); err != nil {
		w.Close()
		return nil, err
	}
	return w, nil
}

// GateStrictly has the engine treat a target as a CI job must: it is the whole change, it needs
// a whole review, and its author is not trusted.
func (e *Engine) GateStrictly(t Target) {
	e.Untrusted, e.DefaultMode = true, gate.Separate
	e.Head = func(context.Context) (Target, error) { return t, nil }
}
