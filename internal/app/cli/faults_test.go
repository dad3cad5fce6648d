package cli

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/state/journal"
	"github.com/lensgate/lensgate/internal/state/store"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/modeltest"
	"github.com/lensgate/lensgate/internal/testkit/storetest"
	"github.com/lensgate/lensgate/report"
)

// The change passed once, and has since gained a blocker.
func TestAFaultAtAnyStoreCallLosesNoReportAndPassesNothing(t *testing.T) {
	for name, fault := range storetest.Faults() {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, byMarks)
			p.Commit(".lensgate.yml", "profile: quick\n")
			p.Git("checkout", "-q", "-b", "topic")
			p.Commit("a.txt", "fine\n")
			clean := filepath.Join(t.TempDir(), "store")
			p.push(exitPass, "--range", "main...HEAD", "--store", clean)
			p.Commit("b.txt", "x // BUG correctness high: Broken\n")

			for at := 0; ; at++ {
				dir := filepath.Join(t.TempDir(), "store")
				if err := os.CopyFS(dir, os.DirFS(clean)); err != nil {
					t.Fatal(err)
				}
				s := storetest.InjectFault(store.Disk(dir), fault, at)
				p.reviewAndAsk(fmt.Sprint("at call ", at), s)
				if o := p.run("gate", "--store", dir); o.exit == exitPass {
					t.Errorf("at call %d: the gate passes once the store is well:\n%s", at, o.stdout)
				}
				if !s.Reached() {
					assert.Equal(t, "there were calls to spoil", at > 10, true)
					return
				}
			}
		})
	}
}

// reviewAndAsk reviews the branch and asks the gate, over a store that may fail.
func (p *project) reviewAndAsk(when string, s *storetest.Faulty) {
	ctx, before := p.t.Context(), len(p.server.Readings())
	w, err := app.Open(ctx, app.Place{Dir: p.Dir, Store: p.t.TempDir()}, p.Env)
	if err != nil {
		p.t.Fatal(err)
	}
	defer w.Close()
	w.Store = s
	target, _, _ := w.Range(ctx, "main...HEAD")
	r, err := w.Engine("topic").Review(ctx, app.Job{Target: target})
	switch {
	case r == nil && (err == nil || len(p.server.Readings()) > before):
		p.t.Errorf("%s: no report, after %d calls to the model: %v", when, len(p.server.Readings())-before, err)
	case r != nil && (r.Gate.Decision == report.Pass || len(r.Blockers()) != 1):
		p.t.Errorf("%s: %d blockers, and the gate says %s", when, len(r.Blockers()), r.Gate.Decision)
	case err == nil:
		if _, err := journal.Find(ctx, s.Store, r.ID); err != nil {
			p.t.Errorf("%s: the report is said to be stored: %v", when, err)
		}
	}
	if g, err := w.Engine("topic").Gate(ctx, target); err == nil && g.Decision == report.Pass {
		p.t.Errorf("%s: the gate passes", when)
	}
}

func TestAFaultAtAnyModelCallLosesNoReportAndPassesNothing(t *testing.T) {
	var since atomic.Int64
	p := newProject(t, func(c *modeltest.Call) {
		if since.Add(1) == 1 {
			c.Fail(http.StatusForbidden, "", "injected fault")
			return
		}
		byMarks(c)
	})
	p.Commit(".lensgate.yml", "profile: security\nbudget: {call_tokens: 4000}\n")
	p.Write("a.txt", code("a", 150)+"x // BUG correctness high: Broken\n", "b.txt", code("b", 150))
	p.Stage()
	for at := int64(0); ; at++ {
		since.Store(-at)
		dir := t.TempDir()
		o := p.run("review", "--staged", "--store", dir, "--format", "json")
		if _, err := journal.Find(t.Context(), store.Disk(dir), decode(t, o.stdout).ID); err != nil || o.exit != exitHeld && o.exit != exitIncomplete {
			t.Errorf("at call %d: exit %d, %v", at, o.exit, err)
		}
		if since.Load() <= 0 {
			assert.Equal(t, "calls: two lenses on two batches, synthesis and a second check", at, 6)
			return
		}
	}
}
