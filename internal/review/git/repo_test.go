package git

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/gittest"
)

func TestARepositoryIsLocatedWhateverItsNameAndFormat(t *testing.T) {
	cases := map[string]struct{ name, folder, format string }{
		"at the top":                   {"repo", "", "sha1"},
		"in a folder":                  {"repo", "a/b/", "sha1"},
		"with line breaks in names":    {"two\nlines", "a\nb/", "sha1"},
		"with a line break at the end": {"repo\n", "", "sha1"},
		"with SHA-256":                 {"repo", "", "sha256"},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			setup := gittest.New(t)
			root := filepath.Join(realTempDir(t), c.name)
			setup.Git("init", "--quiet", "--object-format="+c.format, root)
			must(t, os.MkdirAll(filepath.Join(root, c.folder), 0o777))

			r, err := Open(t.Context(), filepath.Join(root, c.folder), setup.Env)
			must(t, err)
			assert.Equal(t, "root", r.Root, root)
			assert.Equal(t, "common directory", r.CommonDir, filepath.Join(root, ".git"))
			assert.Equal(t, "prefix", r.Prefix, c.folder)
			assert.Equal(t, "empty tree", r.EmptyTree, strings.TrimSpace(setup.Git("-C", root, "hash-object", "-t", "tree", "--stdin")))
		})
	}
}

func TestABareRepositoryHasNoRoot(t *testing.T) {
	setup, dir := gittest.New(t), realTempDir(t)
	setup.Git("init", "--quiet", "--bare", dir)
	r, err := Open(t.Context(), dir, setup.Env)
	must(t, err)
	assert.Equal(t, "root and prefix", r.Root+r.Prefix, "")
	assert.Equal(t, "common directory", r.CommonDir, dir)
}

// realTempDir resolves any link in a temporary folder's path, as git does.
func realTempDir(t *testing.T) string {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	return dir
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
