package app

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/lensgate/lensgate/internal/app/config"
	"github.com/lensgate/lensgate/internal/model/catalogue"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/pipeline"
)

// These tests only decide. None makes a client, so no address is ever called.

func engineWith(t *testing.T, settings, env string) *Engine {
	t.Helper()
	c, err := config.Load(config.File{Name: "own.yml", Data: []byte(settings), Own: true})
	if err != nil {
		t.Fatal(err)
	}
	return &Engine{Config: c, Env: strings.Fields(env)}
}

func plannedRequest(t *testing.T, settings, env string, choices Choices) pipeline.Request {
	t.Helper()
	req, _, err := engineWith(t, settings, env).request(Job{Choices: choices}, true)
	if err != nil {
		t.Fatal(err)
	}
	return req
}

func TestAKeyAndItsHeadersGoOnlyToTheirOwnServer(t *testing.T) {
	const (
		openAI, gateway = " OPENAI_API_KEY=o", " OPENAI_BASE_URL=gateway"
		claude, proxy   = " ANTHROPIC_API_KEY=a", " ANTHROPIC_BASE_URL=proxy"
		headers         = "model: {headers: {A: h}}\n"
		ownServer       = "model: {base_url: own, api_key_env: OWN, headers: {A: h}}\n"
	)
	// Each wants the model, its API, address, key and header. An empty name asks for the default.
	for _, c := range []struct{ settings, env, name, want string }{
		{"", openAI, "", catalogue.DefaultOpenAI + " chat o"},
		{"", openAI + claude, "", catalogue.DefaultOpenAI + " chat o"},
		{headers, claude, "", catalogue.DefaultAnthropic + " anthropic a h"},
		{"", gateway + claude, "", "chat gateway"},
		{"", gateway + claude + proxy, "", catalogue.DefaultAnthropic + " anthropic proxy a"},
		{"", claude, "gpt-4.1", "gpt-4.1 chat"},
		{"", "", "claude-x", "claude-x anthropic"},
		{"", openAI, "claude-x", "claude-x anthropic"},
		{"model: {api_key_env: K}", "K=k", "claude-x", "claude-x anthropic"},
		{headers, openAI + claude, "claude-x", "claude-x anthropic a"},
		{"", openAI + gateway + claude + proxy, "claude-x", "claude-x chat gateway o"},
		{"", gateway + claude, "claude-x", "claude-x chat gateway"},
		{ownServer, "OWN=k" + claude + proxy, "claude-x", "claude-x chat own k h"},

		{"model: {api: anthropic}", openAI + gateway, "m", "m anthropic"},
		{"model: {api: responses}", claude + proxy, "claude-x", "claude-x responses"},
		{ownServer, "OWN=k LENSGATE_API=responses", "m", "m responses own k h"},
		{ownServer, "OWN=k LENSGATE_API=anthropic" + claude + proxy, "m", "m anthropic proxy a"},
		{headers, "LENSGATE_API=anthropic" + claude, "m", "m anthropic a h"},
		{"model: {api: bedrock}", openAI + claude + proxy, "m", "m bedrock"},
		{"model: {command: /bin/llm -m x}", openAI, "", "command:llm command"},
		{"model: {command: KEY=secret llm}", "", "", "command:shell command"},

		{headers + "models: {m: {base_url: other}}", openAI + gateway, "m", "m chat other"},
		{"models: {m: {api: anthropic, base_url: other, api_key_env: K}}", "K=k" + claude, "m", "m anthropic other k"},
		{headers + "models: {m: {api: responses}}", openAI + gateway, "m", "m responses gateway o h"},
		{ownServer + "models: {m: {api: anthropic}}", "OWN=k" + claude, "m", "m anthropic a"},
		{"model: {command: llm}\nmodels: {m: {api: chat}}", openAI, "m", "m chat o"},
	} {
		routes, err := engineWith(t, c.settings, c.env).router()
		if err != nil {
			t.Fatal(err)
		}
		name := cmp.Or(c.name, routes.defaultName(false))
		r := routes.route(name)
		got := strings.Fields(fmt.Sprintln(name, r.API, r.BaseURL, r.key, r.Headers["A"]))
		assert.Equal(t, c.settings+" with "+c.env, strings.Join(got, " "), c.want)
	}
}

func TestLensesRunTogetherAfterTheFirstUnlessTheServerIsLocalOrTheUserChose(t *testing.T) {
	const remote, local = "OPENAI_BASE_URL=https://models.example.com/v1", "OPENAI_BASE_URL=http://192.168.1.9/v1"
	for _, c := range []struct {
		settings, env string
		choices       Choices
		want          string // calls at once, and whether the first goes alone
	}{
		{"", remote, Choices{}, "5 true"},
		{config.Template, "", Choices{Lenses: []string{"security", "tests"}}, "2 true"},
		{"", "ANTHROPIC_API_KEY=a", Choices{}, "5 true"},
		{"", local, Choices{}, "1 false"},
		{"model: {command: llm}", remote, Choices{}, "1 false"},
		{"model: {per_lens: {tests: m}}\nmodels: {m: {base_url: 'http://localhost'}}", remote, Choices{}, "1 false"},
		{"execution: sequential", remote, Choices{}, "1 false"},
		{"execution: parallel", local, Choices{}, "5 false"},
		{"concurrency: 3", remote, Choices{}, "3 false"},
		{"concurrency: 3\nexecution: sequential", remote, Choices{}, "3 false"},
		{"concurrency: 3", remote, Choices{Execution: "Sequential"}, "1 false"},
		{"", remote, Choices{Concurrency: 2}, "2 false"},
	} {
		req := plannedRequest(t, c.settings, c.env, c.choices)
		assert.Equal(t, fmt.Sprint(c), fmt.Sprint(max(req.Concurrency, 1), req.WarmCache), c.want)
	}
}

func TestConfigsFiguresAreLaidOverTheCatalogues(t *testing.T) {
	figures := func(settings string) pipeline.ModelInfo {
		return plannedRequest(t, "model: {name: gpt-6.1-sol, "+settings+"}", "", Choices{}).Model
	}
	answers := func(m pipeline.ModelInfo) [2]int { return [2]int{m.LeastAnswerTokens, m.AnswerTokens} }
	assert.Equal(t, "an exact answer", answers(figures("answer_tokens: 900")), [2]int{0, 900})
	assert.Equal(t, "a small window", answers(figures("context_window: 8000")), [2]int{2000, 2000})
	assert.Equal(t, "a middling window", answers(figures("context_window: 80000")), [2]int{16_384, 20_000})
	assert.Equal(t, "a scaled write", figures("input_price: 8").CacheWritePrice, 10)
	assert.Equal(t, "a free write", figures("input_price: 0").CacheWritePrice, 0)
	assert.Equal(t, "a stated write", figures("input_price: 8, cache_write_price: 9").CacheWritePrice, 9)
}

func TestEachModelHasItsOwnFigures(t *testing.T) {
	req := plannedRequest(t, `
model:
  name: local
  context_window: 8000
  token_margin: 0.9
  input_price: 0
  output_price: 0
  per_lens: {security: unheard-of, tests: stated, performance: gpt-4.1, simplicity: local}
models:
  stated: {context_window: 50000, input_price: 1, output_price: 2}
  gpt-4.1: {id: team-deployment}`, "", Choices{})
	for lens, want := range map[string]string{
		"security":    "128000 0.3 <nil>",
		"tests":       "50000 0.3 &{1 1 2}",
		"performance": "1047576 0 &{2 0.5 8}",
		"simplicity":  "8000 0.9 &{0 0 0}",
	} {
		m := req.LensModels[lens]
		assert.Equal(t, lens, fmt.Sprint(m.Window, m.TokenMargin, m.Price), want)
	}
	assert.Contains(t, fmt.Sprint(req.Warnings), "state them under models.unheard-of")
}

func TestAnotherAPIDoesNotLeaveTheUsersGatewayInSilence(t *testing.T) {
	_, err := engineWith(t, "model: {base_url: own}", "LENSGATE_API=anthropic ANTHROPIC_API_KEY=a").router()
	assert.Contains(t, fmt.Sprint(err), "model.base_url is for another API", "ANTHROPIC_BASE_URL")
}

func TestAFreeModelsPricesDoNotPassToAPaidOne(t *testing.T) {
	const free, paid = "input_price: 0, output_price: 0}\n", "claude-opus-5-5"
	const entry = "models: {" + paid + ": {api: anthropic}}"
	for _, c := range []struct{ own, repository, flag string }{
		{"model: {command: llm, " + free + entry, "", paid},
		{"model: {command: llm, " + free + entry, "model: {name: " + paid + "}", ""},
		{"model: {name: local, base_url: own, " + free, "model: {name: " + paid + "}", ""},
	} {
		settings, err := config.Load(config.File{Data: []byte(c.own), Own: true}, config.File{Data: []byte(c.repository)})
		if err != nil {
			t.Fatal(err)
		}
		choice, err := (&Engine{Config: settings}).ChooseModel(Choices{Model: c.flag}, true)
		if err != nil || choice.Info.Price == nil || choice.Info.Price.Input == 0 {
			t.Errorf("%+v: the price is %v (%v)", c, choice.Info.Price, err)
		}
	}
}

func TestAModelOutsideTheCatalogueThatMarksItsCachePaysForWrites(t *testing.T) {
	req := plannedRequest(t, "model: {name: claude-next-9, input_price: 4, output_price: 20}", "", Choices{})
	assert.Equal(t, "a write", req.Model.CacheWritePrice, 5)
}
