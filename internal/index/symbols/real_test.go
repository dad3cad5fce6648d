package symbols

import (
	"fmt"
	"go/types"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/index/syntax"
	"github.com/lensgate/lensgate/internal/review/git"
)

// wholeTree indexes a repository's HEAD, in the languages of the given files.
func wholeTree(t testing.TB, dir string, cache *Cache, like ...string) *Index {
	repo, err := git.Open(t.Context(), dir, os.Environ())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(repo.Close)
	var changed []*diff.File
	for _, name := range like {
		changed = append(changed, &diff.File{Path: name, Kind: diff.Deleted})
	}
	index, err := Build(t.Context(), repo.Tree(t.Context(), "HEAD"), nil, changed, cache)
	if err != nil {
		t.Fatal(err)
	}
	return index
}

func realRepositories(t *testing.T) []string {
	dirs := filepath.SplitList(os.Getenv("LENSGATE_TEST_REPOS"))
	if len(dirs) == 0 {
		t.Skip("set LENSGATE_TEST_REPOS to clean checkouts of real repositories")
	}
	return dirs
}

// edge is a use, and the line of the name that it means.
type edge struct {
	file   string
	line   int
	target string
	word   string
}

// TestGoLinksAgreeWithTheTypeChecker counts every use of a package-level name, a
// method or a field of the repository, in the files that the type checker reads.
func TestGoLinksAgreeWithTheTypeChecker(t *testing.T) {
	for _, dir := range realRepositories(t) {
		loaded, err := packages.Load(&packages.Config{Dir: dir, Tests: true, Mode: packages.LoadSyntax | packages.NeedDeps}, "./...")
		if err != nil {
			t.Fatal(err)
		}
		view := wholeTree(t, dir, nil, "x.go").Base
		truth, checked := map[edge]bool{}, map[string]bool{}
		for _, p := range loaded {
			for _, file := range p.Syntax {
				checked[strings.TrimPrefix(p.Fset.File(file.Pos()).Name(), dir+"/")] = true
			}
			for id, object := range p.TypesInfo.Uses {
				use, def := p.Fset.PositionFor(id.Pos(), false), p.Fset.PositionFor(object.Pos(), false)
				from, to := view.File(strings.TrimPrefix(use.Filename, dir+"/")), view.File(strings.TrimPrefix(def.Filename, dir+"/"))
				if from != nil && to != nil && topLevel(object, to, def.Line) {
					truth[edge{from.Path, use.Line, to.Path, id.Name}] = true
				}
			}
		}
		right, made := 0, map[edge]bool{}
		for _, f := range view.Files() {
			for _, link := range f.Links(1, 1<<30) {
				if e := (edge{f.Path, link.Line, link.To.File.Path, link.To.Word()}); checked[f.Path] && checked[e.target] && !made[e] {
					if made[e] = true; truth[e] {
						right++
					}
				}
			}
		}
		precision, recall := float64(right)/float64(len(made)), float64(right)/float64(len(truth))
		t.Logf("%s: %d true links, precision %.4f, recall %.4f", filepath.Base(dir), len(truth), precision, recall)
		if !(precision >= 0.95 && recall >= 0.8) {
			t.Errorf("%s is below 95%% and 80%%", dir)
		}
	}
}

// topLevel leaves out what is declared inside a function, which is no symbol.
func topLevel(object types.Object, f *File, line int) bool {
	if _, isPackage := object.(*types.PkgName); isPackage || object.Parent() != nil {
		return !isPackage && object.Parent() == object.Pkg().Scope()
	}
	if _, isLabel := object.(*types.Label); isLabel {
		return false
	}
	for _, s := range f.Holding([]int{line}) {
		if s.Kind == syntax.Function && (s.Word() != object.Name() || int(s.Start) != line) {
			return false
		}
	}
	return true
}

// TestLinksInRealCode prints how much of each repository resolves, and a fixed
// sample of the links between files for a reader to judge.
func TestLinksInRealCode(t *testing.T) {
	for _, dir := range realRepositories(t) {
		view := wholeTree(t, dir, nil, strings.Fields("x.py x.js x.java x.rs x.c x.rb x.cs x.php x.swift")...).Base
		type tally struct {
			files, unread, partial, defs int
			links                        []Link
		}
		var most *tally
		families := map[string]*tally{}
		for _, f := range view.Files() {
			if families[f.lang.Family] == nil {
				families[f.lang.Family] = &tally{}
			}
			n := families[f.lang.Family]
			n.files, n.defs = n.files+1, n.defs+len(f.Symbols())
			if f.Problem != "" {
				n.unread++
			} else if f.Partial {
				n.partial++
			}
			for _, link := range f.Links(1, 1<<30) {
				if link.To.File != f {
					n.links = append(n.links, link)
				}
			}
			if most == nil || n.files > most.files {
				most = n
			}
		}
		if most == nil || len(most.links) == 0 {
			t.Errorf("%s has no link between files", dir)
			continue
		}
		text := fmt.Sprintf("%s: %d files (%d not read, %d in part), %d definitions, %d links between files", filepath.Base(dir), most.files, most.unread, most.partial, most.defs, len(most.links))
		for _, i := range rand.New(rand.NewPCG(1, 1)).Perm(len(most.links))[:min(20, len(most.links))] {
			l := most.links[i]
			text += fmt.Sprintf("\n%s: %.70s => %s in %s", filepath.Base(l.From.Path), strings.TrimSpace(l.From.Line(l.Line)), l.To.Name(), filepath.Base(l.To.File.Path))
		}
		t.Log(text)
	}
}
