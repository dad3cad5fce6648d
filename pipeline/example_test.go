package pipeline_test

import (
	"context"
	"fmt"
	"strings"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/lenses"
	"github.com/lensgate/lensgate/pipeline"
	"github.com/lensgate/lensgate/report"
)

// patchText is a source with no repository behind it.
type patchText string

func (p patchText) Collect(_ context.Context, visit func(diff.Tree, *diff.File) error) (*diff.Change, error) {
	files, err := diff.Parse(strings.NewReader(string(p)), func(f *diff.File) error { return visit(nil, f) })
	return &diff.Change{Files: files}, err
}

// noOwnRules finds nothing.
type noOwnRules struct{}

func (noOwnRules) Check(context.Context, []*diff.File) ([]report.Finding, []string, error) {
	return nil, nil, nil
}

func (noOwnRules) Secrets(string) []string { return nil }

// A plan has every call before any is made. Secrets are masked in them, whatever the rules.
func ExampleNewPlan() {
	const token = "ghp_" + "Zx81kPq0Lm5TnB7vC3dF9gH2jK4wR6yU0aSe"
	plan, err := pipeline.NewPlan(context.Background(), pipeline.Request{
		Source: patchText("--- /dev/null\n+++ b/deploy.py\n@@ -0,0 +1 @@\n+TOKEN = '" + token + "'\n"),
		Rules:  noOwnRules{},
		Lenses: lenses.Builtin()[:2],
		Model:  pipeline.ModelInfo{Name: "in-house", Window: 128_000, AnswerTokens: 4096},
		Budget: pipeline.Budget{CallTokens: 49_152},
	})
	if err != nil {
		fmt.Println(err)
		return
	}
	for _, call := range plan.Calls() {
		prompt := fmt.Sprint(call.Messages)
		fmt.Println(call.Lens, strings.Contains(prompt, "TOKEN = "), strings.Contains(prompt, token))
	}
	// Output:
	// correctness true false
	// security true false
}
