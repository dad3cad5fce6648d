package gate

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/lensgate/lensgate/internal/testkit/seeded"
	"github.com/lensgate/lensgate/report"
)

var (
	now       = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	allLenses = []string{"x", "y"}
	allPaths  = []string{"a", "b", "c"}
)

// content gives each changed path a version.
type content map[string]int

func (c content) subject() Subject {
	s := Subject{Content: fmt.Sprint(map[string]int(c))}
	for _, path := range slices.Sorted(maps.Keys(c)) {
		s.Files = append(s.Files, report.File{Path: path, Digest: fmt.Sprint(path, c[path])})
	}
	return s
}

// read makes the report of lenses reading paths. The lens named failing fails.
func (c content) read(paths, lenses []string, failing string) *report.Report {
	change := report.Change{Content: c.subject().Content, Source: "range"}
	r := &report.Report{ID: "r", Model: "m", Verdict: report.Clean, Change: change}
	for _, f := range c.subject().Files {
		if !slices.Contains(paths, f.Path) {
			r.Scope.LeftOut = append(r.Scope.LeftOut, f.Path)
			continue
		}
		for _, lens := range lenses {
			if lens == failing {
				f.FailedBy, r.Verdict = append(f.FailedBy, lens), report.Failed
			} else {
				f.ReadBy = append(f.ReadBy, lens)
			}
		}
		r.Files = append(r.Files, f)
	}
	for _, lens := range lenses {
		status := report.LensOK
		if lens == failing {
			status = report.LensFailed
		}
		r.Lenses = append(r.Lenses, report.Lens{ID: lens, Status: status})
	}
	return r
}

func exit(g report.Gate) int {
	switch {
	case g.Decision == report.Pass:
		return 0
	case g.Incomplete:
		return 3
	}
	return 1
}

// TestDecisionTable is the table in docs/gate.md, over every trigger and gate setting.
func TestDecisionTable(t *testing.T) {
	verdicts := []string{"clean", "medium", "blocker", "question", "failed"}
	exits := map[Mode]map[string]string{ // a digit for each verdict
		LowHigh: {
			"whole": "00113", "some paths": "00113", "some lenses": "00113", "rules only": "00113", "other content": "33333",
		},
		Separate: {
			"whole": "00113", "some paths": "33333", "some lenses": "33333", "rules only": "33333", "other content": "33333",
		},
	}
	head := content{"a": 1, "b": 1}
	for mode, coverages := range exits {
		for coverage, digits := range coverages {
			for v, verdict := range verdicts {
				for _, automatic := range []bool{false, true} {
					for _, never := range []bool{false, true} {
						r := tableReview(head, coverage, verdict)
						r.Automatic = automatic
						policy := Policy{Mode: mode, Never: never, Lenses: allLenses}
						g := Decide(policy, head.subject(), History{Reviews: []*report.Report{r}}, now)

						held, ignored := int(digits[v]-'0'), automatic && mode == LowHigh
						want := held
						if never || ignored {
							want = 0
						}
						name := fmt.Sprintf("%s, %s, %s, automatic %v, never %v", mode, coverage, verdict, automatic, never)
						if exit(g) != want || len(g.Reasons) == 0 {
							t.Errorf("%s: %+v, want exit %d", name, g, want)
						}
						passedOver := ignored && verdict != "clean" || !ignored && never && held != 0
						if strings.Contains(fmt.Sprint(g.Notes), "lensgate show r") != passedOver {
							t.Errorf("%s: notes %q", name, g.Notes)
						}
					}
				}
			}
		}
		want := 0
		if mode == Separate {
			want = 3
		}
		got := exit(Decide(Policy{Mode: mode, Lenses: allLenses}, head.subject(), History{}, now))
		if got != want {
			t.Errorf("%s with no review: exit %d, want %d", mode, got, want)
		}
	}
}

func tableReview(head content, coverage, verdict string) *report.Report {
	paths, lenses, failing, credit := allPaths, allLenses, "", "x"
	switch coverage {
	case "some paths":
		paths = paths[:1]
	case "some lenses":
		lenses = lenses[:1]
	case "rules only":
		lenses, credit = nil, report.RulesLens
	case "other content":
		head = content{"a": 1, "b": 2}
	}
	if verdict == "failed" {
		failing = "x"
	}
	r := head.read(paths, lenses, failing)
	switch verdict {
	case "medium", "blocker":
		severity := map[string]report.Severity{"medium": report.Medium, "blocker": report.High}[verdict]
		r.Verdict = report.NeedsWork
		r.Findings = []report.Finding{{ID: "f", Severity: severity, File: "a", Lenses: []string{credit}}}
	case "question":
		r.Verdict, r.Questions = report.NeedsHuman, []string{"Why?"}
	case "failed":
		r.Verdict = report.Failed
	}
	return r
}

// world plays out the life of a change. Version 1 of a file has a defect that lens
// x reports whenever it reads it, and version 2 one that y reports.
type world struct {
	policy  Policy
	head    content
	history History
	found   map[string]bool // defects reported by a review that counts
	read    map[string]bool // "content path lens"
}

func defect(path string, version int) (id, lens string) {
	return fmt.Sprint(path, version), map[int]string{1: "x", 2: "y"}[version]
}

func (w *world) review(paths, lenses []string, failing string, automatic bool) {
	r := w.head.read(paths, lenses, failing)
	if len(r.Files) == 0 {
		return
	}
	r.Automatic = automatic
	for _, f := range r.Files {
		id, finder := defect(f.Path, w.head[f.Path])
		for _, lens := range f.ReadBy {
			if lens == finder {
				found := report.Finding{ID: id, Severity: report.High, File: f.Path, Lenses: []string{lens}}
				r.Findings = append(r.Findings, found)
			}
			if !automatic || w.policy.Mode == Separate {
				w.read[r.Change.Content+f.Path+lens], w.found[id] = true, w.found[id] || lens == finder
			}
		}
	}
	w.history.Reviews = append(w.history.Reviews, r)
}

func (w *world) check(t *rapid.T) {
	s := w.head.subject()
	g := Decide(w.policy, s, w.history, now)
	if g.Decision == report.Hold {
		return
	}
	allowed := slices.ContainsFunc(w.history.Overrides, func(o Override) bool { return o.Content == s.Content })
	for path, version := range w.head {
		id, _ := defect(path, version)
		waived := slices.ContainsFunc(w.history.Waivers, func(v report.Waiver) bool { return v.Finding == id && v.InForce(now) })
		if w.found[id] && (!waived && !allowed || len(g.Notes) == 0) {
			t.Fatalf("passed the blocker %s: %+v", id, g)
		}
		for _, lens := range allLenses {
			if w.policy.Mode == Separate && !w.read[s.Content+path+lens] && (!allowed || len(g.Notes) == 0) {
				t.Fatalf("passed %s, which %s has not read: %+v", path, lens, g)
			}
		}
	}
}

func TestNoSequenceOfEventsPassesABlockerOrAnUnreadFile(t *testing.T) {
	path, version := rapid.SampledFrom(allPaths), rapid.IntRange(1, 4)
	subset := func(of []string) *rapid.Generator[[]string] {
		return rapid.OneOf(rapid.Just(of), rapid.SliceOfDistinct(rapid.SampledFrom(of), rapid.ID))
	}
	seeded.Check(t, func(t *rapid.T) {
		for range 10 {
			w := &world{policy: Policy{Mode: rapid.SampledFrom([]Mode{LowHigh, Separate}).Draw(t, "mode"), Lenses: allLenses},
				head: content{}, found: map[string]bool{}, read: map[string]bool{}}
			review := func(t *rapid.T) {
				w.review(subset(allPaths).Draw(t, "paths"), subset(allLenses).Draw(t, "lenses"),
					rapid.SampledFrom([]string{"", "", "", "x", "y"}).Draw(t, "failing"), rapid.Bool().Draw(t, "automatic"))
			}
			t.Repeat(map[string]func(*rapid.T){
				"": w.check, "review": review, "review again": review,
				"edit":   func(t *rapid.T) { w.head[path.Draw(t, "path")] = version.Draw(t, "version") },
				"revert": func(t *rapid.T) { delete(w.head, path.Draw(t, "path")) },
				"rare": func(t *rapid.T) {
					id, _ := defect(path.Draw(t, "path"), version.Draw(t, "version"))
					switch rapid.IntRange(0, 2).Draw(t, "event") {
					case 0:
						until := now.Add(time.Duration(rapid.IntRange(-1, 1).Draw(t, "hours")) * time.Hour)
						w.history.Waivers = append(w.history.Waivers, report.Waiver{Finding: id, Until: until})
					case 1:
						w.history.Overrides = append(w.history.Overrides, Override{Content: w.head.subject().Content})
					default: // a crash
						failed := []report.Lens{{ID: "x", Status: report.LensFailed}}
						w.history.Reviews = append(w.history.Reviews, &report.Report{Verdict: report.Failed, Lenses: failed})
					}
				},
			})

			// And there is always a way out: fix it all, and review it all.
			for path := range w.head {
				w.head[path] = 9
			}
			w.review(allPaths, allLenses, "", false)
			if g := Decide(w.policy, w.head.subject(), w.history, now); g.Decision != report.Pass {
				t.Fatalf("a whole, clean review does not pass: %+v", g)
			}
		}
	})
}
