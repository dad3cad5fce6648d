package pipeline

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/lensgate/lensgate/batching"
	"github.com/lensgate/lensgate/lenses"
	"github.com/lensgate/lensgate/report"
)

// model returns the model that a lens calls first.
func (p *Plan) model(lens string) ModelInfo {
	if own, ok := p.req.LensModels[lens]; ok {
		return own
	}
	return p.req.Model
}

// models lists those that a request may call, less the fallback.
func models(req Request) []ModelInfo {
	all := []ModelInfo{req.Model}
	for _, id := range slices.Sorted(maps.Keys(req.LensModels)) {
		if id == report.SynthesisLens || id == report.CheckLens || slices.ContainsFunc(req.Lenses, func(l lenses.Lens) bool { return l.ID == id }) {
			all = append(all, req.LensModels[id])
		}
	}
	return all
}

// tightest lets every lens share one set of batches.
func tightest(req Request) ModelInfo {
	all := models(req)
	least := slices.MinFunc(all, func(a, b ModelInfo) int { return a.room() - b.room() })
	for _, m := range all {
		least.TokenMargin = max(least.TokenMargin, m.TokenMargin)
	}
	return least
}

// room is the largest prompt that the model takes.
func (m ModelInfo) room() int { return m.Window - m.AnswerTokens }

func (m ModelInfo) cost(input, cached, output int) float64 {
	if m.Price == nil {
		return 0
	}
	return m.Price.Cost(input, cached, output)
}

// price totals the calls, sets the envelope, and refuses what passes a limit.
func (p *Plan) price() error {
	s, budget := &p.summary, p.req.Budget
	s.CallTokens, s.TokenMargin, s.Priced = p.callTokens(), p.tightest.TokenMargin, true
	all := models(p.req)
	if p.req.Fallback != nil {
		all = append(all, *p.req.Fallback)
	}
	for _, m := range all {
		if s.Priced = s.Priced && m.Price != nil; m.Price == nil && budget.MaxSpend != nil {
			return fmt.Errorf("a spend cap is set, but the price of %s is not known; set model.input_price and model.output_price (0 for a free model)", m.Name)
		}
	}

	answers := 0
	add := func(lens string, tokens int) {
		m := p.model(lens)
		s.Calls, s.InputTokens, answers = s.Calls+1, s.InputTokens+tokens, answers+m.AnswerTokens
		s.MaxCostUSD += m.cost(tokens, 0, m.AnswerTokens)
	}
	for _, b := range p.batches {
		shown := report.Batch{Files: b.files()}
		for _, lens := range b.lenses {
			_, tokens := p.batchCall(lens, b, false)
			add(p.req.Lenses[lens].ID, tokens)
			if shown.Tokens = max(shown.Tokens, tokens); len(b.lenses) < len(p.req.Lenses) {
				shown.Lenses = append(shown.Lenses, p.req.Lenses[lens].ID)
			}
		}
		s.Batches = append(s.Batches, shown)
	}
	s.Envelope = report.Envelope{
		InputTokens: budget.InputTokens, ResponseBytes: budget.ResponseBytes,
		WallSeconds: int((budget.WallTime + time.Second - 1) / time.Second),
	}
	if p.batched {
		frame := p.frame(lenses.Synthesis(), lenses.Material{Digest: "\n", Related: "\n"})
		p.digest = max(min(longestDigest, p.callTokens()-frame), min(longestDigest/8, p.ceiling()-frame), 0)
		if len(p.batches) > 0 || !p.synthesisKnown() {
			add(report.SynthesisLens, frame+p.digest)
		}
		p.raiseEnvelope(answers)
	}
	if err := p.limits().Check(batching.Amount{USD: s.MaxCostUSD, InputTokens: s.InputTokens}); err != nil {
		return fmt.Errorf("refused before any call: %w; raise it, or review fewer paths or lenses", err)
	}
	if p.batched && len(p.batches) > 1 {
		p.warn("the change is read in %d batches: %d calls, about %d input tokens", len(p.batches), s.Calls, s.InputTokens)
	}
	return nil
}

const longestDigest = 4096

// raiseEnvelope keeps limits that were sized for one batch from stopping an
// admitted review halfway. The spend cap is no part of it.
func (p *Plan) raiseEnvelope(answers int) {
	const bytesPerToken, tokensPerSecond = 4, 40
	s := &p.summary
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
	l := batching.Limits{MaxSpend: p.limit, InputTokens: p.summary.Envelope.InputTokens, ResponseBytes: p.summary.Envelope.ResponseBytes}
	if own := p.req.Budget.MaxSpend; own != nil {
		if left := max(*own-p.memory.paid.CostUSD, 0); l.MaxSpend == nil || left < *l.MaxSpend {
			l.MaxSpend = &left
		}
	}
	return l
}

// Limit lowers the spend cap of the run, for a caller that shares a budget
// between reviews. A call that no longer fits fails.
func (p *Plan) Limit(usd float64) {
	if p.limit == nil || usd < *p.limit {
		p.limit = &usd
	}
}

// Summary returns the plan's calls and their worst case. Second checks come on top.
func (p *Plan) Summary() report.Plan { return p.summary }
