package cli

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lensgate/lensgate/internal/model/catalogue"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/modeltest"
)

var httpAPIs = []string{"chat", "responses", "anthropic"}

// through has the project call its server through an API.
func (p *project) through(api string) *project {
	p.Env = append(p.Env, "LENSGATE_API="+api, "ANTHROPIC_BASE_URL="+p.server.URL, "ANTHROPIC_API_KEY="+testKey)
	return p
}

// ownConfig gives the project's user a config of their own.
func (p *project) ownConfig(text string) {
	p.t.Helper()
	name := filepath.Join(p.t.TempDir(), "config.yml")
	if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
		p.t.Fatal(err)
	}
	p.Env = append(p.Env, "LENSGATE_CONFIG="+name)
}

func anotherServer(t *testing.T, script func(*modeltest.Call)) *modeltest.Server {
	server := modeltest.Start(script)
	t.Cleanup(server.Close)
	return server
}

// seen lists the lens, the API, the model and the credentials of each call to a server.
func seen(server *modeltest.Server) string {
	var calls []string
	for _, c := range server.Calls() {
		header := c.Request.Header
		line := fmt.Sprintln(c.Lens, c.API, c.Body["model"],
			header.Get("Authorization"), header.Get("X-Api-Key"), header.Get("X-Team"))
		calls = append(calls, strings.Join(strings.Fields(line), " "))
	}
	return strings.Join(calls, "; ")
}

func TestLaterLensesReadWhatTheFirstWroteToTheCache(t *testing.T) {
	for _, c := range []struct{ api, model string }{
		{"chat", "gpt-6.1-sol"}, {"responses", "gpt-6.1-sol"},
		{"anthropic", "claude-sonnet-5-5"}, {"chat", "anthropic/claude-sonnet-5.5"},
	} {
		t.Run(c.api+" "+c.model, func(t *testing.T) {
			p := editedProject(t, nil)
			p.server = modeltest.StartBilling(byMarks)
			t.Cleanup(p.server.Close)
			p.Env = append(p.Env, "OPENAI_BASE_URL="+p.server.URL+"/v1", "LENSGATE_MODEL="+c.model)
			p.through(c.api).Write("a.go", code("a", 200))

			usage := p.review(exitPass).Usage
			bill := p.server.Bill()
			assert.Equal(t, "input, read and written",
				[3]int{usage.InputTokens, usage.CachedInputTokens, usage.CacheWriteTokens},
				[3]int{bill.InputTokens, bill.CachedTokens, bill.WrittenTokens})
			if bill.CachedTokens != 4*bill.WrittenTokens || bill.CachedTokens < bill.InputTokens*7/10 {
				t.Errorf("four of five lenses should read the shared text: %+v", bill)
			}

			p.server.ExpireCache()
			assert.Equal(t, "written for one lens", p.review(exitPass, oneLens...).Usage.CacheWriteTokens, 0)
		})
	}
}

func TestAServerThatRefusesCachingGetsPlainText(t *testing.T) {
	inParts := func(c *modeltest.Call) bool { return strings.Contains(fmt.Sprint(c.Body["messages"]), "content:[map[") }
	for name, c := range map[string]struct {
		model, refusal string
		refusals       int
	}{
		"a model that needs no breakpoint": {"gpt-4.1", "", 0},
		"the breakpoint":                   {"gpt-6.1-sol", "Unknown parameter: 'prompt_cache_options'", 1},
		"cache_control":                    {"claude-sonnet-5-5", "cache_control: Extra inputs are not permitted", 1},
		"parts, in its own words":          {"gpt-6.1-sol", "cannot unmarshal array into a field", 1},
	} {
		t.Run(name, func(t *testing.T) {
			p := editedProject(t, func(call *modeltest.Call) {
				if inParts(call) {
					call.Fail(http.StatusBadRequest, "", c.refusal)
					return
				}
				call.Reply(modeltest.Clean)
			})
			p.review(exitPass, "--model", c.model)
			assert.Equal(t, "requests", len(p.server.Calls()), 5+c.refusals)
		})
	}

	t.Run("one prompt, for another reason", func(t *testing.T) {
		p := editedProject(t, func(call *modeltest.Call) {
			if call.Lens == "correctness" {
				call.Fail(http.StatusBadRequest, "", "flagged by policy")
				return
			}
			call.Reply(modeltest.Clean)
		})
		p.review(exitIncomplete, "--model", "gpt-6.1-sol", "--lens", "correctness,security,tests")
		calls := p.server.Calls()
		assert.Equal(t, "the others keep their breakpoint", inParts(calls[len(calls)-1]), true)
	})
}

func TestAnAnthropicKeyIsEnoughToStart(t *testing.T) {
	p := editedProject(t, byMarks)
	p.Env = append(p.Env, "OPENAI_BASE_URL=", "OPENAI_API_KEY=", "LENSGATE_MODEL=",
		"ANTHROPIC_API_KEY=claude-key", "ANTHROPIC_BASE_URL="+p.server.URL)
	assert.Equal(t, "model", p.review(exitPass, oneLens...).Model, catalogue.DefaultAnthropic)
	assert.Equal(t, "calls", seen(p.server), "correctness /v1/messages "+catalogue.DefaultAnthropic+" Bearer claude-key")
	assert.Contains(t, p.want(exitPass, "doctor").stdout, "ANTHROPIC_API_KEY is set", "model.api is anthropic")
	p.refused([]string{"review", "--model", "gpt-4.1"}, "needs a key", "OPENAI_API_KEY")
}

func TestEachModelGetsOnlyItsOwnProvidersKeyAndHeaders(t *testing.T) {
	p := editedProject(t, func(c *modeltest.Call) {
		if c.Lens == "tests" {
			c.Fail(http.StatusPaymentRequired, "", "no credit")
			return
		}
		byMarks(c)
	})
	claude, spare := anotherServer(t, byMarks), anotherServer(t, byMarks)
	p.Env = append(p.Env, "OPENAI_API_KEY=openai-key", "ANTHROPIC_API_KEY=claude-key", "ANTHROPIC_BASE_URL="+claude.URL)
	p.ownConfig(`
model: {headers: {X-Team: payments}}
models:
  claude-opus-5: {api: anthropic}
  spare: {id: qwen, api: responses, base_url: "` + spare.URL + `/v1"}`)
	p.Write(".lensgate.yml", "model: {per_lens: {security: claude-opus-5}, fallback: spare}")

	p.review(exitPass, "--lens", "security,tests")
	assert.Equal(t, "OpenAI", seen(p.server), "tests /v1/chat/completions gpt-4.1 Bearer openai-key payments")
	assert.Equal(t, "Anthropic", seen(claude), "security /v1/messages claude-opus-5 Bearer claude-key")
	assert.Equal(t, "the fallback", seen(spare), "tests /v1/responses qwen")
	assert.Contains(t, p.want(exitPass, "doctor").stdout,
		"gpt-4.1 answers", "claude-opus-5 answers", "spare answers", "set models.spare.input_price")
}

func TestAnotherModelDoesNotTakeTheMainModelsPrice(t *testing.T) {
	const free = "name: local, input_price: 0, output_price: 0"
	for _, role := range []string{"per_lens: {security: paid}", "fallback: paid"} {
		t.Run(role, func(t *testing.T) {
			p := editedProject(t, byMarks)
			p.Env = append(p.Env, "LENSGATE_MODEL=")
			settings := "model: {" + free + ", " + role + "}\n"
			p.Write(".lensgate.yml", settings)
			p.refused([]string{"review", "--max-spend", "0"}, "the price of paid is not known", "models.paid.input_price")
			assert.Equal(t, "priced", p.review(exitPass).Plan.Priced, false)

			p.Write(".lensgate.yml", settings+"models: {paid: {input_price: 0, output_price: 0}}")
			p.review(exitPass, "--max-spend", "0")
		})
	}
}
