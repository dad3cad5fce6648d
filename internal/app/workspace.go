package app

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/gate"
	"github.com/lensgate/lensgate/internal/app/config"
	"github.com/lensgate/lensgate/internal/index/symbols"
	"github.com/lensgate/lensgate/internal/review/git"
	"github.com/lensgate/lensgate/internal/state/journal"
	"github.com/lensgate/lensgate/internal/state/spend"
	"github.com/lensgate/lensgate/internal/state/store"
	"github.com/lensgate/lensgate/report"
)

// A Place says where a workspace is. Only Dir is required. The other paths are
// relative to it, as with git -C.
type Place struct {
	Dir, ConfigFile, Store string
	// AllowNoRepository accepts a directory that is in no repository, as a patch needs none.
	AllowNoRepository bool
}

// A Workspace is a repository on this machine, with its config and its store.
type Workspace struct {
	Dir     string
	Repo    *git.Repo // nil in a loose directory
	Env     Env
	Config  *config.Config
	Sources []string // the config files that were read
	Store   store.Store

	name  string // of the repository
	scope string // its name in the store
	// hostedName is the name that jobs keep its pull requests under, if it is on a [Site].
	hostedName string
	storeDir   string // from the root, if the store is inside the work tree
	files      diff.Tree
	configs    []config.File // the user's own, then the repository's
	ownConfig  string        // as it was named, or ""
}

// Open finds the repository, and reads its config. Close the result when done.
func Open(ctx context.Context, place Place, env Env) (*Workspace, error) {
	dir, err := filepath.Abs(place.Dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return nil, fmt.Errorf("-C %s: no such directory", place.Dir)
	}
	w := &Workspace{Dir: dir, Env: env, name: filepath.Base(dir), files: git.Folder(dir)}
	w.Repo, err = git.Open(ctx, dir, env)
	switch {
	case err == nil:
		w.name, w.files = w.Repo.Name(ctx), w.Repo.Files(ctx)
		if site, name := w.site(ctx); name != "" {
			w.hostedName = site.Kind.Qualify(name)
		}
	case !place.AllowNoRepository || !errors.Is(err, git.ErrNoRepository):
		return nil, err
	}
	if err := w.openConfigAndStore(ctx, place); err != nil {
		w.Close()
		return nil, err
	}
	return w, nil
}

func (w *Workspace) openConfigAndStore(ctx context.Context, place Place) error {
	if err := w.loadConfig(cmp.Or(place.ConfigFile, w.Env.Get("LENSGATE_CONFIG"))); err != nil {
		return err
	}
	return w.openStore(ctx, place.Store)
}

// Close releases the repository.
func (w *Workspace) Close() {
	if w.Repo != nil {
		w.Repo.Close()
	}
}

// Path resolves a path that the user typed.
func (w *Workspace) Path(name string) string {
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		return filepath.Join(w.home(), rest)
	}
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(w.Dir, name)
}

// Root is the top of the work tree, or the loose directory.
func (w *Workspace) Root() string {
	if w.Repo == nil {
		return w.Dir
	}
	return cmp.Or(w.Repo.Root, w.Dir)
}

// workTree is "" in a loose directory, which may well be the user's home.
func (w *Workspace) workTree() string {
	if w.Repo == nil {
		return ""
	}
	return w.Root()
}

func (w *Workspace) home() string { return cmp.Or(w.Env.Get("HOME"), w.Env.Get("USERPROFILE")) }

// userDir follows the XDG convention on every system, and is "" without a home.
func (w *Workspace) userDir(variable, fallback string) string {
	if dir := w.Env.Get(variable); dir != "" {
		return filepath.Join(dir, "lensgate")
	}
	if w.home() == "" {
		return ""
	}
	return filepath.Join(w.home(), fallback, "lensgate")
}

func (w *Workspace) loadConfig(named string) error {
	w.ownConfig = named
	own := config.File{Own: true}
	if named != "" {
		own.Name = w.Path(named)
	} else if dir := w.userDir("XDG_CONFIG_HOME", ".config"); dir != "" {
		own.Name = filepath.Join(dir, "config.yml")
	}
	file, err := os.Open(own.Name)
	if err == nil {
		own.Data, err = io.ReadAll(io.LimitReader(file, config.MaxSize+1))
		_ = file.Close()
	}
	if err != nil && (named != "" || !errors.Is(err, fs.ErrNotExist)) {
		return fmt.Errorf("read your config: %w", err)
	}
	repository, err := config.FromTree(w.files)
	if err != nil {
		return err
	}
	if own.Name == filepath.Join(w.Root(), repository.Name) {
		repository = config.File{} // the user has vouched for it by naming it
	}
	for _, f := range []config.File{own, repository} {
		if f.Data != nil {
			w.Sources = append(w.Sources, f.Name)
		}
	}
	w.configs = []config.File{own, repository}
	w.Config, err = w.ConfigWith()
	return err
}

// ConfigChanged reports whether the config files are no longer as they were when the workspace was opened.
func (w *Workspace) ConfigChanged() bool {
	now := Workspace{Dir: w.Dir, Repo: w.Repo, Env: w.Env, files: w.files}
	if now.loadConfig(w.ownConfig) != nil {
		return true
	}
	return !slices.EqualFunc(now.configs, w.configs, func(a, b config.File) bool { return bytes.Equal(a.Data, b.Data) })
}

// NamedConfig returns the path of the user's own config from the root.
func (w *Workspace) NamedConfig() string {
	inside, _ := filepath.Rel(w.Root(), w.configs[0].Name) // "" if it cannot be inside
	return filepath.ToSlash(inside)
}

// ConfigWith returns the config with more files laid over it.
func (w *Workspace) ConfigWith(more ...config.File) (*config.Config, error) {
	return config.Load(slices.Concat(w.configs, more)...)
}

func (w *Workspace) openStore(ctx context.Context, named string) (err error) {
	where := cmp.Or(named, w.Env.Get("LENSGATE_STORE"), w.Config.Store)
	w.scope = w.name
	state := w.userDir("XDG_STATE_HOME", ".local/state")
	switch {
	case strings.Contains(where, "://"):
		w.Store, err = store.Open(ctx, where, w.Env.Get)
		return err
	case where != "":
		where = w.Path(where)
	case w.Repo != nil:
		// No commit can put a file here, so no change can plant a result.
		where, w.scope = filepath.Join(w.Repo.CommonDir, "lensgate"), ""
	case state != "":
		where = state
	default:
		return errors.New("outside a repository there is nowhere to store the report; name a place with --store DIR")
	}
	if inside, err := filepath.Rel(w.Root(), where); err == nil && filepath.IsLocal(inside) {
		w.storeDir = filepath.ToSlash(inside)
		if inside == "." {
			return errors.New("the store cannot be the work tree itself; name a folder")
		}
	}
	w.Store = store.Disk(where)
	return nil
}

// Branch returns the name of the change that is checked out.
func (w *Workspace) Branch(ctx context.Context) string {
	if w.Repo == nil {
		return "(no branch)"
	}
	if branch := w.Repo.Branch(ctx); branch != "" {
		return branch
	}
	return detached
}

// detached names the change of any detached HEAD. It is one change, so that a further commit cannot shed a blocker.
const detached = "(detached)"

// Engine returns the engine for a branch, or for a pull request written as "#7".
func (w *Workspace) Engine(branch string) *Engine {
	change, scope := journal.Branch(branch), w.scope
	if number, err := strconv.Atoi(strings.TrimPrefix(branch, "#")); err == nil && branch[0] == '#' {
		change = journal.PullRequest(number)
		if scope != "" { // a store that jobs may share
			scope = cmp.Or(w.hostedName, scope)
		}
	}
	e := &Engine{
		Config: w.Config, Env: w.Env, Root: w.workTree(), ConfigFile: w.NamedConfig(),
		Journal: journal.OpenLocal(w.Store, scope, change, w.renames),
		Change:  report.Change{Repository: w.name, Branch: diff.Text(branch)}, DefaultMode: gate.LowHigh, HouseRules: w.files,
		Spend: &spend.Accounts{Store: w.Store}, Lengths: &AnswerLengths{Store: w.Store},
	}
	if w.Repo != nil {
		// The index has a folder beside the store, because a dry run must write nothing to the store.
		e.IndexCache = &symbols.Cache{Store: store.Disk(filepath.Join(w.Repo.CommonDir, "lensgate-index"))}
		work := w.Repo.Work("")
		work.Ignore = w.storeDir
		e.SnapshotWork = work.Snapshot
		e.Head = func(ctx context.Context) (Target, error) {
			head, err := w.Head(ctx, branch)
			if err != nil {
				return Target{}, err
			}
			return w.Target(head.Source), nil
		}
	}
	if w.storeDir != "" {
		e.Exclude = []string{"/" + w.storeDir}
	}
	return e
}

// ExerciseEngine returns an engine for an exercise such as a backtest, whose reviews are kept out of every change's history.
func (w *Workspace) ExerciseEngine(exercise, name string) *Engine {
	e := w.Engine(exercise)
	e.Journal = journal.Open(w.Store, exercise+" "+w.scope, name)
	return e
}

// TrialEngine returns an engine for trials on code that is not this repository's.
func (w *Workspace) TrialEngine(settings *config.Config) *Engine {
	return &Engine{Config: settings, Env: w.Env, Root: w.workTree()}
}

// Journals returns the journal of every change of this repository.
func (w *Workspace) Journals(ctx context.Context) ([]*journal.Journal, error) {
	return journal.All(ctx, w.Store, w.scope, w.renames)
}

// StoreJournals returns every journal in the store, whatever its repository.
func (w *Workspace) StoreJournals(ctx context.Context) ([]*journal.Journal, error) {
	return journal.AllInStore(ctx, w.Store, w.scope, w.renames)
}

// renames is a [journal.RenameSource].
func (w *Workspace) renames(ctx context.Context) ([]journal.Rename, error) {
	if w.Repo == nil {
		return nil, nil
	}
	found, err := w.Repo.Renames(ctx)
	renames := make([]journal.Rename, len(found))
	for i, r := range found {
		renames[i] = journal.Rename(r)
	}
	return renames, err
}

// User names whoever is at the terminal, as well as that can be known.
func (w *Workspace) User(ctx context.Context) string {
	user := ""
	if w.Repo != nil {
		user = w.Repo.User(ctx)
	}
	return cmp.Or(user, w.Env.Get("USER"), w.Env.Get("USERNAME"), "an unnamed user")
}
