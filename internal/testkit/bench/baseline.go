package main

import (
	"bytes"
	"crypto/sha1"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pkoukk/tiktoken-go-loader/assets"

	"github.com/lensgate/lensgate/internal/testkit/modeltest"
)

const prAgentAnswer = `review:
  estimated_effort_to_review_[1-5]: 1
  relevant_tests: No
  key_issues_to_review: []
  security_concerns: No
`

// noTokenLimit has PR-Agent read the whole change, as lensgate does.
const noTokenLimit = "CONFIG__MAX_MODEL_TOKENS=1000000"

// prAgentCalls runs PR-Agent's review in its local mode, and returns what it sent.
func (b *bench) prAgentCalls(c *change, settings ...string) []*modeltest.Call {
	// PR-Agent would download its token tables and its price list, so it is given local copies.
	tables := filepath.Join(b.scratch, "tiktoken")
	check(os.MkdirAll(tables, 0o777))
	for _, name := range []string{"o200k_base.tiktoken", "cl100k_base.tiktoken"} {
		cached := fmt.Sprintf("%x", sha1.Sum([]byte("https://openaipublic.blob.core.windows.net/encodings/"+name)))
		check(os.WriteFile(filepath.Join(tables, cached), must(fs.ReadFile(assets.Assets, name)), 0o666))
	}
	model := c.model
	if isClaude(model) {
		model = "anthropic/" + model
	}
	cmd := c.command(b.prAgent, "--pr_url", "main", "review")
	cmd.Env = slices.Concat(c.env, settings, []string{
		"TIKTOKEN_CACHE_DIR=" + tables, "CUSTOM_TIKTOKEN_CACHE_DIR=" + tables,
		"LITELLM_LOCAL_MODEL_COST_MAP=True", "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS=True", "HF_HUB_OFFLINE=1",
		"AWS_EC2_METADATA_DISABLED=true", "OTEL__IS_ENABLED=false", "NO_PROXY=127.0.0.1",
		"CONFIG__GIT_PROVIDER=local", "CONFIG__PUBLISH_OUTPUT=false",
		"CONFIG__MODEL=" + model, "CONFIG__FALLBACK_MODELS=[]",
		"OPENAI__KEY=scripted", "OPENAI__API_BASE=" + c.server.URL + "/v1", "OPENAI_BASE_URL=" + c.server.URL + "/v1",
		"ANTHROPIC__KEY=scripted", "ANTHROPIC_API_BASE=" + c.server.URL, "ANTHROPIC_BASE_URL=" + c.server.URL,
	})
	var out []byte
	calls := c.callsOf(func() { out = output(cmd) })
	if len(calls) != 1 {
		check(fmt.Errorf("PR-Agent made %d calls, and one was expected:\n%s\n%s", len(calls), out, cmd.Stderr))
	}
	return calls
}

// billAgain sends rounds of calls to a new server one by one, which saves running their sender again.
func billAgain(rounds [][]*modeltest.Call, expireBetween bool) []*modeltest.Call {
	server := modeltest.StartBilling(func(call *modeltest.Call) { call.Chunk(prAgentAnswer, "stop") })
	defer server.Close()
	for _, round := range rounds {
		if expireBetween {
			server.ExpireCache()
		}
		for _, call := range round {
			body := bytes.NewReader(must(json.Marshal(call.Body)))
			response := must(server.Client().Post(server.URL+string(call.API), "application/json", body))
			must(io.Copy(io.Discard, response.Body))
			check(response.Body.Close())
		}
	}
	return server.Calls()
}

// filesSent counts the change's files that have their diff in PR-Agent's prompts.
func filesSent(calls []*modeltest.Call) int {
	n := 0
	for _, call := range calls {
		for _, m := range call.Body["messages"].([]any) {
			// The system message has example files.
			message := m.(map[string]any)
			if message["role"] == "user" {
				n += strings.Count(fmt.Sprint(message["content"]), "\n## File: '")
			}
		}
	}
	return n
}
