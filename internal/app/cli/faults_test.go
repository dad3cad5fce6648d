package cli

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/state/journal"
	"github.com/lensgate/lensgate/internal/state/store"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/modeltest"
	"github.com/lensgate/lensgate/report"
)

// A fault carries out, or spoils, one call. since counts from the call at which it sets in.
type fault func(since int64, writes bool, call func() error) error

var errInjected = errors.New("injected fault")

var storeFaults = map[string]fault{
	"one call fails": func(since int64, _ bool, call func() error) error {
		if since == 0 {
			return errInjected
		}
		return call()
	},
	"one answer is lost": func(since int64, _ bool, call func() error) error {
		if err := call(); since != 0 {
			return err
		}
		return errInjected
	},
	"the disk fills": func(since int64, writes bool, call func() error) error {
		if since >= 0 && writes {
			return syscall.ENOSPC
		}
		return call()
	},
	"the store goes away": func(since int64, _ bool, call func() error) error {
		if since >= 0 {
			return errInjected
		}
		return call()
	},
}

type faultyStore struct {
	store.Store
	fault fault
	since atomic.Int64
}

func (s *faultyStore) do(writes bool, call func() error) error {
	return s.fault(s.since.Add(1)-1, writes, call)
}

func (s *faultyStore) Get(ctx context.Context, key string) (data []byte, err error) {
	if err := s.do(false, func() error { data, err = s.Store.Get(ctx, key); return err }); err != nil {
		return nil, err
	}
	return data, nil
}

func (s *faultyStore) List(ctx context.Context, prefix string) (keys []string, err error) {
	if err := s.do(false, func() error { keys, err = s.Store.List(ctx, prefix); return err }); err != nil {
		return nil, err
	}
	return keys, nil
}

func (s *faultyStore) Put(ctx context.Context, key string, data []byte) error {
	return s.do(true, func() error { return s.Store.Put(ctx, key, data) })
}

func (s *faultyStore) Create(ctx context.Context, key string, data []byte) error {
	return s.do(true, func() error { return s.Store.Create(ctx, key, data) })
}

func (s *faultyStore) Delete(ctx context.Context, key string) error {
	return s.do(false, func() error { return s.Store.Delete(ctx, key) })
}

// The change passed once, and has since gained a blocker.
func TestAFaultAtAnyStoreCallLosesNoReportAndPassesNothing(t *testing.T) {
	for name, fault := range storeFaults {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, byMarks)
			p.Commit(".lensgate.yml", "profile: quick\n")
			p.Git("checkout", "-q", "-b", "topic")
			p.Commit("a.txt", "fine\n")
			clean := filepath.Join(t.TempDir(), "store")
			p.push(exitPass, "--range", "main...HEAD", "--store", clean)
			p.Commit("b.txt", "x // BUG correctness high: Broken\n")

			for at := int64(0); ; at++ {
				dir := filepath.Join(t.TempDir(), "store")
				if err := os.CopyFS(dir, os.DirFS(clean)); err != nil {
					t.Fatal(err)
				}
				s := &faultyStore{Store: store.Disk(dir), fault: fault}
				s.since.Store(-at)
				p.reviewAndAsk(fmt.Sprint("at call ", at), s)
				if o := p.run("gate", "--store", dir); o.exit == exitPass {
					t.Errorf("at call %d: the gate passes once the store is well:\n%s", at, o.stdout)
				}
				if s.since.Load() <= 0 {
					assert.Equal(t, "there were calls to spoil", at > 10, true)
					return
				}
			}
		})
	}
}

// reviewAndAsk reviews the branch and asks the gate, over a store that may fail.
func (p *project) reviewAndAsk(when string, s *faultyStore) {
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
