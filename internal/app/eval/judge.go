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

//go:embed judge.md
var judgeInstructions string

const (
	judgeLens   = "judge"
	judgeSchema = `{"type":"object","properties":{"pairs":{"type":"array","items":` +
		`{"type":"object","properties":{"label":{"type":"integer"},"finding":{"type":"integer"}},` +
		`"required":["label","finding"],"additionalProperties":false}}},"required":["pairs"],"additionalProperties":false}`
)

// pairByJudge asks a model which findings are of which labels. Unless leftUSD is nil, the call's worst case must fit in it.
func pairByJudge(
	ctx context.Context, model pipeline.Model, info pipeline.ModelInfo, leftUSD *float64,
	labels []Label, findings []report.Finding,
) ([]pair, error) {
	if len(labels) == 0 || len(findings) == 0 {
		return nil, nil
	}
	question := judgeQuestion(labels, findings)
	if leftUSD != nil {
		maxInputTokens := 2 * batching.Tokens(judgeInstructions+judgeSchema+question)
		if info.Price == nil || info.Price.Cost(maxInputTokens, 0, info.AnswerTokens) > *leftUSD {
			return nil, errors.New("the judge's call might pass the spend cap, or its price is not known")
		}
	}
	response, err := model.Complete(ctx, pipeline.Call{
		Lens: judgeLens, Model: info.Name, Schema: judgeSchema, AnswerTokens: info.AnswerTokens,
		Messages: []pipeline.Message{{Role: "system", Content: judgeInstructions}, {Role: "user", Content: question}},
	})
	if err != nil {
		return nil, fmt.Errorf("the judge: %w", err)
	}
	return readPairs(response.Text, len(labels), len(findings))
}

// judgeQuestion lists the labels and the findings as JSON, each with its index.
func judgeQuestion(labels []Label, findings []report.Finding) string {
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
	question, _ := json.MarshalIndent(lists, "", " ") // Strings always encode.
	return string(question)
}

// readPairs reads the judge's reply, ignoring any text around its JSON object.
func readPairs(text string, labels, findings int) ([]pair, error) {
	var reply struct{ Pairs []pair }
	start := max(strings.IndexByte(text, '{'), 0)
	err := json.NewDecoder(strings.NewReader(text[start:])).Decode(&reply)
	if err != nil || reply.Pairs == nil {
		return nil, errors.New("the judge's reply held no list of pairs")
	}
	for _, p := range reply.Pairs {
		if p.Label < 0 || p.Label >= labels || p.Finding < 0 || p.Finding >= findings {
			return nil, errors.New("the judge named a label or a finding that does not exist")
		}
	}
	return reply.Pairs, nil
}
