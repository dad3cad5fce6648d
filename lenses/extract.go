package lenses

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/report"
)

// object is a JSON object found in a reply, as far as it could be read.
type object struct {
	fields   fields
	findings []json.RawMessage
	// lost counts the findings that were begun but could not be decoded.
	lost int
	// broken is set if the object is cut off, malformed or contradictory.
	broken bool
	// contradicts is set if a member occurs twice, with different values.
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
	repaired := scanObjects(escapeStrings(text), 0)
	if amountDecoded(repaired) > amountDecoded(found) {
		return repaired
	}
	return found
}

// withoutReasoning removes a leading <think> or <thinking> block.
func withoutReasoning(text string) string {
	text = strings.TrimSpace(text)
	for _, tag := range []string{"think>", "thinking>"} {
		if strings.HasPrefix(text, "<"+tag) {
			_, text, _ = strings.Cut(text, "</"+tag) // If the tag is never closed, nothing is left.
		}
	}
	return text
}

// amountDecoded scores how much of a text was decoded, so that two attempts at it can be compared.
func amountDecoded(objects []object) (n int) {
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

// scanObjects returns the reply objects in text, in order. Findings that are outside any
// reply are gathered into one broken reply, which comes first.
func scanObjects(text string, depth int) (found []object) {
	strays := object{broken: true}
	for start := strings.IndexByte(text, '{'); start >= 0; start = strings.IndexByte(text, '{') {
		o, length := readObject(text[start:])
		end := start + max(length, 1)
		switch {
		case o.isReply():
			o.findings = append(o.findings, misplacedFindings(o.fields, depth)...)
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

// looksLikeFinding reports whether an object outside the list of findings is a finding. It may
// be quoted code, such as a log record, so the looser member names count only with a blocking severity.
func looksLikeFinding(o fields) bool {
	if o["severity"] != nil && o.text("title", "detail") != "" {
		return true
	}
	return report.Severity(normalizeWord(o.text("severity", "level"))).Blocks() && o.text("title", "message", "description") != ""
}

var severityMember = regexp.MustCompile(`(?i)"severity"\s*:`)

// misplacedFindings returns the findings in a reply's other members, whatever those are called.
func misplacedFindings(o fields, depth int) (findings []json.RawMessage) {
	for _, key := range slices.Sorted(maps.Keys(o)) {
		var values []json.RawMessage
		if json.Unmarshal(o[key], &values) != nil {
			values = []json.RawMessage{o[key]}
		}
		for _, value := range values {
			members := readFields(value)
			switch {
			case looksLikeFinding(members):
				findings = append(findings, value)
			case depth < deepestWrapping:
				findings = append(findings, misplacedFindings(members, depth+1)...)
			case severityMember.Match(value):
				// It is too deep to search. Returning it has the reply restated, so that no finding is lost.
				findings = append(findings, value)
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

// readFindings reads a list, or one finding in place of a list, and reports whether all of it
// was there. text is the whole input of dec, and is used to look ahead.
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

// readOneFinding decodes the next value as a finding, and reports whether all of it was there.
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
