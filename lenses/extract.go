package lenses

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/report"
)

// object is a JSON object found in a reply, as far as it could be read.
type object struct {
	fields   fields
	findings []json.RawMessage
	lost     int // findings that were begun, but are not among those
	broken   bool
	// contradicts is set if a member is there twice, with two values.
	contradicts bool
}

func (o object) isReply() bool { return o.fields["verdict"] != nil || o.findings != nil }

// replyObjects finds the objects in text that look like a reply, past any
// reasoning, prose or code fence around them.
func replyObjects(text string) []object {
	text = withoutReasoning(text)
	found := scanObjects(text, 0)
	if len(found) > 0 && !slices.ContainsFunc(found, func(o object) bool { return o.broken }) {
		return found
	}
	if repaired := scanObjects(escapeStrings(text), 0); worth(repaired) > worth(found) {
		return repaired
	}
	return found
}

func withoutReasoning(text string) string {
	text = strings.TrimSpace(text)
	for _, tag := range []string{"think>", "thinking>"} {
		if strings.HasPrefix(text, "<"+tag) {
			_, text, _ = strings.Cut(text, "</"+tag) // unclosed, it is all reasoning
		}
	}
	return text
}

// worth ranks two readings of one text by how much of it they reached.
func worth(objects []object) (n int) {
	for _, o := range objects {
		n += len(o.findings) + len(o.fields)
		if !o.broken {
			n++
		}
	}
	return n
}

// deepestWrapping bounds the search inside objects such as {"review": {...}}.
const deepestWrapping = 3

// scanObjects puts the findings that have no reply around them first, as a broken reply.
func scanObjects(text string, depth int) (found []object) {
	strays := object{broken: true}
	for start := strings.IndexByte(text, '{'); start >= 0; start = strings.IndexByte(text, '{') {
		o, length := readObject(text[start:])
		end := start + max(length, 1)
		switch {
		case o.isReply():
			o.findings = append(o.findings, misfiled(o.fields, depth)...)
			found = append(found, o)
		case !o.broken && looksLikeFinding(o.fields):
			strays.findings = append(strays.findings, []byte(text[start:end]))
		case depth < deepestWrapping:
			found = append(found, scanObjects(text[start+1:end], depth+1)...)
		}
		text = text[end:]
	}
	if strays.isReply() {
		return slices.Insert(found, 0, strays)
	}
	return found
}

// looksLikeFinding is for an object that is not where findings belong. It may be quoted
// code, such as a log record, so a level counts only if it is one of our own that block.
func looksLikeFinding(o fields) bool {
	if o["severity"] != nil && o.text("title", "detail") != "" {
		return true
	}
	return report.Severity(fold(o.text("severity", "level"))).Blocks() && o.text("title", "message", "description") != ""
}

// misfiled returns the findings in a reply's other members, whatever those are called.
func misfiled(o fields, depth int) (findings []json.RawMessage) {
	for _, key := range slices.Sorted(maps.Keys(o)) {
		var values []json.RawMessage
		if json.Unmarshal(o[key], &values) != nil {
			values = []json.RawMessage{o[key]}
		}
		for _, value := range values {
			if members := readFields(value); looksLikeFinding(members) {
				findings = append(findings, value)
			} else if depth < deepestWrapping {
				findings = append(findings, misfiled(members, depth+1)...)
			}
		}
	}
	return findings
}

// findingLists are the names that models give to the list of findings.
var findingLists = []string{"findings", "finding", "issues", "problems", "defects"}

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
		key = fieldName(key)
		var whole bool
		if slices.Contains(findingLists, key) {
			whole = o.readFindings(dec, text)
		} else {
			var value json.RawMessage
			whole = dec.Decode(&value) == nil
			if earlier, repeated := o.fields[key]; repeated {
				o.contradicts = o.contradicts || string(earlier) != string(value)
			} else {
				o.fields[key] = value
			}
		}
		if !whole {
			// Go on after all that the decoder looked at, or nesting would be quadratic.
			return o, int(dec.InputOffset()) + skipNested(text[dec.InputOffset():])
		}
	}
	_, err := dec.Token()
	o.broken = err != nil || o.contradicts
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

// readFindings reads a list, or one finding in place of a list. dec is reading text.
func (o *object) readFindings(dec *json.Decoder, text string) (whole bool) {
	if o.findings == nil {
		o.findings = []json.RawMessage{}
	}
	if !strings.HasPrefix(strings.TrimLeft(text[dec.InputOffset():], ": \t\r\n"), "[") {
		return o.readOneFinding(dec, text)
	}
	if _, err := dec.Token(); err != nil {
		return false
	}
	for dec.More() {
		if !o.readOneFinding(dec, text) {
			return false
		}
	}
	_, err := dec.Token()
	return err == nil
}

func (o *object) readOneFinding(dec *json.Decoder, text string) (whole bool) {
	begun := strings.HasPrefix(strings.TrimLeft(text[dec.InputOffset():], ":, \t\r\n"), "{")
	var finding json.RawMessage
	whole = dec.Decode(&finding) == nil
	if whole {
		o.findings = append(o.findings, finding)
	} else if begun {
		o.lost++
	}
	return whole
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

// text returns the first of some members that has any, as a string, whatever its JSON type.
func (o fields) text(keys ...string) string {
	for _, key := range keys {
		if text := strings.TrimSpace(o.verbatim(key)); text != "" {
			return text
		}
	}
	return ""
}

// code is text, but for a member of several lines it keeps the first one's indentation.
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

func (o fields) verbatim(key string) string {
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
	return strings.ToValidUTF8(one, "\uFFFD")
}
