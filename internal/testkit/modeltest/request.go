package modeltest

import (
	"cmp"
	"encoding/json"
	"strings"
)

// object is a JSON object.
type object = map[string]any

// A part is one piece of a message's content.
type part struct {
	role, text  string
	endsMessage bool
	breakpoint  bool // it has OpenAI's prompt_cache_breakpoint
	control     bool // it has Anthropic's cache_control
}

// field returns what lies at a path of keys, or nil.
func field(value any, path ...string) any {
	for _, key := range path {
		parent, _ := value.(object)
		value = parent[key]
	}
	return value
}

func textField(value any, path ...string) string {
	text, _ := field(value, path...).(string)
	return text
}

// readPrompt takes the schema and the messages from wherever the call's API puts them.
func (c *Call) readPrompt() {
	var schema, system, messages any
	switch c.API {
	case Chat:
		schema = field(c.Body, "response_format", "json_schema", "schema")
		messages = c.Body["messages"]
	case Responses:
		schema = field(c.Body, "text", "format", "schema")
		system, messages = c.Body["instructions"], c.Body["input"]
	case Messages:
		schema = field(c.Body, "output_config", "format", "schema")
		system, messages = c.Body["system"], c.Body["messages"]
	}
	if schema != nil {
		data, _ := json.Marshal(schema)
		c.Schema = string(data)
	}

	c.parts = readContent("system", system)
	list, isList := messages.([]any)
	if !isList {
		c.parts = append(c.parts, readContent("user", messages)...)
	}
	for _, message := range list {
		role := cmp.Or(textField(message, "role"), "user")
		c.parts = append(c.parts, readContent(role, field(message, "content"))...)
	}

	var prompt strings.Builder
	for _, p := range c.parts {
		prompt.WriteString(p.text)
		if p.endsMessage {
			prompt.WriteByte('\n')
		}
	}
	c.Prompt = prompt.String()
}

// readContent reads a message's content, which is a string or a list of parts.
func readContent(role string, content any) []part {
	if text, ok := content.(string); ok {
		return []part{{role: role, text: text, endsMessage: true}}
	}
	list, _ := content.([]any)
	var parts []part
	for i, item := range list {
		parts = append(parts, part{
			role:        role,
			text:        textField(item, "text"),
			endsMessage: i == len(list)-1,
			breakpoint:  field(item, "prompt_cache_breakpoint") != nil,
			control:     field(item, "cache_control") != nil,
		})
	}
	return parts
}
