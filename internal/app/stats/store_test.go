package stats

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/lensgate/lensgate/internal/state/journal"
	"github.com/lensgate/lensgate/internal/state/store"
	"github.com/lensgate/lensgate/report"
)

// memory is a store that is quick to fill, and counts its reads.
type memory struct {
	mu      sync.Mutex
	records map[string][]byte
	gets    int
	refuse  func(key string) error // may be nil
}

func newMemory() *memory { return &memory{records: map[string][]byte{}} }

func (m *memory) Get(_ context.Context, key string) ([]byte, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.gets++
	if m.refuse != nil && m.refuse(key) != nil {
		return nil, m.refuse(key)
	}
	data, ok := m.records[key]
	if !ok {
		return nil, fs.ErrNotExist
	}
	return data, nil
}

func (m *memory) Put(_ context.Context, key string, data []byte) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.refuse != nil && m.refuse(key) != nil {
		return m.refuse(key)
	}
	m.records[key] = data
	return nil
}

// Create is not atomic, since these tests write from one goroutine.
func (m *memory) Create(ctx context.Context, key string, data []byte) error {
	if m.records[key] != nil {
		return fs.ErrExist
	}
	return m.Put(ctx, key, data)
}

func (m *memory) List(_ context.Context, prefix string) ([]string, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	var keys []string
	for key := range m.records {
		if strings.HasPrefix(key, prefix) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys, nil
}

func (m *memory) Delete(_ context.Context, key string) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.records, key)
	return nil
}

func (m *memory) Locate(key string) string { return key }

var newYear = time.Date(2026, 1, 1, 9, 0, 0, 0, time.UTC)

// A pull writes the records of one pull request.
type pull struct {
	t       testing.TB
	number  int
	journal *journal.Journal
	now     time.Time
	tracked []report.TrackedFinding
	files   []report.File
}

func newPull(t testing.TB, s store.Store, number int, at time.Time) *pull {
	return &pull{t: t, number: number, journal: journal.Open(s, "acme/shop", journal.PullRequest(number)), now: at}
}

func (p *pull) after(d time.Duration) *pull {
	p.now = p.now.Add(d)
	return p
}

func (p *pull) record(e journal.Event) {
	if err := p.journal.Append(p.t.Context(), e); err != nil {
		p.t.Fatal(err)
	}
}

func (p *pull) find(id, lens string, severity report.Severity, file string) *pull {
	f := report.Finding{
		ID: id, Severity: severity, File: file, Title: "Something is wrong in " + file, Lenses: []string{lens},
		Detail:  strings.Repeat("It goes wrong when the input is empty. ", 10),
		Origins: []report.Origin{{Kind: report.FromLens, Name: lens, Severity: severity}},
	}
	history, _ := json.Marshal(map[string]string{"sightings": strings.Repeat(id, 150)})
	p.tracked = append(p.tracked, report.TrackedFinding{Finding: f, Status: report.StatusOpen, History: history})
	return p
}

func (p *pull) edit(id string, change func(*report.TrackedFinding)) *pull {
	change(&p.tracked[slices.IndexFunc(p.tracked, func(t report.TrackedFinding) bool { return t.Finding.ID == id })])
	return p
}

func (p *pull) set(id string, status report.Status) *pull {
	return p.edit(id, func(t *report.TrackedFinding) { t.Status = status })
}

func (p *pull) refute(id string) {
	p.edit(id, func(t *report.TrackedFinding) { t.Finding.Check = &report.Check{Result: report.Refuted} })
}

func (p *pull) waive(id string, until time.Time) *pull {
	p.record(journal.Waived{Waiver: report.Waiver{Finding: id, By: "ann", At: p.now, Until: until}})
	return p.edit(id, func(t *report.TrackedFinding) { t.Finding.Waived = true })
}

func (p *pull) allow() { p.record(journal.Allowed{Stamp: journal.Stamp{At: p.now}}) }

// review stores a review that takes no time, and leaves the findings as they have been set.
func (p *pull) review(usd float64) *report.Report {
	r := &report.Report{
		SchemaVersion: 1, ID: fmt.Sprintf("%s-%06d", p.now.Format("20060102-150405"), p.number), Model: "gpt-4.1", StartedAt: p.now,
		Change: report.Change{Repository: "acme/shop", PullRequest: p.number, Source: "range", Content: p.now.String()},
	}
	outline := *r
	p.record(journal.ReviewStarted{Stamp: journal.Stamp{At: p.now}, ID: r.ID, Review: &outline})
	r.Verdict, r.Gate.Decision, r.Files = report.Clean, report.Pass, p.files
	r.Tracked, r.Usage = append([]report.TrackedFinding{}, p.tracked...), report.Usage{Calls: 1, CostUSD: usd}
	r.Plan = report.Plan{Priced: true, CallTokens: 1000}
	for _, t := range p.tracked {
		if t.Status != report.StatusOpen {
			continue
		}
		r.Findings = append(r.Findings, t.Finding)
		if t.Finding.Holds() {
			r.Verdict, r.Gate.Decision = report.NeedsWork, report.Hold
			r.Gate.Causes = append(r.Gate.Causes, report.Cause{Kind: report.CauseBlocker, Finding: t.Finding.ID})
		}
	}
	if err := p.journal.Save(p.t.Context(), r); err != nil {
		p.t.Fatal(err)
	}
	return r
}

// busyYear returns a store of pull requests with four reviews each, and how many findings met each end.
func busyYear(t testing.TB, reviews int) (*memory, Counts) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(words string) string {
		all := strings.Fields(words)
		return all[min(random.IntN(len(all)), random.IntN(len(all)))]
	}
	all := newMemory()
	var want Counts
	for number := 1; number <= reviews/4; number++ {
		own := newMemory() // which is quick to list
		p := newPull(t, own, number, newYear.Add(time.Duration(random.IntN(350*24))*time.Hour))
		for i := range 12 {
			name := fmt.Sprintf("%s/file%d.go", pick("api web pay db jobs tools"), i)
			p.files = append(p.files, report.File{Path: name, Status: report.FileReviewed, ReadBy: []string{"correctness"}, Digest: name})
		}
		for _, f := range p.files[:random.IntN(7)] {
			severity := report.Severity(pick("medium high low critical"))
			p.find(fmt.Sprintf("%08x", random.Uint32()), pick("correctness security tests performance simplicity"), severity, f.Path)
		}
		p.review(0.05 + random.Float64()/5)
		p.after(time.Duration(random.ExpFloat64()*4*float64(time.Hour)) + time.Minute)
		allowed := random.IntN(2) == 0
		for _, tracked := range p.tracked {
			outcome := Outcome(pick("fixed open waived refuted"))
			switch id := tracked.Finding.ID; {
			case outcome == Fixed:
				p.set(id, report.StatusFixed)
			case outcome == Waived:
				p.waive(id, time.Time{})
			case outcome == Refuted:
				p.refute(id)
			case allowed && tracked.Finding.Blocks():
				outcome = Overridden
			}
			want.add(outcome)
		}
		for range 3 {
			p.after(time.Minute).review(random.Float64() / 20)
		}
		if allowed {
			p.after(time.Minute).allow()
		}
		maps.Copy(all.records, own.records)
	}
	return all, want
}

func count(t testing.TB, s store.Store, o Options) *Result {
	t.Helper()
	inventory, err := journal.ReadInventory(t.Context(), s, "", nil, false)
	if err != nil {
		t.Fatal(err)
	}
	o.Depth = max(o.Depth, 1)
	return Count(inventory, o)
}
