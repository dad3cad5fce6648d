package cli

import (
	"fmt"
	"math"
	"net/http"
	"os"
	"strings"
	"testing"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/modeltest"
	"github.com/lensgate/lensgate/report"
)

func fails(status int, code, message string) func(*modeltest.Call) {
	return func(c *modeltest.Call) {
		c.Header().Set("Retry-After-Ms", "1")
		c.Fail(status, code, message)
	}
}

func TestProviderFailuresFailTheReviewAndNameTheCause(t *testing.T) {
	stall := func(c *modeltest.Call) {
		c.Chunk(`{"findings"`, "")
		<-c.Request.Context().Done()
	}
	for name, c := range map[string]struct {
		script func(*modeltest.Call)
		calls  int // for three lenses
		cause  string
	}{
		"429 every time":   {fails(429, "rate_limit_exceeded", "slow down"), 12, "rate limiting"},
		"500":              {fails(500, "", "oops "+testKey), 12, "answered 500"},
		"a stalled stream": {stall, 4, "model.silence_timeout"},
		"a broken stream": {func(c *modeltest.Call) {
			c.Header().Set("Retry-After-Ms", "1")
			c.Chunk(modeltest.Clean, "")
		}, 12, "broke off"},
		"401":               {fails(401, "invalid_api_key", "Incorrect API key provided: "+testKey), 1, "rejected the API key"},
		"no credit":         {fails(429, "insufficient_quota", "You exceeded your current quota"), 1, "insufficient_quota"},
		"no credit, as 200": {fails(200, "insufficient_quota", "You exceeded your current quota"), 1, "insufficient_quota"},
		"an unknown model":  {fails(404, "model_not_found", "The model does not exist"), 1, "does not serve the model gpt-4.1"},
		"a wrong address":   {func(c *modeltest.Call) { http.NotFound(c, c.Request) }, 1, "OPENAI_BASE_URL"},
		"a redirect": {func(c *modeltest.Call) {
			http.Redirect(c, c.Request, "/other/v1/chat/completions", http.StatusTemporaryRedirect)
		}, 1, "OPENAI_BASE_URL"},
		"over the window":    {fails(400, "context_length_exceeded", "maximum context length is 8192 tokens; reduce max_tokens"), 3, "context_window"},
		"over tokens/minute": {fails(429, "rate_limit_exceeded", "Request too large for gpt-4.1 on tokens per min (TPM)"), 3, "call_tokens"},
		"a day's wait": {func(c *modeltest.Call) {
			c.Header().Set("Retry-After", "86400")
			c.Fail(429, "", "later")
		}, 3, "24h"},
		"silent truncation": {func(c *modeltest.Call) {
			c.Chunk(modeltest.Clean, "stop")
			c.Usage(256, 30)
		}, 3, "truncated the prompt"},
		"an endless reply": {func(c *modeltest.Call) {
			for c.Request.Context().Err() == nil {
				c.Chunk(strings.Repeat("and so on ", 500), "")
			}
		}, 6, "model.answer_tokens"},
	} {
		t.Run(name, func(t *testing.T) {
			p := editedProject(t, c.script)
			if name == "a stalled stream" {
				p.Write(".lensgate.yml", "model: {silence_timeout: 2s}")
			}
			r := p.review(exitIncomplete, "--lens", "correctness,security,tests")
			assert.Equal(t, "verdict", r.Verdict, report.Failed)
			assert.Equal(t, "ledger", ledger(r), "a.go failed")
			assert.Equal(t, "calls", len(p.server.Readings()), c.calls)
			for _, lens := range r.Lenses {
				assert.Contains(t, lens.Error, c.cause)
			}
		})
	}
}

func TestARefusedConnectionFailsAndCostsNothing(t *testing.T) {
	p := editedProject(t, byMarks)
	p.server.Close()
	r := p.review(exitIncomplete, oneLens...)
	assert.Contains(t, r.Lenses[0].Error, "cannot connect")
	assert.Equal(t, "cost", r.Usage.CostUSD, 0)
}

func TestRetryAfterIsHonoured(t *testing.T) {
	p := editedProject(t, func(c *modeltest.Call) {
		if c.Nth > 1 {
			c.Reply(reply("needs_work", "none found", finding("low", "Wrong value")))
			return
		}
		c.Header().Set("Retry-After", "1")
		c.Fail(http.StatusTooManyRequests, "", "slow down")
	})
	o := p.want(exitPass, "review", "--lens", "correctness", "--format", "json")
	assert.Contains(t, o.stderr, "trying again in 1s") // the pipeline's tests check the wait itself, on a fake clock
	assert.Equal(t, "tally", decode(t, o.stdout).Tally, report.Tally{Given: 1, Kept: 1})
}

func TestRefusedParametersAreDroppedOnceForTheRun(t *testing.T) {
	for parameter, refusals := range map[string]int{"temperature": 1, "max_tokens": 1, "response_format": 2, "stream_options": 1, "stream": 1} {
		t.Run(parameter, func(t *testing.T) {
			p := editedProject(t, func(c *modeltest.Call) {
				switch {
				case c.Body[parameter] != nil && c.Body[parameter] != false:
					c.Fail(http.StatusBadRequest, "unsupported_parameter", fmt.Sprintf("Unsupported parameter: '%s'", parameter))
				case c.Body["max_tokens"] == nil && c.Body["max_completion_tokens"] == nil:
					c.Fail(http.StatusForbidden, "", "the answer has no limit")
				case c.Body["stream"] != true:
					_, _ = fmt.Fprintf(c, `{"choices": [{"message": {"content": %q}, "finish_reason": "stop"}]}`, modeltest.Clean)
				default:
					c.Reply(modeltest.Clean)
				}
			})
			p.review(exitPass)
			assert.Equal(t, "requests", len(p.server.Readings()), 5+refusals)
			p.review(exitPass, "--execution", "parallel")
		})
	}
}

func TestAReasoningModelGetsItsOwnParameters(t *testing.T) {
	p := editedProject(t, func(c *modeltest.Call) {
		_, _ = fmt.Fprint(c, strings.Repeat(": thinking\n\n", 400))
		c.Reply(modeltest.Clean)
	})
	p.Env = append(p.Env, "LENSGATE_MODEL=")
	r := p.review(exitPass, "--lens", "correctness", "--effort", "High")
	body := p.server.Readings()[0].Body
	assert.Equal(t, "request", fmt.Sprint(body["model"], " ", body["reasoning_effort"], " ", body["max_completion_tokens"], body["max_tokens"], body["temperature"]),
		r.Model+" high 16384 <nil> <nil>")
	assert.Equal(t, "the default is priced", r.Plan.Priced, true)
}

func TestUsageIsTheServersOrElseAMarkedEstimate(t *testing.T) {
	p := editedProject(t, func(c *modeltest.Call) {
		c.Chunk(modeltest.Clean, "stop")
		if c.Nth == 1 {
			c.Event(map[string]any{"usage": map[string]any{"prompt_tokens": 1200, "completion_tokens": 50, "prompt_tokens_details": map[string]int{"cached_tokens": 1000}}})
		}
	})
	assert.Equal(t, "reported", p.review(exitPass, oneLens...).Usage,
		report.Usage{Calls: 1, InputTokens: 1200, CachedInputTokens: 1000, OutputTokens: 50, CostUSD: 0.0013})
	r := p.review(exitPass, oneLens...)
	assert.Equal(t, "estimated", r.Usage.Estimated, true)
	assert.Equal(t, "input", r.Usage.InputTokens, r.Plan.InputTokens)
	if want := float64(r.Usage.InputTokens*2+r.Usage.OutputTokens*8) / 1e6; math.Abs(r.Usage.CostUSD-want) > 1e-9 || r.Usage.OutputTokens == 0 {
		t.Errorf("usage %+v, want a cost of %v", r.Usage, want)
	}
}

// The model is tiny, so this checks the protocol and the accounts, not its opinion.
func TestARealModelServer(t *testing.T) {
	address := os.Getenv("LENSGATE_TEST_MODEL_URL")
	if address == "" {
		const how = "NO REAL MODEL SERVER; run: scripts/with-local-model go test ./..."
		if os.Getenv("LENSGATE_REQUIRE_SERVERS") != "" {
			t.Fatal(how)
		}
		t.Skip(how)
	}
	p := editedProject(t, nil)
	p.Env = append(p.Env, "OPENAI_BASE_URL="+address, "OPENAI_API_KEY=", "LENSGATE_MODEL=smollm2-135m")
	p.Write(".lensgate.yml", "model: {context_window: 8192, answer_tokens: 200}")
	assert.Contains(t, p.want(exitPass, "doctor").stdout, "smollm2-135m answers")

	o := p.run("review", "--lens", "correctness", "--format", "json")
	r := decode(t, o.stdout)
	t.Logf("exit %d, verdict %s, usage %+v, lenses %+v", o.exit, r.Verdict, r.Usage, r.Lenses)
	if u := r.Usage; u.Estimated || u.InputTokens < 1000 || u.OutputTokens == 0 || u.OutputTokens > 200*u.Calls {
		t.Errorf("usage %+v is not the server's own, or is past the answer's limit", u)
	}
	assert.Lacks(t, fmt.Sprint(r.Warnings), "token_margin")
	if r.Verdict == report.Failed {
		assert.Contains(t, r.Lenses[0].Error, "no usable reply")
		assert.Lacks(t, r.Lenses[0].Error, "no JSON object", "the verdict was \"") // the schema rules these out
		assert.Equal(t, "exit", o.exit, exitIncomplete)
	}

	p.Write(".lensgate.yml", "model: {context_window: 100000, answer_tokens: 200}", "a.go", code("a", 800))
	assert.Contains(t, p.review(exitIncomplete, oneLens...).Lenses[0].Error, "model.context_window")
}
