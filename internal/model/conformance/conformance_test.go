// Package conformance checks our requests against what the providers publish. It is
// apart from the other tests because OpenAI's SDK takes long to compile.
package conformance

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	_ "github.com/anthropics/anthropic-sdk-go/v2/packages/respjson" // keeps the module, for its description of the API
	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/responses"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/lensgate/lensgate/internal/app/config"
	"github.com/lensgate/lensgate/internal/model"
	"github.com/lensgate/lensgate/internal/model/catalogue"
	"github.com/lensgate/lensgate/internal/testkit/modeltest"
	"github.com/lensgate/lensgate/lenses"
	"github.com/lensgate/lensgate/pipeline"
)

// requests returns the bodies of each kind of call, to each model, at each effort.
func requests(t *testing.T, api string, models ...string) []map[string]any {
	server := modeltest.Start(func(c *modeltest.Call) { c.Reply("ok") })
	defer server.Close()
	first := []pipeline.Message{{Role: "system", Content: "Review."}, {Role: "user", Content: "The diff. The brief."}}
	further := []pipeline.Message{{Role: "assistant", Content: "{}"}, {Role: "user", Content: "Again."}}
	calls := []pipeline.Call{
		{Messages: first[1:], AnswerTokens: 16},
		{Messages: first, AnswerTokens: 4096, Schema: lenses.ReplySchema(), SharedBytes: 9},
		{Messages: append(first, further...), AnswerTokens: 4096, Schema: lenses.CheckSchema(), SharedBytes: 20},
	}
	for _, name := range models {
		for _, effort := range append([]string{""}, config.Efforts...) {
			client, err := model.New(model.Options{
				API: api, ID: name, Effort: effort, Traits: catalogue.Describe(name),
				BaseURL: server.URL + "/v1", Silence: time.Minute,
			})
			if err != nil {
				t.Fatal(err)
			}
			for _, call := range calls {
				if _, err := client.Complete(t.Context(), call); err != nil {
					t.Fatalf("%s at the effort %q: %v", name, effort, err)
				}
			}
		}
	}
	var bodies []map[string]any
	for _, call := range server.Calls() {
		bodies = append(bodies, call.Body)
	}
	return bodies
}

// survives reports whether a body is the same after a trip through an SDK's type,
// which drops any field that it does not have.
func survives[Params any](t *testing.T, body map[string]any) bool {
	delete(body, "stream") // the SDK chooses that by its method
	data, _ := json.Marshal(body)
	var params Params
	if err := json.Unmarshal(data, &params); err != nil {
		t.Fatal(err)
	}
	data, err := json.Marshal(params)
	if err != nil {
		t.Fatal(err)
	}
	var after map[string]any
	return json.Unmarshal(data, &after) == nil && reflect.DeepEqual(body, after)
}

func checkAgainstSDK[Params any](t *testing.T, api string) {
	bodies := requests(t, api, "gpt-4.1", "gpt-5.4", "gpt-5.6")
	for _, body := range bodies {
		if !survives[Params](t, body) {
			t.Errorf("OpenAI's types do not hold %v", body)
		}
	}
	if survives[Params](t, misspelt(t, bodies[len(bodies)-1], "prompt_cache_breakpoint")) {
		t.Error("the check passes a misspelt field")
	}
}

func misspelt(t *testing.T, body map[string]any, field string) map[string]any {
	data, _ := json.Marshal(body)
	var spoilt map[string]any
	if err := json.Unmarshal(bytes.ReplaceAll(data, []byte(field), []byte(field+"s")), &spoilt); err != nil {
		t.Fatal(err)
	}
	return spoilt
}

func TestChatRequestsFitOpenAIsTypes(t *testing.T) {
	checkAgainstSDK[openai.ChatCompletionNewParams](t, model.Chat)
}

func TestResponsesRequestsFitOpenAIsTypes(t *testing.T) {
	checkAgainstSDK[responses.ResponseNewParams](t, model.Responses)
}

func TestMessagesRequestsFitAnthropicsOpenAPIDescription(t *testing.T) {
	schema := messagesSchema(t)
	bodies := requests(t, model.Anthropic, "claude-haiku-4-5", catalogue.DefaultAnthropic)
	for _, body := range bodies {
		if err := schema.Validate(body); err != nil {
			t.Errorf("%v\n%v", err, body)
		}
	}
	if schema.Validate(misspelt(t, bodies[len(bodies)-1], "cache_control")) == nil {
		t.Error("the check passes a misspelt field")
	}
}

// messagesSchema reads the description that comes with Anthropic's SDK.
func messagesSchema(t *testing.T) *jsonschema.Schema {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	folder, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/anthropics/anthropic-sdk-go/v2").Output()
	must(err)
	packed, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(folder)), "scripts", "mock-spec.json.gz"))
	must(err)
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	must(err)
	description, err := jsonschema.UnmarshalJSON(reader)
	must(err)
	compiler := jsonschema.NewCompiler()
	compiler.UseRegexpEngine(func(pattern string) (jsonschema.Regexp, error) {
		// Go writes a character's number in another way.
		return regexp.Compile(regexp.MustCompile(`\\u(\w{4})`).ReplaceAllString(pattern, `\x{$1}`))
	})
	must(compiler.AddResource("anthropic.json", description))
	schema, err := compiler.Compile("anthropic.json#/components/schemas/CreateMessageParams")
	must(err)
	return schema
}
