package cli

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lensgate/lensgate/internal/app/backtest"
	"github.com/lensgate/lensgate/internal/app/eval"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/gittest"
	"github.com/lensgate/lensgate/internal/testkit/modeltest"
	"github.com/lensgate/lensgate/report"
)

// billedProject has an edit that is long enough to cache, and a server that charges for it.
func billedProject(t *testing.T, model string, script func(*modeltest.Call)) *project {
	t.Parallel()
	p := &project{Repo: gittest.New(t), t: t, server: modeltest.StartBilling(script)}
	t.Cleanup(p.server.Close)
	p.Env = append(p.Env, "LENSGATE_MODEL="+model,
		"OPENAI_BASE_URL="+p.server.URL+"/v1", "OPENAI_API_KEY="+testKey,
		"ANTHROPIC_BASE_URL="+p.server.URL, "ANTHROPIC_API_KEY="+testKey)
	p.Commit("a.go", "package a\n")
	p.Write("a.go", "package a\n"+code("a", 200))
	return p
}

func TestTheSecondLensHitsTheCacheAndTheReportEqualsTheBill(t *testing.T) {
	for _, c := range []struct {
		model, api string
		path       modeltest.API
		writes     bool
	}{
		{"gpt-4.1", "chat", modeltest.Chat, false},
		{"gpt-6.1-sol", "chat", modeltest.Chat, true},
		{"gpt-6.1-sol", "responses", modeltest.Responses, true},
		{"claude-sonnet-5-5", "anthropic", modeltest.Messages, true},
		{"anthropic/claude-sonnet-5.5", "chat", modeltest.Chat, true},
	} {
		t.Run(c.model+" by "+c.api, func(t *testing.T) {
			p := billedProject(t, c.model, byMarks)
			own := filepath.Join(t.TempDir(), "own.yml")
			if err := os.WriteFile(own, []byte("model: {api: "+c.api+"}"), 0o666); err != nil {
				t.Fatal(err)
			}
			r := p.review(exitPass, "--config", own, "--lens", "correctness,security")
			calls := p.server.Calls()
			assert.Equal(t, "calls", len(calls), 2)
			assert.Equal(t, "API", calls[1].API, c.path)
			second := modeltest.Total(calls[1:])
			if second.CachedTokens < second.InputTokens*8/10 || second.WrittenTokens > 0 {
				t.Errorf("the second lens was billed %+v", second)
			}

			bill, u := p.server.Bill(), r.Usage
			assert.Equal(t, "tokens in, cached, written and out",
				[4]int{u.InputTokens, u.CachedInputTokens, u.CacheWriteTokens, u.OutputTokens},
				[4]int{bill.InputTokens, bill.CachedTokens, bill.WrittenTokens, bill.OutputTokens})
			if math.Abs(u.CostUSD-bill.USD()) > 1e-6 || u.Estimated {
				t.Errorf("the report has %+v, and the bill is $%f", u, bill.USD())
			}
			assert.Equal(t, "warnings", fmt.Sprint(r.Warnings), "[]")
			shown := p.want(exitPass, "show", r.ID).stdout
			assert.Equal(t, "writes are shown", strings.Contains(shown, "written to the cache"), c.writes)
		})
	}
}

func TestTheLikelyCostIsAssumedUntilTheStoreHasReviews(t *testing.T) {
	p := billedProject(t, "gpt-6.1-sol", func(c *modeltest.Call) {
		c.Chunk(modeltest.Clean, "stop")
		c.Usage(0, 700)
	})
	dry := []string{"review", "--dry-run", "--fresh"}
	assert.Contains(t, p.want(exitPass, dry...).stdout, "at most $", "likely $", "assuming")
	assumed := asJSON[report.Report](p, exitPass, dry...).Plan

	p.review(exitPass)
	assert.Contains(t, p.want(exitPass, dry...).stdout, "going by the answers of 1 earlier review")
	measured, bill := asJSON[report.Report](p, exitPass, dry...).Plan, p.server.Bill().USD()
	if math.Abs(measured.LikelyCostUSD/bill-1) > 0.05 || assumed.LikelyCostUSD < 2*bill {
		t.Errorf("the bill is $%f; likely $%f, and before it $%f", bill, measured.LikelyCostUSD, assumed.LikelyCostUSD)
	}
	assert.Equal(t, "the worst case", measured.MaxCostUSD, assumed.MaxCostUSD)

	p.Git("commit", "-qam", "Add variables")
	forecast := asJSON[backtest.Result](p, exitPass, "backtest", "--dry-run", "--last", "1").Forecast
	if math.Abs(forecast.LikelyUSD/forecast.Changes/bill-1) > 0.1 || forecast.LikelyFromReviews != 1 {
		t.Errorf("the bill of one is $%f, and the forecast %+v", bill, forecast)
	}
	assert.Contains(t, p.want(exitPass, "backtest", "--dry-run").stdout, "the bill is likely $", "1 earlier review")
}

func TestAnUnknownCostIsNeverShownAsZero(t *testing.T) {
	for name, settings := range map[string]string{
		"the only model": "model: {name: unheard-of}\nprofile: quick",
		"a lens's model": "model: {name: gpt-4.1, per_lens: {correctness: unheard-of}}\nprofile: quick",
	} {
		t.Run(name, func(t *testing.T) {
			p := editedProject(t, byMarks)
			p.Env = append(p.Env, "LENSGATE_MODEL=")
			p.Commit(".lensgate.yml", settings)
			p.Write("a.go", "package a\n\nvar x = 3\n")
			for _, command := range []string{
				"review --dry-run", "review", "show --format markdown", "show --format html", "history", "usage",
				"backtest --dry-run --html dry.html", "backtest --html real.html",
			} {
				shown := p.want(exitPass, strings.Fields(command)...).stdout
				assertCostUnknown(t, command, shown)
			}
			for _, name := range []string{"dry.html", "real.html"} {
				page, _ := os.ReadFile(filepath.Join(p.Dir, name))
				assertCostUnknown(t, name, string(page))
			}
			for _, command := range []string{"show", "history", "usage", "backtest"} {
				assert.Contains(t, p.want(exitPass, command, "--format", "json").stdout, `"cost_unknown": true`)
			}
			p.refused([]string{"backtest", "--max-spend", "5"}, "unheard-of is not known")
		})
	}
}

func TestEvalGivesNoFigureForAnUnknownCost(t *testing.T) {
	p := newProject(t, byMarks)
	p.Write("cases.yml", someCases)
	args := []string{"eval", "cases.yml", "--lens", "correctness", "--model", "unheard-of"}
	assert.Contains(t, p.want(exitPass, args...).stdout, "   unknown\n")
	scores := asJSON[eval.Result](p, exitPass, args...).Configs[0].Scores[0]
	assert.Equal(t, "cost", fmt.Sprint(scores.CostUnknown, scores.Cost.Of), "true 0")
}

func assertCostUnknown(t *testing.T, what, shown string) {
	t.Helper()
	// The last column of usage is what is reserved, which is truly nothing.
	shown = strings.ReplaceAll(shown, "$0.0000\n", "\n")
	if !strings.Contains(shown, "unknown") || strings.Contains(shown, "$0.00") {
		t.Errorf("%s:\n%.3000s", what, shown)
	}
}
