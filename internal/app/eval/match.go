package eval

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/batching"
	"github.com/lensgate/lensgate/pipeline"
	"github.com/lensgate/lensgate/report"
)

// slack is how many lines a finding may be from its label, and widest how many it may
// span: one that covers a whole file has not found anything in it.
const slack, widest = 2, 20

// A pair is a label and a finding that may be of one defect.
type pair struct {
	Label   int `json:"label"`
	Finding int `json:"finding"`
}

func byLocation(labels []Label, findings []report.Finding) (pairs []pair) {
	for i, l := range labels {
		for j, f := range findings {
			if slices.ContainsFunc(l.Places, func(p Place) bool { return p.has(f) }) {
				pairs = append(pairs, pair{i, j})
			}
		}
	}
	return pairs
}

func (p Place) has(f report.Finding) bool {
	last := min(max(f.LineEnd, f.LineStart), f.LineStart+widest)
	return f.File == p.File && (p.First == 0 || f.LineStart > 0 && f.LineStart <= p.Last+slack && p.First <= last+slack)
}

// assign returns the largest matching, as each finding's label or -1. So a finding
// counts for one label, and a second finding of a defect counts against precision.
func assign(pairs []pair, labels, findings int) []int {
	labelOf := make([]int, findings)
	for i := range labelOf {
		labelOf[i] = -1
	}
	var place func(label int, tried map[int]bool) bool
	place = func(label int, tried map[int]bool) bool {
		for _, p := range pairs {
			if p.Label == label && !tried[p.Finding] {
				if tried[p.Finding] = true; labelOf[p.Finding] < 0 || place(labelOf[p.Finding], tried) {
					labelOf[p.Finding] = label
					return true
				}
			}
		}
		return false
	}
	for label := range labels {
		place(label, map[int]bool{})
	}
	return labelOf
}

//go:embed judge.md
var judgeInstructions string

const (
	judgeLens   = "judge"
	judgeSchema = `{"type":"object","properties":{"pairs":{"type":"array","items":{"type":"object","properties":{"label":{"type":"integer"},"finding":{"type":"integer"}},` +
		`"required":["label","finding"],"additionalProperties":false}}},"required":["pairs"],"additionalProperties":false}`
)

// byJudge asks a model, if the call's worst case fits in left, which may be nil.
func byJudge(ctx context.Context, model pipeline.Model, info pipeline.ModelInfo, left *float64, labels []Label, findings []report.Finding) ([]pair, error) {
	if len(labels) == 0 || len(findings) == 0 {
		return nil, nil
	}
	var lists struct{ Labels, Findings []string }
	for i, l := range labels {
		var files []string
		for _, place := range l.Places {
			files = append(files, place.File)
		}
		lists.Labels = append(lists.Labels, fmt.Sprintf("%d. %s %s", i, strings.Join(slices.Compact(files), ", "), l.Says))
	}
	for i, f := range findings {
		lists.Findings = append(lists.Findings, fmt.Sprintf("%d. %s %s. %s", i, f.File, f.Title, f.Detail))
	}
	question, _ := json.MarshalIndent(lists, "", " ")
	if left != nil && (info.Price == nil || info.Price.Cost(2*batching.Tokens(judgeInstructions+judgeSchema+string(question)), 0, info.AnswerTokens) > *left) {
		return nil, errors.New("the judge's call might pass the spend cap, or its price is not known")
	}
	response, err := model.Complete(ctx, pipeline.Call{
		Lens: judgeLens, Model: info.Name, Schema: judgeSchema, AnswerTokens: info.AnswerTokens,
		Messages: []pipeline.Message{{Role: "system", Content: judgeInstructions}, {Role: "user", Content: string(question)}},
	})
	if err != nil {
		return nil, fmt.Errorf("the judge: %w", err)
	}
	return readPairs(response.Text, len(labels), len(findings))
}

func readPairs(text string, labels, findings int) ([]pair, error) {
	var reply struct{ Pairs []pair }
	if err := json.NewDecoder(strings.NewReader(text[max(strings.IndexByte(text, '{'), 0):])).Decode(&reply); err != nil || reply.Pairs == nil {
		return nil, errors.New("the judge's reply held no list of pairs")
	}
	for _, p := range reply.Pairs {
		if p.Label < 0 || p.Label >= labels || p.Finding < 0 || p.Finding >= findings {
			return nil, errors.New("the judge named a label or a finding that does not exist")
		}
	}
	return reply.Pairs, nil
}
