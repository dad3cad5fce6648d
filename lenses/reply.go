package lenses

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/report"
)

//go:embed reply.schema.json
var replySchema string

// ReplySchema returns the strict JSON Schema of a reply. Findings come before
// the verdict, so that a model writes its reasons before its conclusion.
func ReplySchema() string { return strings.Join(strings.Fields(replySchema), "") }

// FollowUpSchema is [ReplySchema] for a change that has earlier findings. It lets a
// finding say which of those it repeats.
func FollowUpSchema() string {
	return strings.NewReplacer(
		`"replacement":{"type":"string"}`, `"replacement":{"type":"string"},"repeats":{"type":"string"}`,
		`"replacement"]`, `"replacement","repeats"]`,
	).Replace(ReplySchema())
}

// A Reply is a lens's answer for one batch.
type Reply struct {
	Verdict  report.Verdict
	Question string // with needs_human
	// Findings includes one for each problem that only a statement mentioned.
	Findings []report.Finding
	// Resolved has the ids of earlier findings that the lens says are dealt with.
	Resolved []string
	// Lookups has what the lens wants to see before it answers. With the verdict look it
	// is no answer yet, so [ReadReply] returns it with an error. A clean reply may have some too.
	Lookups []Lookup

	// Doubtful has the statements that say more than "none found", and that no finding
	// covers. Only the model can say whether they describe a problem.
	Doubtful []Statement
	// Unreadable counts the findings and questions that were begun, but could not be read.
	Unreadable int
}

// ReadReply reads a model's text. It accepts untidy formatting, but returns an error if a
// part of the answer is missing or unreadable. With an error it still returns every whole
// finding that it could decode.
func ReadReply(text string) (Reply, error) {
	if strings.TrimSpace(text) == "" {
		return Reply{}, errors.New("the reply was empty")
	}
	candidates := replyObjects(text)
	if len(candidates) == 0 {
		return Reply{Unreadable: countUnreadBlockers(text)}, errors.New("the reply held no JSON object with a verdict")
	}
	// The last object is the answer. An earlier one may be a draft or a quotation,
	// but it may equally be the answer, so whatever in it would hold the gate is kept.
	last := len(candidates) - 1
	reply, err := candidates[last].reply()
	askedToLook := false
	for _, earlier := range candidates[:last] {
		draft, problem := earlier.reply()
		askedToLook = askedToLook || errors.Is(problem, errLook)
		if normalizeWord(earlier.fields.text("verdict")) == string(report.NeedsWork) && len(draft.Findings) == 0 {
			draft.Unreadable++
		}
		reply.addHoldsFrom(draft)
	}
	switch {
	case err != nil: // The error of the last object takes precedence.
	case askedToLook: // The model asked for lookups, and then answered without their results.
		err = errLook
	case reply.Unreadable > 0:
		err = errors.New("the reply held a second object, which could not be read")
	case reply.Question != "":
		reply.Verdict = report.NeedsHuman
	}
	if err != nil {
		reply.Verdict, reply.Resolved = "", nil
		if !askedToLook && normalizeWord(candidates[last].fields.text("verdict")) != lookVerdict {
			reply.Lookups = nil
		}
		if len(reply.Findings) == 0 {
			reply.Unreadable = max(reply.Unreadable, countUnreadBlockers(text))
		}
	}
	return reply, err
}

var blockingSeverity = regexp.MustCompile(`(?i)\b(severity|level)['"*]*\s*[:=][\s'"*]*(critical|high)\b|` +
	`(?-i:\b(CRITICAL|HIGH)[*\]]*:)`)

// countUnreadBlockers returns 1 if an unreadable text rates anything as a blocker, and otherwise 0.
func countUnreadBlockers(text string) int {
	return len(blockingSeverity.FindAllString(withoutReasoning(text), 1))
}

// addHoldsFrom adds what would hold the gate in another object of the same reply.
func (r *Reply) addHoldsFrom(other Reply) {
	for _, f := range other.Findings {
		if f.Severity.Blocks() {
			r.Findings = append(r.Findings, f)
		}
	}
	r.Question = cmp.Or(r.Question, other.Question)
	if len(r.Lookups) == 0 {
		r.Lookups = other.Lookups
	}
	r.Doubtful = append(r.Doubtful, other.Doubtful...)
	r.Unreadable += other.Unreadable
}

var findingID = regexp.MustCompile(`\b[0-9a-f]{8}\b`)

// reply interprets one object as a lens's answer. With an error it still returns the findings.
func (o object) reply() (Reply, error) {
	r := Reply{Unreadable: o.lost}
	for _, raw := range o.findings {
		if isBlank(raw) {
			continue
		}
		f, ok := readFinding(raw)
		if ok {
			r.Findings = append(r.Findings, f)
		} else {
			r.Unreadable++
		}
	}
	unrated := r.Unreadable > 0
	r.readStatements(o.fields)

	verdict := report.Verdict(normalizeWord(o.fields.text("verdict")))
	if verdict == report.NeedsHuman {
		r.Question = o.fields.text("decision")
	}
	questionMissing := verdict == report.NeedsHuman && r.Question == ""
	if questionMissing {
		r.Unreadable++
	}
	switch {
	case o.broken:
		return r, errors.New("the JSON was cut off or malformed")
	case verdict == lookVerdict:
		var err error
		r.Lookups, err = readLookups(o.fields)
		return r, cmp.Or(err, errLook)
	case !slices.Contains([]report.Verdict{report.Clean, report.NeedsWork, report.NeedsHuman}, verdict):
		return r, fmt.Errorf("the verdict was %.40q, not clean, needs_work or needs_human", o.fields.text("verdict"))
	case o.fields.text("security") == "" || o.fields.text("data_integrity") == "":
		return r, errors.New("the security or the data_integrity statement was missing")
	case unrated:
		return r, errors.New("a finding was not an object with a severity out of critical, high, medium, low and nit")
	case verdict == report.NeedsWork && len(r.Findings) == 0:
		return r, errors.New("the verdict was needs_work, with no finding")
	case questionMissing:
		return r, errors.New("the verdict was needs_human, with no question in decision")
	}
	if verdict == report.Clean {
		r.Lookups, _ = readLookups(o.fields) // It is usual for a clean reply to have none.
	}
	r.Verdict = verdict
	r.Resolved = findingID.FindAllString(o.fields.text("resolved"), -1)
	return r, nil
}
