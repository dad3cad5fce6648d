package lenses

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/lensgate/lensgate/report"
)

// severitySynonyms maps the other words that models use for a severity to ours.
var severitySynonyms = map[report.Severity]report.Severity{
	"blocker": report.Critical, "major": report.High, "severe": report.High, "error": report.High,
	"moderate": report.Medium, "warning": report.Medium, "minor": report.Low, "info": report.Nit, "nitpick": report.Nit,
}

var digits = regexp.MustCompile(`\d{1,9}`)

// isBlank reports whether an entry in the list of findings says nothing at all.
func isBlank(raw json.RawMessage) bool {
	if members := readFields(raw); members != nil {
		for _, value := range members {
			if !isBlankValue(value) {
				return false
			}
		}
		return true
	}
	var text string
	isString := json.Unmarshal(raw, &text) == nil
	return isBlankValue(raw) || (isString && isAllClear(text))
}

func isBlankValue(raw json.RawMessage) bool {
	return slices.Contains([]string{"null", `""`, "0", "[]", "{}"}, string(raw))
}

// readFinding reads one entry in the list of findings. ok is false if its severity is unknown
// or it contradicts itself. Such an entry must not be ignored, since it might be a blocker.
func readFinding(raw json.RawMessage) (f report.Finding, ok bool) {
	o := unwrap(readFields(raw))
	f = report.Finding{
		Severity:   report.Severity(normalizeWord(o.text("severity", "level"))),
		Category:   normalizeWord(o.text("category")),
		File:       o.text("file", "path", "filename", "file_path"),
		Title:      o.text("title", "summary", "message"),
		Detail:     o.text("detail", "description", "details", "explanation", "message"),
		Evidence:   o.code("evidence"),
		Suggestion: o.code("suggestion", "fix"),
		Repeats:    findingID.FindString(strings.ToLower(o.text("repeats"))),
	}
	f.Replacement = o.replacement()
	f.Severity = cmp.Or(severitySynonyms[f.Severity], f.Severity)
	// Lines come as 12, "12", "L12" or "12-14".
	lines := o.text("line_start", "start_line", "line") + " " + o.text("line_end", "end_line")
	for i, number := range digits.FindAllString(lines, 3) {
		n, _ := strconv.Atoi(number)
		if i == 0 {
			f.LineStart = n
		}
		f.LineEnd = max(f.LineEnd, n)
	}
	stated, _ := readObject(string(raw))
	if o != nil && stated.contradicts {
		return f, false
	}
	return f, slices.Contains(report.Severities(), f.Severity)
}

// unwrap returns the finding inside an object such as {"finding": {...}}.
func unwrap(o fields) fields {
	if len(o) != 1 {
		return o
	}
	for _, value := range o {
		if inner := readFields(value); inner != nil {
			return inner
		}
	}
	return o
}

// replacement returns the member of that name. It is to go into a file, so it keeps all
// white space but the last line's ending.
func (o fields) replacement() string {
	var text string
	var lines []string
	if json.Unmarshal(o["replacement"], &lines) == nil {
		text = strings.Join(lines, "\n")
	} else if json.Unmarshal(o["replacement"], &text) != nil {
		return ""
	}
	if strings.TrimSpace(text) == "" {
		return ""
	}
	return strings.TrimSuffix(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
}
