// Package objects reads a hosted repository without the git program. It fetches
// single commits with go-git, and asks the forge how they are related, so that it
// never needs a repository's history.
package objects

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"sync"

	"github.com/go-git/go-billy/v5/osfs"
	gogit "github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/config"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/plumbing/transport"
	"github.com/go-git/go-git/v5/plumbing/transport/http"
	"github.com/go-git/go-git/v5/storage/filesystem"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/forge"
)

// A Remote implements hosted.Objects.
type Remote struct {
	storage *filesystem.Storage
	remote  *gogit.Remote
	auth    transport.AuthMethod
	host    forge.Comparer
	logs    map[[2]string][]diff.Commit // by base and head
}

// Open keeps what it fetches in dir.
func Open(dir, url, token string, host forge.Comparer) *Remote {
	const objectCache, streamAbove = 32 * cache.MiByte, 1 << 20
	options := filesystem.Options{LargeObjectThreshold: streamAbove, KeepDescriptors: true}
	storage := filesystem.NewStorageWithOptions(osfs.New(dir), cache.NewObjectLRU(objectCache), options)
	r := &Remote{storage: storage, host: host, logs: map[[2]string][]diff.Commit{}}
	r.remote = gogit.NewRemote(storage, &config.RemoteConfig{Name: "origin", URLs: []string{url}})
	if token != "" {
		r.auth = &http.BasicAuth{Username: "x-access-token", Password: token}
	}
	return r
}

// Close releases the files that it holds open.
func (r *Remote) Close() { _ = r.storage.Close() }

// EnsureCommit fetches one commit's tree, less what is here already.
func (r *Remote) EnsureCommit(ctx context.Context, commit string) error {
	if r.storage.HasEncodedObject(plumbing.NewHash(commit)) == nil {
		return nil
	}
	err := r.remote.FetchContext(ctx, &gogit.FetchOptions{
		RefSpecs: []config.RefSpec{config.RefSpec(commit + ":refs/fetched/" + commit)},
		Depth:    1, Tags: gogit.NoTags, Auth: r.auth,
	})
	if err != nil && !errors.Is(err, gogit.NoErrAlreadyUpToDate) {
		return fmt.Errorf("fetch %.12s: %w", commit, err)
	}
	return nil
}

// Tip returns the commit that a branch is at now.
func (r *Remote) Tip(ctx context.Context, branch string) (string, error) {
	return r.lookUp(ctx, branch, "refs/heads/"+branch)
}

// Resolve returns the commit that a whole id, a tag or a branch names.
func (r *Remote) Resolve(ctx context.Context, name string) (string, error) {
	if forge.IsCommit(name) {
		return name, r.EnsureCommit(ctx, name)
	}
	return r.lookUp(ctx, name, "refs/tags/"+name+"^{}", "refs/tags/"+name, "refs/heads/"+name)
}

func (r *Remote) lookUp(ctx context.Context, name string, candidates ...string) (string, error) {
	refs, err := r.remote.ListContext(ctx, &gogit.ListOptions{Auth: r.auth, PeelingOption: gogit.AppendPeeled})
	if err != nil {
		return "", err
	}
	for _, candidate := range candidates {
		i := slices.IndexFunc(refs, func(ref *plumbing.Reference) bool { return ref.Name().String() == candidate })
		if i >= 0 {
			return refs[i].Hash().String(), r.EnsureCommit(ctx, refs[i].Hash().String())
		}
	}
	return "", fmt.Errorf("the repository has no %q; give a branch, a tag or a whole commit id", name)
}

// FindMergeBase returns the merge base of two commits, or "".
func (r *Remote) FindMergeBase(ctx context.Context, a, b string) (string, error) {
	fork, commits, err := r.host.Compare(ctx, a, b)
	if err != nil || fork == "" {
		return "", err
	}
	log := []diff.Commit{}
	for _, c := range commits {
		log = append(log, diff.Commit(c))
	}
	r.logs[[2]string{fork, b}] = log
	return fork, r.EnsureCommit(ctx, fork)
}

// Log lists the commits that head has and base lacks, oldest first.
func (r *Remote) Log(ctx context.Context, base, head string) (_ []diff.Commit, err error) {
	if base != "" && r.logs[[2]string{base, head}] == nil {
		_, err = r.FindMergeBase(ctx, base, head)
	}
	return r.logs[[2]string{base, head}], err
}

// Parent returns a commit's first parent, or "".
func (r *Remote) Parent(ctx context.Context, commit string) (string, error) {
	if err := r.EnsureCommit(ctx, commit); err != nil {
		return "", err
	}
	c, err := object.GetCommit(r.storage, plumbing.NewHash(commit))
	if err != nil || len(c.ParentHashes) == 0 {
		return "", err
	}
	return c.ParentHashes[0].String(), r.EnsureCommit(ctx, c.ParentHashes[0].String())
}

// Tree returns the files of a commit that is here, or none if commit is "".
func (r *Remote) Tree(_ context.Context, commit string) diff.Tree { return r.tree(commit) }

type entry struct {
	mode filemode.FileMode
	id   plumbing.Hash
}

func (e entry) isRegular() bool { return e.mode.IsFile() && e.mode != filemode.Symlink }

type tree struct {
	remote  *Remote
	entries func() (map[string]entry, error)
}

func (r *Remote) tree(commit string) tree {
	return tree{r, sync.OnceValues(func() (map[string]entry, error) {
		entries := map[string]entry{}
		if commit == "" {
			return entries, nil
		}
		c, err := object.GetCommit(r.storage, plumbing.NewHash(commit))
		if err == nil {
			err = r.list(c.TreeHash, "", entries)
		}
		return entries, err
	})}
}

// list adds the files under a tree object to a map. It fails at a tree that it cannot read,
// where go-git's own walker would stop as if there were no more files.
func (r *Remote) list(id plumbing.Hash, prefix string, into map[string]entry) error {
	const mostFiles, longestPath = 1_000_000, 4096
	t, err := object.GetTree(r.storage, id)
	if err != nil {
		return err
	}
	if len(into) > mostFiles || len(prefix) > longestPath {
		return fmt.Errorf("the repository has over %d files, or a path over %d bytes", mostFiles, longestPath)
	}
	for _, e := range t.Entries {
		if e.Mode != filemode.Dir {
			into[diff.Text(prefix+e.Name)] = entry{e.Mode, e.Hash}
			continue
		}
		if err := r.list(e.Hash, prefix+e.Name+"/", into); err != nil {
			return err
		}
	}
	return nil
}

func (t tree) Paths() ([]string, error) {
	entries, err := t.entries()
	return slices.Sorted(maps.Keys(entries)), err
}

// Blobs returns the id of each regular file.
func (t tree) Blobs() (map[string]string, error) {
	entries, err := t.entries()
	ids := make(map[string]string, len(entries))
	for path, e := range entries {
		if e.isRegular() {
			ids[path] = e.id.String()
		}
	}
	return ids, err
}

func (t tree) Read(path string, limit int) ([]byte, error) {
	entries, err := t.entries()
	e, ok := entries[path]
	switch {
	case err != nil:
		return nil, err
	case !ok || e.mode == filemode.Submodule:
		return nil, fs.ErrNotExist
	case e.mode == filemode.Symlink:
		return nil, diff.ErrLink
	}
	return t.remote.content(e, limit)
}

// content returns what git would diff: a blob, or a line for a submodule.
func (r *Remote) content(e entry, limit int) ([]byte, error) {
	switch e.mode {
	case filemode.Empty:
		return nil, nil
	case filemode.Submodule:
		return fmt.Appendf(nil, "Subproject commit %s\n", e.id), nil
	}
	blob, err := r.storage.EncodedObject(plumbing.BlobObject, e.id)
	if err != nil {
		return nil, err
	}
	reader, err := blob.Reader()
	if err != nil {
		return nil, err
	}
	data := make([]byte, min(blob.Size(), int64(limit)))
	_, err = io.ReadFull(reader, data)
	return data, errors.Join(err, reader.Close())
}
