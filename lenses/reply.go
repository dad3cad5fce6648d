package lenses

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/lensgate/lensgate/report"
)

//go:embed reply.schema.json
var replySchema string

// ReplySchema returns the strict JSON Schema of a reply. Findings come before
// the verdict, so that a model writes its reasons before its conclusion.
func ReplySchema() string { return strings.Join(strings.Fields(replySchema), "") }

// A Reply is a lens's answer for one batch.
type Reply struct {
	Verdict  report.Verdict
	Question string // with needs_human
	// Findings includes one for each problem that only a statement mentioned.
	Findings []report.Finding
	// Resolved has the ids of earlier findings that the lens says are dealt with.
	Resolved []string
}

// ReadReply reads a model's text, forgiving its form but never its substance.
// With an error it still returns every whole finding that it could reach.
func ReadReply(text string) (Reply, error) {
	if strings.TrimSpace(text) == "" {
		return Reply{}, errors.New("the reply was empty")
	}
	candidates := replyObjects(text)
	if len(candidates) == 0 {
		return Reply{}, errors.New("the reply held no JSON object with a verdict")
	}
	// The last object is the answer. An earlier one may be a draft or a quotation,
	// but it may equally be the answer, so its blockers stand.
	reply, err := candidates[len(candidates)-1].reply()
	for _, earlier := range candidates[:len(candidates)-1] {
		draft, _ := earlier.reply()
		for _, f := range draft.Findings {
			if f.Severity.Blocks() {
				reply.Findings = append(reply.Findings, f)
			}
		}
	}
	return reply, err
}

func (o object) reply() (Reply, error) {
	var r Reply
	var unrated error
	for _, raw := range o.findings {
		f, ok := readFinding(raw)
		if !ok {
			unrated = errors.New("a finding had no severity out of critical, high, medium, low and nit")
		}
		r.Findings = append(r.Findings, f)
	}
	security, integrity := o.fields.text("security"), o.fields.text("data_integrity")
	r.Findings = append(r.Findings, uncovered("security", security, r.Findings)...)
	r.Findings = append(r.Findings, uncovered("data_integrity", integrity, r.Findings)...)

	verdict := report.Verdict(fold(o.fields.text("verdict")))
	question := o.fields.text("decision")
	switch {
	case o.broken:
		return r, errors.New("the JSON was cut off or malformed")
	case !slices.Contains([]report.Verdict{report.Clean, report.NeedsWork, report.NeedsHuman}, verdict):
		return r, fmt.Errorf("the verdict was %.40q, not clean, needs_work or needs_human", o.fields.text("verdict"))
	case security == "" || integrity == "":
		return r, errors.New("the security or the data_integrity statement was missing")
	case unrated != nil:
		return r, unrated
	case verdict == report.NeedsWork && len(r.Findings) == 0:
		return r, errors.New("the verdict was needs_work, with no finding")
	case verdict == report.NeedsHuman && question == "":
		return r, errors.New("the verdict was needs_human, with no question in decision")
	case verdict == report.NeedsHuman:
		r.Question = question
	}
	r.Verdict, r.Resolved = verdict, findingID.FindAllString(o.fields.text("resolved"), -1)
	return r, nil
}

var otherSeverities = map[report.Severity]report.Severity{
	"blocker": report.Critical, "major": report.High, "severe": report.High, "error": report.High,
	"moderate": report.Medium, "warning": report.Medium, "minor": report.Low, "info": report.Nit, "nitpick": report.Nit,
}

var digits, findingID = regexp.MustCompile(`\d{1,9}`), regexp.MustCompile(`\b[0-9a-f]{8}\b`)

// readFinding is not ok if the finding cannot be rated: it might be a blocker.
func readFinding(raw json.RawMessage) (f report.Finding, ok bool) {
	o := readFields(raw)
	f = report.Finding{
		Severity:   report.Severity(fold(o.text("severity"))),
		Category:   fold(o.text("category")),
		File:       cmp.Or(o.text("file"), o.text("path")),
		Title:      o.text("title"),
		Detail:     cmp.Or(o.text("detail"), o.text("description")),
		Evidence:   o.text("evidence"),
		Suggestion: o.text("suggestion"),
	}
	f.Severity = cmp.Or(otherSeverities[f.Severity], f.Severity)
	// Lines come as 12, "12", "L12" or "12-14".
	for i, number := range digits.FindAllString(cmp.Or(o.text("line_start"), o.text("line"))+" "+o.text("line_end"), 3) {
		n, _ := strconv.Atoi(number)
		if i == 0 {
			f.LineStart = n
		}
		f.LineEnd = max(f.LineEnd, n)
	}
	if !slices.Contains(report.Severities(), f.Severity) {
		f.Severity = ""
		return f, o != nil && f.Title == "" && f.Detail == "" // an empty shell hides nothing
	}
	return f, true
}

// fold turns "Needs Work" and "needs-work" into "needs_work".
func fold(word string) string {
	return strings.NewReplacer(" ", "_", "-", "_").Replace(strings.ToLower(strings.Trim(word, " .*`")))
}
