package stories

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/lensgate/lensgate/gate"
	"github.com/lensgate/lensgate/internal/state/journal"
	"github.com/lensgate/lensgate/internal/testkit/seeded"
	"github.com/lensgate/lensgate/lenses"
	"github.com/lensgate/lensgate/pipeline"
	"github.com/lensgate/lensgate/report"
)

// A story is the life of one change.
type story struct {
	work     work
	past     []work
	upstream upstream
	sites    [sites]site

	store   *memoryStore
	renames []journal.Rename
	journal *journal.Journal
	everyID []string
	// reviewed has the work that some review has seen.
	reviewed map[work]bool

	// executions has what a review may choose for pipeline.Request.Together. Some stories mix the two.
	executions []bool

	// byPath is set if the Python files have a policy of their own, at which medium blocks. Everything
	// but an alarm is then reported one step milder, and the same rules must hold.
	byPath bool

	mood     mood
	refuting bool
	words    int
	faults   []string
}

func TestNoBlockerIsLostAndAFixedOneAlwaysClears(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		s := &story{store: &memoryStore{records: map[string][]byte{}}, reviewed: map[work]bool{}}
		s.openJournal()
		s.executions = rapid.SampledFrom([][]bool{{false}, {true}, {false, true}}).Draw(t, "executions")
		s.byPath = rapid.IntRange(0, 2).Draw(t, "policy") == 2
		for n := range sites {
			s.work.spots[n].line = rapid.IntRange(original, broken).Draw(t, "line")
		}
		t.Repeat(map[string]func(*rapid.T){
			"":     s.checkGate,
			"edit": s.edit, "edit again": s.edit, "revert": s.revert, "rebase": s.rebase,
			"review": s.anyReview, "review again": s.anyReview, "review as usual": s.usualReview,
			"decide": s.decide, "upkeep": s.upkeep,
		})

		// There is always a way out: fix it all, in either way, and review it once.
		for n := range sites {
			if rapid.Bool().Draw(t, "by a guard") {
				s.work.guarded[n] = true
			} else {
				s.work.spots[n].line = mended
			}
		}
		s.work.notes = -1
		s.mood, s.refuting = obedient, false
		s.review(t, s.request(s.whole()))
		if g, _ := s.gate(t); g.Decision != report.Pass {
			t.Fatalf("all is fixed and reviewed, and it holds: %q", g.Reasons)
		}
	})
}

func (s *story) head() tree     { return s.work.tree(s.upstream) }
func (s *story) treeID() string { return id(s.head()) }

func (s *story) whole() comparison { return comparison{s.upstream.tree(), s.head()} }

func (s *story) openJournal() {
	renames := slices.Clone(s.renames)
	list := func(context.Context) ([]journal.Rename, error) { return renames, nil }
	s.journal = journal.OpenLocal(s.store, "", journal.Branch(fmt.Sprint("topic", len(renames))), list)
}

func (s *story) edit(t *rapid.T) {
	s.past = append(s.past, s.work)
	for range rapid.IntRange(1, 2).Draw(t, "edits") {
		n := rapid.IntRange(0, sites-1).Draw(t, "site")
		switch rapid.SampledFrom([]string{"line", "line", "neighbour", "guard", "guard", "rename", "padding", "notes"}).Draw(t, "what") {
		case "line":
			s.work.spots[n].line = rapid.IntRange(original, mended).Draw(t, "version")
		case "neighbour":
			s.work.spots[n].neighbour ^= 1
		case "guard":
			s.work.guarded[n] = !s.work.guarded[n]
		case "rename":
			s.work.renamed[n/2] = !s.work.renamed[n/2]
		case "padding":
			s.work.padding = (s.work.padding + 1) % 3
		default:
			s.work.notes++
		}
	}
}

func (s *story) revert(t *rapid.T) {
	if len(s.past) > 0 {
		back := s.past[len(s.past)-rapid.IntRange(1, min(len(s.past), 3)).Draw(t, "steps")]
		s.past, s.work = append(s.past, s.work), back
	}
}

func (s *story) rebase(t *rapid.T) {
	if rapid.Bool().Draw(t, "the library") {
		s.upstream.library++
	} else {
		s.upstream.padding = (s.upstream.padding + 1) % 3
	}
}

func (s *story) request(c comparison) pipeline.Request {
	req := pipeline.Request{
		ID: journal.NewID(), Source: c, Change: report.Change{Source: "range"}, Memory: s.journal, SecondCheck: true,
		Rules:  minorRule{report.Medium},
		Lenses: []lenses.Lens{{ID: "main", Brief: "Find defects."}, {ID: "other", Brief: "Make remarks."}},
		Model:  pipeline.ModelInfo{Name: "scripted", Window: 100_000, AnswerTokens: 20_000},
		Budget: pipeline.Budget{CallTokens: 49_152},
		Policy: gate.Policy{Mode: gate.LowHigh, Lenses: []string{"main", "other"}},
	}
	if s.byPath {
		isPython := func(file string) bool { return strings.HasSuffix(file, ".py") }
		req.Policy.Paths = []gate.PathPolicy{{Name: "*.py", Covers: isPython, Lenses: req.Policy.Lenses, BlockAt: report.Medium}}
		req.Policy.Lenses, req.LensesByPath, req.Rules = []string{"other"}, true, minorRule{report.Low}
	}
	return req
}

// blocking is the least severity that holds at a site.
func (s *story) blocking() report.Severity {
	if s.byPath {
		return report.Medium
	}
	return report.High
}

// usualReview is a whole one, of which it can be said what must pass.
func (s *story) usualReview(t *rapid.T) {
	s.mood, s.refuting = rapid.SampledFrom([]mood{obedient, silent}).Draw(t, "mood"), false
	req := s.request(s.whole())
	req.Fresh = rapid.Bool().Draw(t, "fresh")
	isNew := !s.reviewed[s.work]
	s.review(t, req)
	_, held := s.gate(t)
	for n, site := range s.sites {
		asked := s.mood == obedient && (isNew || req.Fresh)
		switch at := s.work.spots[n]; {
		case len(held[n]) == 0:
		case !at.isBroken() && (asked || len(site.waivers) == 0):
			t.Fatalf("site %d is mended, and still holds: %+v", n, held[n])
		case s.work.guarded[n] && asked:
			t.Fatalf("site %d is fixed in another file, and still holds: %+v", n, held[n])
		case len(site.waivers) == 1 && site.waived(at, false) && !site.varied && len(site.refutations) == 0:
			t.Fatalf("site %d is waived, and still holds: %+v", n, held[n])
		case len(held[n]) > 1 && !site.mayBeTwoFindings():
			t.Fatalf("site %d has more than one finding: %+v", n, held[n])
		}
	}
}

func (s *story) anyReview(t *rapid.T) {
	s.mood = rapid.SampledFrom(moods).Draw(t, "mood")
	s.refuting = rapid.IntRange(0, 4).Draw(t, "refuting") == 4
	req := s.request(s.whole())
	req.Fresh = rapid.Bool().Draw(t, "fresh")
	switch rapid.SampledFrom([]string{"whole", "whole", "one file", "one lens", "no model", "the last edit"}).Draw(t, "scope") {
	case "one file":
		req.Paths = []string{rapid.SampledFrom([]string{s.work.fileOf(0), s.work.fileOf(2), "notes.txt"}).Draw(t, "path")}
	case "one lens":
		req.Lenses, req.LensesByPath = req.Lenses[1:], false
	case "no model":
		req.Lenses = nil
	case "the last edit":
		if len(s.past) > 0 {
			req.Source, req.Change.Source = comparison{s.past[len(s.past)-1].tree(s.upstream), s.head()}, "staged"
		}
	}
	s.review(t, req)
}

func must(t *rapid.T, err error) {
	if err != nil {
		t.Fatal(err)
	}
}

func (s *story) review(t *rapid.T, req pipeline.Request) {
	ctx := t.Context()
	lease, err := s.journal.Acquire(ctx, journal.ReviewStarted{ID: req.ID, Review: &report.Report{ID: req.ID}})
	must(t, err)
	defer lease.Release()
	req.History, req.Together = lease.State.History, rapid.SampledFrom(s.executions).Draw(t, "together")
	plan, err := pipeline.NewPlan(ctx, req)
	must(t, err)
	if plan.Empty() {
		must(t, s.journal.Append(ctx, journal.Withdrawn{ID: req.ID}))
		return
	}
	for n := range s.sites {
		if !req.Fresh {
			s.sites[n].reuse(s.work.spots[n], s.treeID())
		}
	}
	r, err := plan.Run(ctx, s, s.journal)
	must(t, err)
	s.reviewed[s.work] = true
	for _, f := range r.Findings {
		if !slices.Contains(s.everyID, f.ID) {
			s.everyID = append(s.everyID, f.ID)
		}
	}
	if n := r.Tally; len(s.faults) > 0 || n.Merged < 0 {
		t.Fatalf("%q, with the tally %+v", s.faults, n)
	}
	if req.Change.Source == "range" { // its own decision must be as sound as a later one
		s.requireHolds(t, heldBy(r.Gate, r.Tracked))
	}
}

type findings []report.Finding

func (all findings) String() (text string) {
	for _, f := range all {
		blockedBy := slices.DeleteFunc(slices.Clone(f.Origins), func(o report.Origin) bool { return !o.Severity.Reaches(f.BlockAt) })
		text += fmt.Sprintf("[%s %s %s:%d %q %v]", f.ID, f.Severity, f.File, f.LineStart, f.Title, blockedBy)
	}
	return text
}

var evidenceSite = regexp.MustCompile(`\d`)

// heldBy returns, for each site, the findings for which a gate holds.
func heldBy(g report.Gate, tracked []report.TrackedFinding) (held [sites]findings) {
	for _, t := range tracked {
		if slices.ContainsFunc(g.Causes, func(c report.Cause) bool { return c.Finding == t.Finding.ID }) {
			n := number(evidenceSite.FindString(t.Finding.Evidence))
			held[n] = append(held[n], t.Finding)
		}
	}
	return held
}

func (s *story) gate(t *rapid.T) (report.Gate, [sites]findings) {
	state, err := s.journal.Load(t.Context())
	must(t, err)
	req := s.request(s.whole())
	req.History, req.Lenses = state.History, nil
	subject, err := pipeline.Subject(t.Context(), req)
	must(t, err)
	g := gate.Decide(req.Policy, subject, state.History, time.Now())
	return g, heldBy(g, subject.Tracked)
}

func (s *story) checkGate(t *rapid.T) {
	_, held := s.gate(t)
	s.requireHolds(t, held)
}

func (s *story) requireHolds(t *rapid.T, held [sites]findings) {
	for n := range s.sites {
		// A file that is as in the base is no part of the change.
		file := s.work.fileOf(n)
		inChange := s.head()[file] != s.upstream.tree()[file]
		if inChange && len(held[n]) == 0 && s.sites[n].mustHold(s.work, n, s.treeID(), s.checkWouldRead(n)) {
			t.Fatalf("the blocker of site %d is lost", n)
		}
	}
}

// decide waives all that holds for one site, or lets its waivers expire.
func (s *story) decide(t *rapid.T) {
	n := rapid.IntRange(0, sites-1).Draw(t, "site")
	site, ctx := &s.sites[n], t.Context()
	if rapid.IntRange(0, 2).Draw(t, "expire") == 2 {
		state, err := s.journal.Load(ctx)
		must(t, err)
		for _, w := range state.Waivers {
			if w.Reason == fmt.Sprint(n) {
				w.Until = time.Now().Add(-time.Hour)
				must(t, s.journal.Append(ctx, journal.Waived{Waiver: w}))
			}
		}
		for i := range site.waivers {
			site.waivers[i].expired = true
		}
		return
	}
	_, held := s.gate(t)
	if !slices.ContainsFunc(site.claims, func(c *claim) bool { return c.spot == s.work.spots[n] }) {
		return
	}
	for _, f := range held[n] {
		w := report.Waiver{Finding: f.ID, Title: f.Title, File: f.File, Anchor: f.Anchor, Severity: f.Severity, Reason: fmt.Sprint(n)}
		must(t, s.journal.Append(ctx, journal.Waived{Waiver: w}))
		site.waivers = append(site.waivers, waiver{spot: s.work.spots[n], critical: f.Severity == report.Critical})
		// A finding whose own lines are gone is waived only for its file as it is.
		site.varied = site.varied || f.Anchor.Lines == 0
	}
	if _, held = s.gate(t); len(held[n]) > 0 {
		t.Fatalf("site %d has just been waived, and still holds: %+v", n, held[n])
	}
}

// upkeep does something that must change no decision.
func (s *story) upkeep(t *rapid.T) {
	ctx, later := t.Context(), time.Now().Add(time.Hour)
	before, heldBefore := s.gate(t)
	switch rapid.SampledFrom([]string{"prune", "lose the cache", "rename the branch"}).Draw(t, "upkeep") {
	case "prune":
		_, err := journal.Prune(ctx, []*journal.Journal{s.journal}, later, false)
		must(t, err)
	case "lose the cache":
		_, err := journal.PruneAnswers(ctx, s.store, later, false)
		must(t, err)
	default:
		n := len(s.renames)
		s.renames = append(s.renames, journal.Rename{ID: fmt.Sprint(n), From: fmt.Sprint("topic", n), To: fmt.Sprint("topic", n+1), At: time.Now()})
	}
	s.openJournal()
	after, held := s.gate(t)
	if after.Decision != before.Decision || after.Incomplete != before.Incomplete || fmt.Sprint(held) != fmt.Sprint(heldBefore) {
		t.Fatalf("the decision was %+v for %v, and is now %+v for %v", before, heldBefore, after, held)
	}
}
