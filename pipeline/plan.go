package pipeline

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/lensgate/lensgate/batching"
	"github.com/lensgate/lensgate/internal/project"
	"github.com/lensgate/lensgate/lenses"
	"github.com/lensgate/lensgate/report"
)

// A Plan is a review worked out to the last call, with none of them made.
type Plan struct {
	req      Request
	started  time.Time
	change   *collection
	mask     *strings.Replacer
	findings []report.Finding // of the built-in rules
	warnings []string

	shared     lenses.Material // all but the diff
	listTokens int             // of shared.Files
	frames     []int           // for each lens, the tokens of its prompt around the diff
	batches    []batch
	digest     int // the allowance for synthesis's digest
	summary    report.Plan

	progress sync.Mutex
}

// NewPlan collects the change and plans its review. An error means that the
// review is refused, and says how to get past that.
func NewPlan(ctx context.Context, req Request) (*Plan, error) {
	if req.Source == nil || req.Rules == nil {
		return nil, errors.New("pipeline: a request needs a Source and Rules")
	}
	p := &Plan{req: req, started: time.Now()}
	if len(req.Lenses) > 0 && p.callTokens() <= 0 {
		return nil, fmt.Errorf("a window of %d tokens leaves no room beside an answer of %d; correct model.context_window or model.answer_tokens", req.Model.Window, req.Model.AnswerTokens)
	}
	p.emit(Event{Stage: CollectDiff})
	for _, warning := range req.Warnings {
		p.warn("%s", warning)
	}
	if err := p.collect(ctx); err != nil {
		return nil, err
	}
	if p.Empty() {
		return p, nil
	}

	p.emit(Event{Stage: ProjectContext})
	if len(req.Lenses) == 0 || len(p.change.read) == 0 {
		return p, nil
	}
	p.shared = lenses.Material{Context: p.projectContext(), Notes: p.notes(), Files: p.fileList()}
	if err := p.pack(ctx); err != nil {
		return nil, err
	}
	if err := p.price(); err != nil {
		return nil, err
	}
	return p, nil
}

func (p *Plan) collect(ctx context.Context) (err error) {
	if p.change, err = collect(ctx, p.req, within(p.req.Paths)); err != nil {
		return err
	}
	unchanged, err := p.change.checkPaths(p.req.Paths)
	if err != nil {
		return err
	}
	if len(unchanged) > 0 {
		p.warn("nothing changed in %s", abridge(unchanged))
	}
	if untracked := p.change.Untracked; len(untracked) > 0 {
		p.warn("untracked files were left out: %s; git add -N brings them in", abridge(untracked))
	}
	for _, f := range p.change.Files {
		if steersReview(f.Path) || steersReview(f.OldPath) {
			if p.req.Untrusted {
				p.warn("the change edits %s, which steers reviews; it was judged by the base's version", f.Path)
			} else {
				p.warn("the change edits %s, which steers reviews", f.Path)
			}
		}
	}
	var secrets []string
	if p.findings, secrets, err = p.req.Rules.Check(ctx, p.change.read); err != nil {
		return fmt.Errorf("run the built-in rules: %w", err)
	}
	p.mask = masker(secrets)
	return nil
}

func steersReview(file string) bool {
	return project.IsHouseRules(file) || file == ".lensgate.yml" || file == ".lensgate.yaml" || strings.HasSuffix("/"+file, "/.gitattributes")
}

// price totals the calls, sets the envelope, and refuses what passes a limit.
func (p *Plan) price() error {
	s, model, budget := &p.summary, p.req.Model, p.req.Budget
	s.CallTokens, s.TokenMargin, s.Priced = p.callTokens(), model.TokenMargin, model.Price != nil
	for _, b := range p.batches {
		for _, frame := range p.frames {
			s.Calls++
			s.InputTokens += frame + b.tokens
		}
		s.Batches = append(s.Batches, report.Batch{Files: b.files, Tokens: slices.Max(p.frames) + b.tokens})
	}
	s.Envelope = report.Envelope{
		InputTokens: budget.InputTokens, ResponseBytes: budget.ResponseBytes,
		WallSeconds: int((budget.WallTime + time.Second - 1) / time.Second),
	}
	if p.batched() {
		frame := p.frame(lenses.Synthesis(), lenses.Material{Digest: "\n"})
		p.digest = max(min(longestDigest, p.callTokens()-frame), min(longestDigest/8, p.ceiling()-frame), 0)
		s.Calls++
		s.InputTokens += frame + p.digest
		p.raiseEnvelope()
	}
	if s.Priced {
		s.MaxCostUSD = model.Price.Cost(s.InputTokens, 0, s.Calls*model.AnswerTokens)
	} else if budget.MaxSpend != nil {
		return fmt.Errorf("a spend cap is set, but the price of %s is not known; set model.input_price and model.output_price (0 for a free model)", model.Name)
	}
	if err := p.limits().Check(batching.Amount{USD: s.MaxCostUSD, InputTokens: s.InputTokens}); err != nil {
		return fmt.Errorf("refused before any call: %w; raise it, or review fewer paths or lenses", err)
	}
	if p.batched() {
		p.warn("the change is read in %d batches: %d calls, about %d input tokens", len(p.batches), s.Calls, s.InputTokens)
	}
	return nil
}

const longestDigest = 4096

// raiseEnvelope keeps limits that were sized for one batch from stopping an
// admitted review halfway. The spend cap is no part of it.
func (p *Plan) raiseEnvelope() {
	const bytesPerToken, tokensPerSecond = 4, 40
	s := &p.summary
	answers := s.Calls * p.req.Model.AnswerTokens
	raise := func(limit *int, estimate int) {
		if *limit > 0 {
			*limit = max(*limit, estimate+(estimate+4)/5)
		}
	}
	raise(&s.Envelope.InputTokens, s.InputTokens)
	raise(&s.Envelope.ResponseBytes, answers*bytesPerToken)
	raise(&s.Envelope.WallSeconds, answers/tokensPerSecond)
}

func (p *Plan) limits() batching.Limits {
	return batching.Limits{MaxSpend: p.req.Budget.MaxSpend, InputTokens: p.summary.Envelope.InputTokens, ResponseBytes: p.summary.Envelope.ResponseBytes}
}

func (p *Plan) batched() bool { return len(p.batches) > 1 }

// Limit lowers the spend cap of the run, for a caller that shares a budget
// between reviews. A call that no longer fits fails.
func (p *Plan) Limit(usd float64) {
	if limit := p.req.Budget.MaxSpend; limit == nil || usd < *limit {
		p.req.Budget.MaxSpend = &usd
	}
}

// Empty reports whether there is nothing to review.
func (p *Plan) Empty() bool { return len(p.change.ledger) == 0 }

// Calls yields each lens call with the index of its batch, in the order of a
// sequential run. Synthesis is not among them: its prompt depends on the replies.
func (p *Plan) Calls() iter.Seq2[int, Call] {
	return func(yield func(int, Call) bool) {
		for i := range p.batches {
			for _, lens := range p.req.Lenses {
				if !yield(i, p.batchCall(lens, i)) {
					return
				}
			}
		}
	}
}

func (p *Plan) batchCall(lens lenses.Lens, batch int) Call {
	m := p.shared
	m.Diff, m.Partial = strings.Join(p.batches[batch].parts, ""), p.batched() || len(p.change.leftOut) > 0
	return p.call(lens, m)
}

func (p *Plan) call(lens lenses.Lens, m lenses.Material) Call {
	return Call{
		Lens: lens.ID, Schema: lenses.ReplySchema(), AnswerTokens: p.req.Model.AnswerTokens,
		Messages: []Message{{"system", lenses.Instructions()}, {"user", lens.Prompt(m)}},
	}
}

func (p *Plan) emit(e Event) {
	if p.req.Progress != nil {
		p.progress.Lock()
		defer p.progress.Unlock()
		p.req.Progress(e)
	}
}

func (p *Plan) warn(format string, args ...any) {
	p.warnings = append(p.warnings, fmt.Sprintf(format, args...))
	p.emit(Event{Warning: p.warnings[len(p.warnings)-1]})
}

func abridge(names []string) string {
	const most = 10
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
