package main

import (
	"crypto/sha1"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pkoukk/tiktoken-go-loader/assets"

	"github.com/lensgate/lensgate/internal/testkit/modeltest"
	"github.com/lensgate/lensgate/report"
)

func answerPRAgent(call *modeltest.Call) {
	const review = "review:\n  estimated_effort_to_review_[1-5]: 1\n  relevant_tests: No\n  key_issues_to_review: []\n  security_concerns: No\n"
	call.Header().Set("Content-Type", "application/json")
	check(json.NewEncoder(call).Encode(map[string]any{
		"choices": []any{map[string]any{"index": 0, "finish_reason": "stop", "message": map[string]string{"role": "assistant", "content": review}}},
		"usage":   map[string]int{"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2},
	}))
}

// prAgentCalls runs PR-Agent's review in its local mode, and returns what it sent.
func (b *bench) prAgentCalls(c *change, settings ...string) []*modeltest.Call {
	// It would download its token tables and its price list.
	tables := filepath.Join(b.scratch, "tiktoken")
	check(os.MkdirAll(tables, 0o777))
	for _, name := range []string{"o200k_base.tiktoken", "cl100k_base.tiktoken"} {
		cached := fmt.Sprintf("%x", sha1.Sum([]byte("https://openaipublic.blob.core.windows.net/encodings/"+name)))
		check(os.WriteFile(filepath.Join(tables, cached), must(fs.ReadFile(assets.Assets, name)), 0o666))
	}
	cmd := c.command(b.prAgent, "--pr_url", "main", "review")
	cmd.Env = slices.Concat(c.env, settings, []string{
		"TIKTOKEN_CACHE_DIR=" + tables, "CUSTOM_TIKTOKEN_CACHE_DIR=" + tables, "LITELLM_LOCAL_MODEL_COST_MAP=True", "AWS_EC2_METADATA_DISABLED=true",
		"CONFIG__GIT_PROVIDER=local", "CONFIG__MODEL=gpt-4.1", "CONFIG__FALLBACK_MODELS=[]", "CONFIG__PUBLISH_OUTPUT=false",
		"OPENAI__KEY=scripted", "OPENAI__API_BASE=" + c.server.URL + "/v1",
	})
	before := len(c.server.Calls())
	out := output(cmd)
	calls := c.server.Calls()[before:]
	if len(calls) == 0 {
		check(fmt.Errorf("PR-Agent made no call:\n%s\n%s", out, cmd.Stderr))
	}
	return calls
}

// share returns how many of the files have their diff in PR-Agent's prompts.
func share(files []string, calls []*modeltest.Call) string {
	n := 0
	for _, name := range files {
		if slices.ContainsFunc(calls, func(call *modeltest.Call) bool { return strings.Contains(call.Prompt, "## File: '"+name+"'") }) {
			n++
		}
	}
	return fmt.Sprintf("%d of %d files", n, len(files))
}

func (b *bench) pushes() {
	const pushes, unlimited = 10, "CONFIG__MAX_MODEL_TOKENS=1000000"
	c := b.change(50, 0)
	var ours, theirs []*modeltest.Call
	plain, sources := 0, c.sources()
	for push := range pushes {
		if push > 0 {
			c.push(sources[push*7%len(sources)]) // spread through the diff, and in no order
		}
		before := len(c.server.Calls())
		r := c.review(span...)
		if ours, plain = append(ours, c.server.Calls()[before:]...), plain+c.plain(r); b.prAgent != "" {
			theirs = append(theirs, b.prAgentCalls(c, unlimited)...)
		}
	}
	all, repeated := tokens(ours)
	if b.prAgent == "" {
		b.row("  input outside a repeated prefix in ten pushes, over ten plain diffs", ratio(all-repeated, plain), 0, 0.4)
		return
	}
	theirsAll, theirsRepeated := tokens(theirs)
	fmt.Printf("  lensgate: %d tokens, %d repeated; PR-Agent: %d, %d repeated, with %s\n", all, repeated, theirsAll, theirsRepeated, share(c.files, theirs))
	b.row("  input outside a repeated prefix in ten pushes, over PR-Agent's", ratio(all-repeated, theirsAll-theirsRepeated), 0, 0.4)

	c = b.change(300, 0)
	r := c.review(span...)
	fmt.Printf("  by default lensgate sends %d of %d files (a rule skips the rest), and PR-Agent %s\n", r.Count(report.FileReviewed), len(r.Files), share(c.files, b.prAgentCalls(c)))
}
