package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/state/store"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/gittest"
	"github.com/lensgate/lensgate/internal/testkit/seeded"
	"github.com/lensgate/lensgate/internal/ui/desk"
	"github.com/lensgate/lensgate/internal/ui/page"
	"github.com/lensgate/lensgate/internal/ui/render"
	"github.com/lensgate/lensgate/report"
)

// storeV1 is a store in the first formats. It is never rewritten: a new format gets a
// store of its own beside it. It holds two reviews of storedChange, the first of them
// failed, and then a waiver, a walkthrough, a sign-off, a draft and a read mark.
const storeV1 = "testdata/store-v1"

func storedChange(repo *gittest.Repo) {
	repo.Git("remote", "add", "origin", "https://example.invalid/acme/shop.git")
	repo.Commit(".lensgate.yml", "profile: security\nreview: {mode: separate, sign_off: core}\n")
	repo.Git("checkout", "-q", "-b", "topic")
	repo.Commit("pay.go", "package shop\n\nfunc Pay() {} // BUG correctness high: Nothing is paid\n", "cart.go", "package shop\n\nfunc Close() { Pay() } // BUG security low: Anyone may close\n")
}

func TestAStoreInTheFirstFormatsOpensWhole(t *testing.T) {
	p := newProject(t, byMarks)
	storedChange(p.Repo)
	p.want(exitIncomplete, "gate")
	if err := os.CopyFS(filepath.Join(p.Dir, ".git/lensgate"), os.DirFS(storeV1)); err != nil {
		t.Fatal(err)
	}
	assert.Contains(t, p.want(exitPass, "history").stdout, "FAILED REVIEW", "needs_work", "The caller pays")
	assert.Contains(t, p.want(exitPass, "regions").stdout, "Paying", "owner the shop team, signed off")
	assert.Contains(t, p.want(exitPass, "usage", "--month", "2026-12").stdout, "gpt-4.1")
	p.want(exitPass, "gate")
	r := decode(t, p.want(exitPass, "show", "--format", "json").stdout)
	assert.Equal(t, "findings", len(r.Findings), 2)
	assert.Equal(t, "ledger", ledger(r), "cart.go reviewed, pay.go reviewed")
	assert.Contains(t, p.want(exitPass, "show", "--format", "html").stdout, "Nothing is paid")
	assert.Contains(t, p.want(exitPass, "diff", "--range", "main...HEAD", "--unread", "--format", "json").stdout, `"unread": 1`)
	w, err := app.Open(t.Context(), app.Place{Dir: p.Dir}, p.Env)
	if err != nil {
		t.Fatal(err)
	}
	defer w.Close()
	drafts, err := desk.Open(t.Context(), w, "topic").Drafts(t.Context())
	assert.Contains(t, fmt.Sprint(drafts, err), "agent Who pays? pay.go 3", "<nil>")

	// A further push builds on it.
	p.Commit("notes.txt", "n\n")
	p.run("review", "--range", "main...HEAD")
	next := decode(t, p.want(exitPass, "show", "--format", "json").stdout)
	assert.Equal(t, "the waived finding", next.Findings[0].ID == r.Findings[0].ID && next.Findings[0].Waived, true)
}

func TestAStoreInTheFirstFormatsFollowsARenamedBranch(t *testing.T) {
	p := newProject(t, byMarks)
	storedChange(p.Repo)
	if err := os.CopyFS(filepath.Join(p.Dir, ".git/lensgate"), os.DirFS(storeV1)); err != nil {
		t.Fatal(err)
	}
	p.Git("branch", "-m", "paying")
	assert.Contains(t, p.want(exitPass, "history").stdout, "needs_work", "The caller pays", "topic was renamed to paying")
	assert.Contains(t, p.want(exitPass, "regions").stdout, "owner the shop team, signed off")
	p.want(exitPass, "gate") // The mode is separate, so it would hold with no review.
}

// FuzzStoredRecords puts damaged text in place of the stored record that it is most like.
func FuzzStoredRecords(f *testing.F) {
	keys, _ := store.Disk(storeV1).List(f.Context(), "")
	var records []string
	for _, key := range keys {
		data, _ := fs.ReadFile(os.DirFS(storeV1), key)
		records = append(records, string(data))
	}
	seeded.Corpus(f, records...)
	reports, _ := store.Disk(storeV1).List(f.Context(), "reports/")
	latest := slices.Max(reports) // an earlier one that is damaged is a failed review, which the latest makes good
	repo := gittest.New(f)
	storedChange(repo)
	w, err := app.Open(f.Context(), app.Place{Dir: repo.Dir}, append(repo.Env, "LENSGATE_MODEL=gpt-4.1"))
	if err != nil {
		f.Fatal(err)
	}
	f.Cleanup(w.Close)
	target, _, _ := w.Range(f.Context(), "main...HEAD")

	f.Fuzz(func(t *testing.T, text string) {
		like := slices.MaxFunc(records, func(a, b string) int { return commonEnds(a, text) - commonEnds(b, text) })
		key, ctx := keys[slices.Index(records, like)], t.Context()
		w.Store = overlaid{store.Disk(storeV1), key, []byte(text)}
		e := w.Engine("topic")
		g, err := e.Gate(ctx, target)
		if err == nil && g.Decision == report.Pass && !json.Valid([]byte(text)) && (key == latest || strings.Contains(key, "/events/")) {
			t.Errorf("the gate passes, though %s cannot be read", key)
		}
		_, _ = e.Spend.Usage(ctx, "2026-12")
		if strings.HasPrefix(key, "answers/") {
			if _, err := e.Plan(ctx, app.Job{Target: target}); err != nil {
				t.Errorf("a damaged answer should cost a call and no more: %v", err)
			}
		}
		if r, err := report.Decode([]byte(text)); err == nil {
			var out bytes.Buffer
			for _, format := range []string{"json", "markdown", "sarif", "text"} {
				out.Reset()
				_ = render.Report(&out, r, format, false)
			}
			assert.Lacks(t, out.String(), "\x1b", "\u202e")
			_ = page.Report(io.Discard, r, nil, nil)
		}
	})
}

// commonEnds is how many bytes two texts share at their starts and ends.
func commonEnds(a, b string) (n int) {
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	for i := 1; n < min(len(a), len(b)) && a[len(a)-i] == b[len(b)-i]; i++ {
		n++
	}
	return n
}

// overlaid is a store with one record replaced, which takes no writes.
type overlaid struct {
	store.Store
	key  string
	data []byte
}

func (o overlaid) Get(ctx context.Context, key string) ([]byte, error) {
	if key == o.key {
		return o.data, nil
	}
	return o.Store.Get(ctx, key)
}

func (overlaid) Put(context.Context, string, []byte) error    { return fs.ErrPermission }
func (overlaid) Create(context.Context, string, []byte) error { return fs.ErrPermission }
func (overlaid) Delete(context.Context, string) error         { return fs.ErrPermission }
