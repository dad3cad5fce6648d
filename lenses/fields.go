package lenses

import (
	"encoding/json"
	"strings"
)

// fields is an object's members, keyed by [fieldName].
type fields map[string]json.RawMessage

// fieldName makes "lineStart", "Line_Start" and "line-start" one name.
func fieldName(key string) string { return strings.ReplaceAll(normalizeWord(key), "_", "") }

// readFields returns nil if raw is not an object.
func readFields(raw json.RawMessage) fields {
	var members map[string]json.RawMessage
	if json.Unmarshal(raw, &members) != nil {
		return nil
	}
	o := fields{}
	for key, value := range members {
		// Where two spellings clash, the result must not depend on map order.
		name := fieldName(key)
		if string(value) > string(o[name]) {
			o[name] = value
		}
	}
	return o
}

// text returns the first of the named members that is not blank, as a trimmed string, whatever its JSON type.
func (o fields) text(keys ...string) string {
	for _, key := range keys {
		if text := strings.TrimSpace(o.verbatim(key)); text != "" {
			return text
		}
	}
	return ""
}

// code is like text, but keeps the indentation of the first line if the member has several lines.
func (o fields) code(keys ...string) string {
	for _, key := range keys {
		text := strings.TrimRight(strings.TrimLeft(o.verbatim(key), "\r\n"), " \t\r\n")
		if strings.Contains(text, "\n") {
			return text
		}
		if text != "" {
			return strings.TrimSpace(text)
		}
	}
	return ""
}

// verbatim returns a member untrimmed: a string as it is, a list of strings as lines, and
// any other value as its JSON.
func (o fields) verbatim(key string) string {
	raw := o[fieldName(key)]
	var text string
	if err := json.Unmarshal(raw, &text); err != nil {
		text = string(raw)
		var lines []string
		if json.Unmarshal(raw, &lines) == nil {
			text = strings.Join(lines, "\n")
		}
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}

// normalizeWord turns "Needs Work" and "needs-work" into "needs_work".
func normalizeWord(word string) string {
	return strings.NewReplacer(" ", "_", "-", "_").Replace(strings.ToLower(strings.Trim(word, " .*`")))
}
