package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/modeltest"
	"github.com/lensgate/lensgate/internal/testkit/toolstest"
	"github.com/lensgate/lensgate/report"
)

// fromScript returns what a script has put in a variable. Without it the test is skipped or, in CI, fails.
func fromScript(t *testing.T, variable, script string) string {
	t.Helper()
	value := os.Getenv(variable)
	if value != "" {
		return value
	}
	how := "MISSING a real server; run: scripts/" + script + " go test ./..."
	if os.Getenv("LENSGATE_REQUIRE_SERVERS") != "" {
		t.Fatal(how)
	}
	t.Skip(how)
	return ""
}

// at points the project at a server that needs no key.
func (p *project) at(address, api, model string) *project {
	p.Env = append(p.Env, "OPENAI_BASE_URL="+address, "ANTHROPIC_BASE_URL="+address, "OPENAI_API_KEY=",
		"LENSGATE_API="+api, "LENSGATE_MODEL="+model)
	return p
}

// checkTinyModel checks the protocol and the accounts, and not the model's opinion.
// Its answers are kept short, since each token takes time.
func (p *project) checkTinyModel() {
	t := p.t
	p.Write(".lensgate.yml", "model: {context_window: 8192, answer_tokens: 16}")
	assert.Contains(t, p.want(exitPass, "doctor").stdout, "smollm2-135m answers")

	r := p.review(exitIncomplete, oneLens...)
	assert.Contains(t, r.Lenses[0].Error, "no usable reply")
	if u := r.Usage; u.Estimated || u.InputTokens < 1000 || u.OutputTokens == 0 || u.OutputTokens > 16*u.Calls {
		t.Errorf("usage %+v is not the server's own, or is past the answer's limit", u)
	}
	assert.Lacks(t, fmt.Sprint(r.Warnings), "token_margin")

	p.Write(".lensgate.yml", "model: {context_window: 100000, answer_tokens: 16}", "a.go", code("a", 800))
	assert.Contains(t, p.review(exitIncomplete, oneLens...).Lenses[0].Error, "model.context_window")
}

func TestARealModelServer(t *testing.T) {
	address := fromScript(t, "LENSGATE_TEST_MODEL_URL", "with-local-model")
	t.Parallel()
	for _, api := range httpAPIs {
		t.Run(api, func(t *testing.T) { editedProject(t, nil).at(address, api, "smollm2-135m").checkTinyModel() })
	}
	t.Run("the schema binds the reply", func(t *testing.T) {
		p := editedProject(t, nil).at(address, "chat", "smollm2-135m")
		p.Write(".lensgate.yml", "model: {context_window: 8192, answer_tokens: 200}\nreview: {second_check: false}")
		r := decode(t, p.run("review", "--lens", "correctness", "--format", "json").stdout)
		if r.Verdict == report.Failed {
			assert.Contains(t, r.Lenses[0].Error, "no usable reply")
		}
		assert.Lacks(t, r.Lenses[0].Error, "no JSON object", "the verdict was \"")
	})
}

// startLiteLLM runs the proxy with each of its models at an address, and returns its own.
func startLiteLLM(t *testing.T, models map[string]map[string]any) string {
	program := fromScript(t, "LENSGATE_TEST_LITELLM", "with-litellm")
	var list []any
	for name, settings := range models {
		settings["api_key"] = "unused"
		list = append(list, map[string]any{"model_name": name, "litellm_params": settings})
	}
	settings, _ := json.Marshal(map[string]any{
		"model_list":       list,
		"router_settings":  map[string]any{"num_retries": 0, "disable_cooldowns": true},
		"litellm_settings": map[string]any{"telemetry": false},
		"general_settings": map[string]any{"master_key": testKey},
	})
	home := t.TempDir()
	if err := os.WriteFile(filepath.Join(home, "config.yaml"), settings, 0o666); err != nil {
		t.Fatal(err)
	}
	address := toolstest.FreeAddress(t)
	host, port, _ := strings.Cut(address, ":")
	cmd := exec.Command(program, "--config", "config.yaml", "--host", host, "--port", port)
	cmd.Dir = home
	cmd.Env = []string{"HOME=" + home, "PATH=" + os.Getenv("PATH"), "HF_HUB_OFFLINE=1"}
	// It would otherwise download each of these as it starts.
	for _, list := range []string{
		"MODEL_COST_MAP", "ANTHROPIC_BETA_HEADERS", "AUTOROUTER_PRESETS", "BLOG_POSTS", "POLICY_TEMPLATES",
	} {
		cmd.Env = append(cmd.Env, "LITELLM_LOCAL_"+list+"=True")
	}
	toolstest.Serve(t, cmd, "http://"+address+"/health/liveliness")
	return "http://" + address + "/v1"
}

// LiteLLM translates between the APIs, so it must understand each of our requests,
// and we each of its replies. Behind it are llama.cpp, and a server that bills.
func TestEachAPIThroughLiteLLM(t *testing.T) {
	llama := fromScript(t, "LENSGATE_TEST_MODEL_URL", "with-local-model")
	t.Parallel()
	upstream := modeltest.StartBilling(func(c *modeltest.Call) {
		if strings.Contains(c.Prompt, "over the limit") {
			c.Fail(429, "rate_limit_error", "Try again in 24h.")
			return
		}
		c.Reply(reply("needs_work", "none found", finding("low", "Wrong value")))
	})
	t.Cleanup(upstream.Close)
	address := startLiteLLM(t, map[string]map[string]any{
		"smollm2-135m":      {"model": "hosted_vllm/smollm2-135m", "api_base": llama},
		"gpt-6.1-sol":       {"model": "openai/gpt-6.1-sol", "api_base": upstream.URL + "/v1"},
		"claude-sonnet-5-5": {"model": "anthropic/claude-sonnet-5-5", "api_base": upstream.URL},
	})
	viaProxy := func(t *testing.T, api, model string) *project {
		p := editedProject(t, nil).at(address, api, model)
		p.Env = append(p.Env, "OPENAI_API_KEY="+testKey, "ANTHROPIC_API_KEY="+testKey)
		return p
	}

	for _, api := range httpAPIs {
		t.Run(api+" to llama.cpp", func(t *testing.T) { viaProxy(t, api, "smollm2-135m").checkTinyModel() })
	}
	for i, c := range []struct{ api, model string }{
		{"chat", "gpt-6.1-sol"}, {"responses", "gpt-6.1-sol"},
		{"chat", "claude-sonnet-5-5"}, {"responses", "claude-sonnet-5-5"}, {"anthropic", "claude-sonnet-5-5"},
	} {
		t.Run(c.api+" to "+c.model, func(t *testing.T) {
			p := viaProxy(t, c.api, c.model)
			p.Write("a.go", "package a\n\nvar x = 2\n"+code(fmt.Sprint("case", i, "x"), 200))
			r := p.review(exitPass)
			assert.Equal(t, "findings", len(r.Findings), 1)
			if u := r.Usage; u.CacheWriteTokens == 0 || u.CachedInputTokens != 4*u.CacheWriteTokens {
				t.Errorf("four of five lenses should read what the first wrote: %+v", u)
			}

			p.Write("a.go", "over the limit\n")
			assert.Contains(t, p.review(exitIncomplete, oneLens...).Lenses[0].Error, "rate limiting", "24h")
		})
	}
}
