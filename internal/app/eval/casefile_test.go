package eval

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/lensgate/lensgate/internal/app/hindsight"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
)

const commitCases = `labelled: by hand
cases:
  - name: a
    repository: shop
    commit: 1234567
    expect:
      - {file: ./a.go, lines: "12-14, 30", also: [{file: b.go, lines: 7}, {file: c.go}], says: It leaks.}
      - {says: It is nowhere.}
`

func TestACaseFileIsReadHoweverItWasSaved(t *testing.T) {
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(commitCases)
	for _, text := range []string{
		commitCases, wide, commitCases + "\x1a",
		"\ufeff# Ours\r\n---\r\n" + strings.ReplaceAll(commitCases, "\n", "\r\n") + "---\r\n",
		"```yaml\n" + commitCases + "```\n",
		strings.ReplaceAll(commitCases, ": ", ":\u00A0"),
		strings.NewReplacer("cases:", "Cases:", "expect:", "EXPECT:", "file:", "File:").Replace(commitCases),
		strings.Replace(commitCases, `"12-14, 30"`, "[12-14, 30]", 1),
		strings.Replace(commitCases, "{file: c.go}", "{<<: {file: c.go}}", 1),
	} {
		set := &Set{}
		if err := set.readOwnFormat("cases.yml", []byte(text), nil); err != nil {
			t.Fatal(err)
		}
		assert.Equal(t, "labels", fmt.Sprint(set.Labelled, set.Cases[0].Labels),
			"by hand[{ [{a.go 12 14} {a.go 30 30} {b.go 7 7} {c.go 0 0}] It leaks.} { [] It is nowhere.}]")
	}
}

func TestALabelsLensIsReadInAnyCaseAndAnUnknownOneIsNoted(t *testing.T) {
	const text = "- name: a\n  files: {a.py: \"+x = {'a':\u00A01}\"}\n  expect: {lens: %s, file: a.py, code: \":\u00A01\"}\n"
	for lens, wantNotes := range map[string]int{"Security": 0, "safety": 1} {
		set := &Set{}
		if err := set.readOwnFormat("cases.yml", fmt.Appendf(nil, text, lens), nil); err != nil {
			t.Fatal(err)
		}
		set.noteUnknownLenses([]string{"security"})
		set.noteUnknownLenses([]string{"security"})
		assert.Equal(t, lens, len(set.Notes), wantNotes)
	}
}

func TestAMistakeInACaseFileIsNamed(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{"12-14", "14-12", "ends before it starts"},
		{"12-14", "12 to 14", `want numbers such as "12-14, 30"`},
		{"    commit: 1234567\n", "", "both repository and commit"},
		{"expect:", "expects:", `line 6: unknown key "expects"; choose from name, goal`},
		{"{file: b.go, ", "{", "needs a file"},
		{"{file: c.go}", "{file: c.go, code: x}", "code is for a case that holds its files"},
		{"{says: It is nowhere.}", "{}", "a label needs a file, or says"},
		{"nowhere.}\n", "nowhere.}\n---\n- name: b\n", "a second document"},
		{"    commit", "\tcommit", "indent with spaces, not tabs"},
		{"{file: c.go}", "&loop {<<: *loop}", "contains itself"},
		{"{file: c.go}", "{file: c.go, File: d.go}", "already defined"},
		{commitCases, "# Nothing yet\n", "it is empty"},
	} {
		err := new(Set).readOwnFormat("cases.yml", []byte(strings.Replace(commitCases, c.old, c.new, 1)), nil)
		assert.Contains(t, fmt.Sprint(err), "cases.yml: ", c.want)
		assert.Lacks(t, fmt.Sprint(err), "eval.")
	}
}

func TestLinesThatAreCloseMakeOneRange(t *testing.T) {
	var lines []hindsight.Line
	for _, n := range []int{3, 4, 7, 11} {
		lines = append(lines, hindsight.Line{File: "a", Number: n})
	}
	got := writePlaces(append(lines, hindsight.Line{File: "b", Number: 12}))
	assert.Equal(t, "places", fmt.Sprint(got), "[{a 3-7, 11 } {b 12 }]")
}

func TestLensesShareTheCostOfACallThatReadForThemAll(t *testing.T) {
	got := costsByLens(map[string]float64{"together": 4, "tests": 1, "check": 8, "synthesis": 16}, []string{"security", "tests", "synthesis"})
	assert.Equal(t, "costs", fmt.Sprint(got), "map[check:8 security:2 synthesis:16 tests:3]")
}
