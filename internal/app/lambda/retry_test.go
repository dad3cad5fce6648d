//go:build linux

package lambda

import (
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/lensgate/lensgate/internal/state/journal"
	"github.com/lensgate/lensgate/internal/state/store"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/githubtest"
	"github.com/lensgate/lensgate/internal/testkit/gittest"
	"github.com/lensgate/lensgate/internal/testkit/modeltest"
	"github.com/lensgate/lensgate/internal/testkit/storetest"
	"github.com/lensgate/lensgate/report"
)

const (
	queuedJob = "queued-job"
	cleanDiff = "--- a/a.txt\n+++ b/a.txt\n@@ -1 +1 @@\n-x\n+y\n"
)

// A worker takes one queued request, in this process and over a store on disk.
type worker struct {
	t     *testing.T
	model *modeltest.Server
	env   []string
}

func newWorker(t *testing.T) *worker {
	w := &worker{t: t, model: modeltest.Start(byMarks)}
	t.Cleanup(w.model.Close)
	w.env = []string{
		"OPENAI_API_KEY=" + apiKey, "OPENAI_BASE_URL=" + w.model.URL + "/v1",
		"LENSGATE_MODEL=gpt-4.1", "LENSGATE_DAILY_CAP=100",
	}
	return w
}

func (w *worker) over(s store.Store) *invocation {
	return &invocation{env: w.env, scratch: w.t.TempDir(), out: io.Discard, log: slog.New(slog.DiscardHandler), store: s}
}

// queue returns a new store that holds a request, and a patch that it may name.
func (w *worker) queue(req request) store.Disk {
	disk := store.Disk(w.t.TempDir())
	assert.Equal(w.t, "error", w.over(disk).putJSON(w.t.Context(), requestKey(queuedJob), req), nil)
	assert.Equal(w.t, "error", disk.Put(w.t.Context(), "patches/p.diff", []byte(cleanDiff)), nil)
	return disk
}

// deliver returns an error if the message is to come back.
func (w *worker) deliver(s store.Store, received int) error {
	body, _ := json.Marshal(message{Version: messageVersion, Job: queuedJob})
	return w.over(s).processMessage(w.t.Context(), string(body), received)
}

// expireLeases dates every event back, as if the lease had run out before the retry.
func (w *worker) expireLeases(disk store.Disk) {
	keys, _ := disk.List(w.t.Context(), "changes/")
	for _, key := range keys {
		data, _ := disk.Get(w.t.Context(), key)
		_ = disk.Put(w.t.Context(), key, regexp.MustCompile(`"at":"\d{4}`).ReplaceAll(data, []byte(`"at":"2000`)))
	}
}

// spoilEachCall serves a request for a clean change with a fault at each store call in turn.
func (w *worker) spoilEachCall(req request, faultName string, done func(when string)) {
	t, ctx := w.t, w.t.Context()
	// While a store takes no write, neither an answer nor the end of a lease can be recorded.
	lasting := !strings.HasPrefix(faultName, "one ")
	retries := 0
	for at := 0; ; at++ {
		when, disk, calls := fmt.Sprintf("%s at call %d", faultName, at), w.queue(req), len(w.model.Calls())
		faulty := storetest.InjectFault(disk, storetest.Faults()[faultName], at)
		if w.deliver(faulty, 1) != nil {
			retries++
			if lasting {
				w.expireLeases(disk)
			}
			assert.Equal(t, when+": the retry", w.deliver(disk, 2), nil)
		}
		a, err := w.over(disk).jobStatus(ctx, queuedJob)
		assert.Equal(t, when, fmt.Sprintln(a.Status, a.Verdict, a.Gate.Decision, a.Error, err), "done clean pass  <nil>\n")
		_, err = journal.Find(ctx, disk, a.ID)
		assert.Equal(t, when+": the stored report", err, nil)
		if !lasting {
			assert.Equal(t, when+": calls to the model", len(w.model.Calls())-calls, 5)
			assert.Equal(t, when+": verdicts", verdicts(t, disk), "[clean]")
		}
		done(when)
		if !faulty.Reached() {
			assert.Equal(t, "there were retries", retries > 5, true)
			return
		}
	}
}

func verdicts(t *testing.T, s store.Store) string {
	journals, err := journal.AllInStore(t.Context(), s, "", nil)
	if err != nil || len(journals) != 1 {
		t.Fatalf("%d changes, %v", len(journals), err)
	}
	state, err := journals[0].Load(t.Context())
	if err != nil || state.Holder != nil {
		t.Fatalf("%+v, %v", state, err)
	}
	var all []report.Verdict
	for _, r := range state.Reviews {
		all = append(all, r.Verdict)
	}
	return fmt.Sprint(all)
}

func TestAFaultAtAnyStoreCallOfAPatchIsRetried(t *testing.T) {
	for name := range storetest.Faults() {
		t.Run(name, func(t *testing.T) {
			w := newWorker(t)
			w.spoilEachCall(request{Patch: "patches/p.diff"}, name, func(string) {})
		})
	}
}

func TestAFaultAtAnyStoreCallOfAPullRequestIsRetried(t *testing.T) {
	for _, name := range []string{"one call fails", "the store goes away"} {
		t.Run(name, func(t *testing.T) {
			f := &fleet{Server: githubtest.Start(t), t: t, authors: map[string]*gittest.Repo{}}
			f.repository(shop, "")
			f.propose(shop, 7, "a.txt", "fine\n")
			w := newWorker(t)
			w.env = append(w.env, "GITHUB_API_URL="+f.URL+"/api/v3", "GITHUB_TOKEN="+githubtest.Token)
			w.spoilEachCall(request{Repository: shop, PullRequest: 7}, name, func(when string) {
				assert.Equal(t, when+": the check", fmt.Sprint(f.LastCheck()["conclusion"]), "success")
				f.Edit(func() { f.Checks = nil })
			})
		})
	}
}

func TestARefusalIsNotRetried(t *testing.T) {
	for want, req := range map[string]request{
		"no such file":           {Patch: "patches/none.diff"},
		"not a patch":            {Patch: "no\npatch\n"},
		"usage --repair":         {Patch: cleanDiff},
		`unknown lens "speling"`: {Patch: cleanDiff, Lenses: []string{"speling"}},
	} {
		w := newWorker(t)
		disk := w.queue(req)
		_ = disk.Put(t.Context(), "spend/"+time.Now().UTC().Format("2006-01")+"/000000001.json", nil)
		assert.Equal(t, "error", w.deliver(disk, 1), nil)
		a, _ := w.over(disk).jobStatus(t.Context(), queuedJob)
		assert.Contains(t, a.Status+": "+a.Error, "refused: ", want)
		assert.Equal(t, "calls", len(w.model.Calls()), 0)
	}
}
