package lambda

import (
	"encoding/json"
	"testing"

	"github.com/lensgate/lensgate/internal/forge/hosted"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
)

func TestAnAnswerSaysWhatDidNotReachTheForge(t *testing.T) {
	text, _ := json.Marshal(new(invocation).newAnswer("job", hosted.Result{Warnings: []string{"the status was not set"}}))
	assert.Contains(t, string(text), `"warnings":["the status was not set"]`)
}
