package gate

import (
	"fmt"
	"strings"
	"testing"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/report"
)

func byFolder() Policy {
	under := func(folder string) func(string) bool {
		return func(path string) bool { return strings.HasPrefix(path, folder) }
	}
	return Policy{Lenses: []string{"correctness"}, Paths: []PathPolicy{
		{Name: "pay", Covers: under("pay/"), Lenses: []string{"security"}, BlockAt: report.Medium},
		{Name: "demo", Covers: under("pay/demo/"), BlockAt: report.Critical},
	}}
}

func TestAFileGetsTheLastPolicyOfEachOfItsNames(t *testing.T) {
	for want, f := range map[string]report.File{
		"|[correctness]|":             {Path: "a.go"},
		"pay|[security]|medium":       {Path: "pay/a.go"},
		"demo|[correctness]|critical": {Path: "pay/demo/a.go"},

		"demo; pay by its old name|[correctness security]|medium": {Path: "pay/demo/a.go", OldPath: "pay/a.go"},
		"demo; the default by its old name|[correctness]|":        {Path: "pay/demo/a.go", OldPath: "a.go"},
	} {
		got := byFolder().Apply([]report.File{f})[0]
		assert.Equal(t, f.Path, fmt.Sprintf("%s|%s|%s", got.Policy, got.Needs, got.BlockAt), want)
	}
}

func TestAFindingOutsideTheDiffHasItsFilesThresholdOrElseTheStrictest(t *testing.T) {
	demo, skipped := report.File{Path: "pay/demo/a.go"}, report.File{Path: "pay/logo.png", Status: report.FileSkipped}
	thresholds := byFolder().Thresholds([]report.File{demo, skipped})
	assert.Equal(t, "an unchanged file", thresholds("pay/b.go"), report.Medium)
	assert.Equal(t, "no file", thresholds(""), report.Critical)
	thresholds = byFolder().Thresholds([]report.File{demo, {Path: "pay/b.go"}, {Path: "c.go"}})
	assert.Equal(t, "no file, among stricter ones", thresholds(""), report.Medium)
}

func TestARowNeedsLensesOnlyIfItIsReadUnderPoliciesByPath(t *testing.T) {
	needs := func(p Policy, f report.File) string {
		f.Needs = []string{"earlier"}
		return fmt.Sprint(p.Apply([]report.File{f})[0].Needs)
	}
	noModel := byFolder()
	noModel.Lenses = nil
	assert.Equal(t, "skipped", needs(byFolder(), report.File{Path: "pay/a.png", Status: report.FileSkipped}), "[]")
	assert.Equal(t, "no policies by path", needs(required(), report.File{Path: "pay/a.go"}), "[]")
	assert.Equal(t, "no model", needs(noModel, report.File{Path: "pay/a.go"}), "[]")
}

func TestAFindingInARenamedFileHasTheStricterThresholdOfItsNames(t *testing.T) {
	thresholds := byFolder().Thresholds([]report.File{{Path: "a.go", OldPath: "pay/a.go"}})
	assert.Equal(t, "threshold", thresholds("a.go"), report.Medium)
}

func TestAThresholdOfHighIsRecordedAsTheDefault(t *testing.T) {
	assert.Equal(t, "threshold", Policy{BlockAt: report.High}.Thresholds(nil)("a.go"), "")
}
