package symbols

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/index/syntax"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
)

// Each file of testdata/removals starts with a repository. A section "high: TITLE", "medium: TITLE" or
// "nothing: TITLE" begins a change to it, of the sections "before PATH", "after PATH" and "delete PATH".
func TestARemovalIsCertainOnlyWhereTheUseMustFail(t *testing.T) {
	if !syntax.TreeSitter {
		t.Skip("this build has no cgo")
	}
	archives, _ := filepath.Glob("testdata/removals/*.txtar")
	assert.Equal(t, "there are archives", len(archives) > 0, true)
	for _, archive := range archives {
		for _, c := range readRemovals(t, archive) {
			t.Run(filepath.Base(archive)+" "+c.title, func(t *testing.T) {
				assert.Equal(t, "plain", worstDangling(t, c.base, c.head), c.want)
				assert.Equal(t, "with BOM and CRLF", worstDangling(t, savedOnWindows(c.base), savedOnWindows(c.head)), c.want)
			})
		}
	}
}

type removal struct {
	title, want string
	base, head  files
}

func readRemovals(t *testing.T, archive string) (all []removal) {
	parsed, err := txtar.ParseFile(archive)
	if err != nil {
		t.Fatal(err)
	}
	shared := files{}
	var c removal
	for _, f := range parsed.Files {
		switch verb, rest, _ := strings.Cut(f.Name, " "); verb {
		case "high:", "medium:", "nothing:":
			c = removal{title: rest, want: strings.TrimSuffix(verb, ":"), base: maps.Clone(shared), head: maps.Clone(shared)}
			all = append(all, c)
		case "before":
			c.base[rest], c.head[rest] = string(f.Data), string(f.Data)
		case "after":
			c.head[rest] = string(f.Data)
		case "delete":
			delete(c.head, rest)
		default:
			shared[f.Name] = string(f.Data)
		}
	}
	return all
}

func savedOnWindows(tree files) files {
	saved := files{}
	for name, text := range tree {
		saved[name] = "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")
	}
	return saved
}

func worstDangling(t *testing.T, base, head files) string {
	var changed []*diff.File
	for name, text := range head {
		if old, had := base[name]; !had {
			changed = append(changed, &diff.File{Path: name, Kind: diff.Added})
		} else if old != text {
			changed = append(changed, &diff.File{Path: name, Kind: diff.Modified})
		}
	}
	for name := range base {
		if _, kept := head[name]; !kept {
			changed = append(changed, &diff.File{Path: name, Kind: diff.Deleted})
		}
	}
	index, err := Build(t.Context(), base, head, changed, nil)
	if err != nil {
		t.Fatal(err)
	}
	var removed []Symbol
	for _, f := range changed {
		for _, edit := range index.Edits(f) {
			if edit.New.Def == nil {
				removed = append(removed, edit.Old)
			}
		}
	}
	switch found := index.Dangling(removed); {
	case slices.ContainsFunc(found, func(d Dangling) bool { return d.Certain }):
		return "high"
	case len(found) > 0:
		return "medium"
	}
	return "nothing"
}
