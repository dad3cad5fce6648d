package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lensgate/lensgate/internal/index/syntax"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/ui/render"
	"github.com/lensgate/lensgate/report"
)

// A sample is a library whose function gains a parameter or is renamed, a caller of
// it, and a stranger with a function of the same name.
type sample struct{ library, caller, stranger [2]string }

var samples = map[string]sample{
	"Go": {
		[2]string{"z/lib.go", "package z\n\ntype Till struct{}\n\nfunc (t *Till) Total(items int) int {\n\treturn items\n}\n"},
		[2]string{"a/use.go", "package a\n\nimport \"example.com/m/z\"\n\nfunc Pay(t *z.Till) int {\n\treturn t.Total(1)\n}\n"},
		[2]string{"b/other.go", "package b\n\ntype Till struct{}\n\nfunc (t Till) Total(n int) int { return n }\n\nvar x = Till{}.Total(1)\n"},
	},
	"Python": {
		[2]string{"z/lib.py", "def Total(items):\n    return items\n"},
		[2]string{"a/use.py", "from z import lib\n\ndef pay():\n    return lib.Total(1)\n"},
		[2]string{"b/other.py", "def pay(Total):\n    return Total(1)\n"},
	},
	"JavaScript": {
		[2]string{"z/lib.js", "exports.Total = function (items) {\n  return items\n}\n"},
		[2]string{"a/use.js", "const lib = require('../z/lib')\n\nfunction pay() {\n  return lib.Total(1)\n}\n"},
		[2]string{"b/other.js", "const lib = require('lib')\nlib.Total(1)\n"},
	},
	"TSX": {
		[2]string{"z/lib.ts", "export function Total(items: number): number {\n  return items\n}\n"},
		[2]string{"a/use.tsx", "import * as lib from '../z/lib.js'\n\nexport const Pay = () => {\n  return <b>{lib.Total(1)}</b>\n}\n"},
		[2]string{"b/other.ts", "function Total(n: number) { return n }\nTotal(1)\n"},
	},
	"Java": {
		[2]string{"z/Till.java", "package z;\npublic class Till {\n  public int Total(int items) {\n    return items;\n  }\n}\n"},
		[2]string{"a/Use.java", "package a;\nimport z.Till;\nclass Use {\n  int pay(Till t) {\n    return t.Total(1);\n  }\n}\n"},
		[2]string{"b/Other.java", "package b;\nimport java.util.Till;\nclass Other {\n  int pay(Till t) { return t.Total(1); }\n}\n"},
	},
	"Rust": {
		[2]string{"src/z.rs", "pub fn Total(items: u8) -> u8 {\n    items\n}\n"},
		[2]string{"src/a.rs", "use crate::{z};\n\nfn pay() -> u8 {\n    z::Total(1)\n}\n"},
		[2]string{"src/lib.rs", "mod a;\nmod z;\nfn Total(n: u8) {}\nfn other() { Total(1) }\n"},
	},
	"C": {
		[2]string{"z/lib.c", "int Total(int items) {\n  return items;\n}\n"},
		[2]string{"a/use.c", "int pay(void) {\n  return Total(1);\n}\n"},
		[2]string{"b/other.c", "static int Total(int n) { return n; }\nint other(void) { return Total(1); }\n"},
	},
	"Ruby": {
		[2]string{"z/lib.rb", "class Till\n  def Total(items)\n    items\n  end\nend\n"},
		[2]string{"a/use.rb", "def pay\n  till = Till.new\n  till.Total(1)\nend\n"},
		[2]string{"b/other.rb", "def other(till)\n  till.Total(1)\nend\n"},
	},
	"C#": {
		[2]string{"z/Till.cs", "namespace Shop.Z;\npublic class Till {\n  public int Total(int items) {\n    return items;\n  }\n}\n"},
		[2]string{"a/Use.cs", "using Shop.Z;\nnamespace Shop.A;\nclass Use {\n  int Pay() {\n    var t = new Till();\n    return t.Total(1);\n  }\n}\n"},
		[2]string{"b/Other.cs", "namespace Other;\nclass Use {\n  int Pay(Till t) { return t.Total(1); }\n}\n"},
	},
}

func eachSample(t *testing.T, do func(*testing.T, *project, sample)) {
	for name, s := range samples {
		t.Run(name, func(t *testing.T) {
			if syntax.Lacks(s.library[0]) {
				t.Skip("this build has no cgo")
			}
			p := newProject(t, byMarks)
			p.Commit("go.mod", "module example.com/m\n", s.library[0], s.library[1], s.caller[0], s.caller[1], s.stranger[0], s.stranger[1])
			do(t, p, s)
		})
	}
}

func edit(file [2]string, from, to string) []string {
	return []string{file[0], strings.Replace(file[1], from, to, 1)}
}

func (p *project) listing(args ...string) (l render.Listing) {
	p.t.Helper()
	if err := json.Unmarshal([]byte(p.want(0, append([]string{"diff", "--format", "json"}, args...)...).stdout), &l); err != nil {
		p.t.Fatal(err)
	}
	return l
}

// steps lists each hunk's file and reason, with a line between groups.
func steps(o *report.Order) string {
	var b strings.Builder
	for _, g := range o.Groups {
		for _, step := range g.Steps {
			for _, h := range step.Hunks {
				fmt.Fprintf(&b, "%d %s: %s\n", step.Number, h.File, h.Reason)
			}
		}
		b.WriteString("-\n")
	}
	return b.String()
}

func TestADefinitionIsReadBeforeItsUseAndAStrangerIsNotLinked(t *testing.T) {
	eachSample(t, func(t *testing.T, p *project, s sample) {
		for _, pair := range [][]string{edit(s.library, "items", "goods"), edit(s.caller, "Total(1)", "Total(2)"), edit(s.stranger, "Total(1)", "Total(2)")} {
			p.Write(pair...)
		}
		o := p.listing().Order
		first, _, _ := strings.Cut(steps(o), "-\n")
		assert.Contains(t, first, "1 "+s.library[0]+": defines ", "Total, used in step 2\n2 "+s.caller[0]+": uses ", "Total, defined in step 1\n")
		assert.Lacks(t, first, s.stranger[0])
		signature := o.Groups[0].Steps[0].Signatures[0]
		assert.Contains(t, signature.Now+" | "+signature.Was, "goods", "items")
		assert.Equal(t, "count", fmt.Sprint(o.Count), "{3 3 []}")
	})
}

func TestALensSeesTheCallersThatAChangeLeftAlone(t *testing.T) {
	eachSample(t, func(t *testing.T, p *project, s sample) {
		p.Write(edit(s.library, "items", "goods")...)
		p.review(exitPass, oneLens...)
		assert.Contains(t, p.lastPrompt(), "## "+s.caller[0]+": uses ", "Total(1)")
		assert.Lacks(t, p.lastPrompt(), s.stranger[0])
	})
}

func TestARenamedSymbolThatIsStillUsedIsReported(t *testing.T) {
	eachSample(t, func(t *testing.T, p *project, s sample) {
		p.Write(edit(s.library, "Total", "Sum")...)
		certain := slices.Contains([]string{".go", ".py", ".js", ".ts", ".rs"}, filepath.Ext(s.library[0]))
		r := p.review(map[bool]int{true: exitHeld}[certain], "--model", "none")
		if len(r.Findings) != 1 {
			t.Fatalf("%+v", r.Findings)
		}
		assert.Equal(t, "finding", fmt.Sprint(r.Findings[0].File, r.Findings[0].Lenses, r.Findings[0].OutsideDiff), s.caller[0]+"[rules] true")
		assert.Lacks(t, r.Findings[0].Detail, s.stranger[0])

		p.Write(edit(s.caller, "Total", "Sum")...)
		assert.Equal(t, "once the caller follows", len(p.review(exitPass, "--model", "none").Findings), 0)
	})
}

func TestASymbolThatMovedOrGaveWayToAnotherIsNotReported(t *testing.T) {
	p := newProject(t, byMarks)
	p.Commit("a.go", "package a\n\nimport \"io\"\n\ntype T struct{ io.Closer }\n\nfunc (T) Close() error { return nil }\nfunc min(a, b int) int { return a }\nfunc moved() {}\n",
		"b.go", "package a\n\nfunc use(t T) { moved(); min(1, 2); t.Close() }\n")
	p.Stage("a.go", "package a\n\nimport \"io\"\n\ntype T struct{ io.Closer }\n", "c.go", "package a\n\nfunc moved() {}\n")
	assert.Equal(t, "findings", fmt.Sprint(p.review(exitPass, "--staged", "--model", "none").Findings), "[]")
}

func TestBatchesAndSynthesisSeeWhatAnotherBatchChanged(t *testing.T) {
	s, p := samples["Go"], newProject(t, byMarks)
	p.Commit("go.mod", "module example.com/m\n", s.library[0], s.library[1], s.caller[0], s.caller[1],
		"a/idle.go", "package a\n\nimport \"example.com/m/z\"\n\nvar idle = new(z.Till).Total(7) // "+otherToken+"\n",
		"private/x.go", "package private\n\nimport \"example.com/m/z\"\n\nvar unsent = new(z.Till).Total(8)\n", ".lensgate.yml", "budget: {call_tokens: 4000}\nexclude: [private]")
	p.Write(edit(s.library, "items int", "items, tax int")...)
	p.Stage(append(edit(s.caller, "Total(1)", "Total(2)"), "m.txt", code("filler", 400))...)
	r := p.review(exitPass, "--staged", "--lens", "correctness")
	assert.Equal(t, "batches", len(r.Plan.Batches), 3)
	calls := p.server.Calls()
	for _, call := range []int{0, 3} {
		assert.Contains(t, calls[call].Prompt, "now: func (t *Till) Total(items, tax int) int", "was: func (t *Till) Total(items int) int")
	}
	assert.Contains(t, calls[3].Prompt, "## a/idle.go: uses Till.Total", "t.Total(2)")
	for _, call := range calls {
		assert.Lacks(t, call.Prompt, otherToken, "unsent")
	}
	assert.Contains(t, p.want(0, "show", "--format", "markdown").stdout, "### Reading order", "1. z/lib.go:", "2. a/use.go:")
}

func TestTheListingPlacesEveryKindOfHunk(t *testing.T) {
	p := newProject(t, byMarks)
	p.Commit("old.txt", code("kept", 9))
	p.Git("mv", "old.txt", "new.txt")
	p.Stage("a_test.go", "package a\n\nfunc TestIt() { Disk{}.Get(1) }\n", "disk.go", "package a\n\ntype Disk struct{}\n\nfunc (Disk) Get(n int) {}\n",
		"store.go", "package a\n\ntype Store interface{ Get(key int) }\n", "ping.go", "package a\n\nfunc Ping() { Pong() }\n", "pong.go", "package a\n\nfunc Pong() { Ping() }\n",
		"go.sum", "x\n", "notes.md", "x\n", "broken.go", "}{", "min.go", "package a;"+strings.Repeat("var x=1;", 999), "logo.png", "\x89PNG\x00\x00\x00")
	assert.Equal(t, "order", steps(p.listing("--staged").Order), `1 store.go: defines Store.Get, implemented in step 2
2 disk.go: implements Store.Get, defined in step 1
3 a_test.go: tests Disk, defined in step 2
-
4 ping.go: uses Pong, defined below; each needs the other
4 pong.go: uses Ping, defined above
-
5 go.sum: lock: written by a package manager
-
6 broken.go: the index skipped this file: it does not parse
7 min.go: the index skipped this file: minified
8 notes.md: no symbol index covers this kind of file
-
`)
	folded := p.want(0, "diff", "--staged").stdout
	assert.Contains(t, folded, "1 file folded", "note: the symbol index skipped min.go: minified", "\n9 hunks, 9 placed; no hunk in logo.png, new.txt\n")
	assert.Lacks(t, folded, "go.sum:1-1")
	assert.Contains(t, p.want(0, "diff", "--staged", "--generated").stdout, "go.sum:1-1")
}

func TestAPatchIsOrderedWhicheverSideTheRepositoryHolds(t *testing.T) {
	s, p := samples["Go"], newProject(t, byMarks)
	p.Commit("go.mod", "module example.com/m\n", s.library[0], s.library[1], s.caller[0], s.caller[1])
	p.Write(append(edit(s.library, "items", "goods"), edit(s.caller, "(1)", "(2)")...)...)
	want := p.want(0, "diff").stdout
	p.stdin = p.Git("diff")
	assert.Equal(t, "before", p.want(0, "diff", "--patch", "-").stdout, want)
	p.Commit()
	assert.Equal(t, "after", p.want(0, "diff", "--patch", "-").stdout, want)
	p.Commit(s.library[0], "package z\n")
	assert.Contains(t, p.want(0, "diff", "--patch", "-").stdout, "the index lacks this version of the file")
}

func TestADamagedCacheChangesNothing(t *testing.T) {
	p := editedProject(t, byMarks)
	want := p.want(0, "diff").stdout
	shards, _ := filepath.Glob(filepath.Join(p.Dir, ".git", "lensgate-index", "*"))
	assert.Equal(t, "cached", len(shards) > 0, true)
	for _, shard := range shards {
		if err := os.Truncate(shard, 30); err != nil {
			t.Fatal(err)
		}
	}
	assert.Equal(t, "listing", p.want(0, "diff").stdout, want)
}

func TestWithNoIndexThereIsNoOrder(t *testing.T) {
	p := newProject(t, byMarks)
	p.Commit("a.go", "package a\n", "b.go", "package a // lost\n")
	id := strings.TrimSpace(p.Git("rev-parse", "HEAD:b.go"))
	if err := os.Remove(filepath.Join(p.Dir, ".git", "objects", id[:2], id[2:])); err != nil {
		t.Fatal(err)
	}
	p.Write("a.go", "package a\n\nvar x = 1\n")
	l := p.listing()
	assert.Equal(t, "order", l.Order, nil)
	assert.Contains(t, fmt.Sprint(l.Notes), "no symbol index", id)
	assert.Equal(t, "read", p.review(exitPass).Count(report.FileReviewed), 1)
}

func TestABuildWithoutCgoReviewsAndSaysWhatItLacks(t *testing.T) {
	p := newProject(t, byMarks)
	program := filepath.Join(t.TempDir(), "lensgate")
	build := exec.Command("go", "build", "-ldflags=-s", "-o", program, "../../../cmd/lensgate")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	p.Stage("a.py", "x = 1\n")
	review := exec.Command(program, "review", "--staged", "--format", "json")
	review.Dir, review.Env = p.Dir, p.Env
	out, _ := review.Output()
	r := decode(t, string(out))
	assert.Equal(t, "verdict and order", fmt.Sprint(r.Verdict, r.Order), "clean<nil>")
	assert.Contains(t, fmt.Sprint(r.Warnings), "no symbol index for a.py", "cgo")
}

func TestAFileNamesTheOtherBranchesThatChangeIt(t *testing.T) {
	p := newProject(t, byMarks)
	p.Commit("a.txt", "0\n", "b.txt", "0\n")
	branch := func(name string, files ...string) {
		p.Git("checkout", "-q", "-b", name, "main")
		p.Git("update-ref", "refs/remotes/origin/"+name, p.Commit(files...))
	}
	branch("pushed", "a.txt", "1\n")
	branch("theirs", "a.txt", "2\n")
	branch("mine", "a.txt", "3\n", "b.txt", "3\n")
	p.Git("branch", "-D", "theirs")
	p.Git("commit", "-q", "--amend", "-m", "Differ from the remote copy")
	l := p.listing("--range", "main...HEAD")
	assert.Equal(t, "branches", fmt.Sprint(l.OtherBranches, l.Files[0].AlsoOn, l.Files[1].AlsoOn), "known[origin/theirs pushed] []")
	assert.Contains(t, p.want(0, "diff", "--range", "main...HEAD").stdout, "a.txt  +1 -1, also on 2 branches")

	p.stdin = p.Git("diff", "main")
	p.Dir = t.TempDir()
	assert.Equal(t, "outside a repository", p.listing("--patch", "-").OtherBranches, "unknown")
}
