//go:build linux

package lambda

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/githubtest"
	"github.com/lensgate/lensgate/internal/testkit/modeltest"
	"github.com/lensgate/lensgate/report"
)

func TestClaudeNeedsNoOpenAIKey(t *testing.T) {
	f := newFleet(t, byMarks)
	f.repository(shop, quick)
	f.propose(shop, 7, "a.go", "a\n")
	for name, members := range map[string]object{"anthropic": {"ANTHROPIC_API_KEY": apiKey}, "keyless": {}} {
		members["GITHUB_TOKEN"] = githubtest.Token
		secret, _ := json.Marshal(members)
		_, err := secretsmanager.NewFromConfig(f.aws).CreateSecret(t.Context(),
			&secretsmanager.CreateSecretInput{Name: aws.String(name), SecretString: aws.String(string(secret))})
		f.must(err)
	}
	review := object{"repository": shop, "pull_request": 7}

	fn := f.function("LENSGATE_SECRET=anthropic", "OPENAI_BASE_URL=", "LENSGATE_MODEL=", "ANTHROPIC_BASE_URL="+f.model.URL)
	assert.Equal(t, "through Anthropic's API", fn.ask(review).Verdict, report.Clean)
	assert.Equal(t, "API", f.model.Calls()[0].API, modeltest.Messages)

	bedrock := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.Contains(t, r.Header.Get("Authorization"), "Credential=test-access/", "/bedrock/")
		_, _ = fmt.Fprintf(w, `{"content": [{"type": "text", "text": %q}], "stop_reason": "end_turn"}`, modeltest.Clean)
	}))
	defer bedrock.Close()
	fn = f.function("LENSGATE_SECRET=keyless", "OPENAI_BASE_URL=", "LENSGATE_API=bedrock",
		"LENSGATE_MODEL=us.anthropic.claude-sonnet-5-5", "AWS_ENDPOINT_URL_BEDROCK_RUNTIME="+bedrock.URL)
	a := fn.ask(review)
	assert.Equal(t, "through Bedrock", fmt.Sprint(a.Verdict, " ", a.Usage.Calls, " ", a.Usage.CostUSD > 0), "clean 1 true")
}
