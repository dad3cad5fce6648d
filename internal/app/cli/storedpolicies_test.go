package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/forge"
	"github.com/lensgate/lensgate/internal/state/journal"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/modeltest"
	"github.com/lensgate/lensgate/internal/ui/desk"
	"github.com/lensgate/lensgate/report"
)

// storyPolicies is a store that is never rewritten. The branch topic had a blocker in fixed.go, which
// was fixed. Its reports were pruned, it was renamed to paying, and it was reviewed with a linter's
// results as policyBranch leaves it. The store also has repaired accounts, the summary of `stats`,
// an explanation and the claim to another, and a reader's drafts, review draft and read mark.
const storyPolicies = "testdata/story-policies"

const (
	policyConfig = "lenses: [correctness]\nreview: {mode: separate}\npolicies: [{paths: [\"pay/**\"], block_at: medium}]\n"
	payBefore    = "open()\naudit()\nclose()\n"
	payAfter     = "open()\ncharge() // BUG correctness medium: Charged twice\nreceipt()\nclose()\n"
)

// policyBranch has a medium finding that its policy makes a blocker, one that stays minor, and a linter's error.
func policyBranch(p *project, branch string) {
	p.FixDates()
	p.Commit(".lensgate.yml", policyConfig, "pay/a.go", payBefore)
	p.Git("checkout", "-q", "-b", branch)
	p.Commit("pay/a.go", payAfter, "lib/b.go", "count() // BUG correctness medium: Off by one\n", "linted.go", "remove()\n")
}

// restoredPolicyStory has no rename in its reflog, so only the stored event leads to the earlier history.
// Its model finds nothing, so only a stored finding can hold the gate.
func restoredPolicyStory(t *testing.T) *project {
	p := newProject(t, func(c *modeltest.Call) { c.Reply(modeltest.ByMarks(c.Lens, "")) })
	policyBranch(p, "paying")
	if err := os.CopyFS(filepath.Join(p.Dir, ".git/lensgate"), os.DirFS(storyPolicies)); err != nil {
		t.Fatal(err)
	}
	return p
}

// openPayingDesk returns the reader's desk, and the change as it is now.
func openPayingDesk(p *project) (*desk.Desk, *desk.Snapshot) {
	ctx := p.t.Context()
	w, err := app.Open(ctx, app.Place{Dir: p.Dir}, p.Env)
	if err != nil {
		p.t.Fatal(err)
	}
	p.t.Cleanup(w.Close)
	target, _, err := w.Range(ctx, "main...HEAD")
	if err != nil {
		p.t.Fatal(err)
	}
	d := desk.Open(ctx, w, "paying")
	snapshot, err := d.Scoped(ctx, target, "", nil)
	if err != nil {
		p.t.Fatal(err)
	}
	return d, snapshot
}

func filesThatHold(r *report.Report) string {
	var files []string
	for _, f := range r.Findings {
		if f.Holds() {
			files = append(files, f.File)
		}
	}
	slices.Sort(files)
	return fmt.Sprint(files)
}

func TestStoredBlockersOfAPolicyAndALinterHoldUntilEachIsCleared(t *testing.T) {
	p := restoredPolicyStory(t)
	gate := p.want(exitHeld, "gate").stdout
	assert.Contains(t, gate, "Charged twice", "errcheck: Unchecked")
	assert.Lacks(t, gate, "Off by one")
	assert.Equal(t, "read again", filesThatHold(p.review(exitHeld, "--range", "main...HEAD")), "[linted.go pay/a.go]")

	p.Commit("pay/a.go", "open()\nchargeOnce()\nreceipt()\nclose()\n", "linted.go", "check(it)\n")
	assert.Equal(t, "fixed, and not linted again", filesThatHold(p.push(exitHeld, "--range", "main...HEAD")), "[linted.go]")

	results := filepath.Join(t.TempDir(), "vet.sarif")
	clean := `{"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "vet"}}, "results": []}]}`
	if err := os.WriteFile(results, []byte(clean), 0o666); err != nil {
		t.Fatal(err)
	}
	p.push(exitPass, "--range", "main...HEAD", "--import-sarif", results)
}

func TestAStoredRenameAndPruneKeepTheHistoryAndTheFigures(t *testing.T) {
	p := restoredPolicyStory(t)
	assert.Contains(t, p.want(exitPass, "history").stdout, "topic was renamed to paying")

	summarised := p.want(exitPass, "stats", "--format", "json").stdout
	var stats struct {
		Changes int
		Total   struct{ Reviews, Findings, Fixed int }
	}
	if err := json.Unmarshal([]byte(summarised), &stats); err != nil {
		t.Fatal(err)
	}
	assert.Equal(t, "changes, reviews, findings and fixes", fmt.Sprint(stats), "{1 {3 4 1}}")
	assert.Equal(t, "without the summary", p.want(exitPass, "stats", "--format", "json", "--fresh").stdout, summarised)

	assert.Contains(t, p.want(exitPass, "usage", "--month", "2026-12").stdout, "gpt-4.1")
	assert.Contains(t, p.want(exitPass, "usage", "--month", "2026-12", "--repair").stdout, "need no repair")
}

func TestStoredDraftsFollowTheirLines(t *testing.T) {
	p := restoredPolicyStory(t)
	assert.Contains(t, p.want(exitPass, "diff", "--range", "main...HEAD", "--unread", "--format", "json").stdout, `"unread": 2`)

	p.Commit("pay/a.go", "lock()\nlog()\n"+payAfter)
	d, snapshot := openPayingDesk(p)
	box, err := d.Outbox(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	places := map[string]string{}
	for _, out := range box.Drafts {
		span, _ := snapshot.Locate(out.Draft)
		places[out.Body] = desk.NameLines(span, out.Old)
	}
	assert.Equal(t, "drafts", fmt.Sprint(places), "map[Swap these.:lines 4-5 Why did this go?:old line 2]")
	assert.Equal(t, "the review's summary", box.Cover.Summary, "Two things to settle.")
	assert.Equal(t, "the review's verdict", box.Cover.Kind, forge.RequestingChanges)
}

func TestAStoredExplanationIsNotPaidForAgain(t *testing.T) {
	p := restoredPolicyStory(t)
	d, snapshot := openPayingDesk(p)
	explainer := app.Explainer{Engine: d.Engine(), Job: app.Job{Target: snapshot.Target}, Content: "stored"}
	assert.Equal(t, "the summary", explainer.Summary(t.Context(), "Pay", journal.Explanation{}).Text, "A scripted explanation.")
	assert.Equal(t, "calls", len(p.server.Calls()), 0)

	// The stored claim began when a synctest clock does, and its process never finished.
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		_, made := explainer.Engine.Journal.AwaitExplanation(t.Context(), "abandoned")
		assert.Equal(t, "the claimed one was made", made, false)
		assert.Equal(t, "the wait for it", time.Since(began).Round(time.Minute), journal.ExplanationTime)
	})
}
