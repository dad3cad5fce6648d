package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"
	"time"

	"github.com/lensgate/lensgate/batching"
	"github.com/lensgate/lensgate/internal/review/answers"
	"github.com/lensgate/lensgate/internal/review/calls"
	"github.com/lensgate/lensgate/internal/review/collect"
	"github.com/lensgate/lensgate/internal/review/plan"
	"github.com/lensgate/lensgate/internal/review/price"
	"github.com/lensgate/lensgate/internal/review/project"
	"github.com/lensgate/lensgate/internal/review/read"
	"github.com/lensgate/lensgate/internal/review/remind"
	"github.com/lensgate/lensgate/internal/review/shorten"
	"github.com/lensgate/lensgate/internal/review/track"
	"github.com/lensgate/lensgate/report"
)

// A Plan is a review worked out to the last call, with none of them made.
type Plan struct {
	req      Request
	started  time.Time
	progress *progress
	survey   *survey
	tracked  []report.TrackedFinding // before this review
	briefing track.Briefing
	readers  plan.Readers

	// These are nil if no lens has anything to read.
	lenses    *plan.Plan
	synthesis *read.Synthesis // nil also if none is needed
	estimate  *price.Estimate
}

// NewPlan collects the change and plans its review. An error means that the
// review is refused, and says how to get past that.
func NewPlan(ctx context.Context, req Request) (*Plan, error) {
	if req.Source == nil || req.Rules == nil {
		return nil, errors.New("pipeline: a request needs a Source and Rules")
	}
	p := &Plan{req: req, started: time.Now(), progress: &progress{onEvent: req.Progress}}
	sizer := calls.NewSizer(req.models(), req.Budget.CallTokens)
	if len(req.Lenses) > 0 && sizer.CallTokens <= 0 {
		return nil, fmt.Errorf("a window of %d tokens leaves no room beside an answer of %d; "+
			"correct model.context_window or model.answer_tokens", sizer.Tightest.Window, sizer.Tightest.LeastAnswer())
	}
	if len(req.Lenses) > 0 {
		go batching.Tokens("warm") // This loads the tokenizer's vocabulary while git works.
	}

	logs, err := req.readSARIF()
	if err != nil {
		return nil, err
	}

	p.progress.emit(Event{Stage: CollectDiff})
	if err := p.collectDiff(ctx); err != nil {
		return nil, err
	}
	if p.Empty() {
		return p, nil
	}

	p.progress.emit(Event{Stage: ProjectContext})
	if err := p.gatherContext(ctx); err != nil {
		return nil, err
	}
	if err := p.importSARIF(logs); err != nil {
		return nil, err
	}
	p.chooseReaders()
	if len(p.req.Lenses) == 0 || len(p.change().Read) == 0 {
		return p, nil
	}
	if err := p.planLenses(ctx, sizer); err != nil {
		return nil, err
	}
	if err := p.estimateCost(); err != nil {
		return nil, err
	}
	return p, nil
}

func (p *Plan) change() *collect.Change { return p.survey.code.Change }

func (p *Plan) collectDiff(ctx context.Context) error {
	warn := p.progress.warn
	for _, warning := range p.req.Warnings {
		warn("%s", warning)
	}
	change, err := p.req.collect(ctx, collect.Within(p.req.Paths))
	if err != nil {
		return err
	}
	unchanged, err := change.Unchanged(p.req.Paths)
	if err != nil {
		return err
	}
	if len(unchanged) > 0 {
		warn("nothing changed in %s", shorten.List(unchanged))
	}
	if len(change.Untracked) > 0 {
		wayOut := "--work or git add -N brings them in"
		if p.req.Change.Source == "work" { // These are the files that even --work leaves out, such as .env.
			wayOut = "git add -N brings them in"
		}
		warn("untracked files were left out: %s; %s", shorten.List(change.Untracked), wayOut)
	}
	if stray := p.req.strayConfigs(change.Change); len(stray) > 0 {
		warn("config in a subfolder is ignored: %s; only the file at the repository's root is read", shorten.List(stray))
	}
	for _, warning := range change.Warnings() {
		warn("%s", warning)
	}
	p.warnOfSteeringEdits(change)
	p.survey, err = newSurvey(ctx, &p.req, change)
	return err
}

// warnOfSteeringEdits names each changed file that affects how changes are reviewed.
func (p *Plan) warnOfSteeringEdits(change *collect.Change) {
	warn := p.progress.warn
	imported, err := project.Imported(cmp.Or(p.req.HouseRules, change.Base))
	if err != nil {
		warn("could not tell whether the change edits a file that house rules import: %v", err)
	}
	for _, f := range change.Files {
		steers := steersReview(f.Path) || steersReview(f.OldPath) || imported[f.Path] || imported[f.OldPath]
		switch {
		case steers && p.req.Untrusted:
			warn("the change edits %s, which steers reviews; it was judged by the base's version", f.Path)
		case steers:
			warn("the change edits %s, which steers reviews", f.Path)
		}
	}
}

func steersReview(file string) bool {
	isConfig := file == ".lensgate.yml" || file == ".lensgate.yaml"
	return isConfig || project.IsHouseRules(file) || strings.HasSuffix("/"+file, "/.gitattributes")
}

// gatherContext studies the code around the change, and finds the earlier findings in it.
func (p *Plan) gatherContext(ctx context.Context) error {
	p.tracked = p.req.History.Tracked(p.req.Policy, p.req.subject(p.change()))
	if err := p.survey.studyLedger(ctx, p.progress.warn); err != nil {
		return err
	}
	if err := p.survey.studyBeyondLedger(ctx, p.tracked); err != nil {
		return err
	}
	p.briefing = track.Brief(p.tracked, p.req.forTracking(p.survey.code), p.req.Fresh && p.req.SecondCheck)
	return unreadable(p.survey.code)
}

func (p *Plan) planLenses(ctx context.Context, sizer calls.Sizer) error {
	req, code := &p.req, p.survey.code
	cache, err := answers.Open(ctx, req.Memory, req.Job, req.Fresh)
	if err != nil {
		p.progress.warn("not all earlier answers could be read, so some files may be read again: %v", err)
	}
	o := plan.Options{
		Code: code, Lenses: req.Lenses, Readers: p.readers, Models: req.models(), Sizer: sizer, Cache: cache,
		Reminders:  remind.New(p.briefing, append(req.lensIDs(), report.SynthesisLens), req.Disputes, code, sizer),
		HouseRules: req.HouseRules, Notes: req.Notes, Guidance: req.Guidance, Linted: p.survey.lintedAndListed(),
		ContextTokens: req.Budget.ContextTokens, RelatedTokens: req.Budget.RelatedTokens, Split: req.Budget.Split,
		ByRegion: req.ByRegion, Together: req.Together, Warn: p.progress.warn,
	}
	for _, instruction := range req.Instructions {
		o.Instructions = append(o.Instructions, plan.Instruction(instruction))
	}
	for _, r := range req.History.Reviews {
		if !r.Change.Aside && len(r.Files) > 0 {
			o.ReviewedCommits = r.Change.Commits
		}
	}
	p.lenses, err = plan.New(ctx, o)
	if err != nil {
		return err
	}
	p.synthesis = read.PlanSynthesis(p.lenses)
	return nil
}

// estimateCost totals the calls, and refuses a review that would exceed a limit.
func (p *Plan) estimateCost() (err error) {
	o := price.Options{
		Calls: p.lenses.Calls(), Models: p.lenses.Models, Sizer: p.lenses.Sizer, Limits: p.req.Budget.Limits,
		WallTime: p.req.Budget.WallTime, Batched: p.lenses.Batched, Checks: p.req.SecondCheck, Together: p.req.Together,
		Warn: p.progress.warn,
	}
	if limit := o.Limits.MaxSpend; limit != nil {
		left := max(*limit-p.lenses.Cache.Paid.CostUSD, 0)
		o.Limits.MaxSpend = &left
	}
	if p.synthesis != nil && (len(o.Calls) > 0 || !p.synthesis.Known(p.findingsOf(p.lenses.Reused))) {
		o.Calls = append(o.Calls, price.Call{Lens: report.SynthesisLens, Tokens: p.synthesis.Tokens()})
	}
	p.estimate, err = price.New(o)
	if err != nil {
		return err
	}
	batches := len(p.lenses.Batches)
	if p.lenses.Batched && batches > 1 {
		s := p.estimate.Summary()
		p.progress.warn("the change is read in %d batches: %d calls, about %d input tokens", batches, s.Calls, s.InputTokens)
	}
	return nil
}

// Empty reports whether there is nothing to review.
func (p *Plan) Empty() bool { return len(p.change().Ledger) == 0 }

// Calls yields each lens call with the index of its batch, in the order of a
// sequential run. Synthesis is not among them: its prompt depends on the replies.
func (p *Plan) Calls() iter.Seq2[int, Call] {
	return func(yield func(int, Call) bool) {
		if p.lenses == nil {
			return
		}
		for i, b := range p.lenses.Batches {
			for _, group := range b.Groups {
				tokens, _ := p.lenses.Prompts.Tokens(group, b)
				call, _ := p.lenses.Prompts.ForBatch(group, b, p.lenses.Prompts.CanLook(tokens))
				if !yield(i, publicCall(call)) {
					return
				}
			}
		}
	}
}

// Limit lowers the spend cap of the run, for a caller that shares a budget
// between reviews. A call that no longer fits fails.
func (p *Plan) Limit(usd float64) {
	if p.estimate != nil {
		p.estimate.Limit(usd)
	}
}

// Summary returns the plan's calls and their worst case. Second checks come on top.
func (p *Plan) Summary() report.Plan {
	if p.estimate == nil {
		return report.Plan{}
	}
	summary := p.estimate.Summary()
	summary.Batches = p.lenses.Describe()
	return summary
}
