package eval

import (
	"fmt"
	"path"
	"slices"
	"testing"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/index/syntax"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/seeded"
	"github.com/lensgate/lensgate/lenses"
	"github.com/lensgate/lensgate/report"
)

func TestTheStarterSetIsBroadAndItsCodeParses(t *testing.T) {
	set, err := Starter()
	if err != nil {
		t.Fatal(err)
	}
	clean, spanning, byLens, kinds, names := 0, 0, map[string]int{}, map[string]bool{}, map[string]bool{}
	for _, c := range set.Cases {
		target, _, _ := c.open(t.Context())
		change, err := target.Source.Collect(t.Context(), func(diff.Tree, *diff.File) error { return nil })
		if err != nil {
			t.Fatal(err)
		}
		files, _ := change.Head.Paths()
		for _, name := range files {
			text, err := change.Head.Read(name, 1<<20)
			if lang := syntax.For(name); err != nil || lang != nil && (lang.Read(text).Partial || lang.Read(text).Problem != "") {
				t.Errorf("%s: %s does not parse (%v)", c.Name, name, err)
			}
			kinds[path.Ext(name)] = true
		}
		if names[c.Name] = true; len(c.Labels) == 0 {
			clean++
		} else if len(files) > 1 {
			spanning++
		}
		for _, l := range c.Labels {
			byLens[l.Lens]++
		}
	}
	if len(names) != len(set.Cases) || len(names) < 40 || clean*3 < len(names) || spanning < 6 || len(kinds) < 9 || len(byLens) != 5 ||
		slices.ContainsFunc(lenses.Builtin(), func(l lenses.Lens) bool { return byLens[l.ID] < 3 }) {
		t.Errorf("%d cases, %d clean, %d spanning files, %v, %v", len(names), clean, spanning, byLens, kinds)
	}
}

func TestIntervals(t *testing.T) {
	show := func(f Figure) string { return fmt.Sprintf("%.4f %.4f %.4f", f.Value, f.Low, f.High) }
	assert.Equal(t, "8 of 10", show(wilson([]fraction{{8, 10}})), "0.8000 0.4902 0.9433")
	assert.Equal(t, "0 of 20", show(wilson([]fraction{{0, 20}})), "0.0000 0.0000 0.1611")
	mixed := slices.Repeat([]fraction{{1, 1}, {0, 1}}, 50)
	assert.Equal(t, "a figure less itself, paired", show(bootstrap(mixed, mixed)), "0.0000 0.0000 0.0000")
	if f := bootstrap(mixed, nil); f.Low < 0.38 || f.Low > 0.42 || f.High < 0.58 || f.High > 0.62 {
		t.Errorf("50 of 100: %s", show(f))
	}
}

func TestAFindingCountsForOneLabelAndALabelForOneFinding(t *testing.T) {
	labels := []Label{{Places: []Place{{"a", 10, 10}}}, {Places: []Place{{"b", 1, 1}, {"a", 12, 12}}}, {Places: []Place{{"a", 90, 90}}}}
	findings := []report.Finding{{File: "a", LineStart: 11}, {File: "a", LineStart: 8}, {File: "a", LineStart: 9}, {File: "b", LineStart: 90}, {File: "a", LineStart: 40, LineEnd: 99}}
	assert.Equal(t, "labels", fmt.Sprint(assign(pairByLocation(labels, findings), 3, 5)), "[1 0 -1 -1 -1]")
}

func FuzzCases(f *testing.F) {
	seeded.Corpus(f, commitCases, "- name: a\n  files: {a.go: \"x\\n-y\\n+z\"}\n  expect: [{lens: tests, file: a.go, code: z}]", `{"pairs": [{"label": 0, "finding": 1}]}`,
		`[{"githubPrUrl": "https://h/o/n/pull/1", "comments": [{"note": "x", "path": "a", "from_line": 1, "to_line": 2}]}]`)
	f.Fuzz(func(t *testing.T, text string) {
		set := &Set{}
		_, _ = set.readOwnFormat("own", []byte(text), nil), set.readPublicFormat("public", []byte(text), "", nil)
		if slices.ContainsFunc(set.Cases, func(c Case) bool { return c.Name == "" || c.open == nil }) {
			t.Error("half a case")
		}
		pairs, _ := readPairs(text, 2, 2)
		assign(pairs, 2, 2)
	})
}
