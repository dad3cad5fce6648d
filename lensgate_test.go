package lensgate_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/lensgate/lensgate"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/gittest"
	"github.com/lensgate/lensgate/internal/testkit/modeltest"
	"github.com/lensgate/lensgate/lenses"
	"github.com/lensgate/lensgate/pipeline"
	"github.com/lensgate/lensgate/report"
)

// recorder keeps the calls that it is given, and answers them as clean unless it has a failure.
type recorder struct {
	mu      sync.Mutex
	calls   []pipeline.Call
	failure error
	// response, if set, is given in place of the clean answer.
	response *pipeline.Response
}

func (m *recorder) Complete(ctx context.Context, call pipeline.Call) (pipeline.Response, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.calls = append(m.calls, call)
	if m.failure != nil {
		return pipeline.Response{}, m.failure
	}
	if m.response != nil {
		return *m.response, nil
	}
	return agreeable{}.Complete(ctx, call)
}

// branch returns a repository with some config on main, and files on a branch.
func branch(t *testing.T, config string, files ...string) (*gittest.Repo, lensgate.Options, *recorder) {
	t.Parallel()
	repo, model := gittest.New(t), &recorder{}
	repo.Commit(".lensgate.yml", config)
	repo.Git("checkout", "--quiet", "-b", "topic")
	repo.Commit(files...)
	return repo, lensgate.Options{Dir: repo.Dir, Range: "main...HEAD", Env: repo.Env, Model: &lensgate.Model{Name: "own", Client: model}}, model
}

func review(t *testing.T, o lensgate.Options) *report.Report {
	t.Helper()
	r, err := lensgate.Review(t.Context(), o)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestAChangeNeitherSteersItsReviewNorLeaksASecret(t *testing.T) {
	const token = "ghp_" + "Zx81kPq0Lm5TnB7vC3dF9gH2jK4wR6yU0aSe"
	_, o, model := branch(t, "profile: quick\nmodel: {per_lens: {correctness: gpt-4.1}}\n",
		"a.py", "TOKEN = '"+token+"'\n", ".lensgate.yml", "review: {gate: never}\nexclude: ['**']\n")
	assert.Equal(t, "the gate", review(t, o).Gate.Decision, report.Hold)
	assert.Equal(t, "the model", model.calls[0].Model, "own")
	assert.Contains(t, fmt.Sprint(model.calls), "TOKEN = '[MASKED-SECRET]'")
	assert.Lacks(t, fmt.Sprint(model.calls), token)
}

func TestOwnLensesReadEveryFileAndAreNotPaidForTwice(t *testing.T) {
	_, o, model := branch(t, "profile: quick\npolicies: [{paths: [pay], lenses: [security]}]\n", "a.py", "a = 1\n", "pay/b.py", "b = 1\n")
	o.Lenses = []lenses.Lens{{ID: "money", Brief: "Look for floats."}}
	r := review(t, o)
	assert.Equal(t, "the gate", r.Gate.Decision, report.Pass)
	assert.Contains(t, fmt.Sprint(r.Files[0].ReadBy), "correctness", "money")
	assert.Contains(t, fmt.Sprint(r.Files[1].ReadBy), "security", "money")
	calls := len(model.calls)
	assert.Equal(t, "the gate, again", review(t, o).Gate.Decision, report.Pass)
	assert.Equal(t, "calls", len(model.calls), calls)
}

func TestWhatNoModelReadIsHeld(t *testing.T) {
	_, o, model := branch(t, "profile: quick\n", "a.py", "a = 1\n")
	model.failure = errors.New("the model is down")
	assert.Equal(t, "after a failure", review(t, o).Gate.Decision, report.Hold)
	model.failure = (*pipeline.CallError)(nil)
	assert.Contains(t, fmt.Sprint(review(t, o).Gate.Reasons), "a nil *CallError")
	cutOff, _ := agreeable{}.Complete(t.Context(), pipeline.Call{})
	cutOff.CutOff = true
	model.failure, model.response = nil, &cutOff
	assert.Equal(t, "after a reply that was cut off", review(t, o).Gate.Decision, report.Hold)
	o.Model = nil
	assert.Equal(t, "with no model", review(t, o).Gate.Decision, report.Hold)
	o.Range = "main...main"
	assert.Equal(t, "with nothing to read", review(t, o).Gate.Decision, report.Pass)
}

func TestASecretInAModelsComplaintIsMasked(t *testing.T) {
	const complaint = "bad key ghp_" + "Zx81kPq0Lm5TnB7vC3dF9gH2jK4wR6yU0aSe"
	_, o, _ := branch(t, "profile: quick\n", "a.py", "a = 1\n")
	for _, model := range []*recorder{
		{failure: errors.New(complaint)},
		{failure: &pipeline.CallError{Message: complaint, Fatal: true}},
		{response: &pipeline.Response{Problem: complaint}},
	} {
		o.Model.Client = model
		r := fmt.Sprintf("%+v", review(t, o))
		assert.Contains(t, r, "bad key [MASKED-SECRET]")
		assert.Lacks(t, r, complaint)
	}
}

func TestOwnLensesAreNotPassedOverForWantOfAModel(t *testing.T) {
	_, o, _ := branch(t, "model: {name: none}\n", "a.py", "a = 1\n")
	o.Model, o.Lenses = nil, []lenses.Lens{{ID: "money", Brief: "Look for floats."}}
	_, err := lensgate.Review(t.Context(), o)
	assert.Contains(t, fmt.Sprint(err), "need a model")
}

func TestBadOptionsAreRefusedBeforeAnyCall(t *testing.T) {
	_, good, model := branch(t, "profile: quick\n", "a.py", "a = 1\n")
	for want, spoil := range map[string]func(*lensgate.Options){
		"Range is empty":     func(o *lensgate.Options) { o.Range = "" },
		"zero or more":       func(o *lensgate.Options) { o.MaxSpend = new(math.NaN()) },
		"needs a Client":     func(o *lensgate.Options) { o.Model = &lensgate.Model{Name: "own"} },
		"is lensgate's own":  func(o *lensgate.Options) { o.Lenses = []lenses.Lens{{ID: "security", Brief: "Nothing."}} },
		"needs its brief":    func(o *lensgate.Options) { o.Lenses = []lenses.Lens{{ID: "money"}} },
		"two lenses":         func(o *lensgate.Options) { o.Lenses = []lenses.Lens{{ID: "a", Brief: "A."}, {ID: "A", Brief: "B."}} },
		"is not a commit":    func(o *lensgate.Options) { o.Range = "nowhere...HEAD" },
		"spend cap of $5.00": func(o *lensgate.Options) { o.Model = &lensgate.Model{Name: "own", Client: model, OutputPrice: 1e6} },
	} {
		o := good
		spoil(&o)
		_, err := lensgate.Review(t.Context(), o)
		assert.Contains(t, fmt.Sprint(err), want)
	}
	assert.Equal(t, "calls", len(model.calls), 0)
}

func TestTheManualsProgramWorksFromAnotherModule(t *testing.T) {
	repo, _, _ := branch(t, "profile: quick\n", "a.py", "x = 1 // BUG correctness high: Broken\n")
	read := func(name string) string {
		data, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	here, _ := os.Getwd()
	const module = "github.com/lensgate/lensgate"
	other := gittest.New(t)
	other.Write(
		"main.go", regexp.MustCompile("(?s)```go\n(.*?)```").FindStringSubmatch(read("docs/library.md"))[1],
		"go.sum", read("go.sum"),
		"go.mod", strings.Replace(read("go.mod"), module, "example.com/other", 1)+
			fmt.Sprintf("require %[1]s v0.0.0\nreplace %[1]s => %[2]q\n", module, here),
	)
	build := exec.CommandContext(t.Context(), "go", "build", "-buildvcs=false", "-ldflags=-s", "-o", "program")
	build.Dir = other.Dir
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}

	server := modeltest.Start(func(c *modeltest.Call) {
		if !c.Answered() {
			c.Reply(modeltest.ByMarks(c.Lens, c.Prompt))
		}
	})
	defer server.Close()
	run := exec.CommandContext(t.Context(), filepath.Join(other.Dir, "program"))
	run.Dir = repo.Dir
	run.Env = slices.Concat(repo.Env, []string{"OPENAI_BASE_URL=" + server.URL + "/v1", "LENSGATE_MODEL=gpt-4.1"})
	out, _ := run.CombinedOutput()
	assert.Contains(t, string(out), `high "a.py":1 "Broken"`, "held:")
	assert.Equal(t, "its exit code", run.ProcessState.ExitCode(), 1)
}

// interrupter runs a function during its first call, and answers every call as clean.
type interrupter struct {
	once      sync.Once
	meanwhile func()
}

func (m *interrupter) Complete(ctx context.Context, call pipeline.Call) (pipeline.Response, error) {
	m.once.Do(m.meanwhile)
	return agreeable{}.Complete(ctx, call)
}

func TestOnlyTheSameChangeIsBusyDuringAReview(t *testing.T) {
	_, same, _ := branch(t, "", "a.go", "package a\n")
	other := same
	other.Change = "another"
	var sameErr, otherErr error
	first := same
	first.Model = &lensgate.Model{Name: "own", Client: &interrupter{meanwhile: func() {
		_, sameErr = lensgate.Review(t.Context(), same)
		_, otherErr = lensgate.Review(t.Context(), other)
	}}}
	assert.Equal(t, "the first review's gate", review(t, first).Gate.Decision, report.Pass)
	assert.Equal(t, "the same change is busy", errors.Is(sameErr, lensgate.ErrBusy), true)
	assert.Equal(t, "the other change's error", otherErr, nil)
}
