package stories

import (
	"context"
	"crypto/sha1"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	textdiff "github.com/rogpeppe/go-internal/diff"

	"github.com/lensgate/lensgate/diff"
)

// The code has three sites where a defect can be. Two are in a file of the base, and
// the third is in a file that the change adds.
const sites = 3

// The versions of a site's line.
const (
	original = iota
	broken
	brokenOtherwise
	mended
)

// A spot is a site's line and the one above it.
type spot struct{ line, neighbour int }

func (s spot) isBroken() bool { return s.line == broken || s.line == brokenOtherwise }

// work is what the author has done.
type work struct {
	spots [sites]spot
	// guarded sites have a file of their own that fixes them, whatever their line says.
	guarded [sites]bool
	renamed [2]bool // the two files
	padding int     // lines at the top of the added file
	notes   int     // the version of an unrelated file
}

// upstream is what the base has done.
type upstream struct{ padding, library int }

func (w work) defective(site int) bool { return w.spots[site].isBroken() && !w.guarded[site] }

func (w work) fileOf(site int) string {
	return [2][2]string{{"old.py", "moved.py"}, {"new.py", "newer.py"}}[site/2][map[bool]int{true: 1}[w.renamed[site/2]]]
}

func lineOf(site int, s spot) string {
	return fmt.Sprintf([]string{"keep%d()", "run%d(cmd)", "run%d(cmd, shell)", "safely%d()"}[s.line], site)
}

func function(site int, s spot) string {
	return fmt.Sprintf("def f%d():\n    a%[1]d = 1\n    cmd = source%[1]d(%d)\n    %s\n    b%[1]d = 2\n    c%[1]d = 3\n\n", site, s.neighbour, lineOf(site, s))
}

func padding(n int) string { return strings.Repeat("import more\n", n) + "import os\n\n" }

func libraryLine(u upstream) string { return fmt.Sprint("ALLOWED = ", u.library) }

type tree map[string]string

func (u upstream) tree() tree {
	return tree{"old.py": padding(u.padding) + function(0, spot{}) + function(1, spot{}), "library.py": libraryLine(u) + "\n"}
}

func (w work) tree(u upstream) tree {
	t := u.tree()
	delete(t, "old.py")
	t[w.fileOf(0)] = padding(u.padding) + function(0, w.spots[0]) + function(1, w.spots[1])
	t[w.fileOf(2)] = padding(w.padding) + function(2, w.spots[2])
	t["notes.txt"] = fmt.Sprintln("notes", w.notes)
	for site, guarded := range w.guarded {
		if guarded {
			t[fmt.Sprint("guard", site, ".py")] = fmt.Sprintf("validate%d()\n", site)
		}
	}
	return t
}

func (t tree) Paths() ([]string, error) { return slices.Sorted(maps.Keys(t)), nil }

func (t tree) Read(name string, _ int) ([]byte, error) {
	if text, ok := t[name]; ok {
		return []byte(text), nil
	}
	return nil, fs.ErrNotExist
}

func id(value any) string { return fmt.Sprintf("%x", sha1.Sum(fmt.Append(nil, value))) }

// A comparison is a pipeline.Source of two trees.
type comparison struct{ base, head tree }

func (c comparison) Collect(_ context.Context, visit func(diff.Tree, *diff.File) error) (*diff.Change, error) {
	files, err := diff.Parse(strings.NewReader(c.patch()), func(f *diff.File) error { return visit(c.base, f) })
	return &diff.Change{Files: files, Base: c.base, Head: c.head, BaseCommit: id(c.base), State: id(c.head)}, err
}

// patch is as git would write it.
func (c comparison) patch() string {
	oldName, renamed := map[string]string{}, map[string]bool{}
	for _, pair := range [][2]string{{"old.py", "moved.py"}, {"moved.py", "old.py"}, {"new.py", "newer.py"}, {"newer.py", "new.py"}} {
		if c.base[pair[0]] != "" && c.head[pair[1]] != "" {
			oldName[pair[1]], renamed[pair[0]] = pair[0], true
		}
	}
	both := maps.Clone(c.base)
	maps.Copy(both, c.head)
	var b strings.Builder
	for _, name := range slices.Sorted(maps.Keys(both)) {
		old, from, to, header := name, "a/"+name, "b/"+name, ""
		switch {
		case renamed[name] || c.base[name] == c.head[name]:
			continue
		case oldName[name] != "":
			old, from = oldName[name], "a/"+oldName[name]
			header = fmt.Sprintf("rename from %s\nrename to %s\n", old, name)
		case c.base[name] == "":
			from, header = "/dev/null", "new file mode 100644\n"
		case c.head[name] == "":
			to, header = "/dev/null", "deleted file mode 100644\n"
		}
		fmt.Fprintf(&b, "diff --git a/%s b/%s\n%s", old, name, header)
		if _, hunks, differ := strings.Cut(string(textdiff.Diff(from, []byte(c.base[old]), to, []byte(c.head[name]))), "\n"); differ {
			fmt.Fprintf(&b, "index %s..%s\n%s", id(c.base[old]), id(c.head[name]), hunks)
		}
	}
	return b.String()
}
