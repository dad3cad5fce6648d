package githubtest

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"

	"github.com/lensgate/lensgate/internal/testkit/toolstest"
)

// Object is a JSON object.
type Object = map[string]any

var (
	loadOnce sync.Once
	spec     *openapi3.T
	examples []struct {
		Name     string
		Examples []json.RawMessage
	}
)

// load reads GitHub's published description, cut down to the paths that are served.
func load(t testing.TB, patterns []string) {
	specFile, exampleFile := toolstest.Path(t, "github-openapi.json"), toolstest.Path(t, "github-examples.json")
	loadOnce.Do(func() {
		var whole struct {
			Paths      map[string]json.RawMessage `json:"paths"`
			Components json.RawMessage            `json:"components"`
		}
		readJSON(specFile, &whole)
		readJSON(exampleFile, &examples)
		maps.DeleteFunc(whole.Paths, func(path string, _ json.RawMessage) bool {
			return !slices.ContainsFunc(patterns, func(p string) bool { return specPath(p) == path })
		})
		data, err := json.Marshal(whole)
		if err == nil {
			spec, err = openapi3.NewLoader().LoadFromData(data)
		}
		if err != nil {
			panic(err)
		}
	})
}

func readJSON(path string, into any) {
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, into)
	}
	if err != nil {
		panic(err)
	}
}

func specPath(pattern string) string {
	_, path, _ := strings.Cut(pattern, " ")
	return strings.Replace(path, "...}", "}", 1)
}

var pathParameter = regexp.MustCompile(`\{(\w+)\}`)

// validate checks a request against the description, which on its own would let
// an unknown parameter or field pass.
func validate(r *http.Request, body Object) error {
	if isGraphQL(r) {
		return nil // the description covers only REST
	}
	path := specPath(r.Pattern)
	item := spec.Paths.Value(path)
	if item == nil || item.GetOperation(r.Method) == nil {
		return fmt.Errorf("GitHub has no %s", r.Pattern)
	}
	operation := item.GetOperation(r.Method)
	for name := range r.URL.Query() {
		if operation.Parameters.GetByInAndName("query", name) == nil {
			return fmt.Errorf("unknown parameter %q", name)
		}
	}
	for name := range body {
		if operation.RequestBody.Value.Content.Get("application/json").Schema.Value.Properties[name] == nil {
			return fmt.Errorf("unknown field %q", name)
		}
	}
	values := map[string]string{}
	for _, m := range pathParameter.FindAllStringSubmatch(path, -1) {
		values[m[1]] = r.PathValue(m[1])
	}
	return openapi3filter.ValidateRequest(r.Context(), &openapi3filter.RequestValidationInput{
		Request: r, PathParams: values, Options: &openapi3filter.Options{SkipSettingDefaults: true},
		Route: &routers.Route{Spec: spec, Path: path, PathItem: item, Method: r.Method, Operation: operation},
	})
}

// Examples returns GitHub's own example payloads of an event.
func (s *Server) Examples(event string) (payloads []json.RawMessage) {
	for _, e := range examples {
		if e.Name == event {
			payloads = append(payloads, e.Examples...)
		}
	}
	return payloads
}

// Payload returns GitHub's first example of an event, moved to this server's
// repository and with fields laid over it.
func (s *Server) Payload(event string, fields Object) Object {
	var payload Object
	if err := json.Unmarshal(s.Examples(strings.TrimSuffix(event, "_target"))[0], &payload); err != nil {
		s.t.Fatal(err)
	}
	overlay(payload, Object{"repository": Object{"full_name": Repository, "default_branch": "main"}})
	return overlay(payload, fields)
}

func overlay(under, over Object) Object {
	for key, value := range over {
		if inner, ok := value.(Object); ok {
			below, _ := under[key].(Object)
			if below == nil {
				below = Object{}
			}
			value = overlay(below, inner)
		}
		under[key] = value
	}
	return under
}
