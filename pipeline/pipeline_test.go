package pipeline

import (
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"github.com/lensgate/lensgate/batching"
	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/review/calls"
	"github.com/lensgate/lensgate/internal/testkit/modeltest"
	"github.com/lensgate/lensgate/internal/testkit/seeded"
	"github.com/lensgate/lensgate/lenses"
	"github.com/lensgate/lensgate/report"
)

type patch struct {
	text string
	base diff.Tree
}

func (p patch) Collect(_ context.Context, visit func(diff.Tree, *diff.File) error) (*diff.Change, error) {
	files, err := diff.Parse(strings.NewReader(p.text), func(f *diff.File) error { return visit(p.base, f) })
	return &diff.Change{Files: files, Base: p.base}, err
}

func added(path string, lines ...string) string {
	return fmt.Sprintf("--- /dev/null\n+++ b/%s\n@@ -0,0 +1,%d @@\n+%s\n", path, len(lines), strings.Join(lines, "\n+"))
}

type noRules struct{}

func (noRules) Check(context.Context, []*diff.File) ([]report.Finding, []string, error) {
	return nil, nil, nil
}
func (noRules) Secrets(string) []string { return nil }

type modelFunc func(context.Context, Call) (Response, error)

func (f modelFunc) Complete(ctx context.Context, call Call) (Response, error) { return f(ctx, call) }

type storeFunc func(*report.Report) error

func (f storeFunc) Save(_ context.Context, r *report.Report) error { return f(r) }

func request(text string) Request {
	return Request{
		Source: patch{text: text}, Rules: noRules{}, Lenses: lenses.Builtin()[:1],
		Model:  ModelInfo{Name: "m", Window: 100_000, AnswerTokens: 500, Price: &batching.Price{Input: 2, Output: 8}},
		Budget: Budget{CallTokens: 49_152, ContextTokens: 1000},
	}
}

type fataler interface{ Fatal(...any) }

func review(t fataler, req Request, model modelFunc) *report.Report {
	plan, err := NewPlan(context.Background(), req)
	if err != nil {
		t.Fatal(err)
	}
	r, err := plan.Run(context.Background(), model, storeFunc(func(*report.Report) error { return nil }))
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// drawRequest gives a change of readable and skipped files, and those to be read.
func drawRequest(t *rapid.T) (req Request, readable []string, total int) {
	var text strings.Builder
	sizes := rapid.SliceOfN(rapid.IntRange(1, 120), 1, 8).Draw(t, "lines")
	for i, n := range sizes {
		path := fmt.Sprintf("d%d/%s", len(sizes)-i, rapid.SampledFrom([]string{"a.go", "b.py", "c.txt", "go.sum"}).Draw(t, "name"))
		line := rapid.SampledFrom([]string{"x := compute(a, b) + 1", "", "\t\t}", "größe = '日本語'"}).Draw(t, "line")
		if text.WriteString(added(path, slices.Repeat([]string{line}, n)...)); !strings.HasSuffix(path, ".sum") {
			readable = append(readable, path)
		}
	}
	req = request(text.String())
	req.Lenses = lenses.Builtin()[:rapid.IntRange(1, 3).Draw(t, "lenses")]
	req.Budget.CallTokens = rapid.IntRange(1500, 3500).Draw(t, "call tokens")
	req.Model.TokenMargin = rapid.SampledFrom([]float64{0, 0.3}).Draw(t, "margin")
	req.Concurrency = map[bool]int{true: 5}[rapid.Bool().Draw(t, "parallel")]
	return req, readable, len(sizes)
}

func countCall(req Request, call Call) int {
	sent := calls.Call{Schema: call.Schema, Messages: calls.Opening(call.Messages[0].Content, call.Messages[1].Content)}
	return calls.NewSizer(req.models(), req.Budget.CallTokens).CountCall(sent)
}

func TestBatchesPartitionTheFilesInOrderAndFitTheBudget(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		req, readable, _ := drawRequest(t)
		plan, err := NewPlan(context.Background(), req)
		if err != nil {
			t.Fatal(err)
		}
		batches := plan.Report().Plan.Batches
		var packed []string
		for _, b := range batches {
			if packed = append(packed, b.Files...); b.Tokens > req.Budget.CallTokens && len(b.Files) > 1 {
				t.Fatalf("%+v is over the budget", b)
			}
		}
		if !slices.Equal(packed, readable) {
			t.Fatalf("packed %v, want %v", packed, readable)
		}
		for i, call := range plan.Calls() {
			if sent := countCall(req, call); sent > batches[i].Tokens {
				t.Fatalf("a call of %d tokens was planned as %d", sent, batches[i].Tokens)
			}
		}
	})
}

// unreliable fails in every way, by a hash of the call so that timing plays no
// part, and bills the most that an honest server could.
type unreliable struct {
	salt, faults int
	price        batching.Price

	mu     sync.Mutex
	tries  map[uint32]int
	billed float64
	read   map[string]bool // "lens path", for each file that got a good reply
}

func (u *unreliable) complete(_ context.Context, call Call) (Response, error) {
	prompt, tokens := "", 0
	for _, m := range call.Messages {
		prompt, tokens = prompt+m.Content, tokens+batching.Tokens(m.Content)
	}
	h := fnv.New32a()
	_, _ = fmt.Fprint(h, u.salt, prompt)
	time.Sleep(time.Duration(h.Sum32()%1000) * time.Millisecond)

	u.mu.Lock()
	defer u.mu.Unlock()
	u.tries[h.Sum32()]++
	_, _ = fmt.Fprint(h, u.tries[h.Sum32()])
	response := Response{Text: modeltest.Clean, InputTokens: tokens, OutputTokens: call.AnswerTokens}
	fault := int(h.Sum32()>>8) % u.faults
	if fault == 0 {
		return Response{}, &CallError{Message: "429", Retry: true, Free: true}
	}
	u.billed += u.price.Cost(tokens, 0, call.AnswerTokens)
	switch fault {
	case 1:
		return Response{}, &CallError{Message: "broke off", Retry: true}
	case 2:
		response.Text = "LGTM"
	case 3:
		return Response{}, errors.New("unforeseen")
	default:
		for line := range strings.Lines(call.Messages[1].Content) {
			if path, ok := strings.CutPrefix(line, "### "); ok {
				u.read[call.Lens+" "+strings.Fields(path)[0]] = true
			}
		}
	}
	return response, nil
}

func TestTheLedgerIsTrueAndSpendNeverPassesTheCap(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		req, readable, total := drawRequest(t)
		plan, err := NewPlan(context.Background(), req)
		if err != nil {
			t.Fatal(err)
		}
		limit := plan.Report().Plan.MaxCostUSD * rapid.Float64Range(1, 1.5).Draw(t, "headroom")
		req.Budget.MaxSpend = &limit
		u := &unreliable{salt: rapid.Int().Draw(t, "salt"), faults: rapid.IntRange(4, 16).Draw(t, "faults"), price: *req.Model.Price, tries: map[uint32]int{}, read: map[string]bool{}}
		var r *report.Report
		rapid.SyncTest(t, func(t *rapid.T) { r = review(t, req, u.complete) })

		if u.billed > limit+1e-9 || r.Usage.CostUSD > limit+1e-8 || r.Usage.CostUSD < u.billed-1e-8 {
			t.Fatalf("billed %v and reported %v, with a cap of %v", u.billed, r.Usage.CostUSD, limit)
		}
		reviewed, failed := r.Count(report.FileReviewed), r.Count(report.FileFailed)
		if len(r.Files) != total || reviewed+failed != len(readable) || reviewed+failed+r.Count(report.FileSkipped) != total {
			t.Fatalf("the ledger does not add up: %+v", r.Files)
		}
		for _, f := range r.Files {
			for _, lens := range req.Lenses {
				read := u.read[lens.ID+" "+f.Path]
				if slices.Contains(f.ReadBy, lens.ID) != read || slices.Contains(f.FailedBy, lens.ID) != (!read && f.Status != report.FileSkipped) {
					t.Fatalf("%s read it: %v; the ledger says %+v", lens.ID, read, f)
				}
			}
		}
		if failed > 0 && (r.Verdict != report.Failed || r.Gate.Decision != report.Hold) {
			t.Fatalf("%d files failed, yet: %s, %+v", failed, r.Verdict, r.Gate)
		}
	})
}

func TestARetryWaitsAsLongAsTheServerAsked(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var times []time.Time
		r := review(t, request(added("a.go", "x")), func(context.Context, Call) (Response, error) {
			if times = append(times, time.Now()); len(times) == 1 {
				return Response{}, &CallError{Message: "429", Retry: true, Free: true, After: 47 * time.Second}
			}
			return Response{Text: modeltest.Clean}, nil
		})
		if len(times) != 2 || times[1].Sub(times[0]) != 47*time.Second || r.Verdict != report.Clean {
			t.Errorf("calls at %v gave %s", times, r.Verdict)
		}
	})
}

func TestAnOutageCostsBoundedCallsHoweverLargeTheChange(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		text := ""
		for i := range 40 {
			text += added(fmt.Sprint("f", i), "x")
		}
		req := request(text)
		req.Budget.CallTokens = 1
		r := review(t, req, func(context.Context, Call) (Response, error) {
			return Response{}, &CallError{Message: "500", Retry: true, Free: true}
		})
		if r.Count(report.FileFailed) != 40 || r.Usage.Calls != 3*4 { // four attempts at two batches, and at synthesis
			t.Errorf("%d files failed after %d calls", r.Count(report.FileFailed), r.Usage.Calls)
		}
	})
}

type brokenTree struct{}

func (brokenTree) Paths() ([]string, error)         { return nil, errors.New("disk on fire") }
func (brokenTree) Read(string, int) ([]byte, error) { return nil, errors.New("disk on fire") }

func byMarks(_ context.Context, call Call) (Response, error) {
	return Response{Text: modeltest.ByMarks(call.Lens, call.Messages[1].Content)}, nil
}

func TestAFailedContextIsAWarning(t *testing.T) {
	req := request("")
	req.Source = patch{added("a.go", "x"), brokenTree{}}
	if r := review(t, req, byMarks); r.Verdict != report.Clean || !strings.Contains(fmt.Sprint(r.Warnings), "without project context") {
		t.Errorf("%s, %v", r.Verdict, r.Warnings)
	}
}

func TestAReportThatCannotBeStoredIsStillReturned(t *testing.T) {
	plan, _ := NewPlan(t.Context(), request(added("a.go", "x")))
	r, err := plan.Run(t.Context(), modelFunc(byMarks), storeFunc(func(*report.Report) error { return errors.New("disk full") }))
	if r == nil || err == nil {
		t.Errorf("%v, %v", r, err)
	}
}

func TestAnOpenFindingKeepsItsIDAtItsPlace(t *testing.T) {
	run := func(history []*report.Report, text, title string, start, end int) *report.Report {
		req := request(text)
		req.History.Reviews = history
		return review(t, req, func(context.Context, Call) (Response, error) {
			return Response{Text: fmt.Sprintf(`{"verdict": "needs_work", "security": "none", "data_integrity": "none", "findings":
				[{"severity": "high", "file": %q, "line_start": %d, "line_end": %d, "title": %q, "detail": "d"}]}`, strings.Fields(text)[3][2:], start, end, title)}, nil
		})
	}
	first := []*report.Report{run(nil, added("a.go", "u := find()", "print(u.Name)"), "Nil dereference", 2, 2)}
	for name, c := range map[string]struct {
		next *report.Report
		same bool
	}{
		"shifted":        {run(first, added("a.go", "new()", "u := find()", "print(u.Name)"), "Nil dereference", 3, 3), true},
		"renamed":        {run(first, added("b.go", "u := find()", "print(u.Name)"), "Nil dereference", 2, 2), true},
		"reworded":       {run(first, added("a.go", "u := find()", "print(u.Name)"), "The user may be nil", 1, 2), true},
		"edited":         {run(first, added("a.go", "u := find()", "print(u.Email)"), "Nil dereference", 2, 2), true},
		"in other words": {run(first, added("a.go", "u := find()", "print(u.Name)"), "Absturz bei fehlendem Benutzer", 2, 2), true},
		"another line":   {run(first, added("a.go", "u := find()", "print(u.Name)"), "The error is ignored", 1, 1), false},
	} {
		if same := slices.ContainsFunc(c.next.Findings, func(f report.Finding) bool { return f.ID == first[0].Findings[0].ID && !f.Carried }); same != c.same {
			t.Errorf("%s: same id is %v, want %v", name, same, c.same)
		}
	}
}
