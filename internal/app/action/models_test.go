package action

import (
	"fmt"
	"testing"

	"github.com/lensgate/lensgate/internal/model/catalogue"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
)

func TestAnAnthropicKeyIsEnough(t *testing.T) {
	s := newSite(t)
	r := s.run(1, "pull_request", s.propose("a.go", bug),
		"INPUT_OPENAI_API_KEY=", "INPUT_OPENAI_BASE_URL=", "INPUT_MODEL=",
		"INPUT_ANTHROPIC_API_KEY="+apiKey, "INPUT_ANTHROPIC_BASE_URL="+s.model.URL, "INPUT_HEADERS=X-Team: payments\n")
	assert.Equal(t, "model", r.report.Model, catalogue.DefaultAnthropic)
	call := s.model.Calls()[0]
	assert.Contains(t, fmt.Sprint(call.API, call.Request.Header), "/v1/messages", apiKey, "X-Team:[payments]")
}

func TestAnUnknownCostIsFlaggedBesideItsNumber(t *testing.T) {
	s := newSite(t)
	r := s.run(1, "pull_request", s.propose("a.go", bug), "INPUT_MODEL=unheard-of")
	assert.Equal(t, "outputs", r.outputs["cost-usd"]+" "+r.outputs["cost-unknown"], "0 true")
	assert.Contains(t, r.summary, "cost unknown")
}
