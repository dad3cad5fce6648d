package cli

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/lensgate/lensgate/internal/index/syntax"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
)

// tillFiles are a project in which each kind of related code has a word of its own.
var tillFiles = []string{
	"go.mod", "module example.com/m\n",
	"till.go", "package m\n\nfunc (t *Till) Open(s Store) error {\n\tcheck()\n\treturn nil\n}\n",
	"types.go", "package m\n\ntype Till struct{ drawer chan int }\n\ntype Store interface {\n\tFetch(id int) error\n}\n",
	"helpers.go", "package m\n\nfunc check() {\n\tremovedCallee()\n}\n\nfunc count() int {\n\treturn addedCallee()\n}\n\nfunc idle() {\n\tunrelated()\n}\n",
	"disk.go", "package m\n\ntype Disk struct{}\n\nfunc (Disk) Fetch(id int) error {\n\treturn implementation()\n}\n",
	"drawer.go", "package m\n\nfunc (t *Till) drain() {\n\tclose(t.drawer)\n\ttornDown()\n}\n",
	"close.go", "package m\n\nfunc (t *Till) Close() {\n\tcounterpart()\n}\n",
	"kiosk.go", "package m\n\ntype Kiosk struct{}\n\nfunc (Kiosk) Open(s Store) error {\n\treturn namesake()\n}\n",
	"day.go", "package m\n\nfunc day(t *Till) {\n\terr := t.Open(nil)\n\thandled(err)\n}\n",
	"till_test.go", "package m\n\nfunc TestOpen() { new(Till).Open(nil) }\n",
}

const editedTill = "package m\n\nfunc (t *Till) Open(s Store) error {\n\tt.drawer = make(chan int, count())\n\treturn s.Fetch(1)\n}\n"

func TestALensSeesTheCodeThatDecides(t *testing.T) {
	p := newProject(t, byMarks)
	p.Commit(tillFiles...)
	p.Write("till.go", editedTill)
	p.review(exitPass, oneLens...)
	related := p.shown("related-code")
	assert.Contains(t, related, "addedCallee()", "removedCallee()", "## disk.go: may implement Store.Fetch", "implementation()",
		"## drawer.go: sets drawer", "tornDown()", "## close.go: counterpart of Till.Open", "## kiosk.go: same name as Till.Open",
		"## day.go: uses Till.Open", "handled(err)", "func TestOpen()")
	assert.Lacks(t, related, "unrelated")

	seen, file := map[string]bool{}, ""
	for _, m := range regexp.MustCompile(`(?m)^###? ([\w.]+)|^(\d+)`).FindAllStringSubmatch(p.shown("code-diff")+related, -1) {
		if m[1] != "" {
			file = m[1]
		} else if seen[file+":"+m[2]] {
			t.Errorf("%s:%s is sent twice", file, m[2])
		}
		seen[file+":"+m[2]] = true
	}

	p.Write(".lensgate.yml", "budget: {related_tokens: 60}")
	p.review(exitPass, oneLens...)
	assert.Contains(t, p.lastPrompt(), "addedCallee()")
	assert.Lacks(t, p.lastPrompt(), "TestOpen", "namesake")

	p.Write(".lensgate.yml", "exclude: [helpers.go, disk.go, drawer.go, close.go, kiosk.go, day.go]")
	p.review(exitPass, oneLens...)
	assert.Lacks(t, p.shown("related-code"), "Callee", "implementation", "tornDown", "counterpart", "namesake", "handled")
}

func TestANameWithFewDefinitionsIsMatchedAndLabelled(t *testing.T) {
	if syntax.Lacks("a.py") {
		t.Skip("this build has no cgo")
	}
	p := newProject(t, byMarks)
	p.Commit("a.py", "def pay(till):\n    pass\n", "till.py", "class Till:\n    def settle(self):\n        return only_one()\n")
	for i := range 5 {
		p.Commit(fmt.Sprintf("job%d.py", i), "class Job:\n    def start(self):\n        return one_of_many()\n")
	}
	p.Write("a.py", "def pay(till):\n    till.start()\n    till.settle()\n")
	p.review(exitPass, oneLens...)
	assert.Contains(t, p.lastPrompt(), "## till.py: matched by name\n", "only_one()")
	assert.Lacks(t, p.lastPrompt(), "one_of_many")
}

func TestWhatOfTheRelatedCodeHasAFileReadAgain(t *testing.T) {
	p := newProject(t, byMarks).branch(tillFiles...)
	p.Commit("till.go", editedTill)
	till := func(what, want string) {
		t.Helper()
		assert.Contains(t, what+": "+ledger(p.push(exitPass, slices.Concat(topic, oneLens)...)), "till.go "+want)
	}
	edited := func(file, from, to string) []string {
		return []string{file, strings.Replace(p.Git("show", "HEAD:"+file), from, to, 1) + "\n"}
	}
	till("at first", "reviewed")
	p.rebase(edited("kiosk.go", "namesake()", "other()")...)
	till("a sibling changes", "reused")
	p.rebase(edited("helpers.go", "addedCallee()", "0")...)
	till("the base changes a callee's body", "reviewed")
	p.Commit(edited("helpers.go", "return 0", "return 1")...)
	till("the change takes up that callee", "reviewed")
	p.Commit(edited("helpers.go", "return 1", "return 2")...)
	till("and edits it again", "reused")
	assert.Contains(t, p.shown("related-code"), "## till.go: uses count")

	// The change outgrows each allowance for a small one.
	for _, files := range []int{1, 25, 50} {
		var pairs []string
		for i := range files {
			pairs = append(pairs, fmt.Sprintf("p%d/a.go", i), "package p\n")
		}
		p.Commit(pairs...)
		till(fmt.Sprint(files, " files join"), "reused")
	}
}

func TestAnUnparsedFileIsNamedOnlyIfTheChangeTouchesIt(t *testing.T) {
	p := newProject(t, byMarks)
	p.Commit("a.go", "package a\n", "broken.go", "not Go {\n")
	p.Write("a.go", "package a\n\nvar x = 1\n")
	assert.Equal(t, "warnings", fmt.Sprint(p.review(exitPass, oneLens...).Warnings), "[]")
	p.Write("broken.go", "still not Go {\n")
	assert.Contains(t, fmt.Sprint(p.review(exitPass, oneLens...).Warnings), "the symbol index skipped broken.go")
}

func TestARareWordOfAnEditLeadsToItsOtherPlacesInAnyLanguage(t *testing.T) {
	p := newProject(t, byMarks)
	lua := "function reset()\n  retries = 0\nend\n\nfunction other()\n" + statements("  ", "o", 210) + "end\n\nfunction try()\n  go()\nend\n"
	p.Commit("a.lua", lua)
	p.Write("a.lua", strings.Replace(lua, "go()", "go(retries)", 1))
	p.review(exitPass, oneLens...)
	assert.Contains(t, p.shown("related-code"), "## a.lua: also has retries\n1 function reset()\n2   retries = 0\n")
	assert.Lacks(t, p.lastPrompt(), "o100")
}
