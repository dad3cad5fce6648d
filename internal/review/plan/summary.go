package plan

import (
	"github.com/lensgate/lensgate/internal/review/answers"
	"github.com/lensgate/lensgate/internal/review/price"
	"github.com/lensgate/lensgate/report"
)

// Calls returns the lenses' calls, to be priced.
func (p *Plan) Calls() (planned []price.Call) {
	for _, b := range p.Batches {
		called := map[string]bool{} // by model
		for _, group := range b.Groups {
			call := price.Call{Lens: p.Groups[group].Members[0]}
			call.Tokens, call.Shared = p.Prompts.Tokens(group, b)
			model := p.Groups[group].Model.Name
			call.Repeat = called[model]
			called[model] = true
			planned = append(planned, call)
		}
	}
	return planned
}

// Describe returns the batches as a report lists them.
func (p *Plan) Describe() (batches []report.Batch) {
	for _, b := range p.Batches {
		described := report.Batch{Files: b.Files()}
		for _, group := range b.Groups {
			tokens, _ := p.Prompts.Tokens(group, b)
			described.Tokens = max(described.Tokens, tokens)
			if len(b.Groups) < len(p.Groups) {
				described.Lenses = append(described.Lenses, p.Groups[group].Members...)
			}
		}
		batches = append(batches, described)
	}
	return batches
}

// AnswerParts returns the parts as a reading names them.
func (p *Plan) AnswerParts() []*answers.Part { return answerParts(p.Parts) }
