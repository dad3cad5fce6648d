package journal

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lensgate/lensgate/internal/state/store"
	"github.com/lensgate/lensgate/report"
)

func started(id string) ReviewStarted {
	return ReviewStarted{ID: id, Review: &report.Report{ID: id}}
}

func clean(id string) *report.Report {
	return &report.Report{SchemaVersion: report.SchemaVersion, ID: id, Verdict: report.Clean}
}

func TestALeaseLastsAsLongAsItsHeartbeat(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		j, ctx := Open(store.Disk(t.TempDir()), "", "topic"), t.Context()
		first, err := j.Acquire(ctx, started("first"))
		if err != nil {
			t.Fatal(err)
		}
		time.Sleep(3 * leaseTimeout)
		if _, err := j.Acquire(ctx, started("second")); !errors.Is(err, ErrBusy) {
			t.Fatalf("while the first beats: %v", err)
		}

		first.Release() // the process lives, but is heard from no more
		second, err := j.Acquire(ctx, started("second"))
		if err != nil {
			t.Fatal(err)
		}
		defer second.Release()
		if r := second.State.Latest(); r.ID != "first" || r.Verdict != report.Failed {
			t.Errorf("the first is %+v", r)
		}
		if err := j.Save(ctx, clean("first")); !errors.Is(err, fs.ErrExist) {
			t.Errorf("the first woke up and stored a pass: %v", err)
		}
	})
}

func TestRacingEventsAreAllKept(t *testing.T) {
	j := Open(store.Disk(t.TempDir()), "owner/name", "topic")
	var wg sync.WaitGroup
	for i := range 20 {
		wg.Go(func() {
			if err := j.Append(t.Context(), Waived{Waiver: report.Waiver{Finding: fmt.Sprint(i)}}); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	if state, err := j.Load(t.Context()); err != nil || len(state.Waivers) != 20 {
		t.Errorf("%+v, %v", state, err)
	}
}

func TestADamagedRecordIsNeverAPass(t *testing.T) {
	s, ctx := store.Disk(t.TempDir()), t.Context()
	j := Open(s, "", "topic")
	if err := errors.Join(j.Append(ctx, started("r")), s.Put(ctx, ReportKey("r"), []byte(`{"verdict": "cle`))); err != nil {
		t.Fatal(err)
	}
	if state, err := j.Load(ctx); err != nil || state.Latest().Verdict != report.Failed {
		t.Errorf("%+v, %v", state, err)
	}
	for text, want := range map[string]string{
		"{}":                                 "00000002.json",
		`{"version": 2, "at": 5}`:            "upgrade lensgate",
		`{"version": 1, "kind": "unwaived"}`: `"unwaived", which this lensgate does not know; upgrade lensgate`,
	} {
		if err := s.Put(ctx, eventKey(j.prefix, 2), []byte(text)); err != nil {
			t.Fatal(err)
		}
		if _, err := j.Load(ctx); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestNamesThatDifferOnlyInCaseOrPunctuationHaveDifferentKeys(t *testing.T) {
	keys := map[string]bool{}
	for _, name := range []string{"feat/x", "feat-x", "Feat/X", "../feat/x"} {
		keys[strings.ToLower(Open(nil, "", name).prefix)] = true
	}
	if len(keys) != 4 {
		t.Errorf("%v", keys)
	}
}
