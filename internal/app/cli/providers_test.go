package cli

import (
	"fmt"
	"math"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/lensgate/lensgate/batching"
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

// failsInStream sends an error after "200 OK" and a keep-alive, as gateways do.
func failsInStream(code any, message string) func(*modeltest.Call) {
	return func(c *modeltest.Call) {
		c.Header().Set("Retry-After-Ms", "1")
		_, _ = fmt.Fprint(c, ": processing\n\n")
		c.Event(map[string]any{"error": map[string]any{"code": code, "message": message}})
	}
}

func stalls(c *modeltest.Call) {
	c.Chunk(`{"findings"`, "")
	<-c.Request.Context().Done()
}

func breaksOff(c *modeltest.Call) {
	c.Header().Set("Retry-After-Ms", "1")
	c.Chunk(modeltest.Clean, "")
}

func redirects(c *modeltest.Call) {
	http.Redirect(c, c.Request, "/other"+string(c.API), http.StatusTemporaryRedirect)
}

func asksForADay(c *modeltest.Call) {
	c.Header().Set("Retry-After", "86400")
	c.Fail(http.StatusTooManyRequests, "", "later")
}

func truncates(c *modeltest.Call) {
	c.Chunk(modeltest.Clean, "stop")
	c.Usage(256, 30)
}

func neverEnds(c *modeltest.Call) {
	for c.Request.Context().Err() == nil {
		c.Chunk(strings.Repeat("and so on ", 500), "")
	}
}

func TestProviderFailuresFailTheReviewAndNameTheCause(t *testing.T) {
	const (
		noQuota   = "You exceeded your current quota"
		tooLong   = "maximum context length is 8192 tokens; reduce max_tokens"
		perMinute = "Request too large for gpt-4.1 on tokens per min (TPM)"
	)
	for name, c := range map[string]struct {
		script func(*modeltest.Call)
		calls  int // for three lenses
		cause  string
	}{
		"429 every time":     {fails(429, "rate_limit_exceeded", "slow down"), 12, "rate limiting"},
		"500":                {fails(500, "", "oops "+testKey), 12, "answered 500"},
		"a stalled stream":   {stalls, 4, "model.silence_timeout"},
		"a broken stream":    {breaksOff, 12, "broke off"},
		"401":                {fails(401, "invalid_api_key", "Incorrect API key: "+testKey), 1, "rejected the API key"},
		"no credit":          {fails(429, "insufficient_quota", noQuota), 1, "insufficient_quota"},
		"no credit, as 200":  {fails(200, "insufficient_quota", noQuota), 1, "insufficient_quota"},
		"an unknown model":   {fails(404, "model_not_found", "It does not exist"), 1, "does not serve the model gpt-4.1"},
		"a wrong address":    {func(c *modeltest.Call) { http.NotFound(c, c.Request) }, 1, "_BASE_URL"},
		"a redirect":         {redirects, 1, "_BASE_URL"},
		"over the window":    {fails(400, "context_length_exceeded", tooLong), 3, "context_window"},
		"over tokens/minute": {fails(429, "rate_limit_exceeded", perMinute), 3, "call_tokens"},
		"a day's wait":       {asksForADay, 3, "24h"},
		"silent truncation":  {truncates, 3, "truncated the prompt"},
		"an endless reply":   {neverEnds, 4, "model.answer_tokens"},

		"429 in a stream":      {failsInStream(429, "slow down"), 12, "rate limiting (429) (it says: slow down)"},
		"502 in a stream":      {failsInStream("502", "upstream fell"), 12, "answered 502 (it says: upstream fell)"},
		"401 in a stream":      {failsInStream(401, "no"), 1, "rejected the API key"},
		"too long in a stream": {failsInStream(nil, "prompt is too long"), 3, "too long); set model.context_window"},
	} {
		for _, api := range httpAPIs {
			t.Run(name+"/"+api, func(t *testing.T) {
				p := editedProject(t, c.script).through(api)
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
	for parameter, refusals := range map[string]int{
		"temperature": 1, "max_tokens": 1, "response_format": 2, "stream_options": 1, "stream": 1,
	} {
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
	assert.Equal(t, "model and effort", fmt.Sprint(body["model"], " ", body["reasoning_effort"]), r.Model+" high")
	assert.Equal(t, "limits and temperature",
		fmt.Sprint(body["max_completion_tokens"], body["max_tokens"], body["temperature"]), "48000 <nil> <nil>")
	assert.Equal(t, "the default is priced", r.Plan.Priced, true)
}

func TestAGatewayThatKnowsOnlyMaxTokensServesAReasoningModel(t *testing.T) {
	p := editedProject(t, func(c *modeltest.Call) {
		if c.Body["max_tokens"] == nil {
			c.Fail(http.StatusBadRequest, "", "unknown field max_completion_tokens")
			return
		}
		c.Reply(modeltest.Clean)
	})
	p.review(exitPass, "--model", "gpt-6.1-sol")
	assert.Equal(t, "requests", len(p.server.Calls()), 6)
}

func TestUsageIsTheServersOrElseAMarkedEstimate(t *testing.T) {
	p := editedProject(t, func(c *modeltest.Call) {
		c.Chunk(modeltest.Clean, "stop")
		if c.Nth == 1 {
			c.Event(map[string]any{"usage": map[string]any{
				"prompt_tokens": 1200, "completion_tokens": 50, "prompt_tokens_details": map[string]int{"cached_tokens": 1000},
			}})
		}
	})
	assert.Equal(t, "reported", p.review(exitPass, oneLens...).Usage,
		report.Usage{Calls: 1, InputTokens: 1200, CachedInputTokens: 1000, OutputTokens: 50, CostUSD: 0.0013})
	r := p.review(exitPass, oneLens...)
	assert.Equal(t, "estimated", r.Usage.Estimated, true)
	assert.Equal(t, "input", r.Usage.InputTokens, r.Plan.InputTokens)
	want := float64(r.Usage.InputTokens*2+r.Usage.OutputTokens*8) / 1e6
	if math.Abs(r.Usage.CostUSD-want) > 1e-9 || r.Usage.OutputTokens == 0 {
		t.Errorf("usage %+v, want a cost of %v", r.Usage, want)
	}
}

func TestAWaitThatIsGivenOnlyInTheBodyIsHonoured(t *testing.T) {
	p := editedProject(t, func(c *modeltest.Call) {
		if c.Nth > 1 {
			c.Reply(modeltest.Clean)
			return
		}
		c.WriteHeader(http.StatusTooManyRequests)
		_, _ = fmt.Fprint(c, `[{"error": {"code": 429, "message": "Quota exceeded.", "status": "RESOURCE_EXHAUSTED",
			"details": [{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "1.3s"}]}}]`)
	})
	o := p.want(exitPass, "review", "--lens", "correctness")
	assert.Contains(t, o.stderr, "Quota exceeded.", "trying again in 1.3s")
}

func TestAWholeReplyInAnUnusualFormIsReadAtOnce(t *testing.T) {
	text := strconv.Quote(reply("needs_work", "none found", finding("low", "Wrong value")))
	for name, events := range map[string][]string{
		"parts": {`{"choices": [{"delta": {"content": [{"type": "thinking", "thinking": [{"text": "Hm."}]},` +
			`{"type": "text", "text": ` + text + `}]}, "finish_reason": "stop"}]}`},
		"no finish_reason":  {`{"choices": [{"delta": {"content": ` + text + `}}]}`, "[DONE]"},
		"reasoning_content": {`{"choices": [{"delta": {"reasoning_content": ` + text + `}, "finish_reason": "stop"}]}`},
		"odd fields": {`{"id": 7, "created": 1.5, "error": null, "usage": "soon", "choices": [{"index": "0", ` +
			`"logprobs": [], "delta": {"role": 1, "tool_calls": {}, "content": ` + text + `}, "finish_reason": "eos"}]}`},
	} {
		t.Run(name, func(t *testing.T) {
			p := editedProject(t, sends("data: "+strings.Join(events, "\n\ndata: ")+"\n\n"))
			r := p.review(exitPass, oneLens...)
			assert.Equal(t, "findings and calls", [2]int{len(r.Findings), len(p.server.Calls())}, [2]int{1, 1})
		})
	}
}

func TestADraftAmongReasoningIsNotTheReply(t *testing.T) {
	thoughts := strconv.Quote("I could say " + modeltest.Clean + ", but line 3")
	p := editedProject(t, sends(`{"choices": [{"message": {"reasoning_content": `+thoughts+`}, "finish_reason": "stop"}]}`))
	assert.Contains(t, p.review(exitIncomplete, oneLens...).Lenses[0].Error, "reasoning_content")
}

func TestReasoningThatTakesTheWholeLimitFailsTheReview(t *testing.T) {
	for _, api := range httpAPIs {
		t.Run(api, func(t *testing.T) {
			p := editedProject(t, func(c *modeltest.Call) {
				c.Chunk("", "length")
				c.Usage(batching.Tokens(c.Prompt), 4096)
			}).through(api)
			r := p.review(exitIncomplete)
			assert.Equal(t, "verdict", r.Verdict, report.Failed)
			assert.Contains(t, r.Lenses[0].Error, "model.answer_tokens")
			if r.Usage.CostUSD > 2*r.Plan.MaxCostUSD {
				t.Errorf("spent $%v of a worst case of $%v", r.Usage.CostUSD, r.Plan.MaxCostUSD)
			}
		})
	}
}

func TestRequestsNameLensgateAndCarryTheUsersHeaders(t *testing.T) {
	const token = "gateway-token-0123456789"
	for _, api := range httpAPIs {
		t.Run(api, func(t *testing.T) {
			p := editedProject(t, func(c *modeltest.Call) {
				given := c.Request.Header.Get("X-Gateway")
				switch {
				case !strings.HasPrefix(c.Request.UserAgent(), "lensgate/") || given == "":
					c.Fail(http.StatusForbidden, "", "who are you?")
				case c.Request.Header.Get("X-Team") != "payments":
					c.Fail(http.StatusBadRequest, "", "no team has the token "+strings.TrimPrefix(given, "Token "))
				default:
					c.Reply(modeltest.Clean)
				}
			}).through(api)
			assert.Contains(t, p.review(exitIncomplete, oneLens...).Lenses[0].Error, "who are you?", "model.headers")

			p.ownConfig(`model: {api: ` + api + `, headers: {x-gateway: "Token ${GATEWAY}"}}`)
			p.refused([]string{"review"}, "the variable GATEWAY")
			p.Env = append(p.Env, "GATEWAY="+token)
			o := p.want(exitIncomplete, "review", "--lens", "correctness")
			assert.Contains(t, o.stdout, "no team has the token [key]")
			assert.Lacks(t, o.stdout+o.stderr, token)

			p.Env = append(p.Env, "LENSGATE_HEADERS=X-Team: payments\r\n")
			p.review(exitPass, oneLens...)
		})
	}
}

func TestOmittedUsageIsAMarkedEstimateInEveryAPI(t *testing.T) {
	for _, api := range httpAPIs {
		t.Run(api, func(t *testing.T) {
			p := editedProject(t, func(c *modeltest.Call) { c.Chunk(modeltest.Clean, "stop") }).through(api)
			usage := p.review(exitPass, oneLens...).Usage
			assert.Equal(t, "estimated, and charged", usage.Estimated && usage.CostUSD > 0, true)
		})
	}
}

func TestBrokenStreamsLeaveRoomForTheFallback(t *testing.T) {
	p := editedProject(t, func(c *modeltest.Call) {
		if c.Body["model"] == "gpt-4.1-mini" {
			c.Reply(modeltest.Clean)
		} else {
			breaksOff(c)
		}
	})
	p.Write(".lensgate.yml", "model: {fallback: gpt-4.1-mini}")
	assert.Equal(t, "calls", p.review(exitPass, oneLens...).Usage.Calls, 5)
}

func TestOutputThatTheServerLeavesUncountedIsEstimated(t *testing.T) {
	thoughts := `{"choices": [{"delta": {"reasoning_content": "` + strings.Repeat("hmm ", 2000) + `"}}]}`
	answer := `{"choices": [{"delta": {"content": ` + strconv.Quote(modeltest.Clean) + `}, "finish_reason": "stop"}]}`
	for name, c := range map[string]struct {
		events []string
		least  int
	}{
		"no usage":             {[]string{thoughts, answer}, 2000},
		"no count of input":    {[]string{answer, `{"usage": {"prompt_tokens": 0, "completion_tokens": 3000}}`}, 3000},
		"no count of output":   {[]string{answer, `{"usage": {"prompt_tokens": 1300}}`}, 20},
		"a count at the start": {[]string{`{"usage": {"prompt_tokens": 1300, "completion_tokens": 1}}`, thoughts, answer}, 2000},
	} {
		t.Run(name, func(t *testing.T) {
			used := editedProject(t, sends("data: "+strings.Join(c.events, "\n\ndata: ")+"\n\n")).review(exitPass, oneLens...).Usage
			if !used.Estimated || used.OutputTokens < c.least {
				t.Errorf("usage %+v, want an estimate of %d output tokens or more", used, c.least)
			}
		})
	}
}

func TestACleanTextInAReplyThatEndedOtherwiseIsNoAnswer(t *testing.T) {
	clean := strconv.Quote(modeltest.Clean)
	for name, c := range map[string]struct{ api, body string }{
		"a tool call": {"chat", `{"choices": [{"message": {"reasoning_content": ` + clean + `}, "finish_reason": "tool_calls"}]}`},
		"a filter":    {"chat", `{"choices": [{"message": {"content": ` + clean + `}, "finish_reason": "content_filter: OTHER"}]}`},
		"a late refusal": {"responses", `data: {"type": "response.output_text.delta", "delta": ` + clean + "}\n\n" +
			`data: {"type": "response.completed", "response": {"output": [{"content": [{"type": "refusal"}]}]}}` + "\n\n"},
	} {
		t.Run(name, func(t *testing.T) {
			r := editedProject(t, sends(c.body)).through(c.api).review(exitIncomplete, oneLens...)
			assert.Equal(t, "verdict", r.Verdict, report.Failed)
		})
	}
}

func TestAKeyInTheAddressIsKeptOutOfErrors(t *testing.T) {
	const secret = "query-secret-1234"
	p := editedProject(t, func(c *modeltest.Call) { c.Fail(http.StatusForbidden, "", "no access to "+c.Request.URL.String()) })
	p.Env = append(p.Env, "OPENAI_BASE_URL="+p.server.URL+"/v1?key="+secret)
	assert.Contains(t, p.review(exitIncomplete, oneLens...).Lenses[0].Error, "?key=[key]")
}
