package config

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"gopkg.in/yaml.v3"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
)

const schemaFile = "../../../docs/config.schema.json"

func TestTheSchemaAgreesWithTheLoader(t *testing.T) {
	schema := jsonschema.NewCompiler().MustCompile(schemaFile)
	leaves := map[string]*jsonschema.Schema{}
	for name, section := range schema.Properties {
		if section.Properties == nil {
			leaves[name] = section
		}
		for key, leaf := range section.Properties {
			leaves[name+"."+key] = leaf
		}
	}
	assert.Equal(t, "keys", fmt.Sprint(slices.Sorted(maps.Keys(leaves))), fmt.Sprint(slices.Sorted(maps.Keys((&loader{Config: defaults()}).keys()))))

	// The loader forgives more, such as "5 USD"; but whatever the schema offers must load.
	for key, leaf := range leaves {
		values := leaf.Examples
		if leaf.Enum != nil {
			values = leaf.Enum.Values
		}
		assert.Equal(t, key+" has values to try", len(values) > 0, true)
		for _, value := range values {
			for _, name := range slices.Backward(strings.Split(key, ".")) {
				value = map[string]any{name: value}
			}
			text, _ := json.Marshal(value)
			if _, err := Load(File{Name: "own.yml", Data: text, Own: true}); err != nil || schema.Validate(value) != nil {
				t.Errorf("%s: %v, %v", text, err, schema.Validate(value))
			}
		}
	}

	page, _ := os.ReadFile("../../../docs/config.md")
	for text, valid := range map[string]bool{strings.Split(strings.Split(string(page), "```yaml\n")[1], "```")[0]: true,
		"models: {name: x}": false, "budget: {max_spend: -1}": false, "review: {mode: often}": false, "lenses: []": false, "concurrency: 65": false} {
		var document any
		_ = yaml.Unmarshal([]byte(text), &document)
		_, err := load(text)
		assert.Equal(t, text, fmt.Sprint(schema.Validate(document) == nil, err == nil), fmt.Sprint(valid, valid))
	}
}
