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

var otherSeverities = map[report.Severity]report.Severity{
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
	return isBlankValue(raw) || json.Unmarshal(raw, &text) == nil && isAllClear(text)
}

func isBlankValue(raw json.RawMessage) bool {
	return slices.Contains([]string{"null", `""`, "0", "[]", "{}"}, string(raw))
}

// readFinding is not ok if the finding cannot be rated: it might be a blocker.
func readFinding(raw json.RawMessage) (f report.Finding, ok bool) {
	o := unwrap(readFields(raw))
	f = report.Finding{
		Severity:   report.Severity(fold(o.text("severity", "level"))),
		Category:   fold(o.text("category")),
		File:       o.text("file", "path", "filename", "file_path"),
		Title:      o.text("title", "summary", "message"),
		Detail:     o.text("detail", "description", "details", "explanation", "message"),
		Evidence:   o.code("evidence"),
		Suggestion: o.code("suggestion", "fix"),
		Repeats:    findingID.FindString(strings.ToLower(o.text("repeats"))),
	}
	f.Replacement = o.replacement()
	f.Severity = cmp.Or(otherSeverities[f.Severity], f.Severity)
	// Lines come as 12, "12", "L12" or "12-14".
	lines := o.text("line_start", "start_line", "line") + " " + o.text("line_end", "end_line")
	for i, number := range digits.FindAllString(lines, 3) {
		n, _ := strconv.Atoi(number)
		if i == 0 {
			f.LineStart = n
		}
		f.LineEnd = max(f.LineEnd, n)
	}
	if stated, _ := readObject(string(raw)); o != nil && stated.contradicts {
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

// replacement keeps all white space but the last line's ending, since it is to go into a file.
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
