package lenses

import (
	"encoding/json"
	"strings"
)

// object is a JSON object found in a reply, as far as it could be read.
type object struct {
	fields   fields
	findings []json.RawMessage
	broken   bool
}

// replyObjects finds the objects in text that look like a reply, past any
// reasoning, prose or code fence around them.
func replyObjects(text string) []object {
	text = strings.TrimSpace(text)
	for _, tag := range []string{"think>", "thinking>"} {
		if strings.HasPrefix(text, "<"+tag) {
			_, text, _ = strings.Cut(text, "</"+tag) // unclosed, it is all reasoning
		}
	}
	var found []object
	for {
		start := strings.IndexByte(text, '{')
		if start < 0 {
			return found
		}
		o, length := readObject(text[start:])
		if o.fields["verdict"] != nil || o.findings != nil {
			found = append(found, o)
		}
		text = text[start+max(length, 1):]
	}
}

// readObject decodes a value at a time, so that the findings before a cut or a
// syntax error are kept. It returns how much of text it got through.
func readObject(text string) (o object, length int) {
	dec := json.NewDecoder(strings.NewReader(text))
	o = object{fields: fields{}, broken: true}
	_, _ = dec.Token() // the brace that the caller found
	for dec.More() {
		token, err := dec.Token()
		key, isKey := token.(string)
		if err != nil || !isKey {
			return o, int(dec.InputOffset())
		}
		var whole bool
		if key = fieldName(key); key == "findings" {
			whole = o.readFindings(dec)
		} else {
			var value json.RawMessage
			whole = dec.Decode(&value) == nil
			o.fields[key] = value
		}
		if !whole {
			// Go on after all that the decoder looked at, or nesting would be quadratic.
			return o, int(dec.InputOffset()) + skipNested(text[dec.InputOffset():])
		}
	}
	_, err := dec.Token()
	o.broken = err != nil
	return o, int(dec.InputOffset())
}

// skipNested returns the length of the valid JSON prefix of a damaged value.
func skipNested(text string) int {
	value := strings.TrimLeft(text, ":, \t\r\n")
	dec := json.NewDecoder(strings.NewReader(value))
	for {
		if _, err := dec.Token(); err != nil {
			return len(text) - len(value) + int(dec.InputOffset())
		}
	}
}

func (o *object) readFindings(dec *json.Decoder) bool {
	if o.findings == nil {
		o.findings = []json.RawMessage{}
	}
	open, err := dec.Token()
	if err != nil || open != json.Delim('[') {
		return err == nil && open == nil // null is an empty list
	}
	for dec.More() {
		var finding json.RawMessage
		if dec.Decode(&finding) != nil {
			return false
		}
		o.findings = append(o.findings, finding)
	}
	_, err = dec.Token()
	return err == nil
}

// fields is an object's members, keyed by [fieldName].
type fields map[string]json.RawMessage

// fieldName makes "lineStart", "Line_Start" and "line-start" one name.
func fieldName(key string) string { return strings.ReplaceAll(fold(key), "_", "") }

// readFields returns nil if raw is not an object.
func readFields(raw json.RawMessage) fields {
	var members map[string]json.RawMessage
	if json.Unmarshal(raw, &members) != nil {
		return nil
	}
	o := fields{}
	for key, value := range members {
		// Where two spellings clash, the result must not depend on map order.
		if name := fieldName(key); string(value) > string(o[name]) {
			o[name] = value
		}
	}
	return o
}

// text returns a member as a string, whatever its JSON type.
func (o fields) text(key string) string {
	raw := o[fieldName(key)]
	var one string
	var many []string
	switch {
	case json.Unmarshal(raw, &one) == nil:
	case json.Unmarshal(raw, &many) == nil:
		one = strings.Join(many, "\n")
	default:
		one = string(raw)
	}
	return strings.TrimSpace(strings.ToValidUTF8(one, "\uFFFD"))
}
